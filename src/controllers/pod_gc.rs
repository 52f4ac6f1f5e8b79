//! The pod garbage collector: a bound pod goes with its node.

use super::{Context, Controller};
use crate::api::Object;
use crate::cluster::Change;
use crate::scheduler::Cause;

pub(super) struct PodGarbageCollector;

impl Controller for PodGarbageCollector {
    /// It acts at once, so that a node that comes back in the same moment is empty.
    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        let (node, only) = match (&change.old, &change.new) {
            (Some(Object::Node(node)), None) => (node.metadata.name, None),
            // Its node may have gone while it was being bound.
            (Some(Object::Pod(old)), Some(Object::Pod(new))) if !old.is_assigned() => {
                (new.spec.node_name, Some(new.metadata.key()))
            }
            _ => return,
        };
        for orphan in cx.cluster().pods_of_missing_node(node).to_vec() {
            if only.is_none_or(|key| key == orphan.pod.metadata.key())
                && !cx.is_assumed(orphan.name)
            {
                let cause = Cause::Consequence("went with its node");
                cx.delete(Object::Pod(orphan.pod.clone()), cause);
            }
        }
    }
}
