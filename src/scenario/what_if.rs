//! The `WhatIf` document: takes running pods off their nodes, to see where they would go.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::document::full_pod_name;
use crate::api::{Node, Object, Pod, PodStatus};
use crate::base::{Diagnostic, Span, Sym};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WhatIf {
    /// Places every pod again.
    reschedule: bool,
    /// These nodes are cordoned, and their pods placed again.
    drain: Vec<Sym>,
    /// The nodes of these zones go, and their pods are placed again.
    lose_zones: Vec<Sym>,
    /// A pod, of which copies are added after the run until one does not fit.
    how_many_more: Option<Sym>,
    #[serde(skip)]
    pub span: Option<Span>,
}

/// No scheduler would place a DaemonSet's pod or a static pod anywhere else.
pub fn belongs_to_its_node(pod: &Pod) -> bool {
    pod.metadata
        .controller()
        .is_some_and(|owner| owner.kind == "DaemonSet" || owner.kind == "Node")
        || pod
            .metadata
            .annotations
            .contains(crate::sym!("kubernetes.io/config.mirror"))
}

impl WhatIf {
    /// `namespace/name`.
    pub fn pod_to_copy(&self) -> Option<Sym> {
        self.how_many_more.map(|pod| full_pod_name(&pod))
    }

    pub(crate) fn apply(&self, objects: &mut Vec<Object>, problems: &mut Vec<Diagnostic>) {
        if !self.reschedule && self.drain.is_empty() && self.lose_zones.is_empty() {
            return;
        }
        let nodes: Vec<&Node> = objects
            .iter()
            .filter_map(Object::node)
            .map(AsRef::as_ref)
            .collect();
        let unknown_nodes = self
            .drain
            .iter()
            .filter(|&&name| nodes.iter().all(|node| node.metadata.name != name))
            .map(|name| format!("there is no node {name} to drain"));
        let unknown_zones = self
            .lose_zones
            .iter()
            .filter(|&&zone| nodes.iter().all(|node| node.zone() != Some(zone)))
            .map(|zone| format!("no node is in zone {zone}"));
        problems.extend(
            unknown_nodes
                .chain(unknown_zones)
                .map(|message| Diagnostic::error(message).at(self.span)),
        );
        let lost: FxHashSet<Sym> = nodes
            .iter()
            .filter(|node| {
                node.zone()
                    .is_some_and(|zone| self.lose_zones.contains(&zone))
            })
            .map(|node| node.metadata.name)
            .collect();
        let mut moved = 0;
        objects.retain_mut(|object| match object {
            Object::Node(node) => {
                if self.drain.contains(&node.metadata.name) {
                    Rc::make_mut(node).spec.unschedulable = true;
                }
                !lost.contains(&node.metadata.name)
            }
            Object::Pod(pod) if pod.is_assigned() => {
                let node = pod.spec.node_name;
                let stays =
                    belongs_to_its_node(pod) || pod.is_finished() || pod.metadata.is_terminating();
                if !stays && (self.reschedule || self.drain.contains(&node) || lost.contains(&node))
                {
                    let pod = Rc::make_mut(pod);
                    (pod.spec.node_name, pod.status) = (Sym::default(), PodStatus::default());
                    moved += 1;
                }
                !(stays && lost.contains(&node))
            }
            _ => true,
        });
        let note = format!(
            "the WhatIf takes {} off their nodes at once, whatever their disruption budgets",
            crate::base::counted(moved, "pod")
        );
        problems.push(
            Diagnostic::note(note)
                .at(self.span)
                .hint("a real cluster recreates only the pods that have a controller"),
        );
    }
}
