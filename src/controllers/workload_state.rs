//! The cluster by workload, as its owners think of it.

use std::fmt;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ownership::{owner_of, wanted_owner};
use super::revisions::{revision, revision_label};
use super::workloads::{Record, Stall, WorkloadId, workload};
use super::{Context, deployment};
use crate::api::{Key, Kind, Pod};
use crate::base::{Code, Diagnostic, Problem, Sym, sym};
use crate::cluster::PodInfo;

/// A pod's topmost owner, or the pod itself if it has none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct WorkloadName(Sym, Key);

impl WorkloadName {
    /// `Kind/namespace/name`.
    pub fn path(self) -> String {
        let Self(kind, (namespace, name)) = self;
        format!("{kind}/{namespace}/{name}")
    }
}

impl fmt::Display for WorkloadName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self(kind, (namespace, name)) = self;
        write!(f, "{kind} {namespace}/{name}")
    }
}

fn topmost(mut id: WorkloadId, cx: &dyn Context) -> WorkloadName {
    id = workload(id, cx)
        .and_then(|set| deployment::owner_of_set(&set, cx))
        .unwrap_or(id);
    match workload(id, cx)
        .as_ref()
        .and_then(|it| it.metadata.controller())
    {
        Some(owner) => WorkloadName(owner.kind, (id.1.0, owner.name)),
        None => WorkloadName(sym(id.0.name()), id.1),
    }
}

pub(crate) fn workload_name(pod: &Pod, cx: &dyn Context) -> WorkloadName {
    match (owner_of(pod, cx), pod.metadata.controller()) {
        (Some(id), _) => topmost(id, cx),
        (None, Some(owner)) => WorkloadName(owner.kind, (pod.metadata.namespace, owner.name)),
        (None, None) => WorkloadName(sym(Kind::Pod.name()), pod.metadata.key()),
    }
}

/// The object whose count of replicas decides how many there are of this pod.
pub(crate) fn scalable_owner(pod: &Pod, cx: &dyn Context) -> Option<WorkloadId> {
    let id = owner_of(pod, cx)?;
    let set = workload(id, cx).filter(|it| it.makes_pods())?;
    Some(deployment::owner_of_set(&set, cx).unwrap_or(id))
}

/// One workload at some moment of a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WorkloadState {
    /// `Kind/namespace/name` of its pods' topmost owner. A pod with none is `Pod/namespace/name`.
    pub name: String,
    /// Each as `namespace/name`, with those that are pending or terminating.
    pub pods: Vec<Sym>,
    /// How many of those that are not terminating come from its current template.
    pub updated: usize,
    /// The API server's refusal of a pod that it still lacks.
    pub failed_create: Option<String>,
    /// Why its controller cannot finish, such as "is stuck in its rollout, …".
    pub stalled: Option<String>,
}

pub(crate) fn workload_states(cx: &dyn Context) -> Vec<WorkloadState> {
    let mut states = IndexMap::<_, WorkloadState, FxBuildHasher>::default();
    let mut owners = FxHashMap::default();
    for (id, record) in cx.memory().workloads.records() {
        let entry = states.entry(topmost(id, cx));
        owners.insert(id, (entry.index(), Updated::of(id, cx)));
        let state = entry.or_default();
        state.failed_create = state.failed_create.take().or(record.failed_create.clone());
        state.stalled = state.stalled.take().or(stall(record, cx));
    }
    for PodInfo { name, pod, .. } in cx.cluster().pods().map(|it| &**it) {
        let (state, updated) = match wanted_owner(pod).and_then(|id| owners.get(&id)) {
            Some(&(index, updated)) => (&mut states[index], updated),
            None => (
                states.entry(workload_name(pod, cx)).or_default(),
                Updated::All,
            ),
        };
        state.pods.push(*name);
        state.updated += usize::from(!pod.metadata.is_terminating() && updated.includes(pod));
    }
    let named = |(name, state): (WorkloadName, _)| WorkloadState {
        name: name.path(),
        ..state
    };
    states.into_iter().map(named).collect()
}

/// Which of an owner's pods come from the current template.
#[derive(Clone, Copy)]
enum Updated {
    All,
    None,
    OfRevision(Sym),
}

impl Updated {
    fn of(id: WorkloadId, cx: &dyn Context) -> Self {
        let Some(set) = workload(id, cx).filter(|_| id.0 != Kind::Deployment) else {
            return Self::All;
        };
        match deployment::owner_of_set(&set, cx).and_then(|it| workload(it, cx)) {
            Some(owner) if deployment::has_template(&set, &owner.spec.template) => Self::All,
            Some(_) => Self::None,
            None => Self::OfRevision(revision(id, &set, cx)),
        }
    }

    fn includes(self, pod: &Pod) -> bool {
        match self {
            Self::All => true,
            Self::None => false,
            Self::OfRevision(current) => {
                (pod.metadata.label(revision_label())).is_none_or(|it| it == current)
            }
        }
    }
}

/// The workloads whose controller cannot finish, as `Kind/namespace/name`, each with why.
pub(crate) fn stalls(cx: &dyn Context) -> impl Iterator<Item = (String, String)> {
    let records = cx.memory().workloads.records();
    records.filter_map(|(id, record)| stall(record, cx).map(|why| (topmost(id, cx).path(), why)))
}

/// Pods that were never made are in no list, so their absence needs saying.
pub(super) fn stalled_workloads(cx: &dyn Context) -> Vec<Problem> {
    let warning = |(id, record): (WorkloadId, &Record)| {
        let why = stall(record, cx)?;
        let (span, name) = (workload(id, cx)?.metadata.span, topmost(id, cx));
        let warning = Diagnostic::warning(format!("{name} {why}")).at(span);
        // The refusal names the pod, which would keep like ones apart.
        let cause = why.rsplit_once(" is forbidden: ").map_or(&*why, |it| it.1);
        Some(
            warning
                .code(Code::WorkloadStalled(cause.to_owned()))
                .about(name),
        )
    };
    let (refused, others): (Vec<_>, Vec<_>) =
        (cx.memory().workloads.records()).partition(|it| it.1.failed_create.is_some());
    refused
        .into_iter()
        .chain(others)
        .filter_map(warning)
        .collect()
}

fn stall(record: &Record, cx: &dyn Context) -> Option<String> {
    Some(match (&record.failed_create, &record.stalled) {
        (Some(refusal), _) => format!("cannot make its pods (FailedCreate): {refusal}"),
        (_, Some(Stall::Other(why))) => why.clone(),
        (_, Some(Stall::Rollout(state))) if cx.is_cut_short() => {
            format!("was still rolling out when the run was cut short, {state}")
        }
        (_, Some(Stall::Rollout(state))) => format!("is stuck in its rollout, {state}"),
        (None, None) => return None,
    })
}
