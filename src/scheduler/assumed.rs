//! A pod from the moment that it is assumed on a node until it is bound or forgotten.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::own_writes::OwnWrite;
use super::resource_claims::{DEVICES_PLUGIN, room_is_freed_early};
use super::{Binding, BindingFailure, Cause, Choice, KubeScheduler, Output, SchedulingFailure};
use crate::api::{Object, region_label, zone_label};
use crate::base::{Point, SimTime, Sym};
use crate::cluster::{Change, NodeId, PodInfo};
use crate::features::Behaviour;
use crate::framework::{Cx, Cycle, Effect, Effects, Failure, PreBind, interned};
use crate::queue::{Audience, QueuedPod};
use crate::sym;
use crate::trace::{Answer, Role, Stage};

/// How often a plugin that waits at PreBind is asked again.
const POLL_PERIOD: SimTime = SimTime::from_seconds(1);

/// A pod's id and the number of its attempt, so that a timer cannot reach a later attempt.
type AttemptId = (u32, u32);

#[derive(Clone)]
pub(crate) enum BindingTimer {
    /// A pod's wait at Permit for this plugin runs out.
    PermitTimeout(AttemptId, Sym),
    /// Its wait for this plugin is ended from outside.
    PermitAllowed(AttemptId, Sym),
    /// A waiting pod goes on with its binding, or is failed.
    Resume(AttemptId, Option<BindingFailure>),
}

pub(super) struct AssumedPod {
    pub queued: Box<QueuedPod>,
    /// The pod with its `nodeName`.
    pub info: Rc<PodInfo>,
    binding: Binding,
    /// Where its part of `AssumedPods::events` begins.
    first_event: usize,
}

impl AssumedPod {
    fn attempt(&self) -> AttemptId {
        (self.queued.id, self.queued.entry.attempts)
    }

    /// Its place among the pod's waits at Permit.
    fn wait_for(&self, plugin: Sym) -> Option<usize> {
        self.binding.waits.iter().position(|wait| wait.0 == plugin)
    }
}

/// The pods that wait at Permit or PreBind, by id.
#[derive(Default)]
pub(super) struct AssumedPods {
    pods: BTreeMap<u32, AssumedPod>,
    /// Upstream's in-flight events: a pod that fails is offered those since it left the queue.
    events: Vec<Change>,
}

impl AssumedPods {
    pub fn is_empty(&self) -> bool {
        self.pods.is_empty()
    }

    pub fn get(&self, id: u32) -> Option<&AssumedPod> {
        self.pods.get(&id)
    }

    pub fn get_mut(&mut self, id: u32) -> Option<&mut AssumedPod> {
        self.pods.get_mut(&id)
    }

    pub fn record_event(&mut self, change: &Change, audience: Audience) {
        let mut pods = self.pods.values();
        if !matches!(audience, Audience::Nobody) && pods.any(|it| audience.includes(&it.queued)) {
            self.events.push(change.clone());
        }
    }

    fn in_attempt(&mut self, attempt: AttemptId) -> Option<&mut AssumedPod> {
        (self.get_mut(attempt.0)).filter(|pod| pod.attempt() == attempt)
    }
}

impl KubeScheduler {
    pub fn is_assumed(&self, pod: Sym) -> bool {
        (self.pods.get(pod)).is_some_and(|known| self.assumed.get(known.id).is_some())
    }

    pub fn assumed_pods(&self) -> Vec<Sym> {
        self.assumed.pods.values().map(|it| it.info.name).collect()
    }

    /// Gives the pod its room at once, so that later pods see it while it is being bound.
    pub(super) fn assume(&mut self, queued: Box<QueuedPod>, cycle: Cycle, choice: Choice) {
        let node = choice.node;
        self.journal.chose(queued.id, choice, &self.cluster);
        let info = Rc::new(self.placed(&queued.entry.info, node));
        self.cluster.put_pod(info.clone());
        if self.assumed.is_empty() {
            self.assumed.events.clear();
        }
        let mut pod = AssumedPod {
            queued,
            info,
            binding: Binding::new(cycle, node),
            first_event: self.assumed.events.len(),
        };
        let reserved = self.call(&mut pod, Binding::reserve);
        match reserved.and_then(|()| self.call(&mut pod, Binding::permit)) {
            Err(failed) => self.forget(pod, failed, false),
            Ok(()) if pod.binding.waits.is_empty() => self.bind(pod),
            Ok(()) => {
                for &(plugin, timeout) in &pod.binding.waits {
                    self.set_timer(timeout, BindingTimer::PermitTimeout(pod.attempt(), plugin));
                }
                self.wait(pod);
            }
        }
    }

    /// The pod as it will be once it is bound.
    fn placed(&self, pending: &PodInfo, node: NodeId) -> PodInfo {
        let node = &self.cluster.node(node).node.metadata;
        let mut placed = pending.on(node.name);
        if self
            .cluster
            .release
            .has(Behaviour::BindingCopiesTopologyLabels)
        {
            let labels = &mut Rc::make_mut(&mut placed.pod).metadata.labels;
            let keys = match self
                .cluster
                .release
                .has(Behaviour::CopiedLabelsAreTheUsualOnes)
            {
                true => [zone_label(), region_label()],
                false => [sym!("topology.k8s.io/zone"), sym!("topology.k8s.io/region")],
            };
            for key in keys {
                node.label(key)
                    .into_iter()
                    .for_each(|it| labels.insert(key, it));
            }
        }
        placed
    }

