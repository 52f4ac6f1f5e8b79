//! Which workload each pod belongs to, and whether the pod is available. The workload controllers
//! share this index as upstream's share an informer, and it asks for their syncs.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pods::{revision_label, template_hash};
use super::workloads::{WorkloadId, enqueue, enqueue_each, initial_workloads, record, workload};
use super::{Context, Controller, deployment, stateful_set};
use crate::api::{Kind, Object, Pod};
use crate::base::{Order, SimTime, Sym, sym};
use crate::cluster::Change;

/// From a pod's binding until its containers are ready.
const START_UP: SimTime = SimTime::from_seconds(1);

#[derive(Clone, Default)]
pub(super) struct Owners {
    /// By `namespace/name`.
    pub by_pod: FxHashMap<Sym, WorkloadId>,
    /// The pods that have no owner here, by [`wanted_owner`], each with its place in the order of
    /// arrival. A name stays after its pod has gone. `None` until there is a workload.
    unowned: Option<FxHashMap<WorkloadId, FxHashMap<Sym, usize>>>,
    arrivals: usize,
}

impl Owners {
    fn file_as_unowned(&mut self, name: Sym, pod: &Pod) {
        if let Some((unowned, wanted)) = self.unowned.as_mut().zip(wanted_owner(pod)) {
            self.arrivals += 1;
            let pods = unowned.entry(wanted).or_default();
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
fn wanted_owner(Pod { metadata, .. }: &Pod) -> Option<WorkloadId> {
    let Some(owner) = metadata.controller() else {
        return (!metadata.labels.is_empty()).then(|| any_owner_in(metadata.namespace));
    };
    let kind = Kind::parse(&owner.kind, Some(&owner.api_version))?;
    Some((kind, (metadata.namespace, owner.name)))
}

/// One of a workload's pods, as its controller sees it.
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
                if old.is_none() {
                    adopt(&[id], cx);
                }
                record(id, cx).is_edited = true;
                enqueue(cx.now(), id, cx);
            }
            _ if cx.memory().owners.unowned.is_none() => {}
            (_, Some(Object::Pod(pod))) | (Some(Object::Pod(pod)), _) => follow_pod(pod, cx),
            _ if matches!(change.kind, Kind::PriorityClass | Kind::RuntimeClass) => {
                enqueue_each(cx, |_, record| record.failed_create.is_some())
            }
            _ => {}
        }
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
            _ if cx.memory().owners.by_pod.contains_key(&name) => {}
            Some(id) => {
                let available_from = is_bound(name, &pod, cx).then_some(SimTime::ZERO);
                cx.memory_mut().owners.by_pod.insert(name, id);
                record(id, cx).pods.insert(name, available_from);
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
        .flat_map(|it| it.1)
        .collect();
    pods.order_by_key(|&(_, arrival)| arrival);
    memory.workloads.steps += pods.len();
    pods.into_iter().map(|(name, _)| name).collect()
}

/// A dump's pods carry upstream's hash of the template, which schedlab cannot work out.
fn record_first_revision(id: WorkloadId, cx: &mut dyn Context) {
    let Some(workload) = workload(id, cx) else {
        return;
    };
    let (hash, pods) = (template_hash(&workload.spec.template), owned_pods(id, cx));
    let newest = (pods.iter()).max_by_key(|it| it.pod.metadata.creation_timestamp);
    let label = newest.and_then(|it| it.pod.metadata.label(revision_label()));
    let record = record(id, cx);
    (record.first_revision, record.rolled_out) = ((hash, label.unwrap_or(hash)), Some(workload));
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
                && (kind != Kind::StatefulSet || stateful_set::ordinal(workload, pod).is_some())
        })?;
        Some((kind, adopter.metadata.key()))
    })
}

/// Brings the index up to date with a pod that may have come, changed or gone.
fn follow_pod(heard_of: &Pod, cx: &mut dyn Context) {
    let (name, now) = (sym(&heard_of.metadata.full_name()), cx.now());
    let pod = cx.cluster().pod(name).map(|info| info.pod.clone());
    let owner = pod.as_ref().and_then(|pod| owner_of(pod, cx));
    let owners = &mut cx.memory_mut().owners;
    let before = match owner {
        Some(id) => owners.by_pod.insert(name, id),
        None => {
            pod.iter().for_each(|pod| owners.file_as_unowned(name, pod));
            owners.by_pod.remove(&name)
        }
    };
    if let Some(id) = before.filter(|&id| Some(id) != owner) {
        record(id, cx).pods.shift_remove(&name);
        enqueue_with_deployment(now, id, cx);
    }
    let Some((id, pod)) = owner.zip(pod) else {
        return;
    };
    let min_ready = workload(id, cx).map_or(0, |it| it.spec.min_ready_seconds.max(0));
    let ready_at = now + START_UP + SimTime::from_seconds(min_ready as u64);
    let bound = is_bound(name, &pod, cx);
    let record = record(id, cx);
    let available_from = record.pods.entry(name).or_default();
    if bound && available_from.is_none() {
        *available_from = Some(ready_at);
        if id.0 == Kind::StatefulSet || record.is_edited {
            enqueue_with_deployment(ready_at, id, cx);
        }
    } else if bound || before != owner {
        enqueue_with_deployment(now, id, cx);
    }
}

/// A ReplicaSet's Deployment watches its pods too.
fn enqueue_with_deployment(time: SimTime, id: WorkloadId, cx: &mut dyn Context) {
    enqueue(time, id, cx);
    if let Some(owner) = workload(id, cx).and_then(|set| deployment::owner_of_set(&set, cx)) {
        enqueue(time, owner, cx);
    }
}

pub(super) fn is_bound(name: Sym, pod: &Pod, cx: &dyn Context) -> bool {
    pod.is_assigned() && !cx.is_assumed(name)
}

/// `None` if it is not one of the workload's.
pub(super) fn owned_pod(id: WorkloadId, name: Sym, cx: &dyn Context) -> Option<OwnedPod> {
    let available_from = cx.memory().workloads.get(id)?.pods.get(&name)?;
    let pod = cx.cluster().pod(name)?.pod.clone();
    let available = available_from.is_some_and(|time| time <= cx.now())
        && !pod.metadata.is_terminating()
        && pod.condition("Ready").is_none_or(|it| it.status == "True");
    Some(OwnedPod {
        name,
        pod,
        available,
    })
}

/// Oldest first.
pub(super) fn owned_pods(id: WorkloadId, cx: &mut dyn Context) -> Vec<OwnedPod> {
    let names = (cx.memory().workloads.get(id).into_iter()).flat_map(|it| it.pods.keys());
    let pods: Vec<_> = names.filter_map(|&name| owned_pod(id, name, cx)).collect();
    cx.memory_mut().workloads.steps += pods.len() + 1;
    pods
}
