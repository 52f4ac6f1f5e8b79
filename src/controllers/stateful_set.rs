//! The StatefulSet controller: numbered pods with their own claims, by default one at a time.

use std::rc::Rc;

use super::numbered_pods::{NumberedPods, ordinal};
use super::ownership::wanted_owner;
use super::pods::{delete_pod, from_template, make, make_pod};
use super::revisions::{revision, revision_label};
use super::workloads::{Stall, WorkloadId, record, sync_workload, workload};
use super::{Context, Controller};
use crate::api::*;
use crate::base::{Sym, sym};
use crate::cluster::Change;
use crate::scheduler::Cause;
use crate::sym;

pub(super) struct StatefulSetController;

impl Controller for StatefulSetController {
    fn workload_kind(&self) -> Option<Kind> {
        Some(Kind::StatefulSet)
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let (Some(gone), None) = change.pods()
            && let Some(id @ (Kind::StatefulSet, _)) = wanted_owner(gone)
            && let Some(set) = workload(id, cx)
            && set
                .spec
                .persistent_volume_claim_retention_policy
                .when_scaled
                == "Delete"
            && ordinal(&set, &gone.metadata.name).is_some_and(|it| !set.ordinals().contains(&it))
        {
            delete_claims(&set, &gone.metadata.name, cx);
        }
        if let (Some(Object::StatefulSet(set)), None) = (&change.old, &change.new)
            && set
                .spec
                .persistent_volume_claim_retention_policy
                .when_deleted
                == "Delete"
        {
            set.ordinals()
                .for_each(|it| delete_claims(set, &set.pod_name(it), cx));
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        sync_workload((Kind::StatefulSet, key), cx, reconcile);
    }
}

fn delete_claims(set: &Workload, pod: &str, cx: &mut dyn Context) {
    for (_, claim) in set.claims_of(pod) {
        if let Some(claim) = cx
            .cluster()
            .get(Kind::PersistentVolumeClaim, claim.metadata.key())
        {
            cx.delete(
                claim,
                Cause::Consequence("deleted, as its StatefulSet's retention policy says"),
            );
        }
    }
}

fn reconcile(id: WorkloadId, set: &Rc<Workload>, cx: &mut dyn Context) {
    let pods = NumberedPods::take(id, set, cx);
    close_gap(id, set, &pods, cx);
    record(id, cx).numbered_pods = Some(pods);
}

/// `pods` are as the sync found them.
fn close_gap(id: WorkloadId, set: &Rc<Workload>, pods: &NumberedPods, cx: &mut dyn Context) {
    let ordered = set.spec.pod_management_policy == PodManagementPolicy::OrderedReady;
    let partition =
        set.ordinals().start + set.spec.update_strategy.rolling_update.partition.max(0) as usize;
    let before = record(id, cx)
        .rolled_out
        .clone()
        .unwrap_or_else(|| set.clone());
    let [revision, revision_before] = [set, &before].map(|it| revision(id, it, cx));

    // With no `rollingUpdate`, upstream goes by how many old pods its last sync counted.
    let old_pods = pods.active_pods_of(revision_before);
    let counted_before = std::mem::replace(&mut record(id, cx).current_replicas, old_pods);
    let strategy = &set.spec.update_strategy;
    let first_new = match strategy.r#type {
        UpdateType::RollingUpdate if strategy.lacks_rolling_update => partition + counted_before,
        _ => partition,
    };

    let waiting_for = |number| {
        let is_rolling = strategy.r#type != UpdateType::OnDelete
            && pods.last_outdated(revision, 0..usize::MAX).is_some();
        is_rolling
            .then(|| Stall::Rollout(format!("waiting for {} to be ready", set.pod_name(number))))
    };

    for number in pods.unready(set.ordinals()) {
        let (source, revision) = if number < first_new {
            (&before, revision_before)
        } else {
            (set, revision)
        };
        if pods.get(number).is_none() && !make_numbered_pod(id, source, number, revision, cx) {
            return;
        }
        if ordered {
            let mut later = pods.unready(number + 1..set.ordinals().end);
            if later.any(|it| pods.get(it).is_none()) {
                record(id, cx).stalled = Some(Stall::Other(format!(
                    "makes no more pods until {} is ready, \
                     since its podManagementPolicy is OrderedReady",
                    set.pod_name(number)
                )));
            } else if record(id, cx).is_edited {
                record(id, cx).stalled = waiting_for(number);
            }
            return;
        }
    }
    if !record(id, cx).is_edited {
        return;
    }
    for condemned in pods.condemned(set.ordinals()) {
        delete_pod(condemned, cx);
        if ordered {
            return;
        }
    }
    if set.spec.update_strategy.r#type == UpdateType::OnDelete {
        return;
    }
    let rolled = partition..set.ordinals().end;
    let outdated = pods.last_outdated(revision, rolled.clone());
    if let Some(number) = outdated.max(pods.unready(rolled).next_back()) {
        match pods.get(number).filter(|_| outdated == Some(number)) {
            Some(owned) => delete_pod(owned, cx),
            None => record(id, cx).stalled = waiting_for(number),
        }
        return;
    }
    if partition == set.ordinals().start {
        record(id, cx).rolled_out = Some(set.clone());
    }
}

fn make_numbered_pod(
    id: WorkloadId,
    set: &Workload,
    number: usize,
    revision: Sym,
    cx: &mut dyn Context,
) -> bool {
    let (mut pod, name) = (from_template(id.0, set), sym(&set.pod_name(number)));
    pod.metadata.name = name;
    let labels = &mut pod.metadata.labels;
    labels.insert(sym!("statefulset.kubernetes.io/pod-name"), name);
    labels.insert(
        sym!("apps.kubernetes.io/pod-index"),
        sym(&number.to_string()),
    );
    labels.insert(revision_label(), revision);
    for (volume, claim) in set.claims_of(&name) {
        pod.spec.volumes.retain(|other| other.name != volume);
        pod.spec.volumes.push(Volume {
            name: volume,
            persistent_volume_claim: Some(ClaimSource {
                claim_name: claim.metadata.name,
            }),
            ..Volume::default()
        });
        // A claim outlives its pod, and the next pod of that name takes it as it is.
        let is_there = (cx
            .cluster()
            .get(Kind::PersistentVolumeClaim, claim.metadata.key()))
        .is_some();
        if !is_there && !make(id, Object::PersistentVolumeClaim(Rc::new(claim)), cx) {
            return false;
        }
    }
    make_pod(id, pod, cx)
}
