//! What the workload controllers share: a record of each workload, and the frame of a sync.
//!
//! Until an event changes a workload, its controller only makes what is missing, so a dump keeps
//! all of its pods.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::daemon_nodes::DaemonNodes;
use super::{CONTROLLERS, Context, Controller, job};
use crate::api::{Key, Kind, Workload};
use crate::base::limits::MAX_CONTROLLER_STEPS;
use crate::base::{Code, Diagnostic, Order, Problem, SimTime, Sym};

pub(super) type WorkloadId = (Kind, Key);

#[derive(Clone, Default)]
pub(super) struct Workloads {
    records: IndexMap<WorkloadId, Record, FxBuildHasher>,
    /// The syncs that have been asked for, so that each is asked for once.
    due: FxHashSet<(SimTime, WorkloadId)>,
    /// The pods of time 0 have been made.
    pub started: bool,
    pub pods_made: usize,
    /// How many pods and nodes the controllers have looked at.
    pub steps: usize,
}

/// What a controller remembers about one workload.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// By `namespace/name` and oldest first, with the time from which each is available.
    pub pods: IndexMap<Sym, Option<SimTime>, FxBuildHasher>,
    /// A Deployment's, oldest first.
    pub replica_sets: Vec<Sym>,
    /// An event has changed it, so it may remove pods and roll out.
    pub is_edited: bool,
    /// The hash of the template that it came with, and the revision label that stands for it.
    pub first_revision: (Sym, Sym),
    /// A StatefulSet as it was when its last rollout ended.
    pub rolled_out: Option<Rc<Workload>>,
    pub daemon_nodes: Option<DaemonNodes>,
    pub job: job::Progress,
    /// The number in the name of its newest pod.
    pub serial: usize,
    /// Why the API server refused its latest pod.
    pub failed_create: Option<String>,
    /// What it is waiting for, if it cannot reach its spec.
    pub stalled: Option<Stall>,
}

#[derive(Clone)]
pub(super) enum Stall {
    /// A rollout has not finished. The text says how far it is, as in "with 2 old pods left".
    Rollout(String),
    Other(String),
}

impl Workloads {
    pub fn get(&self, id: WorkloadId) -> Option<&Record> {
        self.records.get(&id)
    }

    pub fn contains(&self, id: WorkloadId) -> bool {
        self.records.contains_key(&id)
    }

    pub fn forget(&mut self, id: WorkloadId) -> Record {
        self.records.shift_remove(&id).unwrap_or_default()
    }
}

pub(super) fn record(id: WorkloadId, cx: &mut dyn Context) -> &mut Record {
    cx.memory_mut().workloads.records.entry(id).or_default()
}

pub(super) fn workload((kind, key): WorkloadId, cx: &dyn Context) -> Option<Rc<Workload>> {
    cx.cluster().get(kind, key)?.workload().cloned()
}

fn controller_of(kind: Kind) -> Option<&'static dyn Controller> {
    let mut controllers = CONTROLLERS.iter().copied();
    controllers.find(|it| it.workload_kind() == Some(kind))
}

/// Asks for a sync of the workload by its controller.
pub(super) fn enqueue(time: SimTime, id: WorkloadId, cx: &mut dyn Context) {
    let workloads = &mut cx.memory_mut().workloads;
    if let Some(controller) = controller_of(id.0)
        && workloads.started
        && workloads.due.insert((time, id))
    {
        cx.sync_at(time, controller, id.1);
    }
}

pub(super) fn enqueue_each(
    cx: &mut dyn Context,
    concerns: impl Fn(WorkloadId, &mut Record) -> bool,
) {
    let records = cx.memory_mut().workloads.records.iter_mut();
    let concerned = records.filter_map(|(&id, record)| concerns(id, record).then_some(id));
    for id in concerned.collect::<Vec<_>>() {
        enqueue(cx.now(), id, cx);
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
        controller_of(kind).inspect(|controller| controller.sync(key, cx));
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
    cx.memory_mut().workloads.due.remove(&(now, id));
    if let Some(workload) = workload(id, cx).filter(|it| it.makes_pods() && !cx.is_cut_short()) {
        record(id, cx).stalled = None;
        reconcile(id, &workload, cx);
        if cx.memory().workloads.steps > MAX_CONTROLLER_STEPS {
            cx.cut_short(format!(
                "the workloads' controllers reached {MAX_CONTROLLER_STEPS} steps"
            ));
        }
    }
}

/// Pods that were never made are in no list, so their absence needs saying.
pub(crate) fn stalled_workloads(cx: &dyn Context) -> Vec<Problem> {
    let warning = |(&(kind, key), record): (&WorkloadId, &Record)| {
        let why = match record.stalled.as_ref()? {
            Stall::Other(why) => why.clone(),
            Stall::Rollout(state) if cx.is_cut_short() => {
                format!("was still rolling out when the run was cut short, {state}")
            }
            Stall::Rollout(state) => format!("is stuck in its rollout, {state}"),
        };
        let object = cx.cluster().get(kind, key)?;
        let warning = Diagnostic::warning(format!("{} {why}", object.title()));
        let warning = warning.at(object.metadata().span);
        Some(
            warning
                .code(Code::WorkloadStalled(why))
                .about(object.title()),
        )
    };
    let records = cx.memory().workloads.records.iter();
    records.filter_map(warning).collect()
}
