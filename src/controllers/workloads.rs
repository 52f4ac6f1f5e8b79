//! What the workload controllers share: a record of each workload, and the frame of a sync.
//!
//! Until an event changes a workload, its controller only makes what is missing, so a dump keeps
//! all of its pods.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::daemon_nodes::DaemonNodes;
use super::numbered_pods::NumberedPods;
use super::pod_index::PodIndex;
use super::pods::{draw, shuffle};
use super::{Context, Controller, job};
use crate::api::{Key, Kind, Workload};
use crate::base::limits::MAX_CONTROLLER_STEPS;
use crate::base::{Order, SharedMap, SimTime, Sym};

pub(super) type WorkloadId = (Kind, Key);

#[derive(Clone, Default)]
pub(super) struct Workloads {
    records: IndexMap<WorkloadId, Rc<Record>, FxBuildHasher>,
    /// The syncs that have been asked for, so that each is asked for once.
    due: SharedMap<(SimTime, WorkloadId), ()>,
    /// Those that have a `failed_create`.
    pub refused: BTreeSet<WorkloadId>,
    /// The pods of time 0 have been made.
    pub started: bool,
    pub pods_made: usize,
    pub bytes_made: u64,
    /// How many pods and nodes the controllers have looked at.
    pub steps: usize,
}

/// What a controller remembers about one workload.
#[derive(Clone, Default)]
pub(super) struct Record {
    pub pods: PodIndex,
    /// A Deployment's, oldest first.
    pub replica_sets: Vec<Sym>,
    /// An event has changed it, so it may remove pods and roll out.
    pub is_edited: bool,
    /// The hash of the template that it came with, and the revision label that stands for it.
    pub first_revision: (Sym, Sym),
    /// A StatefulSet as it was when its last rollout ended.
    pub rolled_out: Option<Rc<Workload>>,
    /// How many of a StatefulSet's pods came from that, at its last sync.
    pub current_replicas: usize,
    /// A Deployment's replicas at its last sync, and those with its surge.
    pub last_scale: Option<(usize, usize)>,
    /// How many pods a dump's ReplicaSet had when it was refused more, for no reason that is here.
    pub refused_beyond: Option<usize>,
    pub daemon_nodes: Option<DaemonNodes>,
    pub numbered_pods: Option<NumberedPods>,
    /// Those that have come, gone or changed since `numbered_pods` was brought up to date.
    pub changed_pods: Option<Vec<Sym>>,
    pub job: job::Progress,
    /// The number in the name of its newest pod.
    pub serial: usize,
    /// Why the API server refused a pod at its last sync.
    pub failed_create: Option<String>,
    /// What it is waiting for, if it cannot reach its spec.
    pub stalled: Option<Stall>,
}

impl Record {
    /// `is_owned` is false for a pod that has gone, or has another owner now.
    pub fn pod_changed(&mut self, name: Sym, is_owned: bool) {
        match is_owned {
            true => self.pods.put(name),
            false => self.pods.remove(name),
        }
        self.changed_pods.iter_mut().for_each(|it| it.push(name));
    }
}

#[derive(Clone)]
pub(super) enum Stall {
    /// A rollout has not finished. The text says how far it is, as in "with 2 old pods left".
    Rollout(String),
    Other(String),
}

impl Workloads {
    pub fn get(&self, id: WorkloadId) -> Option<&Record> {
        self.records.get(&id).map(Rc::as_ref)
    }

    pub fn records(&self) -> impl Iterator<Item = (WorkloadId, &Record)> {
        self.records.iter().map(|(&id, record)| (id, &**record))
    }

    pub fn reset_limits(&mut self) {
        (self.steps, self.pods_made, self.bytes_made) = (0, 0, 0);
    }

    pub fn contains(&self, id: WorkloadId) -> bool {
        self.records.contains_key(&id)
    }

    pub fn forget(&mut self, id: WorkloadId) -> Record {
        Rc::unwrap_or_clone(self.records.shift_remove(&id).unwrap_or_default())
    }
}

pub(super) fn record(id: WorkloadId, cx: &mut dyn Context) -> &mut Record {
    Rc::make_mut(cx.memory_mut().workloads.records.entry(id).or_default())
}

pub(super) fn workload((kind, key): WorkloadId, cx: &dyn Context) -> Option<Rc<Workload>> {
    cx.cluster().get(kind, key)?.workload().cloned()
}

