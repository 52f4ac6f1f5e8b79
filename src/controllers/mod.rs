//! The controllers that schedlab plays, and the kubelet's one part. Each hears of every change,
//! and syncs the objects that it concerns. None knows how a pod is scheduled.

mod daemon_nodes;
mod daemon_set;
mod deployment;
mod ephemeral_volumes;
mod garbage_collector;
mod job;
mod kubelet;
mod ownership;
mod pod_gc;
mod pods;
mod replica_set;
mod stateful_set;
mod volume_binder;
mod workloads;

pub(crate) use volume_binder::request_binding;
pub(crate) use workloads::stalled_workloads;

use crate::api::{Key, Kind, Object};
use crate::base::{Problem, SimTime, Sym};
use crate::cluster::{Change, Cluster};
use crate::scenario::{Event, Operation};
use crate::scheduler::Cause;

/// In the order in which they hear of a change.
const CONTROLLERS: &[&dyn Controller] = &[
    &kubelet::Kubelet,
    &ephemeral_volumes::EphemeralVolumeController,
    &garbage_collector::GarbageCollector,
    &ownership::Ownership,
    &daemon_set::DaemonSetController,
    &deployment::DeploymentController,
    &job::JobController,
    &replica_set::ReplicaSetController,
    &stateful_set::StatefulSetController,
    &volume_binder::VolumeBinder,
    &pod_gc::PodGarbageCollector,
];

/// A controller holds nothing itself. What it remembers is in [`Memory`], which a fork copies.
pub(crate) trait Controller {
    /// The kind of workload whose pods it makes. It is synced when one of those or its pods change.
    fn workload_kind(&self) -> Option<Kind> {
        None
    }

    /// Looks at the cluster of time 0, of which it hears no changes.
    fn start(&self, _cx: &mut dyn Context) {}

    /// Hears of a change as an informer's handler does, and asks for the syncs that it calls for.
    fn observe(&self, _change: &Change, _cx: &mut dyn Context) {}

    /// Compares one object with what should be, and closes the gap.
    fn sync(&self, _key: Key, _cx: &mut dyn Context) {}
}

/// All that a controller can see and do. A write takes effect, and is observed, before it returns.
pub(crate) trait Context {
    fn now(&self) -> SimTime;
    fn cluster(&self) -> &Cluster;
    /// The scenario's objects by kind, with the finished pods that the cluster leaves out.
    fn initial_objects(&self) -> &[Object];
    /// Such a pod has its `nodeName` in the cluster, but is not bound yet.
    fn is_assumed(&self, pod: Sym) -> bool;
    fn memory(&self) -> &Memory;
    fn memory_mut(&mut self) -> &mut Memory;
    /// `Err` is the API server's refusal.
    fn create(&mut self, object: Object, cause: Cause) -> Result<(), String>;
    fn update(&mut self, old: Object, new: Object, cause: Cause);
    fn delete(&mut self, object: Object, cause: Cause);
    /// For a controller's own bookkeeping, of which nobody needs to hear.
    fn store_unannounced(&mut self, object: Object);
    fn sync_at(&mut self, time: SimTime, controller: &'static dyn Controller, key: Key);
    fn warn(&mut self, warning: Problem);
    /// Ends the run at a limit, which the text names.
    fn cut_short(&mut self, limit: String);
    fn is_cut_short(&self) -> bool;
}

/// What the controllers remember from one sync to the next.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    workloads: workloads::Workloads,
    owners: ownership::Owners,
    binding_requests: std::collections::VecDeque<volume_binder::Request>,
    /// The claims that events will create, which no controller is to make first.
    planned_claims: rustc_hash::FxHashSet<Key>,
}

impl Memory {
    /// Takes note of an event that is to come.
    pub fn expect(&mut self, event: &Event) {
        if let Operation::Create(Object::PersistentVolumeClaim(claim)) = &event.operation {
            self.planned_claims.insert(claim.metadata.key());
        }
    }
}

/// Starts each controller, and makes the pods that the workloads lack at time 0.
pub(crate) fn start(cx: &mut dyn Context) {
    CONTROLLERS.iter().for_each(|it| it.start(cx));
    workloads::sync_all(cx);
}

pub(crate) fn observe(change: &Change, cx: &mut dyn Context) {
    CONTROLLERS.iter().for_each(|it| it.observe(change, cx));
}
