//! Which workload each pod belongs to, and whether the pod is available. The workload controllers
//! share this index as upstream's share an informer, and it asks for their syncs.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::kubelet::{START_UP, is_ready_for, newly_bound, pods_affected_by_node};
use super::numbered_pods::ordinal;
use super::revisions::{recognise_rollback, record_first_revision};
use super::workload_state::stalled_workloads;
use super::workloads::{WorkloadId, enqueue, initial_workloads, record, retry_refused, workload};
use super::{Context, Controller, deployment, replication};
use crate::api::{Kind, Object, Pod, Workload};
use crate::base::{Order, Problem, SharedMap, SimTime, Sym, sym};
use crate::cluster::Change;

#[derive(Clone, Default)]
pub(super) struct Owners {
    /// By `namespace/name`.
    pub by_pod: SharedMap<Sym, WorkloadId>,
    /// The pods that have no owner here, by [`wanted_owner`], each with its place in the order of
    /// arrival. A name stays after its pod has gone. `None` until there is a workload.
    unowned: Option<FxHashMap<WorkloadId, Rc<FxHashMap<Sym, usize>>>>,
    arrivals: usize,
    /// When the last pod to be bound becomes available.
    pub last_available: SimTime,
}

impl Owners {
    fn file_as_unowned(&mut self, name: Sym, pod: &Pod) {
        if let Some((unowned, wanted)) = self.unowned.as_mut().zip(wanted_owner(pod)) {
            self.arrivals += 1;
            let pods = Rc::make_mut(unowned.entry(wanted).or_default());
            pods.entry(name).or_insert(self.arrivals);
        }
    }

    /// The owners that pods name and that are not there, with the names of those pods.
    pub fn missing(&self) -> impl Iterator<Item = (WorkloadId, impl Iterator<Item = Sym>)> {
        (self.unowned.iter().flatten()).map(|(&id, pods)| (id, pods.keys().copied()))
    }
}

/// Stands for every workload of a namespace, any of which may adopt a pod with no controller.
fn any_owner_in(namespace: Sym) -> WorkloadId {
    (Kind::Namespace, (namespace, Sym::default()))
}

/// `None` if no workload could ever own the pod.
pub(super) fn wanted_owner(Pod { metadata, .. }: &Pod) -> Option<WorkloadId> {
    let Some(owner) = metadata.controller() else {
        return (!metadata.labels.is_empty()).then(|| any_owner_in(metadata.namespace));
    };
    let key = (metadata.namespace, owner.name);
    Some(match Kind::parse(&owner.kind, Some(&owner.api_version))? {
        Kind::ReplicationController => replication::replica_set_of(key),
        kind => (kind, key),
    })
}

/// One of a workload's pods, as its controller sees it.
#[derive(Clone)]
pub(super) struct OwnedPod {
    /// `namespace/name`.
    pub name: Sym,
    pub pod: Rc<Pod>,
    pub available: bool,
}

impl OwnedPod {
    pub fn is_active(&self) -> bool {
        !self.pod.metadata.is_terminating()
    }
}

pub(super) struct Ownership;

impl Controller for Ownership {
    fn start(&self, cx: &mut dyn Context) {
        let ids = initial_workloads(cx);
        if !ids.is_empty() {
            adopt(&ids, cx);
        }
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        match (&change.old, &change.new) {
            (old, Some(new)) if new.workload().is_some() => {
                let id = (new.kind(), new.metadata().key());
                match old {
                    None => adopt(&[id], cx),
                    Some(old) => recognise_rollback(id, old, new, cx),
                }
                let edited = record(id, cx);
                (edited.is_edited, edited.changed_pods) = (true, None);
                edited.pods.unsettle_all();
                enqueue(cx.now(), id, cx);
                // Until now, nothing had to happen when its newest pods become available.
                enqueue(cx.now().max(cx.memory().owners.last_available), id, cx);
            }
            _ if cx.memory().owners.unowned.is_none() => {}
            (_, Some(Object::Pod(pod))) | (Some(Object::Pod(pod)), _) => {
                follow_pod(pod, newly_bound(change).is_some(), cx)
            }
            (old, new) => {
                (pods_affected_by_node(change, cx).iter())
                    .for_each(|pod| follow_pod(pod, false, cx));
                let namespace = old
                    .iter()
                    .chain(new)
                    .map(|it| it.metadata().namespace)
                    .next();
                match change.kind {
                    Kind::PriorityClass | Kind::RuntimeClass | Kind::Namespace => {
                        retry_refused(cx.now(), None, cx)
                    }
                    Kind::LimitRange | Kind::ResourceQuota => {
                        retry_refused(cx.now(), namespace, cx)
                    }
                    _ => {}
                }
            }
        }
    }