    /// Calls the plugins of one extension point, and does what they ask.
    fn call<T>(
        &mut self,
        pod: &mut AssumedPod,
        point: impl FnOnce(&mut Binding, &Cx, &mut Effects) -> T,
    ) -> T {
        let mut effects = Effects::new();
        let cx = Cx {
            cluster: &self.cluster,
            info: &pod.info,
            now: self.now,
        };
        let result = point(&mut pod.binding, &cx, &mut effects);
        self.apply_effects(effects);
        result
    }

    fn set_timer(&mut self, after: SimTime, timer: BindingTimer) {
        self.outbox
            .push_back(Output::SetTimer(self.now + after, timer));
    }

    fn wait(&mut self, mut pod: AssumedPod) {
        if self.cluster.release.has(Behaviour::NominatesWhileBinding) {
            let pending = &mut Rc::make_mut(&mut pod.queued.entry.info).pod;
            Rc::make_mut(pending).status.nominated_node_name = pod.info.pod.spec.node_name;
        }
        self.journal.stage(pod.queued.id, self.now, Stage::Waiting);
        self.assumed.pods.insert(pod.queued.id, pod);
    }

    fn bind(&mut self, mut pod: AssumedPod) {
        let had_claims_written = pod.binding.has_reached(DEVICES_PLUGIN);
        let has_waited = pod.binding.waits_at_pre_bind().is_some();
        let prepared = self.call(&mut pod, Binding::pre_bind);
        if !has_waited {
            self.warn_of_parallel_pre_bind(&pod.info, &pod.binding);
        }
        if !had_claims_written && pod.binding.has_reached(DEVICES_PLUGIN) {
            self.record_binding_conditions(&pod.info);
        }
        if matches!(prepared, Ok(PreBind::Poll)) {
            self.set_timer(POLL_PERIOD, BindingTimer::Resume(pod.attempt(), None));
            return self.wait(pod);
        }
        let bound = prepared.and_then(|_| self.call(&mut pod, |binding, cx, _| binding.bind(cx)));
        if let Err(failed) = bound {
            return self.forget(pod, failed, true);
        }
        self.journal
            .scheduled(pod.queued.id, self.now, pod.info.pod.spec.node_name);
        self.record_allocations(pod.queued.id, &pod.info.pod);
        self.call(&mut pod, |binding, cx, _| binding.post_bind(cx));
        self.retries.record_change(self.now);
        if !self
            .cluster
            .release
            .has(Behaviour::BindingEndsNominationQuietly)
        {
            self.end_nomination(&pod.queued.entry.info);
        }
        self.own_writes.push(OwnWrite::Binding {
            pending: pod.queued.entry.info.pod.clone(),
            bound: pod.info.pod.clone(),
        });
    }

    fn unreserve(&mut self, pod: &mut AssumedPod, failed: BindingFailure) -> SchedulingFailure {
        self.call(pod, |binding, cx, effects| {
            binding.roll_back(cx, failed, effects)
        })
    }

    /// Other pods hear of the freed room only if the failure came in the binding cycle, since only
    /// then can they have been tried meanwhile.
    fn forget(&mut self, mut pod: AssumedPod, failed: BindingFailure, in_binding_cycle: bool) {
        let failed = self.unreserve(&mut pod, failed);
        let events = self.assumed.events[pod.first_event..].to_vec();
        self.cluster.put_pod(pod.queued.entry.info.clone());
        if in_binding_cycle {
            let freed = Change::deleted(Object::Pod(pod.info.pod.clone()));
            self.offer(
                &freed,
                Cause::Minor("gave up its node"),
                Audience::Everybody,
            );
        }
        self.handle_failure(pod.queued, failed, &events, true);
    }

    /// Ends the attempt of a pod that is deleted while it is assumed.
    pub(super) fn abandon(&mut self, id: u32) {
        let Some(mut pod) = self.assumed.pods.remove(&id) else {
            return;
        };
        let (point, plugin) = match pod.binding.waits.first() {
            Some(&(plugin, _)) => (Point::Permit, plugin),
            None => (Point::PreBind, sym!("the pod's deletion")),
        };
        let failed = BindingFailure {
            point,
            plugin,
            failure: Failure::unschedulable("removed"),
        };
        let failed = self.unreserve(&mut pod, failed);
        // Upstream goes on waiting for the drivers, and so reports no failure yet.
        match pod
            .binding
            .waits_at_pre_bind()
            .is_some_and(|it| it == DEVICES_PLUGIN)
        {
            true => self.warn(room_is_freed_early(&pod.info)),
            false => self.journal.failed(id, self.now, false, failed.message),
        }
    }

