//! The three queues. A pending pod is in exactly one of them, unless it is being scheduled.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::QueuedPod;
use super::heap::Heap;
use super::requeue::{Decision, decide};
use crate::base::{Point, SimTime, Sym};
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

pub struct Queue {
    active: Heap<Box<QueuedPod>>,
    /// By the end of the backoff, then priority, then arrival.
    backoff: BTreeMap<(SimTime, Reverse<i32>, u64), Box<QueuedPod>>,
    /// Gated pods too. By arrival, which is also the order of their timestamps.
    unschedulable: BTreeMap<u64, Box<QueuedPod>>,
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
            unschedulable: BTreeMap::new(),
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
            sorter: frameworks[0].clone(),
            moves: Vec::new(),
            ..*self
        };
        let waiting = (fork.backoff.values_mut()).chain(fork.unschedulable.values_mut());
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
            .chain(self.unschedulable.values())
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
                let (&key, _) = self
                    .backoff
                    .iter()
                    .filter(|_| now.has(Behaviour::PopFromBackoff))
                    .find(|(_, pod)| may_go_early(pod))?;
                self.backoff.remove(&key)
            })?;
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
            self.park(pod);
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
        let wakes = |_: &u64, pod: &mut Box<QueuedPod>| {
            concerns(pod) && {
                let decision = decide(pod, change, now);
                report(pod.id, decision);
                decision.wakes
            }
        };
        for (_, pod) in self.unschedulable.extract_if(.., wakes).collect::<Vec<_>>() {
            self.release(pod, now, true);
        }
    }

    /// Replaces a queued pod's object, leaving it in its queue.
    pub fn update(&mut self, info: Rc<PodInfo>, now: Now) {
        let mut waiting = self
            .backoff
            .values_mut()
            .chain(self.unschedulable.values_mut());
        if let Some(pod) = waiting.find(|pod| pod.entry.info.name == info.name) {
            pod.entry.info = info;
        } else if let Some(mut pod) = self.remove(info.name, now) {
            pod.entry.info = info;
            self.active.push(pod, less_by(&self.sorter, now));
        }
    }

    /// Moves a waiting pod to the active queue, whatever its backoff.
    pub fn activate(&mut self, name: Sym, now: Now) {
        if let Some(pod) = self.remove_waiting(name) {
            self.release(pod, now, false);
        }
    }

    pub fn remove(&mut self, name: Sym, now: Now) -> Option<Box<QueuedPod>> {
        self.remove_waiting(name).or_else(|| {
            let index = self
                .active
                .items()
                .iter()
                .position(|pod| pod.entry.info.name == name)?;
            self.active.remove(index, less_by(&self.sorter, now))
        })
    }

    fn remove_waiting(&mut self, name: Sym) -> Option<Box<QueuedPod>> {
        let backing_off = self
            .backoff
            .extract_if(.., |_, pod| pod.entry.info.name == name)
            .next()
            .map(|(_, pod)| pod);
        backing_off.or_else(|| {
            self.unschedulable
                .extract_if(.., |_, pod| pod.entry.info.name == name)
                .next()
                .map(|(_, pod)| pod)
        })
    }

    /// When [`Self::flush`] next has something to do.
    pub fn next_flush(&self) -> Option<SimTime> {
        let overdue = self.unschedulable.values().next().map(|pod| {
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
        let overdue: Vec<_> = self
            .unschedulable
            .extract_if(.., |_, pod| {
                now.time - pod.entry.timestamp.0 > MAX_UNSCHEDULABLE
            })
            .collect();
        overdue
            .into_iter()
            .filter_map(|(_, pod)| Some(pod.id).filter(|_| self.release(pod, now, true)))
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
            self.park(pod);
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
            self.backoff.insert(
                (
                    round_up(ends, BACKOFF_FLUSH_PERIOD),
                    Reverse(info.priority),
                    pod.entry.timestamp.1,
                ),
                pod,
            );
        } else {
            self.push_active(pod, now);
        }
        true
    }

    fn push_active(&mut self, pod: Box<QueuedPod>, now: Now) {
        self.note(&pod, Stage::Active);
        self.active.push(pod, less_by(&self.sorter, now));
    }

    fn park(&mut self, pod: Box<QueuedPod>) {
        self.note(
            &pod,
            if pod.gate.is_some() {
                Stage::Gated
            } else {
                Stage::Unschedulable
            },
        );
        self.unschedulable.insert(pod.entry.timestamp.1, pod);
    }

    fn note(&mut self, pod: &QueuedPod, stage: Stage) {
        self.moves.push(Move {
            pod: pod.id,
            stage,
            gate: pod.gate.clone(),
        });
    }
}
