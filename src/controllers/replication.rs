//! The replication manager. As upstream's does, it treats a ReplicationController as a ReplicaSet.

use std::rc::Rc;

use super::replica_set::ReplicaSetController;
use super::workloads::{WorkloadId, record};
use super::{Context, Controller};
use crate::api::*;
use crate::base::sym;
use crate::cluster::Change;
use crate::scheduler::Cause;
use crate::sym;

/// The ReplicaSet that stands for a ReplicationController.
pub(super) fn replica_set_of((namespace, name): Key) -> WorkloadId {
    (Kind::ReplicaSet, (namespace, sym(&format!("{name}-rc"))))
}

pub(super) struct ReplicationManager;

impl Controller for ReplicationManager {
    fn start(&self, cx: &mut dyn Context) {
        let all = cx.cluster().store.replication_controllers.iter();
        for key in all.map(|it| it.metadata.key()).collect::<Vec<_>>() {
            self.sync(key, cx);
            // It is part of the starting state, and so keeps any surplus pods.
            let set = replica_set_of(key);
            record(set, cx).is_edited = false;
            ReplicaSetController.sync(set.1, cx);
        }
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let Some(Object::ReplicationController(it)) = change.new.as_ref().or(change.old.as_ref())
        {
            cx.sync_at(cx.now(), &Self, it.metadata.key());
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        let ((kind, set), cause) = (
            replica_set_of(key),
            Cause::Routine("follows its ReplicationController"),
        );
        let controller = cx.cluster().store.replication_controllers.get(key.0, key.1);
        let new = controller.map(|it| Object::ReplicaSet(Rc::new(as_replica_set(it, set))));
        match (cx.cluster().get(kind, set), new) {
            (Some(old), Some(new)) => cx.update(old, new, cause),
            (None, Some(new)) => _ = cx.create(new, cause),
            (Some(old), None) => cx.delete(old, cause),
            (None, None) => {}
        }
    }
}

fn as_replica_set(controller: &ReplicationController, (_, name): Key) -> Workload {
    let owner = OwnerReference {
        api_version: sym!("v1"),
        kind: sym!("ReplicationController"),
        name: controller.metadata.name,
        uid: sym(&controller.metadata.uid),
        controller: true,
    };
    Workload {
        metadata: ObjectMeta {
            name,
            owner_references: vec![owner],
            ..controller.metadata.clone()
        },
        spec: WorkloadSpec {
            replicas: controller.spec.replicas,
            selector: LabelSelector {
                match_labels: controller.spec.selector.clone(),
                match_expressions: Vec::new(),
            },
            template: controller.spec.template.clone(),
            ..WorkloadSpec::default()
        },
        status: controller.status.clone(),
    }
}
