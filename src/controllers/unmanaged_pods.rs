//! Evicted pods that no controller here replaces.
//!
//! One whose controller is not in the scenario comes back under its own name, as that controller
//! would see to. One with no controller is gone for good. After a what-if it is created again all
//! the same, last of all, to show where it would go.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::kubelet::is_down;
use super::ownership::owner_of;
use super::{Context, Controller};
use crate::api::{Key, Kind, Object, Pod};
use crate::base::{Code, Diagnostic, Problem, listed};
use crate::cluster::Change;
use crate::scenario::belongs_to_its_node;
use crate::scheduler::Cause;

#[derive(Clone, Default)]
pub(super) struct Evicted {
    to_replace: FxHashMap<Key, Rc<Pod>>,
    bare: IndexMap<Key, Rc<Pod>, FxBuildHasher>,
    /// How many of `bare` have been created again.
    shown: usize,
    refusals: Vec<Problem>,
    /// The controllers that were stood in for, each as `Kind namespace/name`.
    absent_controllers: IndexSet<String, FxBuildHasher>,
}

impl Evicted {
    /// Such a pod would not exist, so no budget counts it.
    pub fn is_only_shown(&self, pod: &Pod) -> bool {
        (self.bare.get_index_of(&pod.metadata.key())).is_some_and(|index| index < self.shown)
    }
}

pub(super) fn note_eviction(pod: &Rc<Pod>, cx: &mut dyn Context) {
    if owner_of(pod, cx).is_some() || belongs_to_its_node(pod) {
        return;
    }
    let (key, evicted) = (pod.metadata.key(), &mut cx.memory_mut().unmanaged);
    let Some(owner) = pod.metadata.controller() else {
        evicted.bare.insert(key, pod.clone());
        return;
    };
    evicted.to_replace.insert(key, pod.clone());
    (evicted.absent_controllers).insert(format!("{} {}/{}", owner.kind, key.0, owner.name));
    // Only a StatefulSet waits for a pod to be gone, which on such a node it never is.
    if owner.kind != "StatefulSet" && is_down(pod.spec.node_name, cx) {
        cx.sync_at(cx.now(), &UnmanagedPods, key);
    }
}

/// Names the controllers whose pods came back on trust.
pub(crate) fn absent_controllers(cx: &dyn Context) -> Option<Problem> {
    let absent = &cx.memory().unmanaged.absent_controllers;
    (!absent.is_empty()).then(|| {
        let warning = Diagnostic::warning(format!(
            "evicted pods are taken to come back unchanged, though their controller is not in \
             the scenario: {}",
            listed(absent)
        ));
        (warning.hint("if that controller no longer exists, its pods are gone for good")).into()
    })
}

pub(crate) fn recreate_bare_pods(cx: &mut dyn Context) {
    let evicted = &mut cx.memory_mut().unmanaged;
    let pods: Vec<_> = evicted.bare.values().skip(evicted.shown).cloned().collect();
    evicted.shown = evicted.bare.len();
    for pod in pods {
        recreate(&pod, "created again, to show where it would go", cx);
    }
}

fn recreate(pod: &Pod, why: &'static str, cx: &mut dyn Context) {
    match cx.cluster().get(Kind::Pod, pod.metadata.key()) {
        Some(stuck) if stuck.metadata().is_terminating() => {
            cx.delete(stuck, Cause::Consequence("given up on"))
        }
        Some(_) => return,
        None => {}
    }
    if let Err(refusal) = cx.create(
        Object::Pod(Rc::new(pod.unscheduled())),
        Cause::Consequence(why),
    ) {
        let name = pod.metadata.full_name();
        let warning = Diagnostic::warning(format!("pod {name} cannot be replaced: {refusal}"));
        let warning = warning
            .at(pod.metadata.span)
            .code(Code::Lint("not replaced"))
            .about(name);
        cx.memory_mut().unmanaged.refusals.push(warning);
    }
}

pub(super) struct UnmanagedPods;

impl Controller for UnmanagedPods {
    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let (Some(gone), None) = change.pods()
            && cx
                .memory()
                .unmanaged
                .to_replace
                .contains_key(&gone.metadata.key())
        {
            cx.sync_at(cx.now(), &Self, gone.metadata.key());
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        if let Some(pod) = cx.memory_mut().unmanaged.to_replace.remove(&key) {
            recreate(&pod, "replaced, as its controller would do", cx);
        }
    }

    fn findings(&self, cx: &dyn Context) -> Vec<Problem> {
        let evicted = &cx.memory().unmanaged;
        let warning = |pod: &Rc<Pod>| {
            let name = pod.metadata.full_name();
            let message = format!(
                "pod {name} is evicted and has no controller, so a real cluster does not \
                 recreate it"
            );
            let mut warning = Diagnostic::warning(message).at(pod.metadata.span);
            if evicted.is_only_shown(pod) {
                warning = warning.hint("it is shown where it would go if someone created it again");
            }
            warning.code(Code::Lint("evicted bare pod")).about(name)
        };
        (evicted.bare.values().map(warning))
            .chain(evicted.refusals.clone())
            .collect()
    }
}