    fn findings(&self, cx: &dyn Context) -> Vec<Problem> {
        stalled_workloads(cx)
    }
}

/// Starts to manage these workloads, with the pods that are there for them already.
fn adopt(ids: &[WorkloadId], cx: &mut dyn Context) {
    if cx.memory().owners.unowned.is_none() {
        let mut owners = Owners {
            unowned: Some(FxHashMap::default()),
            ..Owners::default()
        };
        (cx.cluster().pods()).for_each(|info| owners.file_as_unowned(info.name, &info.pod));
        cx.memory_mut().owners = owners;
    }
    ids.iter().for_each(|&id| _ = record(id, cx));
    let namespaces: FxHashSet<Sym> = ids.iter().map(|(_, key)| key.0).collect();
    if ids.iter().any(|id| id.0 == Kind::Deployment) {
        deployment::adopt_replica_sets(&namespaces, cx);
    }
    for name in take_candidates(&namespaces, cx) {
        let Some(pod) = cx.cluster().pod(name).map(|info| info.pod.clone()) else {
            continue;
        };
        match owner_of(&pod, cx) {
            _ if cx.memory().owners.by_pod.get(name).is_some() => {}
            Some(id) => {
                cx.memory_mut().owners.by_pod.insert(name, id);
                record(id, cx).pod_changed(name, true);
            }
            None => cx.memory_mut().owners.file_as_unowned(name, &pod),
        }
    }
    let has_revisions = |id: &&WorkloadId| matches!(id.0, Kind::StatefulSet | Kind::DaemonSet);
    (ids.iter().filter(has_revisions)).for_each(|&id| record_first_revision(id, cx));
}

/// The unowned pods for which there may be an owner now, oldest first.
fn take_candidates(namespaces: &FxHashSet<Sym>, cx: &mut dyn Context) -> Vec<Sym> {
    let memory = cx.memory_mut();
    let may_be_there = |&wanted: &WorkloadId, _: &mut _| {
        let namespace = wanted.1.0;
        memory.workloads.contains(wanted)
            || wanted == any_owner_in(namespace) && namespaces.contains(&namespace)
    };
    let unowned = memory.owners.unowned.get_or_insert_default();
    let mut pods: Vec<_> = unowned
        .extract_if(may_be_there)
        .flat_map(|it| Rc::unwrap_or_clone(it.1))
        .collect();
    pods.order_by_key(|&(_, arrival)| arrival);
    memory.workloads.steps += pods.len();
    pods.into_iter().map(|(name, _)| name).collect()
}

/// Its controller, or for a pod with none, a workload whose selector would adopt it.
pub(super) fn owner_of(pod: &Pod, cx: &dyn Context) -> Option<WorkloadId> {
    let (store, namespace) = (&cx.cluster().store, pod.metadata.namespace);
    let wanted = wanted_owner(pod)?;
    if wanted != any_owner_in(namespace) {
        return cx.memory().workloads.contains(wanted).then_some(wanted);
    }
    [
        (Kind::ReplicaSet, &store.replica_sets),
        (Kind::StatefulSet, &store.stateful_sets),
        (Kind::DaemonSet, &store.daemon_sets),
    ]
    .into_iter()
    .find_map(|(kind, table)| {
        let adopter = table.in_namespace(namespace).find(|workload| {
            let selector = &workload.spec.selector;
            !selector.is_empty()
                && selector.matches(&pod.metadata.labels)
                && (kind != Kind::StatefulSet || ordinal(workload, &pod.metadata.name).is_some())
        })?;
        Some((kind, adopter.metadata.key()))
    })
}

