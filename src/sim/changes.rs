//! Creating, patching and deleting objects, and telling the queue of it.

use std::rc::Rc;

use super::Sim;
use super::controllers::LATENCY;
use super::timers::Timer;
use crate::api::{Key, Kind, Object, Pod, admit};
use crate::base::{Code, Diagnostic, Span};
use crate::cluster::{Action, Change, PodInfo};
use crate::document::{Value, merge_patch};
use crate::framework::Cx;
use crate::queue::QueuedPod;
use crate::scenario::{Event, Operation, read_object};
use crate::trace::{Held, Stage};

/// Why an object changed, with the words that follow its name in the timeline.
#[derive(Clone, Copy)]
pub enum Cause {
    Event(Span, &'static str),
    Consequence(&'static str),
    /// Shown only if a pod was waiting for events.
    Minor(&'static str),
    /// Shown only if it woke a pod.
    Routine(&'static str),
}

impl Sim<'_> {
    /// Pending pods are queued last, once the whole cluster is there for PreEnqueue to see.
    pub(super) fn populate(&mut self) {
        let objects = &self.scenario.objects;
        let [nodes_start, pods_start] =
            [Kind::Node, Kind::Pod].map(|kind| objects.partition_point(|it| it.kind() < kind));
        self.cluster.reserve(
            pods_start.saturating_sub(nodes_start),
            objects.len() - pods_start,
        );
        let mut pods = Vec::new();
        for object in objects {
            match object {
                Object::Pod(pod) => pods.extend(self.add_pod(pod.clone())),
                other => self.cluster.put(other.clone()),
            }
        }
        pods.into_iter()
            .filter(|info| !info.pod.is_assigned())
            .for_each(|info| self.enqueue(info));
    }

    pub(super) fn apply_event(&mut self, event: &Event) {
        let missing = |kind: Kind, (namespace, name): Key| {
            format!(
                "there is no {} {namespace}{}{name} then",
                kind.name(),
                if namespace.is_empty() { "" } else { "/" }
            )
        };
        let result = match &event.operation {
            Operation::Create(object) => {
                self.create(object.clone(), Cause::Event(event.span, "created"))
            }
            Operation::Patch(kind, key, patch) => self
                .cluster
                .get(*kind, *key)
                .ok_or_else(|| missing(*kind, *key))
                .and_then(|old| self.patch(old, patch, event.span)),
            Operation::Delete(kind, key) => self
                .cluster
                .get(*kind, *key)
                .ok_or_else(|| missing(*kind, *key))
                .map(|old| self.delete(old, Cause::Event(event.span, "deleted"))),
        };
        self.warnings.extend(result.err().map(|why| {
            Diagnostic::warning(format!("the event at {} has no effect: {why}", event.at))
                .at(event.span)
        }));
    }

    pub(super) fn create(&mut self, mut object: Object, cause: Cause) -> Result<(), String> {
        if self
            .cluster
            .get(object.kind(), object.metadata().key())
            .is_some()
        {
            return Err(format!("{} already exists", object.title()));
        }
        admit(&mut object, &self.cluster.store, self.cluster.release)
            .map_err(|error| error.to_string())?;
        let Object::Pod(pod) = &object else {
            self.cluster.put(object.clone());
            self.announce(Change::added(object), cause);
            return Ok(());
        };
        match self.add_pod(pod.clone()) {
            Some(info) if info.pod.is_assigned() => self.announce(Change::added(object), cause),
            Some(info) => {
                // The scheduler tells no other pod of a pending one.
                self.offer(Change::added(object), cause, |_| false);
                self.enqueue(info);
            }
            None => {}
        }
        Ok(())
    }

    /// `None` for a finished pod, which the scheduler never hears of.
    fn add_pod(&mut self, pod: Rc<Pod>) -> Option<Rc<PodInfo>> {
        let info = Rc::new(PodInfo::new(
            Some(pod).filter(|pod| !pod.is_finished())?,
            self.cluster.release,
        ));
        self.cluster.put_pod(info.clone());
        if info.pod.metadata.is_terminating() {
            self.start_termination(&info.pod);
        }
        if info
            .pod
            .spec
            .volumes
            .iter()
            .any(|volume| volume.ephemeral.is_some())
            && !info.pod.is_assigned()
        {
            self.timers.set(
                self.now + LATENCY,
                Timer::CreateClaims(info.pod.metadata.key()),
            );
        }
        Some(info)
    }

    fn enqueue(&mut self, info: Rc<PodInfo>) {
        let id = self.journal.add_pod(&info);
        self.ids.insert(info.name, id);
        let cx = Cx {
            cluster: &self.cluster,
            info: &info,
            now: self.now,
        };
        let held = match self.framework_for(info.pod.spec.scheduler_name).cloned() {
            _ if info.pod.metadata.is_terminating() => None,
            None => {
                // Room is held only for the pods in this scheduler's own queue.
                self.cluster.put_pod(Rc::new(info.on(crate::sym!(""))));
                Some(Held::OtherScheduler)
            }
            Some(framework) => match framework.not_simulated(&cx) {
                Some(why) => {
                    self.warnings.push(
                        Diagnostic::warning(format!("pod {} is not simulated: {why}", info.name))
                            .at(info.pod.metadata.span)
                            .code(Code::PodNotSimulated(why.to_owned()))
                            .about(info.name),
                    );
                    Some(Held::NotSimulated(why.to_owned()))
                }
                None => {
                    let pod = Box::new(QueuedPod::new(id, info.clone(), framework, self.now));
                    return self.with_queue(|queue, now| queue.add(pod, now));
                }
            },
        };
        self.journal.stage(id, self.now, Stage::Ignored);
        self.journal.pod(id).held = held;
    }

    fn patch(&mut self, old: Object, patch: &serde_json::Value, span: Span) -> Result<(), String> {
        let mut json = old.to_json();
        merge_patch(&mut json, patch);
        let mut problems = Vec::new();
        let new = read_object(
            old.kind(),
            &Value::from_json(&json, span),
            true,
            &mut problems,
        );
        let mut new = new.ok_or_else(|| {
            problems
                .into_iter()
                .find(Diagnostic::is_error)
                .map(|error| error.message)
                .unwrap_or_default()
        })?;
        new.metadata_mut().span = old.metadata().span;
        crate::api::set_defaults(&mut new, self.cluster.release);
        match (&old, &new) {
            _ if new == old => self.warn_of_unseen_rollout(&old, patch, span),
            (Object::Pod(old), Object::Pod(new))
                if old.is_assigned() && old.spec.node_name != new.spec.node_name =>
            {
                return Err("a pod cannot move to another node".to_owned());
            }
            (_, Object::Pod(pod)) if pod.is_finished() => {
                self.count_finished(pod);
                self.delete(old, Cause::Event(span, "finished"))
            }
            _ => self.replace(old, new, Cause::Event(span, "patched")),
        }
        Ok(())
    }

    pub(super) fn replace(&mut self, old: Object, new: Object, cause: Cause) {
        let change = Change::updated(old, new.clone(), self.cluster.release);
        let (Some(old), Some(pod)) = change.pods() else {
            self.cluster.put(new);
            return self.announce(change, cause);
        };
        let info = Rc::new(PodInfo::new(pod.clone(), self.cluster.release));
        let (name, id) = (info.name, self.ids.get(&info.name).copied());
        self.cluster.put_pod(info.clone());
        id.into_iter().for_each(|id| self.journal.written_to(id));
        if pod.metadata.is_terminating() && !old.metadata.is_terminating() {
            self.start_termination(pod);
        }
        if let Some(flight) = id.and_then(|id| self.in_flight.get_mut(&id)) {
            flight.queued.entry.info = Rc::new(info.on(crate::sym!("")));
            flight.info = info.clone();
        }
        match (old.is_assigned(), pod.is_assigned()) {
            (true, _) => self.announce(change, cause),
            (false, true) => {
                self.with_queue(|queue, now| queue.remove(name, now));
                id.into_iter()
                    .for_each(|id| self.journal.bound(id, self.now, pod.spec.node_name));
                self.announce(Change::added(new), cause);
            }
            (false, false) => {
                self.count_change();
                self.with_queue(|queue, now| queue.update(info, now));
                self.offer(change, cause, |queued| queued.entry.info.name == name);
            }
        }
    }

    pub(super) fn delete(&mut self, object: Object, cause: Cause) {
        let (kind, key) = (object.kind(), object.metadata().key());
        let residents = self
            .cluster
            .node_named(key.1)
            .filter(|_| kind == Kind::Node)
            .map(|node| node.pods.clone())
            .unwrap_or_default();
        let Object::Pod(pod) = &object else {
            self.cluster.remove(kind, key);
            self.announce(Change::deleted(object), cause);
            return residents
                .iter()
                .for_each(|resident| self.collect_if_orphaned(resident));
        };
        let name = crate::base::sym(&pod.metadata.full_name());
        if let Some(id) = self.ids.remove(&name) {
            self.abandon(id);
            self.with_queue(|queue, now| queue.remove(name, now));
            self.journal.stage(id, self.now, Stage::Deleted);
        }
        let info = self.cluster.pod(name).cloned();
        self.cluster.remove(kind, key);
        self.count_change();
        if let Some(info) = info.filter(|_| !pod.is_assigned()) {
            self.echo_end_of_nomination(&info);
        }
        let placed = pod.is_assigned();
        self.offer(Change::deleted(object), cause, |_| placed);
    }

    fn start_termination(&mut self, pod: &Pod) {
        self.timers.set(
            self.now + pod.grace_period(),
            Timer::Terminated(pod.metadata.key()),
        );
        if let Some(&id) = self
            .ids
            .get(&crate::base::sym(&pod.metadata.full_name()))
            .filter(|id| pod.is_assigned() && !self.in_flight.contains_key(id))
        {
            self.journal.stage(id, self.now, Stage::Terminating);
        }
    }

    pub(super) fn count_change(&mut self) {
        self.version = (self.version.0 + 1, self.now);
    }

    /// A lasting change that every waiting pod hears of.
    pub(super) fn announce(&mut self, change: Change, cause: Cause) {
        self.count_change();
        self.offer(change, cause, |_| true);
    }

    pub(super) fn offer(
        &mut self,
        change: Change,
        cause: Cause,
        concerns: impl Fn(&QueuedPod) -> bool,
    ) {
        self.tell_controllers(&change);
        let mut decisions = Vec::new();
        let heard = change.action != Action::NONE && Change::is_watchable(change.kind);
        self.with_queue(|queue, now| {
            queue.offer(
                &change,
                now,
                |pod| heard && concerns(pod),
                |pod, decision| decisions.push((pod, decision.wakes, decision)),
            )
        });
        for (pod, _, _) in decisions.iter().filter(|(_, woken, _)| *woken) {
            self.futile_at.remove(pod);
        }
        let (span, verb, minor) = match cause {
            Cause::Event(span, verb) => (Some(span), verb, false),
            Cause::Consequence(verb) => (None, verb, false),
            Cause::Minor(verb) => (None, verb, true),
            Cause::Routine(verb) => {
                decisions.retain(|(_, woken, _)| *woken);
                (None, verb, true)
            }
        };
        let summary = || {
            let title = change
                .new
                .as_ref()
                .or(change.old.as_ref())
                .map(Object::title)
                .unwrap_or_default();
            format!(
                "{title} {verb}{}",
                if heard {
                    ""
                } else {
                    ", which is no event to the scheduler"
                }
            )
        };
        self.journal
            .event(self.now, summary, span, minor, decisions);
        if heard
            && self
                .in_flight
                .values()
                .any(|flight| concerns(&flight.queued))
        {
            self.missed.push(change);
        }
    }
}
