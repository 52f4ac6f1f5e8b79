//! The API server: admits what events and controllers write, and lets everyone hear of it.

use super::Sim;
use super::start::Recorder;
use super::timers::Timer;
use crate::api::{
    FieldError, Key, Kind, Object, Refusal, Timestamp, admit, refusals, set_defaults,
};
use crate::base::{Code, Diagnostic, Problem, SimTime, Span, Sym, sym};
use crate::cluster::{Change, Cluster};
use crate::controllers::{self, Context, Controller, Memory};
use crate::features::Behaviour;
use crate::load::read_object;
use crate::scenario::{Event, Operation};
use crate::scheduler::{Cause, Output};
use crate::trace::Ending;
use crate::yaml::{Value, merge_patch};

/// Whatever a controller can do beyond its own memory.
#[derive(Clone)]
pub(super) enum Action {
    Add(Object, Cause),
    Update(Object, Object, Cause),
    Delete(Object, Cause),
    StoreUnannounced(Object),
    SyncAt(SimTime, &'static dyn Controller, Key),
    Warn(Problem),
    CutShort(String),
}

impl Sim<'_> {
    pub(super) fn perform(&mut self, action: Action) {
        self.recorder.note(&action);
        match action {
            Action::Add(object, cause) => self.scheduler.add(object, cause),
            Action::Update(old, new, cause) => self.scheduler.update(old, new, cause),
            Action::Delete(object, cause) => self.scheduler.delete(object, cause),
            Action::StoreUnannounced(object) => return self.scheduler.cluster.put(object),
            Action::SyncAt(time, controller, key) => {
                return self.timers.set(time, Timer::Sync(controller, key));
            }
            Action::Warn(warning) => return self.warnings.push(warning),
            Action::CutShort(limit) => {
                self.is_cut_short = true;
                return self.scheduler.journal.trace.ending = Ending::Limit(limit);
            }
        }
        self.empty_outbox();
    }

    /// The API server refuses an object that `is_applied`. Any other is taken as it is written.
    pub(super) fn apply_event(&mut self, event: &Event, is_applied: bool) {
        let span = event.span;
        let result = match &event.operation {
            Operation::Create(object) => self.admit(object.clone()).and_then(|object| {
                if let Some(refusal) = self.refusal(&object, true) {
                    if is_applied {
                        return Err(refusal);
                    }
                    let message = format!("a real API server would refuse this: {refusal}");
                    self.warnings.push(Diagnostic::warning(message).at(span));
                }
                self.perform(Action::Add(object, Cause::Event(span, "created")));
                Ok(())
            }),
            Operation::Patch(kind, key, patch) => self
                .get(*kind, *key)
                .and_then(|old| self.patch(old, patch, span)),
            Operation::Delete(kind, key) => self.get(*kind, *key).map(|old| match old {
                Object::ResourceClaim(claim) => {
                    controllers::delete_resource_claim(claim, span, self)
                }
                old => self.delete(old, Cause::Event(span, "deleted")),
            }),
        };
        if let Err(why) = result {
            let message = match is_applied {
                true => format!("this manifest is not applied: {why}"),
                false => format!("the event at {} has no effect: {why}", event.at),
            };
            self.warnings.push(Diagnostic::warning(message).at(span));
        }
    }

    fn admit(&self, mut object: Object) -> Result<Object, String> {
        let (cluster, kind, name) = (self.cluster(), object.kind(), object.metadata().name);
        if cluster.get(kind, object.metadata().key()).is_some() {
            return Err(format!("{} already exists", object.title()));
        }
        let forbidden = |error: FieldError| {
            Refusal::message(
                &[Refusal::forbidden(error.path, error.problem)],
                kind,
                &name,
            )
        };
        admit(&mut object, &cluster.store, cluster.release).map_err(forbidden)?;
        // Gangs queue by it.
        if kind == Kind::PodGroup {
            (object.metadata_mut().creation_timestamp).get_or_insert(Timestamp::in_run(self.now()));
        }
        Ok(object)
    }

    /// What a controller makes is not held to the faults of its template. A real API server would
    /// have refused the workload, which has its warning.
    fn refusal(&self, object: &Object, is_written: bool) -> Option<String> {
        let Cluster { store, release, .. } = self.cluster();
        let metadata = object.metadata();
        let has_limits = store
            .limit_ranges
            .in_namespace(metadata.namespace)
            .next()
            .is_some();
        let mut found = match is_written || has_limits || release.has(Behaviour::PodNodeSelector) {
            true if !metadata.is_stored() => refusals(object, store, *release),
            _ => Vec::new(),
        };
        found.retain(|it| {
            is_written || it.is_forbidden || has_limits && it.error.path.contains(".resources.")
        });
        if found.is_empty() {
            found.push(controllers::quota_refusal(object, self)?);
        }
        // PodNodeSelector speaks before a name is generated.
        let is_unnamed = found[0].error.path == "spec.nodeSelector"
            && !is_written
            && metadata
                .controller()
                .is_some_and(|it| it.kind != "StatefulSet");
        Some(Refusal::message(
            &found,
            object.kind(),
            if is_unnamed { "" } else { &metadata.name },
        ))
    }

