//! A DaemonSet's nodes with their pods, so that a sync looks only at those where something changed.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::Context;
use super::pods::shuffle;
use crate::api::{Node, NodeSelector, Pod, PodSpec, Requirement, TaintEffect};
use crate::base::{Sym, sym};

/// Upstream's `NodeShouldRunDaemonPod`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Verdict {
    ShouldRun,
    /// A NoSchedule taint keeps new pods away, but does not drive one off.
    MayStay,
    #[default]
    MustLeave,
}

/// Holds until a node or the DaemonSet changes.
#[derive(Clone, Default)]
pub(super) struct DaemonNodes {
    /// In search order, each with the names of the pods that were ever meant for it.
    pub all: IndexMap<Sym, (Verdict, IndexSet<Sym, FxBuildHasher>), FxBuildHasher>,
    pub should_run: usize,
    /// The places in `all` where there may be something to do.
    pub unsettled: BTreeSet<usize>,
    /// Those whose one pod is available, and only waits for its turn in a rollout.
    pub outdated: BTreeSet<usize>,
}

impl DaemonNodes {
    pub fn new(spec: &PodSpec, cx: &dyn Context) -> Self {
        let (mut nodes, mut order) = (Self::default(), Vec::from_iter(cx.cluster().nodes()));
        if cx.memory().picks_at_random {
            shuffle(&mut order, |info| info.name(), cx);
        }
        for info in order {
            let verdict = verdict(spec, &info.node);
            nodes.should_run += usize::from(verdict == Verdict::ShouldRun);
            nodes.unsettled.insert(nodes.all.len());
            nodes
                .all
                .insert(info.name(), (verdict, IndexSet::default()));
        }
        nodes
    }

    pub fn pod_changed(&mut self, pod: &Pod) {
        let node = self.all.entry(target_node(pod));
        self.outdated.remove(&node.index());
        self.unsettled.insert(node.index());
        node.or_default().1.insert(sym(&pod.metadata.full_name()));
    }
}

fn verdict(spec: &PodSpec, node: &Node) -> Verdict {
    let mut evicting = (node.spec.taints.iter()).filter(|it| it.effect == TaintEffect::NoExecute);
    let may_stay = (spec.node_name.is_empty() || spec.node_name == node.metadata.name)
        && spec.selects(node)
        && evicting.all(|taint| taint.is_tolerated(&spec.tolerations));
    match node.untolerated_taint(&spec.tolerations) {
        _ if !may_stay => Verdict::MustLeave,
        Some(_) => Verdict::MayStay,
        None => Verdict::ShouldRun,
    }
}

pub(super) fn target_node(pod: &Pod) -> Sym {
    let terms = (pod.spec.required_node_affinity().into_iter()).flat_map(NodeSelector::terms);
    let mut names = terms
        .flat_map(|it| &it.match_fields)
        .flat_map(Requirement::values);
    match pod.is_assigned() {
        true => pod.spec.node_name,
        false => names.next().copied().unwrap_or_default(),
    }
}
