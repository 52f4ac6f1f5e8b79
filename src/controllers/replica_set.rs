//! The ReplicaSet controller: as many pods that are not terminating as `replicas` says.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::deployment::{owner_of_set, replica_sets_of};
use super::ownership::{OwnedPod, count_pods, is_bound, owned_pods};
use super::pods::{delete_pod, from_template, generate_name, make_pod, shuffle};
use super::workloads::{WorkloadId, record, sync_workload, workload};
use super::{Context, Controller};
use crate::api::{Key, Kind, Object, Workload};
use crate::base::Sym;
use crate::sym;

pub(super) struct ReplicaSetController;

impl Controller for ReplicaSetController {
    fn workload_kind(&self) -> Option<Kind> {
        Some(Kind::ReplicaSet)
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        sync_workload((Kind::ReplicaSet, key), cx, reconcile);
    }
}

fn reconcile(id: WorkloadId, set: &Rc<Workload>, cx: &mut dyn Context) {
    let active = count_pods(id, cx).active;
    for count in active..set.replicas() {
        if let Some(refusal) = recorded_refusal(id, set, count, cx) {
            record(id, cx).failed_create = Some(refusal);
            return;
        }
        let mut pod = from_template(id.0, set);
        pod.metadata.name = generate_name(id, &set.metadata.name, cx);
        if !make_pod(id, pod, cx) {
            return;
        }
    }
    if active > set.replicas() && record(id, cx).is_edited {
        let mut active = owned_pods(id, cx);
        active.retain(OwnedPod::is_active);
        let related = owner_of_set(set, cx).map_or(vec![id], |owner| replica_sets_of(owner, cx));
        let related: Vec<_> = related
            .into_iter()
            .flat_map(|id| owned_pods(id, cx))
            .collect();
        delete_surplus(active, set.replicas(), &related, cx);
    }
}

/// A dump's ReplicaFailure condition that nothing in the dump explains may be a webhook's doing.
/// Such a set replaces the pods that it had, and does not grow.
fn recorded_refusal(
    id: WorkloadId,
    set: &Workload,
    pods: usize,
    cx: &mut dyn Context,
) -> Option<String> {
    // A ReplicaSet that the dump lacks was made up from its Deployment.
    let owner = owner_of_set(set, cx)
        .filter(|_| !set.metadata.is_stored() && !cx.memory().workloads.started);
    let owner = owner.and_then(|it| workload(it, cx));
    let failure = owner.as_deref().unwrap_or(set).condition("ReplicaFailure");
    let why = match failure.map(|it| it.message.as_str()) {
        None | Some("") => "its ReplicaFailure condition says that the API server refuses them",
        Some(message) => message,
    };
    let is_unexplained = failure.is_some() && !cx.memory().workloads.started && {
        let mut pod = from_template(id.0, set);
        pod.metadata.name = set.metadata.name;
        cx.would_create(Object::Pod(Rc::new(pod)))
    };
    let limit = &mut record(id, cx).refused_beyond;
    *limit = limit.or(is_unexplained.then_some(pods));
    (pods >= (*limit)?).then(|| why.to_owned())
}

/// In the order of upstream's `ActivePodsWithRanks`: pending, unready, cheap, on a node with
/// more of the `related` pods, and new.
pub(super) fn delete_surplus(
    mut active: Vec<OwnedPod>,
    keep: usize,
    related: &[OwnedPod],
    cx: &mut dyn Context,
) {
    let mut pods_by_node = FxHashMap::<Sym, usize>::default();
    for owned in related.iter().filter(|owned| owned.is_active()) {
        *pods_by_node.entry(owned.pod.spec.node_name).or_default() += 1;
    }
    active.reverse();
    let by_age = !cx.memory().picks_at_random;
    if !by_age {
        shuffle(&mut active, |owned| owned.name, cx);
    }
    active.sort_by_cached_key(
        |OwnedPod {
             name,
             pod,
             available,
         }| {
            let cost = pod
                .metadata
                .annotation(sym!("controller.kubernetes.io/pod-deletion-cost"));
            (
                is_bound(*name, pod, cx),
                *available,
                cost.and_then(|cost| cost.parse::<i32>().ok()).unwrap_or(0),
                Reverse(pods_by_node.get(&pod.spec.node_name).copied()),
                pod.metadata
                    .creation_timestamp
                    .filter(|_| by_age)
                    .map(Reverse),
            )
        },
    );
    let surplus = active.len().saturating_sub(keep);
    active[..surplus]
        .iter()
        .for_each(|owned| delete_pod(owned, cx));
}
