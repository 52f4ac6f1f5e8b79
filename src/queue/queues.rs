//! The three queues. A pending pod is in exactly one of them, unless it is being scheduled.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::QueuedPod;
use super::heap::Heap;
use super::offer::{Audience, MAX_LISTED_PODS, Offered};
use super::requeue::{Decision, decide};
use super::unschedulable::Unschedulable;
use crate::base::{Order, Point, SimTime, Sym, sym};
use crate::cluster::{Change, Cluster, PodInfo};
use crate::config::Config;
use crate::features::Behaviour;
use crate::framework::{Cx, Framework};
use crate::trace::Stage;

/// A pod that has waited longer than this for an event is retried at the next flush.
const MAX_UNSCHEDULABLE: SimTime = SimTime::from_seconds(300);
const FLUSH_PERIOD: SimTime = SimTime::from_seconds(30);
const BACKOFF_FLUSH_PERIOD: SimTime = SimTime::from_seconds(1);
/// A cycle takes no virtual time, so pods that wake each other could stop the clock. After this
/// many attempts at one instant, a pod sits out its backoff.
const MAX_BURST: u32 = 3;

#[derive(Clone, Copy)]
pub struct Now<'a> {
    pub cluster: &'a Cluster,
    pub time: SimTime,
}

impl<'a> Now<'a> {
    pub fn cx(self, info: &'a Rc<PodInfo>) -> Cx<'a> {
        Cx {
            cluster: self.cluster,
            info,
            now: self.time,
        }
    }

    fn has(self, behaviour: Behaviour) -> bool {
        self.cluster.release.has(behaviour)
    }
}

/// A pod entered a queue.
pub struct Move {
    pub pod: u32,
    pub stage: Stage,
    pub gate: Option<(Sym, String)>,
}

/// The end of the backoff, then priority, then arrival.
type BackoffKey = (SimTime, Reverse<i32>, u64);

#[derive(Clone, Copy)]
enum Place {
    Active,
    Backoff(BackoffKey),
    Unschedulable(u64),
}

pub struct Queue {
    active: Heap<Box<QueuedPod>>,
    backoff: BTreeMap<BackoffKey, Box<QueuedPod>>,
    unschedulable: Unschedulable,
    /// By `namespace/name`.
    places: FxHashMap<Sym, Place>,
    /// All profiles share the first one's QueueSort.
    sorter: Rc<Framework>,
    initial_backoff: SimTime,
    max_backoff: SimTime,
    arrivals: u64,
    last_flush: SimTime,
    moves: Vec<Move>,
}

fn less_by<'a>(
    sorter: &'a Framework,
    now: Now<'a>,
) -> impl Fn(&Box<QueuedPod>, &Box<QueuedPod>) -> bool {
    move |a, b| {
        [a, b]
            .iter()
            .for_each(|pod| pod.less_calls.update(|calls| calls + 1));
        sorter.at(Point::QueueSort).iter().any(|enabled| {
            sorter
                .plugin(enabled)
                .less(now.cluster, now.time, &a.entry, &b.entry)
        })
    }
}

fn round_up(time: SimTime, period: SimTime) -> SimTime {
    SimTime(time.0.div_ceil(period.0).saturating_mul(period.0))
}

impl Queue {
    pub fn new(config: &Config, sorter: Rc<Framework>) -> Self {
        Self {
            active: Heap::default(),
            backoff: BTreeMap::new(),
            unschedulable: Unschedulable::default(),
            places: FxHashMap::default(),
            sorter,
            initial_backoff: config.initial_backoff,
            max_backoff: config.max_backoff,
            arrivals: 0,
            last_flush: SimTime::ZERO,
            moves: Vec::new(),
        }
    }

