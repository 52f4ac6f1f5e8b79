//! The controllers that schedlab plays, with the kubelets and `kubectl drain`. Each hears of every
//! change, and syncs the objects that it concerns. None knows how a pod is scheduled.

mod attach_detach;
mod daemon_nodes;
mod daemon_set;
mod deployment;
mod device_drivers;
mod disruption;
mod drain;
mod ephemeral_volumes;
mod garbage_collector;
mod job;
mod kubelet;
mod node_lifecycle;
mod numbered_pods;
mod ownership;
mod pod_gc;
mod pod_index;
mod pods;
mod replica_set;
mod replication;
mod resource_claims;
mod resource_quota;
mod revisions;
mod rollout;
mod stateful_set;
mod taint_eviction;
mod unmanaged_pods;
mod volume_binder;
mod workload_state;
mod workloads;

pub use drain::NodeDrain;
pub(crate) use drain::start_drain;
pub(crate) use node_lifecycle::fail_zones;
pub(crate) use resource_claims::delete_resource_claim;
pub(crate) use resource_quota::quota_refusal;
pub(crate) use unmanaged_pods::{absent_controllers, recreate_bare_pods};
pub(crate) use volume_binder::request_binding;
pub use workload_state::WorkloadState;
pub(crate) use workload_state::{scalable_owner, stalls, workload_name, workload_states};

use crate::api::{Key, Kind, Object};
use crate::base::{Order, Problem, SimTime, Sym};
use crate::cluster::{Change, Cluster};
use crate::scenario::Event;
use crate::scheduler::Cause;

/// In the order in which they hear of a change.
const CONTROLLERS: &[&dyn Controller] = &[
    &kubelet::Kubelet,
    &resource_quota::QuotaController,
    &ephemeral_volumes::EphemeralVolumeController,
    &resource_claims::ResourceClaimController,
    &device_drivers::DeviceDrivers,
    &attach_detach::AttachDetachController,
    &garbage_collector::GarbageCollector,
    &ownership::Ownership,
    &replication::ReplicationManager,
    &node_lifecycle::NodeLifecycleController,
    &taint_eviction::TaintEvictionController,
    &daemon_set::DaemonSetController,
    &deployment::DeploymentController,
    &job::JobController,
    &replica_set::ReplicaSetController,
    &stateful_set::StatefulSetController,
    &unmanaged_pods::UnmanagedPods,
    &disruption::DisruptionController,
    &drain::Kubectl,
    &volume_binder::VolumeBinder,
    &pod_gc::PodGarbageCollector,
];

/// What the recordings of kube-scheduler alone were made with.
const WITHOUT_CONTROLLER_MANAGER: &[&dyn Controller] =
    &[&kubelet::Kubelet, &pod_gc::PodGarbageCollector];

/// How long a controller takes over what the scheduler must be able to see undone first.
const LATENCY: SimTime = SimTime::from_seconds(1);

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

    /// At the end of a run: what it could not finish, or has done that no list of pods shows.
    fn findings(&self, _cx: &dyn Context) -> Vec<Problem> {
        Vec::new()
    }
}

/// All that a controller can see and do. A write takes effect, and is observed, before it returns.
pub(crate) trait Context {
    fn now(&self) -> SimTime;
    fn seed(&self) -> u64;
    fn cluster(&self) -> &Cluster;
    /// The scenario's objects by kind, with the finished pods that the cluster leaves out.
    fn initial_objects(&self) -> &[Object];
    /// Such a pod has its `nodeName` in the cluster, but is not bound yet.
    fn is_assumed(&self, pod: Sym) -> bool;
    fn memory(&self) -> &Memory;
    fn memory_mut(&mut self) -> &mut Memory;
    /// The scenario's `until`, or its last event if that is later.
    fn horizon(&self) -> SimTime;
    /// `Err` is the API server's refusal.
    fn create(&mut self, object: Object, cause: Cause) -> Result<(), String>;
    /// Whether the API server would take it.
    fn would_create(&self, object: Object) -> bool;
    fn update(&mut self, old: Object, new: Object, cause: Cause);
    fn delete(&mut self, object: Object, cause: Cause);
    /// For a controller's own bookkeeping, of which nobody needs to hear.
    fn store_unannounced(&mut self, object: Object);
    fn sync_at(&mut self, time: SimTime, controller: &'static dyn Controller, key: Key);
    /// For what a result rests on, but need not lead with.
    fn warn(&mut self, warning: Problem);
    /// Ends the run at a limit, which the text names.
    fn cut_short(&mut self, limit: String);
    fn is_cut_short(&self) -> bool;
}

/// What the controllers remember from one sync to the next.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    pub has_no_controller_manager: bool,
    workloads: workloads::Workloads,
    owners: ownership::Owners,
    kubelets: kubelet::Kubelets,
    zone_check_is_due: bool,
    evictions: taint_eviction::Evictions,
    budgets: disruption::Budgets,
    drains: drain::Drains,
    unmanaged: unmanaged_pods::Evicted,
    quotas: resource_quota::Quotas,
    claims: volume_binder::Claims,
    device_reports: device_drivers::ReportedByEvents,
    /// The pod that is about to leave the cluster because it has finished, and is not deleted.
    just_finished: Option<Key>,
    /// The seed picks among pods that are equally good to delete, orders a DaemonSet's nodes,
    /// and ends a refused controller's backoff.
    pub picks_at_random: bool,
    /// The pods of this workload, or of its ReplicaSets, are made so that they preempt nothing.
    pub never_preempts: Option<(Kind, Key)>,
}

impl Memory {
    fn controllers(&self) -> &'static [&'static dyn Controller] {
        match self.has_no_controller_manager {
            true => WITHOUT_CONTROLLER_MANAGER,
            false => CONTROLLERS,
        }
    }

    /// For a trial, which has limits of its own and reports only its own drains.
    pub fn forget_the_past(&mut self) {
        self.workloads.reset_limits();
        self.drains.forget_finished();
    }

    /// Takes note of an event that is to come.
    pub fn expect(&mut self, event: &Event) {
        self.claims.expect(&event.operation);
        self.device_reports.expect(&event.operation);
    }

    /// When every pod that has been bound is available, if it ever will be.
    pub fn all_available_at(&self) -> SimTime {
        self.kubelets.last_ready.max(self.owners.last_available)
    }

    pub fn drained_nodes(&self) -> impl Iterator<Item = &NodeDrain> {
        self.drains.nodes()
    }

    /// The evictions go on for ever, and the run has stopped following them.
    pub fn has_endless_loop(&self) -> bool {
        !self.evictions.endless.is_empty()
    }
}

/// Starts each controller, and makes the pods that the workloads lack at time 0.
pub(crate) fn start(cx: &mut dyn Context) {
    (cx.memory().controllers().iter()).for_each(|it| it.start(cx));
    workloads::sync_all(cx);
}

/// Makes the indexes that are otherwise made when first needed, so that trials share them.
pub(crate) fn prepare_for_trials(cx: &mut dyn Context) {
    disruption::index_pods(cx);
}

pub(crate) fn observe(change: &Change, cx: &mut dyn Context) {
    (cx.memory().controllers().iter()).for_each(|it| it.observe(change, cx));
}

/// What a person asked for comes first, and then what it led to.
pub(crate) fn findings(cx: &dyn Context) -> Vec<Problem> {
    let mut all: Vec<_> = CONTROLLERS
        .iter()
        .rev()
        .flat_map(|it| it.findings(cx))
        .collect();
    all.order_by_key(|it| it.diagnostic.severity);
    all
}
