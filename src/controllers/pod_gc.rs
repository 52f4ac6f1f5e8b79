//! The pod garbage collector: a bound pod goes with its node, and a terminating one goes from a
//! node that is marked as out of service.

use super::kubelet::{out_of_service, pods_on};
use super::{Context, Controller};
use crate::api::{Key, Object};
use crate::cluster::Change;
use crate::scheduler::Cause;

pub(super) struct PodGarbageCollector;

impl Controller for PodGarbageCollector {
    /// It acts at once, so that a node that comes back in the same moment is empty.
    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        let touched = match &change.new {
            Some(Object::Node(node)) => Some(node.metadata.name),
            Some(Object::Pod(pod)) if pod.metadata.is_terminating() => Some(pod.spec.node_name),
            _ => None,
        };
        if let Some(info) = touched.and_then(|name| cx.cluster().node_named(name))
            && info.node.has_taint(out_of_service())
            && !info.node.is_ready()
        {
            cx.sync_at(cx.now(), &Self, info.node.metadata.key());
        }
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

    fn sync(&self, (_, node): Key, cx: &mut dyn Context) {
        for pod in pods_on(node, cx) {
            if pod.metadata.is_terminating() {
                let cause = Cause::Consequence("removed, since its node is out of service");
                cx.delete(Object::Pod(pod), cause);
            }
        }
    }
}