fn controller_of(kind: Kind, cx: &dyn Context) -> Option<&'static dyn Controller> {
    let mut controllers = cx.memory().controllers().iter().copied();
    controllers.find(|it| it.workload_kind() == Some(kind))
}

/// Asks for a sync of the workload by its controller.
pub(super) fn enqueue(time: SimTime, id: WorkloadId, cx: &mut dyn Context) {
    if let Some(controller) = controller_of(id.0, cx)
        && let workloads = &mut cx.memory_mut().workloads
        && workloads.started
        && workloads.due.insert((time, id), ()).is_none()
    {
        cx.sync_at(time, controller, id.1);
    }
}

/// In the order in which they came.
pub(super) fn daemon_sets(cx: &dyn Context) -> Vec<WorkloadId> {
    let (sets, records) = (
        &cx.cluster().store.daemon_sets,
        &cx.memory().workloads.records,
    );
    let mut ids = Vec::from_iter(sets.iter().map(|it| (Kind::DaemonSet, it.metadata.key())));
    ids.retain(|id| records.contains_key(id));
    ids.order_by_key(|id| records.get_index_of(id));
    ids
}

/// A real controller retries a refused pod for ever. Here it does once the answer may differ.
pub(super) fn retry_refused(time: SimTime, namespace: Option<Sym>, cx: &mut dyn Context) {
    let refused = cx.memory().workloads.refused.iter().copied();
    let mut refused: Vec<_> = refused
        .filter(|(_, key)| namespace.is_none_or(|it| it == key.0))
        .collect();
    shuffle(&mut refused, |(_, key)| key.1, cx);
    for id in refused {
        let is_early = cx.memory().picks_at_random && draw(id.1.1, 2, cx) == 0;
        enqueue(if is_early { cx.now() } else { time }, id, cx);
    }
}

/// The workloads of time 0. DaemonSets go first, as they do on a new node. The rest go as written.
pub(super) fn initial_workloads(cx: &dyn Context) -> Vec<WorkloadId> {
    let before_nodes = (cx.initial_objects().iter()).take_while(|it| it.kind() < Kind::Node);
    let mut workloads: Vec<_> = before_nodes.filter(|it| it.workload().is_some()).collect();
    workloads.order_by_key(|object| {
        let place = object.metadata().span.map(|span| (span.file, span.start));
        (object.kind() != Kind::DaemonSet, place)
    });
    (workloads.iter().map(|it| (it.kind(), it.metadata().key()))).collect()
}

pub(super) fn sync_all(cx: &mut dyn Context) {
    for (kind, key) in initial_workloads(cx) {
        controller_of(kind, cx).inspect(|controller| controller.sync(key, cx));
    }
    cx.memory_mut().workloads.started = true;
}

/// Calls `reconcile` if the workload is there and makes pods.
pub(super) fn sync_workload(
    id: WorkloadId,
    cx: &mut dyn Context,
    reconcile: fn(WorkloadId, &Rc<Workload>, &mut dyn Context),
) {
    let now = cx.now();
    cx.memory_mut().workloads.due.remove((now, id));
    if let Some(workload) = workload(id, cx).filter(|it| it.makes_pods() && !cx.is_cut_short()) {
        cx.memory_mut().workloads.refused.remove(&id);
        let record = record(id, cx);
        (record.stalled, record.failed_create) = (None, None);
        reconcile(id, &workload, cx);
        if cx.memory().workloads.steps > MAX_CONTROLLER_STEPS {
            cx.cut_short(format!(
                "the workloads' controllers reached {MAX_CONTROLLER_STEPS} steps"
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::SourceFile;
    use crate::load::load;
    use crate::sim::Sim;
    use crate::trace::Ending;

    #[test]
    fn a_run_is_cut_short_once_the_controllers_have_taken_their_steps() {
        let text = "{kind: Deployment, metadata: {name: web}, \
            spec: {template: {spec: {containers: [{name: app}]}}}}\n---\n{kind: Scenario, events: \
            [{at: 1s, patch: {kind: Deployment, metadata: {name: web}, spec: {replicas: 9}}}]}";
        let scenario = load(&[SourceFile::new("", text)], Default::default()).0;
        let ending_after = |steps| {
            let mut sim = Sim::new(scenario.as_ref().unwrap());
            sim.memory_mut().workloads.steps = steps;
            sim.run().trace().ending.clone()
        };
        let limit = "the workloads' controllers reached 50000000 steps".to_owned();
        assert_eq!(ending_after(49_999_000), Ending::Settled);
        assert_eq!(ending_after(49_999_999), Ending::Limit(limit));
    }
}
