//! The attach/detach controller: a VolumeAttachment goes once the last pod that used it has left
//! the node. One that no pod used at time 0 is stuck, and stays.

use super::{Context, Controller};
use crate::api::Object;
use crate::cluster::Change;
use crate::scheduler::Cause;

pub(super) struct AttachDetachController;

impl Controller for AttachDetachController {
    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        let (Some(gone), None) = change.pods() else {
            return;
        };
        let (cluster, node) = (cx.cluster(), gone.spec.node_name);
        let others = cluster
            .node_named(node)
            .into_iter()
            .flat_map(|info| &info.pods);
        let mut unused: Vec<_> = cluster.store.volumes_of(gone).collect();
        unused.retain(|&volume| {
            others
                .clone()
                .all(|it| cluster.store.volumes_of(&it.pod).all(|it| it != volume))
        });
        if unused.is_empty() {
            return;
        }
        let detached = (cluster.store.volume_attachments.iter()).filter(|it| {
            it.spec.node_name == node && unused.contains(&it.spec.source.persistent_volume_name)
        });
        for attachment in detached.cloned().collect::<Vec<_>>() {
            cx.delete(
                Object::VolumeAttachment(attachment),
                Cause::Consequence("went with its pod"),
            );
        }
    }
}