    fn get(&self, kind: Kind, key @ (namespace, name): Key) -> Result<Object, String> {
        self.cluster().get(kind, key).ok_or_else(|| {
            let slash = if namespace.is_empty() { "" } else { "/" };
            format!("there is no {} {namespace}{slash}{name} then", kind.name())
        })
    }

    fn patch(&mut self, old: Object, patch: &serde_json::Value, span: Span) -> Result<(), String> {
        let (mut json, mut problems) = (old.to_json(), Vec::new());
        merge_patch(&mut json, patch);
        let patched = Value::from_json(&json, span);
        let Some(mut new) = read_object(old.kind(), &patched, true, &mut problems) else {
            let error = problems.into_iter().find(Diagnostic::is_error);
            return Err(error.map(|error| error.message).unwrap_or_default());
        };
        let release = self.cluster().release;
        new.metadata_mut().span = old.metadata().span;
        set_defaults(&mut new, release);
        match (&old, &new) {
            _ if new == old => {
                if old.workload().is_some() && !patch["spec"]["template"].is_null() {
                    self.warnings.push(not_rolled_out(&old, span));
                }
            }
            (Object::Pod(old), Object::Pod(new))
                if old.is_assigned() && old.spec.node_name != new.spec.node_name =>
            {
                return Err("a pod cannot move to another node".to_owned());
            }
            (_, Object::Pod(pod)) if pod.is_finished() => {
                // Only the controllers see a pod finish. To the scheduler it is gone.
                controllers::observe(&Change::updated(old.clone(), new, release), self);
                self.delete(old, Cause::Event(span, "finished"))
            }
            _ => self.update(old, new, Cause::Event(span, "patched")),
        }
        Ok(())
    }

    /// A change of a node counts as one of its pods.
    fn list_changed_pods(&mut self, change: &Change) {
        let (Some(names), cluster) = (&mut self.changed_pods, &self.scheduler.cluster) else {
            return;
        };
        match change.new.as_ref().or(change.old.as_ref()) {
            Some(Object::Pod(pod)) => names.push(sym(&pod.metadata.full_name())),
            Some(Object::Node(node)) => {
                let name = node.metadata.name;
                let pods = cluster
                    .node_named(name)
                    .map_or(cluster.pods_of_missing_node(name), |it| &it.pods);
                names.extend(pods.iter().map(|it| it.name));
            }
            _ => {}
        }
    }

    pub(super) fn empty_outbox(&mut self) {
        while let Some(output) = self.scheduler.outbox.pop_front() {
            match output {
                Output::Changed(_) if matches!(self.recorder, Recorder::Replaying) => {}
                Output::Changed(change) => {
                    self.list_changed_pods(&change);
                    controllers::observe(&change, self)
                }
                Output::SetTimer(at, timer) => self.timers.set(at, Timer::Binding(timer)),
                Output::BindClaim {
                    claim,
                    volume,
                    node,
                } => controllers::request_binding(claim, volume, node, self),
                Output::Warning(warning) => self.warnings.push(warning),
                Output::CutShort(limit) => self.cut_short(limit),
            }
        }
    }
}

fn not_rolled_out(workload: &Object, span: Span) -> Problem {
    let title = workload.title();
    let why = "the patch changes nothing that scheduling reads";
    Diagnostic::warning(format!("{title} is not rolled out: {why}"))
        .at(span)
        .hint(
            "to roll out a change to env or the like, apply the manifest, or change an \
         annotation of the template",
        )
        .code(Code::NotRolledOut)
        .about(title)
}

impl Context for Sim<'_> {
    fn now(&self) -> SimTime {
        self.scheduler.now
    }

    fn seed(&self) -> u64 {
        self.scheduler.seed
    }

    fn cluster(&self) -> &Cluster {
        &self.scheduler.cluster
    }

    fn initial_objects(&self) -> &[Object] {
        self.objects
    }

    fn is_assumed(&self, pod: Sym) -> bool {
        self.scheduler.is_assumed(pod)
    }

    fn memory(&self) -> &Memory {
        &self.controllers
    }

    fn memory_mut(&mut self) -> &mut Memory {
        &mut self.controllers
    }

    fn horizon(&self) -> SimTime {
        self.scenario.header.until.max(self.last_event)
    }

    fn create(&mut self, object: Object, cause: Cause) -> Result<(), String> {
        let object = self.admit(object)?;
        self.refusal(&object, false).map_or(Ok(()), Err)?;
        self.perform(Action::Add(object, cause));
        Ok(())
    }

    fn would_create(&self, object: Object) -> bool {
        self.admit(object)
            .is_ok_and(|object| self.refusal(&object, false).is_none())
    }

    fn update(&mut self, old: Object, new: Object, cause: Cause) {
        self.perform(Action::Update(old, new, cause));
    }

    fn delete(&mut self, object: Object, cause: Cause) {
        self.perform(Action::Delete(object, cause));
    }

    fn store_unannounced(&mut self, object: Object) {
        self.perform(Action::StoreUnannounced(object));
    }

    fn sync_at(&mut self, time: SimTime, controller: &'static dyn Controller, key: Key) {
        self.perform(Action::SyncAt(time, controller, key));
    }

    fn warn(&mut self, warning: Problem) {
        self.perform(Action::Warn(warning));
    }

    fn cut_short(&mut self, limit: String) {
        self.perform(Action::CutShort(limit));
    }

    fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }
}
