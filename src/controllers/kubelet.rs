//! The kubelets: a bound pod becomes ready, and a terminating one goes when its grace period is
//! over. On a node that is not ready, neither happens.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::pods::shuffle;
use super::{Context, Controller, resource_quota};
use crate::api::{Key, Kind, Object, Pod};
use crate::base::{Diagnostic, Problem, SharedMap, SimTime, Sym, counted, listed};
use crate::cluster::Change;
use crate::scheduler::Cause;
use crate::sym;

/// From a pod's binding until its containers are ready.
pub(super) const START_UP: SimTime = SimTime::from_seconds(1);

#[derive(Clone, Default)]
pub(super) struct Kubelets {
    /// For the pods that did not run from the start. `None` until the pod is bound.
    ready_at: SharedMap<Key, Option<SimTime>>,
    pub last_ready: SimTime,
    /// The pods whose grace period is over, with no kubelet there to confirm that they have gone.
    stuck: IndexSet<Key, FxBuildHasher>,
}

/// Whether the pod has been ready for at least this long.
pub(super) fn is_ready_for(time: SimTime, pod: &Pod, cx: &dyn Context) -> bool {
    let ready_at = cx.memory().kubelets.ready_at.get(pod.metadata.key());
    ready_at.is_none_or(|at| at.is_some_and(|at| at + time <= cx.now()))
        && !pod.metadata.is_terminating()
        && pod.condition("Ready").is_none_or(|it| it.status == "True")
        && !is_down(pod.spec.node_name, cx)
}

/// Whether its phase is still Pending, as it is until a kubelet starts it.
pub(super) fn has_not_started(pod: &Pod, cx: &dyn Context) -> bool {
    match cx.memory().kubelets.ready_at.get(pod.metadata.key()) {
        Some(ready_at) => ready_at.is_none_or(|at| cx.now() < at),
        None => pod.status.phase == "Pending",
    }
}

pub(super) fn is_down(node: Sym, cx: &dyn Context) -> bool {
    (cx.cluster().node_named(node)).is_some_and(|info| !info.is_ready)
}

/// In no fixed order.
pub(super) fn pods_on(node: Sym, cx: &dyn Context) -> Vec<Rc<Pod>> {
    let pods = cx
        .cluster()
        .node_named(node)
        .into_iter()
        .flat_map(|it| &it.pods);
    let bound = pods.filter(|info| !cx.is_assumed(info.name));
    let mut pods: Vec<_> = bound.map(|info| info.pod.clone()).collect();
    shuffle(&mut pods, |pod| pod.metadata.name, cx);
    pods
}

/// The pods whose readiness changes because their node's does.
pub(super) fn pods_affected_by_node(change: &Change, cx: &dyn Context) -> Vec<Rc<Pod>> {
    match change.nodes() {
        (Some(old), Some(new)) if old.is_ready() != new.is_ready() => {
            pods_on(new.metadata.name, cx)
        }
        (None, Some(new)) if !new.is_ready() => pods_on(new.metadata.name, cx),
        _ => Vec::new(),
    }
}

/// The pod, if the change is its arrival on a node.
pub(super) fn newly_bound(change: &Change) -> Option<&Rc<Pod>> {
    let (old, new) = change.pods();
    new.filter(|new| new.is_assigned() && old.is_none_or(|old| !old.is_assigned()))
}

pub(super) struct Kubelet;

impl Controller for Kubelet {
    fn start(&self, cx: &mut dyn Context) {
        let pods = cx.cluster().pods().map(|info| &info.pod);
        let not_running = pods.filter(|pod| pod.metadata.is_terminating() || !pod.is_assigned());
        for pod in not_running.cloned().collect::<Vec<_>>() {
            if pod.metadata.is_terminating() {
                start_grace_period(&pod, cx);
            }
            if !pod.is_assigned() {
                cx.memory_mut()
                    .kubelets
                    .ready_at
                    .insert(pod.metadata.key(), None);
            }
        }
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        for pod in pods_affected_by_node(change, cx) {
            if cx.memory().kubelets.stuck.contains(&pod.metadata.key()) {
                cx.sync_at(cx.now(), &Self, pod.metadata.key());
            }
        }
        let ready_at = cx.now() + START_UP;
        let kubelets = &mut cx.memory_mut().kubelets;
        match change.pods() {
            (Some(gone), None) => {
                kubelets.ready_at.remove(gone.metadata.key());
                kubelets.stuck.shift_remove(&gone.metadata.key());
            }
            (old, Some(pod)) => {
                if newly_bound(change).is_some() {
                    kubelets.ready_at.insert(pod.metadata.key(), Some(ready_at));
                    kubelets.last_ready = ready_at;
                } else if old.is_none() {
                    kubelets.ready_at.insert(pod.metadata.key(), None);
                }
                if pod.metadata.is_terminating()
                    && old.is_none_or(|it| !it.metadata.is_terminating())
                {
                    start_grace_period(pod, cx);
                }
            }
            _ => {}
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        // A pod of the same name that was created meanwhile is not terminating, and stays.
        let Some(Object::Pod(pod)) = cx.cluster().get(Kind::Pod, key) else {
            return;
        };
        if !pod.metadata.is_terminating() {
            return;
        }
        if !is_down(pod.spec.node_name, cx) || pod.grace_period() == SimTime::ZERO {
            cx.delete(Object::Pod(pod), Cause::Consequence("terminated"));
        } else if cx.memory_mut().kubelets.stuck.insert(key) {
            resource_quota::release_stuck_pod(&pod, cx);
        }
    }

    fn findings(&self, cx: &dyn Context) -> Vec<Problem> {
        let pods = cx
            .memory()
            .kubelets
            .stuck
            .iter()
            .filter_map(|&key| cx.cluster().get(Kind::Pod, key));
        let is_stateful =
            |pod: &Object| (pod.metadata().controller()).is_some_and(|it| it.kind == "StatefulSet");
        let (stateful, others): (Vec<_>, Vec<_>) = pods.partition(is_stateful);
        let warning = stateful.first().map(|first| {
            let names = listed(stateful.iter().map(|pod| pod.metadata().full_name()));
            let message = format!(
                "a StatefulSet does not replace a pod that stays Terminating \
             on a node that is not ready: {names}"
            );
            let hint = format!(
                "once the machine is off, taint the node {}:NoExecute",
                out_of_service()
            );
            Diagnostic::warning(message)
                .at(first.metadata().span)
                .hint(hint)
        });
        let note = others.first().map(|first| {
            let message = format!(
                "nodes that are not ready keep {} Terminating",
                counted(others.len(), "pod")
            );
            Diagnostic::note(message).at(first.metadata().span)
        });
        warning.into_iter().chain(note).map(Problem::from).collect()
    }
}

/// The taint with which an operator confirms that a node's pods have stopped.
pub(super) fn out_of_service() -> Sym {
    sym!("node.kubernetes.io/out-of-service")
}

fn start_grace_period(pod: &Pod, cx: &mut dyn Context) {
    cx.sync_at(cx.now() + pod.grace_period(), &Kubelet, pod.metadata.key());
}