    /// A copy whose pods use these frameworks in place of those of the same names.
    pub(crate) fn fork(&self, frameworks: &[Rc<Framework>]) -> Self {
        let mut fork = Self {
            active: self.active.clone(),
            backoff: self.backoff.clone(),
            unschedulable: self.unschedulable.clone(),
            places: self.places.clone(),
            sorter: frameworks[0].clone(),
            moves: Vec::new(),
            ..*self
        };
        // A table keeps the size of its fullest moment, and each copy would pay for that.
        fork.places.shrink_to_fit();
        let waiting = (fork.backoff.values_mut()).chain(fork.unschedulable.pods.values_mut());
        for pod in waiting.chain(fork.active.items_mut()) {
            let name = pod.framework.scheduler_name;
            let own = frameworks.iter().find(|it| it.scheduler_name == name);
            own.inspect(|&own| pod.framework = own.clone());
        }
        fork
    }

    pub fn pods(&self) -> impl Iterator<Item = &QueuedPod> {
        self.active
            .items()
            .iter()
            .chain(self.backoff.values())
            .chain(self.unschedulable.pods.values())
            .map(Box::as_ref)
    }

    /// The moves since the last call.
    pub fn take_moves(&mut self) -> Vec<Move> {
        std::mem::take(&mut self.moves)
    }

    pub fn add(&mut self, mut pod: Box<QueuedPod>, now: Now) {
        self.stamp(&mut pod, now);
        self.release(pod, now, false);
    }

    /// The next pod to try.
    pub fn pop(&mut self, now: Now) -> Option<Box<QueuedPod>> {
        let mut pod = self
            .active
            .remove(0, less_by(&self.sorter, now))
            .or_else(|| {
                let may_go_early = |pod: &QueuedPod| {
                    !pod.rejected_by.is_empty()
                        && (pod.burst.0 < now.time || pod.burst.1 < MAX_BURST)
                };
                now.has(Behaviour::PopFromBackoff).then_some(())?;
                let (&key, _) = self.backoff.iter().find(|(_, pod)| may_go_early(pod))?;
                self.backoff.remove(&key)
            })?;
        self.places.remove(&pod.entry.info.name);
        pod.entry.attempts += 1;
        pod.burst = (
            now.time,
            if pod.burst.0 == now.time {
                pod.burst.1 + 1
            } else {
                1
            },
        );
        Some(pod)
    }

    /// Takes back a pod whose attempt failed. `missed` are the events since the attempt began.
    /// Upstream's `AddUnschedulableIfNotPresent`.
    pub fn requeue(&mut self, mut pod: Box<QueuedPod>, missed: &[Change], now: Now) {
        self.stamp(&mut pod, now);
        pod.forget_calls();
        let is_error = pod.rejected_by.is_empty();
        (pod.rejections, pod.errors_in_a_row) = if is_error {
            (pod.rejections, pod.errors_in_a_row + 1)
        } else {
            (pod.rejections + 1, 0)
        };
        // Older releases retry a pod if any event came during its attempt, and the
        // eviction of its victims is one.
        if is_error && now.has(Behaviour::ErrorsGoToBackoff)
            || pod.preempted && now.has(Behaviour::PreemptorIsRetried)
            || missed.iter().any(|change| decide(&pod, change, now).wakes)
        {
            self.release(pod, now, true);
        } else {
            self.park(pod, now);
        }
    }

    /// Offers an event to the unschedulable pods that `concerns` accepts, and reports on each.
    pub fn offer(
        &mut self,
        change: &Change,
        now: Now,
        concerns: impl Fn(&QueuedPod) -> bool,
        mut report: impl FnMut(u32, Decision),
    ) {
        let mut woken = Vec::new();
        for (&arrival, pod) in self.unschedulable.pods.iter().filter(|it| concerns(it.1)) {
            let decision = decide(pod, change, now);
            report(pod.id, decision);
            woken.extend(decision.wakes.then_some(arrival));
        }
        woken.into_iter().for_each(|it| _ = self.wake(it, now));
    }

