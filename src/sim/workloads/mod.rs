//! The workload controllers: which pods belong to which workload, and when each controller acts.
//!
//! Each `sync` compares a workload with its pods and closes the gap, as upstream's do. Until an
//! event changes a workload it only makes what is missing, so a dump keeps all of its pods.

mod daemon_set;
mod deployment;
mod job;
mod ownership;
mod pods;
mod replica_set;
mod stateful_set;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Sim;
use super::changes::Cause;
use super::timers::Timer;
use crate::api::{Key, Kind, Object, Workload};
use crate::base::limits::MAX_CONTROLLER_STEPS;
use crate::base::{Code, Diagnostic, Order, SimTime, Span, Sym};
use crate::cluster::Change;
use crate::trace::Ending;

pub type WorkloadId = (Kind, Key);

#[derive(Default)]
pub struct Workloads {
    managed: IndexMap<WorkloadId, Managed, FxBuildHasher>,
    /// By `namespace/name`.
    owners: FxHashMap<Sym, WorkloadId>,
    due: FxHashSet<(SimTime, WorkloadId)>,
    /// The pods of time 0 have been made.
    started: bool,
    pods_made: usize,
    steps: usize,
}

/// What a controller remembers about one workload.
#[derive(Default)]
struct Managed {
    /// By `namespace/name` and oldest first, with the time from which each is available.
    pods: IndexMap<Sym, Option<SimTime>, FxBuildHasher>,
    /// A Deployment's ReplicaSets, oldest first.
    sets: Vec<Sym>,
    /// An event has changed it, so it may remove pods and roll out.
    steered: bool,
    /// The hash of the template that it came with, and the revision label that stands for it.
    first_revision: (Sym, Sym),
    /// A StatefulSet as it was when its last rollout ended.
    rolled_out: Option<Rc<Workload>>,
    progress: job::Progress,
    /// The number in the name of its newest pod.
    serial: usize,
    /// Why it cannot make pods, once that has been said.
    refusal: Option<String>,
    /// What it is waiting for, if it cannot reach its spec.
    stalled: Option<Stall>,
}

enum Stall {
    /// A rollout has not finished. The text says how far it is, as in "with 2 old pods left".
    Rollout(String),
    Other(String),
}

