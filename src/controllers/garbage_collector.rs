//! The garbage collector: what a deleted workload or pod owned goes with it, at once.

use super::ownership::owned_pods;
use super::workloads::{WorkloadId, enqueue, workload};
use super::{Context, Controller};
use crate::api::{Key, Kind, Object};
use crate::cluster::Change;
use crate::scheduler::Cause;

pub(super) struct GarbageCollector;

impl Controller for GarbageCollector {
    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let (Some(gone), None) = change.pods() {
            for claim in cx.cluster().store.ephemeral_claims_of(gone) {
                cx.delete(
                    Object::PersistentVolumeClaim(claim),
                    Cause::Consequence("went with its pod"),
                );
            }
        }
        if let (Some(old), None) = change.sides(Object::workload) {
            cx.sync_at(cx.now(), &Self, old.metadata.key());
            if let Some(owner) = super::deployment::owner_of_set(old, cx) {
                enqueue(cx.now(), owner, cx);
            }
        }
    }

    /// A workload that was created again in the same moment keeps its pods.
    fn sync(&self, key: Key, cx: &mut dyn Context) {
        for id in Kind::WORKLOADS.map(|kind| (kind, key)) {
            if workload(id, cx).is_none() && cx.memory().workloads.contains(id) {
                collect(id, cx);
            }
        }
    }
}

fn collect(id @ (_, (namespace, _)): WorkloadId, cx: &mut dyn Context) {
    let (pods, cause) = (
        owned_pods(id, cx),
        Cause::Consequence("went with its owner"),
    );
    for name in cx.memory_mut().workloads.forget(id).replica_sets {
        if let Some(set) = cx.cluster().get(Kind::ReplicaSet, (namespace, name)) {
            cx.delete(set, cause);
        }
    }
    for owned in pods {
        cx.memory_mut().owners.by_pod.remove(owned.name);
        cx.delete(Object::Pod(owned.pod), cause);
    }
}
