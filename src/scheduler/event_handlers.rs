//! What an added, updated or deleted object does to the cache and the queue.
//! Upstream: `eventhandlers.go`.

use std::rc::Rc;

use super::kube_scheduler::KnownPod;
use super::resource_claims::claims_are_ignored;
use super::{KubeScheduler, Output};
use crate::api::{Kind, Object, Pod};
use crate::base::{Code, Diagnostic, Span, Sym, sym};
use crate::cluster::{Action, Change, PodInfo};
use crate::framework::Cx;
use crate::queue::{Audience, QueuedPod};
use crate::trace::{Held, Stage};

/// Why an object changed, with the words that follow its name in the timeline.
#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Event(Span, &'static str),
    Consequence(&'static str),
    /// Shown only if a pod was waiting for events.
    Minor(&'static str),
    /// Shown only if it woke a pod.
    Routine(&'static str),
    /// A node gets the taint for a cordon that the pods have heard of already. It wakes only those
    /// whose spreading counts by taints, since it can help no other.
    CordonTaint,
}

impl KubeScheduler {
    /// The objects of time 0, sorted by kind. Returns the pending pods, to be queued now that the
    /// whole cluster is there for PreEnqueue to see.
    pub fn populate(&mut self, objects: &[Object]) -> Vec<Rc<PodInfo>> {
        let [nodes_start, pods_start] =
            [Kind::Node, Kind::Pod].map(|kind| objects.partition_point(|it| it.kind() < kind));
        let nodes = pods_start.saturating_sub(nodes_start);
        self.cluster.reserve(nodes, objects.len() - pods_start);
        let mut pending = Vec::new();
        for object in objects {
            match object {
                Object::Pod(pod) if pod.is_finished() => {}
                Object::Pod(pod) if pod.is_assigned() => _ = self.cache(pod),
                Object::Pod(pod) => pending.push(self.cache(pod)),
                other => self.cluster.put(other.clone()),
            }
        }
        pending
    }

    pub fn enqueue_all(&mut self, pods: &[Rc<PodInfo>]) {
        pods.iter().for_each(|info| self.enqueue(info.clone()));
    }

    /// The scheduler never hears of a pod that has finished.
    pub fn add(&mut self, object: Object, cause: Cause) {
        let change = Change::added(object.clone());
        match object {
            Object::Pod(pod) if pod.is_finished() => return,
            Object::Pod(pod) if !pod.is_assigned() => {
                let info = self.cache(&pod);
                // No other pod is told of a pending one.
                self.offer(&change, cause, Audience::Nobody);
                self.enqueue(info);
            }
            other => {
                self.cluster.put(other);
                self.announce(&change, cause);
            }
        }
        self.outbox.push_back(Output::Changed(change));
    }

    fn cache(&mut self, pod: &Rc<Pod>) -> Rc<PodInfo> {
        let info = Rc::new(PodInfo::new(pod.clone(), self.cluster.release));
        self.cluster.put_pod(info.clone());
        info
    }

    fn enqueue(&mut self, info: Rc<PodInfo>) {
        let id = self.journal.add_pod(&info);
        let known = KnownPod {
            id,
            attempts: 0,
            message: None,
        };
        self.pods.insert(info.name, known);
        let cx = Cx {
            cluster: &self.cluster,
            info: &info,
            now: self.now,
        };
        let held = match self.profiles.named(info.pod.spec.scheduler_name).cloned() {
            _ if info.pod.metadata.is_terminating() => None,
            None => {
                // Room is held only for the pods in this scheduler's own queue.
                self.cluster.put_pod(Rc::new(info.on(Sym::default())));
                Some(Held::OtherScheduler)
            }
            Some(framework) => {
                let Some(why) = framework.not_simulated(&cx) else {
                    if let Some(warning) = claims_are_ignored(&cx, &framework) {
                        self.warn(warning);
                    }
                    let pod = Box::new(QueuedPod::new(id, info, framework, self.now));
                    return self.with_queue(|queue, now| queue.add(pod, now));
                };
                return self.set_aside(id, &info, why);
            }
        };
        self.journal.ignored(id, self.now, held);
    }

    /// Reports a pod that is in no queue as not simulated.
    pub(super) fn set_aside(&mut self, id: u32, info: &PodInfo, why: &str) {
        let message = format!("pod {} is not simulated: {why}", info.name);
        let warning = Diagnostic::warning(message).at(info.pod.metadata.span);
        let code = Code::PodNotSimulated(why.to_owned());
        self.warn(warning.code(code).about(info.name));
        (self.journal).ignored(id, self.now, Some(Held::NotSimulated(why.to_owned())));
    }

    pub fn update(&mut self, old: Object, new: Object, cause: Cause) {
        let change = Change::updated(old, new.clone(), self.cluster.release);
        if let (Some(old), Some(pod)) = change.pods() {
            self.update_pod(old, pod, &change, cause);
        } else {
            self.cluster.put(new);
            self.announce(&change, cause);
        }
        self.outbox.push_back(Output::Changed(change));
    }

    fn update_pod(&mut self, old: &Pod, pod: &Rc<Pod>, change: &Change, cause: Cause) {
        let info = self.cache(pod);
        let name = info.name;
        if let Some(&KnownPod { id, .. }) = self.pods.get(name) {
            self.journal.written_to(id);
            let begins_to_end = pod.metadata.is_terminating() && !old.metadata.is_terminating();
            if let Some(assumed) = self.assumed.get_mut(id) {
                assumed.queued.entry.info = Rc::new(info.on(Sym::default()));
                assumed.info = info.clone();
            } else if begins_to_end && pod.is_assigned() {
                self.journal.stage(id, self.now, Stage::Terminating);
            }
            if pod.is_assigned() && !old.is_assigned() {
                self.dequeue(name);
                self.journal.bound(id, self.now, pod.spec.node_name);
            }
        }
        match (old.is_assigned(), pod.is_assigned()) {
            (true, _) => self.announce(change, cause),
            (false, true) => self.announce(&Change::added(Object::Pod(pod.clone())), cause),
            (false, false) => {
                self.retries.record_change(self.now);
                self.with_queue(|queue, now| queue.update(info, now));
                self.offer(change, cause, Audience::Only(name));
            }
        }
    }

    pub fn delete(&mut self, object: Object, cause: Cause) {
        let (mut pending, mut audience) = (None, Audience::Everybody);
        if let Object::Pod(pod) = &object {
            let name = sym(&pod.metadata.full_name());
            if let Some(KnownPod { id, .. }) = self.pods.remove(name) {
                self.abandon(id);
                self.dequeue(name);
                self.journal.stage(id, self.now, Stage::Deleted);
            }
            if !pod.is_assigned() {
                (pending, audience) = (self.cluster.pod(name).cloned(), Audience::Nobody);
            }
        }
        self.cluster.remove(object.kind(), object.metadata().key());
        self.retries.record_change(self.now);
        pending.iter().for_each(|info| self.end_nomination(info));
        let change = Change::deleted(object);
        self.offer(&change, cause, audience);
        self.outbox.push_back(Output::Changed(change));
    }

    /// A lasting change that every waiting pod hears of.
    fn announce(&mut self, change: &Change, cause: Cause) {
        self.retries.record_change(self.now);
        let audience = match cause {
            Cause::CordonTaint => Audience::SpreadingByTaints,
            _ => Audience::Everybody,
        };
        self.offer(change, cause, audience);
    }

    /// Asks each waiting pod of the audience whether the change is worth another attempt.
    pub(super) fn offer(&mut self, change: &Change, cause: Cause, audience: Audience) {
        let is_event = change.action != Action::NONE && Change::is_watchable(change.kind);
        let audience = if is_event { audience } else { Audience::Nobody };
        let mut offered = self.with_queue(|queue, now| queue.offer_to(audience, change, now));
        for &(pod, _) in &offered.woken {
            self.retries.record_outcome(pod, false);
        }
        self.assumed.record_event(change, audience);
        let (span, verb, minor) = match cause {
            Cause::Event(span, verb) => (Some(span), verb, false),
            Cause::Consequence(verb) => (None, verb, false),
            Cause::Minor(verb) => (None, verb, true),
            Cause::CordonTaint => (None, "tainted for its cordon", true),
            Cause::Routine(verb) => {
                (offered.sleepers, offered.unlisted) = Default::default();
                (None, verb, true)
            }
        };
        let summary = || {
            let object = change.new.as_ref().or(change.old.as_ref());
            let title = object.map(Object::title).unwrap_or_default();
            match is_event {
                true => format!("{title} {verb}"),
                false => format!("{title} {verb}, which is no event to the scheduler"),
            }
        };
        self.journal.event(self.now, summary, span, minor, offered);
    }
}
