//! One attempt from the queue to a binding or back, and what its decisions do to the cluster.

use std::rc::Rc;

use super::Sim;
use super::changes::Cause;
use super::echoes::Echo;
use super::journal::Scored;
use super::run::MAX_ATTEMPTS_PER_POD;
use super::timers::{Timer, Waiter};
use crate::api::{Condition, Object, Timestamp};
use crate::base::{Point, SimTime, Sym};
use crate::cluster::{Change, PodInfo};
use crate::framework::{
    Cx, Cycle, Effect, Effects, Failure, Lens, Nomination, PreBind, Random, interned,
};
use crate::queue::QueuedPod;
use crate::release::Behaviour;
use crate::scheduler::{Binding, Choice, Miss, Setback};
use crate::sym;
use crate::trace::{Answer, Ending, Role, Stage};

/// How often VolumeBinding looks whether its claims are bound.
const POLL_PERIOD: SimTime = SimTime::from_seconds(1);

/// A pod that is assumed on a node.
pub struct InFlight {
    pub queued: Box<QueuedPod>,
    /// The pod with its `nodeName`.
    pub info: Rc<PodInfo>,
    binding: Binding,
    /// Where its part of `Sim::missed` begins.
    missed_from: usize,
}

impl Sim<'_> {
    pub(super) fn schedule_one(&mut self, pod: Box<QueuedPod>) {
        let (id, attempt) = (pod.id, pod.entry.attempts);
        if attempt > MAX_ATTEMPTS_PER_POD {
            self.journal.trace.ending = Ending::Limit(format!(
                "{} reached {MAX_ATTEMPTS_PER_POD} attempts",
                pod.entry.info.name
            ));
            return self.with_queue(|queue, now| queue.add(pod, now));
        }
        self.attempts += 1;
        self.journal.begin_attempt(id, self.now);
        let mut cycle = Cycle::new(pod.framework.clone(), self.lens_for(&pod));
        cycle.focus = self.focus;
        let mut random = Random::for_attempt(self.seed, &pod.entry.info.name, attempt);
        let echoes = std::mem::take(&mut self.echoes);
        let mut effects = Effects::new();
        let cx = Cx {
            cluster: &self.cluster,
            info: &pod.entry.info,
            now: self.now,
        };
        let result = self
            .scheduler
            .schedule_pod(&cx, &mut cycle, &mut random, &mut effects);
        self.apply_effects(effects);
        match result {
            Ok(choice) => {
                self.note_bugs_in_choice(&choice);
                self.assume(pod, cycle, choice);
            }
            Err(miss) => {
                // Room that waiting pods hold may come free, and a sample may fall elsewhere.
                let sampled = miss.by_extender && miss.evaluated_nodes < self.cluster.order().len();
                self.note_bugs_in_miss(&miss);
                let repeatable = self.in_flight.is_empty() && !sampled;
                self.journal.amend_attempt(id, |attempt| {
                    attempt.evaluated_nodes = miss.evaluated_nodes as u32
                });
                self.fail(pod, miss, &[], repeatable);
            }
        }
        self.deliver(echoes);
    }

    fn lens_for(&mut self, pod: &QueuedPod) -> Lens {
        let Some((_, slot)) = self
            .watched
            .as_mut()
            .filter(|(watched, _)| *watched == (pod.id, pod.entry.attempts))
        else {
            return Lens::default();
        };
        let lens = slot.insert(Lens::open(&pod.framework));
        pod.report_calls(lens);
        lens.clone()
    }

    /// Gives the pod its room at once, so that later pods see it while it is being bound.
    fn assume(&mut self, queued: Box<QueuedPod>, cycle: Cycle, choice: Choice) {
        let (id, node) = (queued.id, self.cluster.node(choice.node).name());
        self.journal.amend_attempt(id, |attempt| {
            attempt.node = Some(node);
            (attempt.evaluated_nodes, attempt.feasible_nodes) =
                (choice.evaluated_nodes as u32, choice.feasible.len() as u32);
            attempt.tied_nodes = choice.tied_nodes as u32;
        });
        if let Some(scores) = &mut self.journal.scores {
            let nodes = choice
                .feasible
                .iter()
                .map(|&id| self.cluster.node(id).name())
                .collect();
            scores.insert(
                (id, queued.entry.attempts as usize - 1),
                Scored {
                    nodes,
                    table: choice.scores,
                },
            );
        }
        let info = Rc::new(queued.entry.info.on(node));
        self.cluster.put_pod(info.clone());
        if self.in_flight.is_empty() {
            self.missed.clear();
        }
        let mut flight = InFlight {
            queued,
            info,
            binding: Binding::new(cycle, choice.node),
            missed_from: self.missed.len(),
        };
        match self
            .step(&mut flight, Binding::reserve)
            .and_then(|()| self.step(&mut flight, Binding::permit))
        {
            Err(setback) => self.forget(flight, setback, false),
            Ok(()) if flight.binding.waits.is_empty() => self.bind(flight),
            Ok(()) => {
                for &(plugin, timeout) in &flight.binding.waits {
                    self.timers.set(
                        self.now + timeout,
                        Timer::PermitTimeout(flight.waiter(), plugin),
                    );
                }
                self.wait(flight);
            }
        }
    }

    fn step<T>(
        &mut self,
        flight: &mut InFlight,
        step: impl FnOnce(&mut Binding, &Cx, &mut Effects) -> T,
    ) -> T {
        let mut effects = Effects::new();
        let result = step(
            &mut flight.binding,
            &Cx {
                cluster: &self.cluster,
                info: &flight.info,
                now: self.now,
            },
            &mut effects,
        );
        self.apply_effects(effects);
        result
    }

    fn wait(&mut self, flight: InFlight) {
        self.journal
            .stage(flight.queued.id, self.now, Stage::Waiting);
        self.in_flight.insert(flight.queued.id, flight);
    }

    fn bind(&mut self, mut flight: InFlight) {
        match self.step(&mut flight, Binding::pre_bind) {
            Ok(PreBind::Poll) => {
                self.timers
                    .set(self.now + POLL_PERIOD, Timer::Resume(flight.waiter(), None));
                self.wait(flight);
            }
            result => match result
                .and_then(|_| self.step(&mut flight, |binding, cx, _| binding.bind(cx)))
            {
                Err(setback) => self.forget(flight, setback, true),
                Ok(()) => {
                    self.journal.scheduled(
                        flight.queued.id,
                        self.now,
                        flight.info.pod.spec.node_name,
                    );
                    self.step(&mut flight, |binding, cx, _| binding.post_bind(cx));
                    self.count_change();
                    self.echo_end_of_nomination(&flight.queued.entry.info);
                    self.echoes.push(Echo::Bound(flight.info.pod.clone()));
                    self.collect_if_orphaned(&flight.info);
                }
            },
        }
    }

    pub(super) fn resume(&mut self, waiter: Waiter, setback: Option<Setback>) {
        let Some(flight) = self.take_waiter(waiter) else {
            return;
        };
        match setback {
            Some(setback) => self.forget(flight, setback, true),
            None => self.bind(flight),
        }
    }

    pub(super) fn time_out(&mut self, waiter: Waiter, plugin: Sym) {
        let flight = self.in_flight.get(&waiter.0);
        if let Some(&(_, timeout)) = flight.and_then(|flight| {
            flight
                .binding
                .waits
                .iter()
                .find(|(waiting_for, _)| *waiting_for == plugin)
        }) {
            let failure = Failure::unschedulable(interned(&format!(
                "rejected due to timeout after waiting {timeout} at plugin {plugin}"
            )));
            self.resume(
                waiter,
                Some(Setback {
                    point: Point::Permit,
                    plugin,
                    failure,
                }),
            );
        }
    }

    fn take_waiter(&mut self, waiter: Waiter) -> Option<InFlight> {
        self.in_flight
            .get(&waiter.0)
            .filter(|flight| flight.waiter() == waiter)?;
        self.in_flight.remove(&waiter.0)
    }

    /// The one place that unreserves and forgets. Other pods hear of the freed room only if the
    /// failure came in the binding cycle, since only then can they have been tried meanwhile.
    fn forget(&mut self, mut flight: InFlight, setback: Setback, in_binding_cycle: bool) {
        let miss = self.step(&mut flight, |binding, cx, effects| {
            binding.roll_back(cx, setback, effects)
        });
        let missed = self.missed[flight.missed_from..].to_vec();
        self.cluster.put_pod(flight.queued.entry.info.clone());
        if in_binding_cycle {
            self.offer(
                Change::deleted(Object::Pod(flight.info.pod.clone())),
                Cause::Minor("gave up its node"),
                |_| true,
            );
        }
        self.fail(flight.queued, miss, &missed, true);
    }

    /// Ends the attempt of a pod that is deleted while it is assumed.
    pub(super) fn abandon(&mut self, id: u32) {
        let Some(mut flight) = self.in_flight.remove(&id) else {
            return;
        };
        let plugin = flight
            .binding
            .waits
            .first()
            .map_or(sym!("the pod's deletion"), |&(plugin, _)| plugin);
        let point = if flight.binding.waits.is_empty() {
            Point::PreBind
        } else {
            Point::Permit
        };
        let setback = Setback {
            point,
            plugin,
            failure: Failure::unschedulable("removed"),
        };
        let miss = self.step(&mut flight, |binding, cx, effects| {
            binding.roll_back(cx, setback, effects)
        });
        self.journal.failed(id, self.now, false, miss.message);
    }

    /// `repeatable` means that only a lasting change to the cluster could alter the outcome.
    fn fail(&mut self, mut pod: Box<QueuedPod>, miss: Miss, missed: &[Change], repeatable: bool) {
        let nominated = match miss.nomination {
            Nomination::Keep => pod.entry.info.pod.status.nominated_node_name,
            Nomination::Clear => sym!(""),
            Nomination::Node(node) => node,
        };
        if let Some(info) = self.nominate(&pod.entry.info, nominated) {
            pod.entry.info = info;
        }
        if matches!(miss.nomination, Nomination::Node(_)) {
            self.preempt(&pod.entry.info, nominated, &miss.victims);
        }
        self.journal.amend_attempt(pod.id, |attempt| {
            attempt.nominated_node = Some(nominated).filter(|node| !node.is_empty());
            attempt.victims = miss.victims.iter().map(|victim| victim.name).collect();
            attempt.rejected_by.clone_from(&miss.rejected_by);
        });
        let status_changed = self
            .journal
            .pod(pod.id)
            .condition
            .as_ref()
            .is_none_or(|condition| condition.message != miss.message);
        if status_changed && self.cluster.release.has(Behaviour::QueueingHints) {
            self.echoes
                .push(Echo::StatusWritten(pod.entry.info.pod.clone()));
        }
        self.journal
            .failed(pod.id, self.now, miss.is_error, miss.message);
        if repeatable && missed.is_empty() && !self.scenario.registry.reads_clock() {
            self.futile_at.insert(pod.id, self.version.0);
        } else {
            self.futile_at.remove(&pod.id);
        }
        pod.rejected_by = miss.rejected_by;
        self.with_queue(|queue, now| queue.requeue(pod, missed, now));
    }

    /// The pod with its new `nominatedNodeName`, if that is a change.
    fn nominate(&mut self, info: &PodInfo, node: Sym) -> Option<Rc<PodInfo>> {
        (info.pod.status.nominated_node_name != node).then(|| {
            self.echo_end_of_nomination(info);
            self.ids
                .get(&info.name)
                .into_iter()
                .for_each(|&id| self.journal.written_to(id));
            let mut nominated = info.clone();
            Rc::make_mut(&mut nominated.pod).status.nominated_node_name = node;
            let nominated = Rc::new(nominated);
            self.cluster.put_pod(nominated.clone());
            self.count_change();
            nominated
        })
    }

    /// Upstream's `prepareCandidate`: evicts the victims, and frees the node of lesser nominations.
    fn preempt(&mut self, preemptor: &PodInfo, node: Sym, victims: &[Rc<PodInfo>]) {
        let from = preemptor.pod.spec.scheduler_name;
        let uid = Some(preemptor.pod.metadata.uid.as_str())
            .filter(|uid| !uid.is_empty())
            .unwrap_or(&preemptor.name);
        for victim in victims {
            self.journal.pod_event(
                self.now,
                victim.name,
                sym!("Preempted"),
                from,
                format!("Preempted by pod {uid} on node {node}"),
            );
            if self.reject_waiting(victim.name, sym!("DefaultPreemption"), "preempted") {
                continue;
            }
            let mut pod = victim.pod.clone();
            let marked = Rc::make_mut(&mut pod);
            marked
                .metadata
                .deletion_timestamp
                .get_or_insert(Timestamp::default());
            marked
                .status
                .conditions
                .retain(|condition| condition.r#type != "DisruptionTarget");
            marked.status.conditions.push(Condition {
                r#type: sym!("DisruptionTarget"),
                status: sym!("True"),
                reason: sym!("PreemptionByScheduler"),
                message: String::new(),
            });
            self.replace(
                Object::Pod(victim.pod.clone()),
                Object::Pod(pod),
                Cause::Consequence("preempted, and terminating"),
            );
        }
        let lesser: Vec<_> = self
            .cluster
            .nominated_for(node)
            .iter()
            .filter(|other| other.priority < preemptor.priority)
            .cloned()
            .collect();
        for other in lesser {
            if let Some(info) = self.nominate(&other, sym!("")) {
                self.with_queue(|queue, now| queue.update(info, now));
            }
        }
    }

    /// False if the pod is not waiting at Permit.
    fn reject_waiting(&mut self, pod: Sym, plugin: Sym, message: &'static str) -> bool {
        let flight = self
            .ids
            .get(&pod)
            .and_then(|id| self.in_flight.get_mut(id))
            .filter(|flight| !flight.binding.waits.is_empty());
        let Some(flight) = flight else { return false };
        flight.binding.waits.clear();
        let setback = Setback {
            point: Point::Permit,
            plugin,
            failure: Failure::unschedulable(message),
        };
        self.timers
            .set(self.now, Timer::Resume(flight.waiter(), Some(setback)));
        true
    }

    /// The pod's current attempt, if it is or was pending.
    fn waiter_named(&self, pod: Sym) -> Option<Waiter> {
        self.ids
            .get(&pod)
            .map(|&id| (id, self.trace().pods[id as usize].attempts.len() as u32))
    }

    pub(super) fn allow_waiter(&mut self, waiter: Waiter, plugin: Sym) {
        let Some(flight) = self
            .in_flight
            .get_mut(&waiter.0)
            .filter(|flight| flight.waiter() == waiter)
        else {
            return;
        };
        let Some(index) = flight
            .binding
            .waits
            .iter()
            .position(|(waiting_for, _)| *waiting_for == plugin)
        else {
            return;
        };
        flight.binding.waits.remove(index);
        flight
            .binding
            .cycle
            .lens
            .called(Point::Permit, Role::Plugin, plugin, 0, || {
                (
                    Answer::Wait,
                    format!("waited, and was allowed at {}", self.now),
                )
            });
        if flight.binding.waits.is_empty() {
            self.timers
                .set(self.now, Timer::Resume(flight.waiter(), None));
        }
    }

    fn apply_effects(&mut self, effects: Effects) {
        for effect in effects {
            match effect {
                Effect::Assume(object) => self.assume_object(object),
                Effect::BindClaim {
                    claim,
                    volume,
                    node,
                } => self.timers.set(
                    self.now + super::controllers::LATENCY,
                    Timer::BindClaim {
                        claim,
                        volume,
                        node,
                    },
                ),
                Effect::Allow { pod, plugin } => self
                    .waiter_named(pod)
                    .into_iter()
                    .for_each(|waiter| self.allow_waiter(waiter, plugin)),
                Effect::AllowLater { pod, plugin, after } => {
                    self.waiter_named(pod).into_iter().for_each(|waiter| {
                        self.timers
                            .set(self.now + after, Timer::PermitAllowed(waiter, plugin))
                    })
                }
                Effect::Reject {
                    pod,
                    plugin,
                    message,
                } => drop(self.reject_waiting(pod, plugin, message)),
                Effect::Activate(pod) => self.with_queue(|queue, now| queue.activate(pod, now)),
            }
        }
    }

    /// An object that has been deleted meanwhile does not come back.
    fn assume_object(&mut self, object: Object) {
        if self
            .cluster
            .get(object.kind(), object.metadata().key())
            .is_some()
        {
            self.cluster.put(object);
        }
    }
}

impl InFlight {
    fn waiter(&self) -> Waiter {
        (self.queued.id, self.queued.entry.attempts)
    }
}
