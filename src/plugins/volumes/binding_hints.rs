//! Which events can undo VolumeBinding's rejections.

use super::binding::VolumeBinding;
use super::claims::if_own_claim;
use crate::api::{CSINode, CSIStorageCapacity, Object};
use crate::plugins::prelude::*;

impl QueuePlugin for VolumeBinding {
    fn events(&self, kind: Kind, _: Release) -> Action {
        match kind {
            Kind::StorageClass
            | Kind::PersistentVolume
            | Kind::PersistentVolumeClaim
            | Kind::CSINode
            | Kind::CSIStorageCapacity => Action::ADD | Action::UPDATE,
            Kind::CSIDriver => Action::UPDATE,
            Kind::Node => Action::ADD | Action::LABEL,
            _ => Action::NONE,
        }
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        match (&change.old, &change.new) {
            (_, Some(Object::PersistentVolumeClaim(_))) => if_own_claim(cx, change),
            (Some(Object::StorageClass(old)), Some(Object::StorageClass(new))) => Hint::queue_if(
                old.allowed_topologies != new.allowed_topologies,
                "the class's allowedTopologies changed",
                "the class's allowedTopologies are as they were",
            ),
            (Some(Object::CSINode(old)), Some(Object::CSINode(new))) => {
                let migrated = |node: &CSINode| {
                    node.metadata
                        .annotations
                        .get(crate::sym!("storage.alpha.kubernetes.io/migrated-plugins"))
                        .cloned()
                };
                Hint::queue_if(
                    migrated(old) != migrated(new),
                    "the node's migrated plugins changed",
                    "the node's migrated plugins are as they were",
                )
            }
            (Some(Object::CSIStorageCapacity(old)), Some(Object::CSIStorageCapacity(new))) => {
                let limit = |room: &CSIStorageCapacity| room.maximum_volume_size.or(room.capacity);
                Hint::queue_if(
                    limit(new) > limit(old),
                    "the capacity grew",
                    "the capacity did not grow",
                )
            }
            // Upstream looks only at inline CSI volumes here, which no filter rejects.
            (_, Some(Object::CSIDriver(_))) => {
                Hint::Skip("it watches only the drivers of inline CSI volumes")
            }
            _ => Hint::Queue(ANY_SUCH_EVENT),
        }
    }
}