/// Brings the index up to date with a pod that may have come, changed or gone.
fn follow_pod(heard_of: &Pod, is_newly_bound: bool, cx: &mut dyn Context) {
    let (name, now) = (sym(&heard_of.metadata.full_name()), cx.now());
    let pod = cx.cluster().pod(name).map(|info| info.pod.clone());
    let owner = pod.as_ref().and_then(|pod| owner_of(pod, cx));
    let owners = &mut cx.memory_mut().owners;
    let before = match owner {
        Some(id) => owners.by_pod.insert(name, id),
        None => {
            pod.iter().for_each(|pod| owners.file_as_unowned(name, pod));
            owners.by_pod.remove(name)
        }
    };
    if let Some(id) = before.filter(|&id| Some(id) != owner) {
        record(id, cx).pod_changed(name, false);
        enqueue_with_deployment(now, id, cx);
    }
    let Some((id, pod)) = owner.zip(pod) else {
        return;
    };
    record(id, cx).pod_changed(name, true);
    let is_bound = is_bound(name, &pod, cx);
    if is_newly_bound && is_bound {
        let available_at = now + START_UP + min_ready(workload(id, cx).as_deref());
        let last = &mut cx.memory_mut().owners.last_available;
        *last = available_at.max(*last);
        if id.0 == Kind::StatefulSet || record(id, cx).is_edited {
            enqueue_with_deployment(available_at, id, cx);
        }
    } else if is_bound || before != owner {
        enqueue_with_deployment(now, id, cx);
    }
}

fn min_ready(workload: Option<&Workload>) -> SimTime {
    SimTime::from_seconds(workload.map_or(0, |it| it.spec.min_ready_seconds.max(0)) as u64)
}

/// A ReplicaSet's Deployment watches its pods too.
fn enqueue_with_deployment(time: SimTime, id: WorkloadId, cx: &mut dyn Context) {
    enqueue(time, id, cx);
    if let Some(owner) = workload(id, cx).and_then(|set| deployment::owner_of_set(&set, cx)) {
        enqueue(time, owner, cx);
        // In a rollout the new set has only just been refused, so it is the first to try again.
        for set in deployment::replica_sets_of(owner, cx) {
            if cx.memory().workloads.refused.contains(&set) {
                enqueue(time, set, cx);
            }
        }
    }
}

pub(super) fn is_bound(name: Sym, pod: &Pod, cx: &dyn Context) -> bool {
    pod.is_assigned() && !cx.is_assumed(name)
}

/// Those of the named pods that are the workload's.
pub(super) fn owned_among(
    id: WorkloadId,
    names: impl Iterator<Item = Sym>,
    cx: &dyn Context,
) -> Vec<OwnedPod> {
    let min_ready = min_ready(workload(id, cx).as_deref());
    let owned = |name| {
        let pod = cx.cluster().pod(name)?.pod.clone();
        Some(OwnedPod {
            name,
            available: is_ready_for(min_ready, &pod, cx),
            pod,
        })
    };
    let record = cx.memory().workloads.get(id);
    let own = names.filter(|name| record.and_then(|it| it.pods.arrival(*name)).is_some());
    own.filter_map(owned).collect()
}

/// Oldest first.
pub(super) fn owned_pods(id: WorkloadId, cx: &mut dyn Context) -> Vec<OwnedPod> {
    let names = (cx.memory().workloads.get(id).into_iter()).flat_map(|it| it.pods.oldest_first());
    let pods = owned_among(id, names, cx);
    cx.memory_mut().workloads.steps += pods.len() + 1;
    pods
}

pub(super) struct PodCounts {
    /// Terminating ones too.
    pub all: usize,
    pub active: usize,
    pub available: usize,
}

pub(super) fn count_pods(id: WorkloadId, cx: &mut dyn Context) -> PodCounts {
    if cx.cluster().fast_paths_off {
        record(id, cx).pods.unsettle_all();
    }
    let unsettled = std::mem::take(&mut record(id, cx).pods.unsettled);
    cx.memory_mut().workloads.steps += unsettled.len() + 1;
    let owned = owned_among(id, unsettled.into_iter(), cx);
    let pods = &mut record(id, cx).pods;
    for it in owned.iter().filter(|it| !it.available) {
        match (it.is_active(), it.pod.is_assigned()) {
            (false, _) => pods.terminating.insert(it.name),
            (true, false) => pods.pending.insert(it.name),
            (true, true) => pods.unsettled.insert(it.name),
        };
    }
    let active = pods.len() - pods.terminating.len();
    PodCounts {
        all: pods.len(),
        active,
        available: active - pods.pending.len() - pods.unsettled.len(),
    }
}
