//! The Deployment controller: one ReplicaSet for each template, scaled against each other.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::ownership::count_pods;
use super::pods::owned_by;
use super::replica_set::ReplicaSetController;
use super::revisions::name_hash;
use super::rollout::{Revision, pace, roll, scale_in_proportion, total};
use super::workloads::{Stall, WorkloadId, enqueue, record, sync_workload, workload};
use super::{Context, Controller};
use crate::api::*;
use crate::base::{Order, Sym, counted, sym};
use crate::sym;

fn hash_label() -> Sym {
    sym!("pod-template-hash")
}

pub(super) fn owner_of_set(set: &Workload, cx: &dyn Context) -> Option<WorkloadId> {
    let owner = set
        .metadata
        .controller()
        .filter(|owner| owner.kind == "Deployment")?;
    let id = (Kind::Deployment, (set.metadata.namespace, owner.name));
    cx.memory().workloads.contains(id).then_some(id)
}

pub(super) fn replica_sets_of(deployment: WorkloadId, cx: &mut dyn Context) -> Vec<WorkloadId> {
    let names = record(deployment, cx).replica_sets.iter();
    names
        .map(|&name| (Kind::ReplicaSet, (deployment.1.0, name)))
        .collect()
}

pub(super) fn adopt_replica_sets(namespaces: &FxHashSet<Sym>, cx: &mut dyn Context) {
    let table = &cx.cluster().store.replica_sets;
    let sets = namespaces.iter().flat_map(|&it| table.in_namespace(it));
    let mut sets: Vec<_> = sets.cloned().collect();
    cx.memory_mut().workloads.steps += sets.len();
    sets.sort_by_cached_key(|set| {
        let revision = set
            .metadata
            .annotation(sym!("deployment.kubernetes.io/revision"));
        (
            revision.and_then(|it| it.parse::<u64>().ok()),
            set.metadata.creation_timestamp,
        )
    });
    for set in sets {
        if let Some(owner) = owner_of_set(&set, cx)
            && !record(owner, cx).replica_sets.contains(&set.metadata.name)
        {
            record(owner, cx).replica_sets.push(set.metadata.name);
        }
    }
    restore_replica_sets(cx);
}

/// A dump may have a Deployment and its pods, and not the ReplicaSet between them.
fn restore_replica_sets(cx: &mut dyn Context) {
    let (cluster, memory) = (cx.cluster(), cx.memory());
    let mut missing = Vec::new();
    for (id @ (kind, (namespace, set)), pods) in memory.owners.missing() {
        if kind == Kind::ReplicaSet
            && !memory.workloads.contains(id)
            && let Some((name, hash)) = set.rsplit_once('-')
            && (cluster.store.deployments.get(namespace, sym(name))).is_some()
        {
            let pods: Vec<_> = pods
                .filter_map(|it| Some(&cluster.pod(it)?.pod.metadata))
                .collect();
            let active = pods.iter().filter(|it| !it.is_terminating()).count();
            let newest = pods.iter().map(|it| it.creation_timestamp).max();
            missing.extend(newest.map(|it| (it, (namespace, sym(name)), sym(hash), active)));
        }
    }
    missing.order();
    for (_, key, hash, count) in missing {
        let id = (Kind::Deployment, key);
        if let Some(mut deployment) = workload(id, cx) {
            // Nothing says that pods from before a Deployment's creation come from its template.
            if cx.memory().workloads.started {
                Rc::make_mut(&mut deployment)
                    .spec
                    .template
                    .metadata
                    .renew_digest();
            }
            add_replica_set(id, &deployment, hash, count, cx);
        }
    }
}

fn add_replica_set(
    id: WorkloadId,
    deployment: &Workload,
    hash: Sym,
    replicas: usize,
    cx: &mut dyn Context,
) -> Rc<Workload> {
    let mut spec = WorkloadSpec {
        replicas: Some(replicas as i32),
        selector: deployment.spec.selector.clone(),
        template: deployment.spec.template.clone(),
        min_ready_seconds: deployment.spec.min_ready_seconds,
        ..WorkloadSpec::default()
    };
    spec.selector.match_labels.insert(hash_label(), hash);
    spec.template.metadata.labels.insert(hash_label(), hash);
    spec.template.share_maps();
    let name = sym(&format!("{}-{hash}", deployment.metadata.name));
    let metadata = ObjectMeta {
        name,
        ..owned_by(id.0, deployment)
    };
    let set = Rc::new(Workload {
        metadata,
        spec,
        ..Workload::default()
    });
    cx.store_unannounced(Object::ReplicaSet(set.clone()));
    record((Kind::ReplicaSet, set.metadata.key()), cx);
    let sets = &mut record(id, cx).replica_sets;
    sets.retain(|&other| other != name);
    sets.push(name);
    set
}

