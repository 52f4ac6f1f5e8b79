//! The one part that kubelets play: a terminating pod goes when its grace period is over.

use super::{Context, Controller};
use crate::api::{Key, Kind, Pod};
use crate::cluster::Change;
use crate::scheduler::Cause;

pub(super) struct Kubelet;

impl Controller for Kubelet {
    fn start(&self, cx: &mut dyn Context) {
        let pods = cx.cluster().pods().map(|info| &info.pod);
        let terminating = pods.filter(|pod| pod.metadata.is_terminating());
        for pod in terminating.cloned().collect::<Vec<_>>() {
            start_grace_period(&pod, cx);
        }
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let (old, Some(pod)) = change.pods()
            && pod.metadata.is_terminating()
            && old.is_none_or(|old| !old.metadata.is_terminating())
        {
            start_grace_period(pod, cx);
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        // A pod of the same name that was created meanwhile is not terminating, and stays.
        let pod = cx.cluster().get(Kind::Pod, key);
        if let Some(pod) = pod.filter(|pod| pod.metadata().is_terminating()) {
            cx.delete(pod, Cause::Consequence("terminated"));
        }
    }
}

fn start_grace_period(pod: &Pod, cx: &mut dyn Context) {
    cx.sync_at(cx.now() + pod.grace_period(), &Kubelet, pod.metadata.key());
}