impl Sim<'_> {
    /// DaemonSets go first, as they do on a new node. The rest go as written.
    pub(super) fn start_workloads(&mut self) {
        let objects = &self.scenario.objects;
        let before_nodes = objects.iter().take_while(|it| it.kind() < Kind::Node);
        let mut workloads: Vec<_> = before_nodes.filter(|it| it.workload().is_some()).collect();
        workloads.order_by_key(|object| {
            let place = object.metadata().span.map(|span| (span.file, span.start));
            (object.kind() != Kind::DaemonSet, place)
        });
        let ids: Vec<_> = workloads.into_iter().map(id_of).collect();
        if !ids.is_empty() {
            self.adopt(&ids);
            self.count_finished_before_start();
            ids.into_iter().for_each(|id| self.sync(id));
        }
        self.workloads.started = true;
    }

    /// Hears of every change, and lets the controllers that it concerns act in the same moment.
    pub(super) fn tell_controllers(&mut self, change: &Change) {
        match (&change.old, &change.new) {
            (Some(old), None) if old.workload().is_some() => self.sync_at(self.now, id_of(old)),
            (old, Some(new)) if new.workload().is_some() => {
                if old.is_none() {
                    self.adopt(&[id_of(new)]);
                }
                self.managed(id_of(new)).steered = true;
                self.sync_at(self.now, id_of(new));
            }
            _ if self.workloads.managed.is_empty() => {}
            (_, Some(Object::Pod(pod))) | (Some(Object::Pod(pod)), _) => self.follow_pod(pod),
            _ => {
                let concerned: Vec<_> = (self.workloads.managed.iter())
                    .filter(|((kind, _), managed)| match change.kind {
                        Kind::Node => *kind == Kind::DaemonSet,
                        Kind::PriorityClass | Kind::RuntimeClass => managed.refusal.is_some(),
                        _ => false,
                    })
                    .map(|(&id, _)| id)
                    .collect();
                concerned
                    .into_iter()
                    .for_each(|id| self.sync_at(self.now, id));
            }
        }
    }

    fn sync_at(&mut self, time: SimTime, id: WorkloadId) {
        if self.workloads.started && self.workloads.due.insert((time, id)) {
            self.timers.set(time, Timer::Sync(id));
        }
    }

    pub(super) fn sync(&mut self, id: WorkloadId) {
        self.workloads.due.remove(&(self.now, id));
        let Some(workload) = self.workload(id) else {
            return self.collect_garbage(id);
        };
        if !workload.makes_pods() || self.trace().ending != Ending::Settled {
            return;
        }
        self.managed(id).stalled = None;
        match id.0 {
            Kind::Deployment => self.sync_deployment(id, &workload),
            Kind::StatefulSet => self.sync_stateful_set(id, &workload),
            Kind::DaemonSet => self.sync_daemon_set(id, &workload),
            Kind::Job => self.sync_job(id, &workload),
            _ => self.sync_replica_set(id, &workload),
        }
        if self.workloads.steps > MAX_CONTROLLER_STEPS {
            self.journal.trace.ending = Ending::Limit(format!(
                "the workloads' controllers reached {MAX_CONTROLLER_STEPS} steps"
            ));
        }
    }

    /// What a deleted workload owned goes with it, at once.
    fn collect_garbage(&mut self, id: WorkloadId) {
        let members = self.members(id);
        let managed = self.workloads.managed.shift_remove(&id).unwrap_or_default();
        let cause = Cause::Consequence("went with its owner");
        for name in managed.sets {
            if let Some(set) = self.cluster.get(Kind::ReplicaSet, (id.1.0, name)) {
                self.delete(set, cause);
            }
        }
        for member in members {
            self.workloads.owners.remove(&member.name);
            self.delete(Object::Pod(member.pod), cause);
        }
        let deployments = self.workloads.managed.iter().filter(|(owner, managed)| {
            id.0 == Kind::ReplicaSet && owner.1.0 == id.1.0 && managed.sets.contains(&id.1.1)
        });
        if let Some(owner) = deployments.map(|(&owner, _)| owner).next() {
            self.sync_at(self.now, owner);
        }
    }

    /// Pods that were never made are in no list, so their absence needs saying.
    pub(super) fn report_stalled_workloads(&mut self) {
        for (&(kind, key), managed) in &self.workloads.managed {
            if let Some((stall, object)) = managed.stalled.as_ref().zip(self.cluster.get(kind, key))
            {
                let why = match stall {
                    Stall::Other(why) => why.clone(),
                    Stall::Rollout(state) if self.journal.trace.ending == Ending::Settled => {
                        format!("is stuck in its rollout, {state}")
                    }
                    Stall::Rollout(state) => {
                        format!("was still rolling out when the run was cut short, {state}")
                    }
                };
                let warning = Diagnostic::warning(format!("{} {why}", object.title()));
                let warning = warning
                    .at(object.metadata().span)
                    .code(Code::WorkloadStalled(why.clone()));
                self.warnings.push(warning.about(object.title()));
            }
        }
    }

    /// For a patch that changed nothing in `object`.
    pub(super) fn warn_of_unseen_rollout(
        &mut self,
        object: &Object,
        patch: &serde_json::Value,
        span: Span,
    ) {
        if object.workload().is_some() && !patch["spec"]["template"].is_null() {
            self.warnings.push(
                Diagnostic::warning(format!(
                    "{} is not rolled out: the patch changes nothing that scheduling reads",
                    object.title()
                ))
                .at(span)
                .hint("to roll out a change to env or the like, also change an annotation of the template")
                .code(Code::NotRolledOut)
                .about(object.title()),
            );
        }
    }

    fn workload(&self, (kind, key): WorkloadId) -> Option<Rc<Workload>> {
        self.cluster.get(kind, key)?.workload().cloned()
    }

    fn managed(&mut self, id: WorkloadId) -> &mut Managed {
        self.workloads.managed.entry(id).or_default()
    }
}

fn id_of(object: &Object) -> WorkloadId {
    (object.kind(), object.metadata().key())
}