    pub fn fire(&mut self, timer: BindingTimer) {
        match timer {
            BindingTimer::PermitTimeout(attempt, plugin) => self.time_out(attempt, plugin),
            BindingTimer::PermitAllowed(attempt, plugin) => self.allow(attempt, plugin),
            BindingTimer::Resume(attempt, failed) => self.resume(attempt, failed),
        }
    }

    fn resume(&mut self, attempt: AttemptId, failed: Option<BindingFailure>) {
        if self.assumed.in_attempt(attempt).is_some()
            && let Some(pod) = self.assumed.pods.remove(&attempt.0)
        {
            match failed {
                Some(failed) => self.forget(pod, failed, true),
                None => self.bind(pod),
            }
        }
    }

    fn time_out(&mut self, attempt: AttemptId, plugin: Sym) {
        let pod = self.assumed.in_attempt(attempt);
        if let Some(timeout) = pod.and_then(|it| Some(it.binding.waits[it.wait_for(plugin)?].1)) {
            let why = format!("rejected due to timeout after waiting {timeout} at plugin {plugin}");
            self.resume(attempt, Some(at_permit(plugin, interned(&why))));
        }
    }

    /// False if the pod is not waiting at Permit.
    pub(super) fn reject_waiting(&mut self, pod: Sym, plugin: Sym, why: &'static str) -> bool {
        let pod = (self.pods.get(pod)).and_then(|known| self.assumed.get_mut(known.id));
        let Some(pod) = pod.filter(|pod| !pod.binding.waits.is_empty()) else {
            return false;
        };
        pod.binding.waits.clear();
        let timer = BindingTimer::Resume(pod.attempt(), Some(at_permit(plugin, why)));
        self.set_timer(SimTime::ZERO, timer);
        true
    }

    /// Ends the attempt of a victim that is not bound yet. False if it has to be deleted instead.
    pub(super) fn preempt_in_memory(&mut self, victim: Sym) -> bool {
        let preemption = sym!("DefaultPreemption");
        if !self.cluster.release.has(Behaviour::AssumedVictimsBackOff) {
            return self.reject_waiting(victim, preemption, "preempted");
        }
        let Some(pod) = (self.pods.get(victim)).and_then(|it| self.assumed.get_mut(it.id)) else {
            return false;
        };
        let (point, plugin, why) = match pod.binding.waits_at_pre_bind() {
            Some(plugin) => (Point::PreBind, plugin, "preempted by DefaultPreemption"),
            None if pod.binding.waits.is_empty() => return false,
            None => (
                Point::Permit,
                preemption,
                "waiting on permit for pod: preempted",
            ),
        };
        pod.binding.waits.clear();
        let failure = Failure::error(why);
        let timer = BindingTimer::Resume(
            pod.attempt(),
            Some(BindingFailure {
                point,
                plugin,
                failure,
            }),
        );
        self.set_timer(SimTime::ZERO, timer);
        true
    }

    fn allow(&mut self, attempt: AttemptId, plugin: Sym) {
        let pod = self.assumed.in_attempt(attempt);
        let Some((index, pod)) = pod.and_then(|pod| Some((pod.wait_for(plugin)?, pod))) else {
            return;
        };
        let Binding { cycle, waits, .. } = &mut pod.binding;
        waits.remove(index);
        let answer = || {
            let note = format!("waited, and was allowed at {}", self.now);
            (Answer::Wait, note)
        };
        (cycle.lens).called(Point::Permit, Role::Plugin, plugin, 0, answer);
        if waits.is_empty() {
            self.set_timer(SimTime::ZERO, BindingTimer::Resume(attempt, None));
        }
    }

    pub(super) fn apply_effects(&mut self, effects: Effects) {
        for effect in effects {
            let attempt_of = |pod| self.pods.get(pod).map(|it| (it.id, it.attempts));
            match effect {
                Effect::Assume(Object::ResourceClaim(claim)) => self.write_claim(claim),
                Effect::Assume(object) => {
                    // An object that has been deleted meanwhile does not come back.
                    if (self.cluster.get(object.kind(), object.metadata().key())).is_some() {
                        self.cluster.put(object);
                    }
                }
                Effect::BindClaim {
                    claim,
                    volume,
                    node,
                } => self.outbox.push_back(Output::BindClaim {
                    claim,
                    volume,
                    node,
                }),
                Effect::Allow { pod, plugin } => {
                    if let Some(attempt) = attempt_of(pod) {
                        self.allow(attempt, plugin);
                    }
                }
                Effect::AllowLater { pod, plugin, after } => {
                    if let Some(attempt) = attempt_of(pod) {
                        self.set_timer(after, BindingTimer::PermitAllowed(attempt, plugin));
                    }
                }
                Effect::Reject {
                    pod,
                    plugin,
                    message,
                } => _ = self.reject_waiting(pod, plugin, message),
                Effect::Activate(pod) => self.with_queue(|queue, now| queue.activate(pod, now)),
            }
        }
    }
}

fn at_permit(plugin: Sym, why: &'static str) -> BindingFailure {
    BindingFailure {
        point: Point::Permit,
        plugin,
        failure: Failure::unschedulable(why),
    }
}