    /// As [`Self::offer`], in a time that does not grow with the replicas that stay asleep.
    pub(crate) fn offer_to(&mut self, audience: Audience, change: &Change, now: Now) -> Offered {
        let mut offered = Offered::default();
        let mut decisions = match audience {
            _ if self.unschedulable.pods.is_empty() => return offered,
            Audience::Nobody => return offered,
            Audience::Only(name) => Vec::from_iter(self.waiting(name).map(|pod| {
                let decision = decide(pod, change, now);
                (pod.entry.timestamp.1, decision)
            })),
            _ if now.cluster.fast_paths_off || self.is_about_a_waiting_pod(change) => {
                let concerns = |pod: &QueuedPod| audience.includes(pod);
                self.offer(change, now, concerns, |pod, it| offered.add(pod, it));
                return offered;
            }
            _ => {
                let mut decisions = Vec::new();
                for (first, all) in self.unschedulable.groups() {
                    if audience.includes(first) {
                        let decision = decide(first, change, now);
                        let listed = match decision.wakes {
                            true => all.len(),
                            false => all.len().min(MAX_LISTED_PODS),
                        };
                        decisions.extend(all.iter().take(listed).map(|&it| (it, decision)));
                        offered.unlisted += all.len() - listed;
                    }
                }
                decisions
            }
        };
        decisions.order_by_key(|&(arrival, _)| arrival);
        for (arrival, decision) in decisions {
            offered.add(self.unschedulable.pods[&arrival].id, decision);
            if decision.wakes {
                self.wake(arrival, now);
            }
        }
        offered
    }

    fn waiting(&self, name: Sym) -> Option<&QueuedPod> {
        match self.places.get(&name)? {
            Place::Unschedulable(arrival) => self.unschedulable.pods.get(arrival).map(Box::as_ref),
            _ => None,
        }
    }

    fn is_about_a_waiting_pod(&self, change: &Change) -> bool {
        let (old, new) = change.pods();
        (old.or(new)).is_some_and(|pod| self.waiting(sym(&pod.metadata.full_name())).is_some())
    }

    /// False if a PreEnqueue plugin holds the pod back.
    fn wake(&mut self, arrival: u64, now: Now) -> bool {
        let pod = self.unschedulable.remove(arrival);
        pod.is_some_and(|pod| self.release(pod, now, true))
    }

    /// Replaces a queued pod's object, leaving it in its queue.
    pub fn update(&mut self, info: Rc<PodInfo>, now: Now) {
        let place = self.places.get(&info.name).copied();
        let Some((place, mut pod)) = place.zip(self.remove(info.name, now)) else {
            return;
        };
        pod.entry.info = info;
        self.put(pod, place, now);
    }

    /// Moves a waiting pod to the active queue, whatever its backoff.
    pub fn activate(&mut self, name: Sym, now: Now) {
        if !matches!(self.places.get(&name), Some(Place::Active))
            && let Some(pod) = self.remove(name, now)
        {
            self.release(pod, now, false);
        }
    }

    pub fn remove(&mut self, name: Sym, now: Now) -> Option<Box<QueuedPod>> {
        match self.places.remove(&name)? {
            Place::Active => {
                let mut pods = self.active.items().iter();
                let index = pods.position(|pod| pod.entry.info.name == name)?;
                self.active.remove(index, less_by(&self.sorter, now))
            }
            Place::Backoff(key) => self.backoff.remove(&key),
            Place::Unschedulable(arrival) => self.unschedulable.remove(arrival),
        }
    }

    /// When [`Self::flush`] next has something to do.
    pub fn next_flush(&self) -> Option<SimTime> {
        let overdue = self.unschedulable.pods.values().next().map(|pod| {
            let overdue_from = (pod.entry.timestamp.0 + MAX_UNSCHEDULABLE).max(self.last_flush);
            round_up(overdue_from + SimTime(1), FLUSH_PERIOD)
        });
        self.backoff
            .keys()
            .next()
            .map(|key| key.0)
            .into_iter()
            .chain(overdue)
            .min()
    }