pub(super) struct DeploymentController;

impl Controller for DeploymentController {
    fn workload_kind(&self) -> Option<Kind> {
        Some(Kind::Deployment)
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        sync_workload((Kind::Deployment, key), cx, reconcile);
    }
}

fn reconcile(id: WorkloadId, deployment: &Rc<Workload>, cx: &mut dyn Context) {
    let mut old = revisions(id, cx);
    let current = old
        .iter()
        .rposition(|it| has_template(&it.set, &deployment.spec.template));
    // A template that none of a dump's ReplicaSets has was written over the dump's.
    record(id, cx).is_edited |=
        current.is_none() && old.iter().any(|it| it.set.metadata.is_stored());
    let rolls = record(id, cx).is_edited && !deployment.spec.paused;
    let mut new = match current.or(old.len().checked_sub(1).filter(|_| !rolls)) {
        Some(index) => old.remove(index),
        None if deployment.spec.paused => return,
        None => {
            let hash = unused_hash(deployment, cx);
            let set = add_replica_set(id, deployment, hash, 0, cx);
            Revision {
                set,
                replicas: 0,
                available: 0,
                pods: 0,
            }
        }
    };
    let (wanted, left) = (deployment.replicas(), total(&old));
    let scale_now = (wanted, wanted + pace(deployment).0);
    let scale_before = record(id, cx).last_scale.replace(scale_now);
    if let Some((_, most_before)) = scale_before.filter(|it| it.0 != wanted && left > 0) {
        let mut all: Vec<_> = old.iter_mut().chain([&mut new]).collect();
        scale_in_proportion(&mut all, scale_now, most_before);
        enqueue(cx.now(), id, cx);
    } else if !rolls {
        let least = if record(id, cx).is_edited && left == 0 {
            0
        } else {
            new.replicas
        };
        new.replicas = wanted.saturating_sub(left).max(least);
    } else if deployment.spec.strategy.r#type == UpdateType::Recreate {
        old.iter_mut().for_each(|revision| revision.replicas = 0);
        if old.iter().all(|revision| revision.pods == 0) {
            new.replicas = wanted;
        }
    } else {
        roll(deployment, &mut new, &mut old);
    }
    if rolls && total(&old) > 0 {
        record(id, cx).stalled = Some(Stall::Rollout(format!(
            "with {} left and {} of {wanted} new ones available",
            counted(total(&old), "old pod"),
            new.available,
        )));
    }
    old.into_iter()
        .chain([new])
        .for_each(|revision| scale(id, revision, cx));
}

/// Two templates can differ in ways that the hash does not see. Upstream counts collisions too.
fn unused_hash(deployment: &Workload, cx: &dyn Context) -> Sym {
    let (namespace, name) = deployment.metadata.key();
    let mut hash = name_hash(&deployment.spec.template).to_string();
    while cx
        .cluster()
        .store
        .replica_sets
        .get(namespace, sym(&format!("{name}-{hash}")))
        .is_some()
    {
        hash.push('x');
    }
    sym(&hash)
}

fn revisions(id: WorkloadId, cx: &mut dyn Context) -> Vec<Revision> {
    let ids = replica_sets_of(id, cx).into_iter();
    ids.filter_map(|id| {
        let (set, counts) = (workload(id, cx)?, count_pods(id, cx));
        Some(Revision {
            replicas: set.replicas(),
            available: counts.available,
            pods: counts.all,
            set,
        })
    })
    .collect()
}

fn scale(
    deployment: WorkloadId,
    Revision {
        mut set, replicas, ..
    }: Revision,
    cx: &mut dyn Context,
) {
    let id = (Kind::ReplicaSet, set.metadata.key());
    let is_edited = record(deployment, cx).is_edited;
    record(id, cx).is_edited |= is_edited;
    if replicas != set.replicas() {
        Rc::make_mut(&mut set).spec.replicas = Some(replicas as i32);
        cx.store_unannounced(Object::ReplicaSet(set));
        ReplicaSetController.sync(id.1, cx);
        enqueue(cx.now(), deployment, cx);
    }
}

pub(super) fn has_template(set: &Workload, template: &Pod) -> bool {
    let mut metadata = set.spec.template.metadata.clone();
    // The label is ignored on both sides, since a template may have been copied from a pod.
    match template.metadata.label(hash_label()) {
        Some(own) => metadata.labels.insert(hash_label(), own),
        None => metadata.labels.remove(hash_label()),
    }
    // One of the two may come from a link, which has a digest in place of the annotations.
    let is_alike = metadata.annotations_digest() == template.metadata.annotations_digest();
    metadata
        .annotations
        .clone_from(&template.metadata.annotations);
    is_alike && metadata == template.metadata && set.spec.template.spec == template.spec
}
