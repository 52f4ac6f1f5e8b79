//! The StatefulSet controller: numbered pods with their own claims, by default one at a time.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::ownership::{OwnedPod, owned_pods};
use super::pods::*;
use super::workloads::{Stall, WorkloadId, record, sync_workload};
use super::{Context, Controller};
use crate::api::*;
use crate::base::{Sym, sym};
use crate::sym;

pub(super) fn ordinal(set: &Workload, pod: &Pod) -> Option<usize> {
    let (parent, number) = pod.metadata.name.rsplit_once('-')?;
    number.parse().ok().filter(|_| set.metadata.name == parent)
}

pub(super) struct StatefulSetController;

impl Controller for StatefulSetController {
    fn workload_kind(&self) -> Option<Kind> {
        Some(Kind::StatefulSet)
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        sync_workload((Kind::StatefulSet, key), cx, reconcile);
    }
}

fn reconcile(id: WorkloadId, set: &Rc<Workload>, cx: &mut dyn Context) {
    let owned = owned_pods(id, cx).into_iter();
    let pods: BTreeMap<usize, OwnedPod> = owned
        .filter_map(|owned| Some((ordinal(set, &owned.pod)?, owned)))
        .collect();
    let ordered = set.spec.pod_management_policy == PodManagementPolicy::OrderedReady;
    let partition =
        set.ordinals().start + set.spec.update_strategy.rolling_update.partition.max(0) as usize;
    let before = record(id, cx)
        .rolled_out
        .clone()
        .unwrap_or_else(|| set.clone());
    let [revision, revision_before] = [set, &before].map(|it| revision(id, it, cx));

    for number in set.ordinals() {
        let (source, revision) = if number < partition {
            (&before, revision_before)
        } else {
            (set, revision)
        };
        let ready = match pods.get(&number) {
            Some(owned) => owned.available,
            None if make_numbered_pod(id, source, number, revision, cx) => false,
            None => return,
        };
        if ordered && !ready {
            if (number + 1..set.ordinals().end).any(|later| !pods.contains_key(&later)) {
                record(id, cx).stalled = Some(Stall::Other(format!(
                    "makes no more pods until {} is ready, \
                     since its podManagementPolicy is OrderedReady",
                    set.pod_name(number)
                )));
            }
            return;
        }
    }
    if !record(id, cx).is_edited {
        return;
    }
    for (_, condemned) in pods
        .iter()
        .rev()
        .filter(|(number, _)| !set.ordinals().contains(number))
    {
        delete_pod(condemned, cx);
        if ordered {
            return;
        }
    }
    if set.spec.update_strategy.r#type == UpdateType::OnDelete {
        return;
    }
    for number in (partition..set.ordinals().end).rev() {
        match pods.get(&number) {
            Some(owned) if revision_of(id, owned, cx) != revision => {
                return delete_pod(owned, cx);
            }
            Some(owned) if owned.available => {}
            _ => {
                let outdated = pods
                    .values()
                    .any(|owned| revision_of(id, owned, cx) != revision);
                record(id, cx).stalled = outdated.then(|| {
                    Stall::Rollout(format!("waiting for {} to be ready", set.pod_name(number)))
                });
                return;
            }
        }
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
        _ = cx.create(
            Object::PersistentVolumeClaim(Rc::new(claim)),
            made_by_controller(cx),
        );
    }
    make_pod(id, pod, cx)
}