    /// Activates the pods whose backoff is over, and returns those that the five-minute flush woke.
    pub fn flush(&mut self, now: Now) -> Vec<u32> {
        while let Some(entry) = self
            .backoff
            .first_entry()
            .filter(|entry| entry.key().0 <= now.time)
        {
            let pod = entry.remove();
            self.push_active(pod, now);
        }
        if now.time <= self.last_flush || !now.time.0.is_multiple_of(FLUSH_PERIOD.0) {
            return Vec::new();
        }
        self.last_flush = now.time;
        let waiting = self.unschedulable.pods.iter();
        let overdue: Vec<_> = waiting
            .take_while(|(_, pod)| now.time - pod.entry.timestamp.0 > MAX_UNSCHEDULABLE)
            .map(|(&arrival, pod)| (arrival, pod.id))
            .collect();
        (overdue.into_iter())
            .filter_map(|(arrival, id)| self.wake(arrival, now).then_some(id))
            .collect()
    }

    pub(crate) fn has_pods_backing_off(&self) -> bool {
        !self.backoff.is_empty()
    }

    /// Whether the pod's next backoff would be longer than its last.
    pub fn backoff_is_growing(&self, pod: &QueuedPod, now: Now) -> bool {
        pod.errors_in_a_row > 0 && self.backoff_of(pod, now) < self.max_backoff
    }

    fn backoff_of(&self, pod: &QueuedPod, now: Now) -> SimTime {
        let count = match pod.errors_in_a_row {
            _ if !now.has(Behaviour::ErrorsBackOffApart) => pod.entry.attempts,
            0 => pod.rejections,
            errors => errors,
        };
        let doubled = count.checked_sub(1).map_or(0, |doublings| {
            self.initial_backoff
                .0
                .saturating_mul(2u64.saturating_pow(doublings))
        });
        SimTime(doubled).min(self.max_backoff)
    }

    fn stamp(&mut self, pod: &mut QueuedPod, now: Now) {
        self.arrivals += 1;
        pod.entry.timestamp = (now.time, self.arrivals);
    }

    /// Sends a pod towards the active queue. False if a PreEnqueue plugin holds it back.
    fn release(&mut self, mut pod: Box<QueuedPod>, now: Now, after_backoff: bool) -> bool {
        let info = pod.entry.info.clone();
        pod.run_pre_enqueue(&now.cx(&info));
        if pod.gate.is_some() {
            self.park(pod, now);
            return false;
        }
        let mut ends = pod.entry.timestamp.0 + self.backoff_of(&pod, now);
        // Such a queue holds a pod through the whole second in which its backoff ends. A rejected
        // pod is popped before then.
        if pod.errors_in_a_row > 0 && now.has(Behaviour::PopFromBackoff) {
            ends = ends + SimTime(1);
        }
        if after_backoff && ends > now.time {
            self.note(&pod, Stage::Backoff);
            let ends = round_up(ends, BACKOFF_FLUSH_PERIOD);
            let key = (ends, Reverse(info.priority), pod.entry.timestamp.1);
            self.put(pod, Place::Backoff(key), now);
        } else {
            self.push_active(pod, now);
        }
        true
    }

    fn push_active(&mut self, pod: Box<QueuedPod>, now: Now) {
        self.note(&pod, Stage::Active);
        self.put(pod, Place::Active, now);
    }

    fn park(&mut self, pod: Box<QueuedPod>, now: Now) {
        let stage = match pod.gate {
            Some(_) => Stage::Gated,
            None => Stage::Unschedulable,
        };
        self.note(&pod, stage);
        let place = Place::Unschedulable(pod.entry.timestamp.1);
        self.put(pod, place, now);
    }

    fn put(&mut self, pod: Box<QueuedPod>, place: Place, now: Now) {
        self.places.insert(pod.entry.info.name, place);
        match place {
            Place::Active => self.active.push(pod, less_by(&self.sorter, now)),
            Place::Backoff(key) => _ = self.backoff.insert(key, pod),
            Place::Unschedulable(_) => self.unschedulable.insert(pod),
        }
    }

    fn note(&mut self, pod: &QueuedPod, stage: Stage) {
        self.moves.push(Move {
            pod: pod.id,
            stage,
            gate: pod.gate.clone(),
        });
    }
}
