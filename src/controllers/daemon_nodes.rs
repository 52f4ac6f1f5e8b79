//! A DaemonSet's nodes with their pods, so that a sync looks only at those where something changed.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Context;
use super::pods::draw_at;
use crate::api::{Node, NodeSelector, Pod, PodSpec, Requirement, TaintEffect};
use crate::base::{SharedMap, SimTime, Sym, sym};

/// Upstream's `NodeShouldRunDaemonPod`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Verdict {
    ShouldRun,
    /// A NoSchedule taint keeps new pods away, but does not drive one off.
    MayStay,
    #[default]
    MustLeave,
}

#[derive(Clone, Default)]
pub(super) struct DaemonNode {
    pub verdict: Verdict,
    /// The names of the pods that are meant for it, and of some that have gone.
    pub pods: IndexSet<Sym, FxBuildHasher>,
    /// Its key in [`DaemonNodes::outdated`], if it is there.
    turn: usize,
}

/// Holds until the DaemonSet changes.
#[derive(Clone, Default)]
pub(super) struct DaemonNodes {
    pub all: SharedMap<Sym, DaemonNode>,
    pub should_run: usize,
    /// The nodes where there may be something to do.
    pub unsettled: IndexSet<Sym, FxBuildHasher>,
    /// Those whose one pod is available, and only waits for its turn in a rollout.
    pub outdated: BTreeSet<(usize, Sym)>,
    /// The nodes whose verdict may be out of date.
    changed: Vec<Sym>,
    /// When the order of the nodes last changed.
    ordered_at: SimTime,
}

impl DaemonNodes {
    pub fn new(cx: &dyn Context) -> Self {
        Self {
            changed: cx.cluster().nodes().map(|info| info.name()).collect(),
            ordered_at: cx.now(),
            ..Self::default()
        }
    }

    pub fn node_changed(&mut self, node: Sym, is_reordered: bool, now: SimTime) {
        self.changed.push(node);
        if is_reordered {
            let outdated = std::mem::take(&mut self.outdated).into_iter();
            self.unsettled.extend(outdated.map(|(_, node)| node));
            self.ordered_at = now;
        }
    }

    pub fn pod_changed(&mut self, pod: &Pod) {
        let node = self.unsettle(target_node(pod));
        node.pods.insert(sym(&pod.metadata.full_name()));
    }

    pub fn judge_changed_nodes(&mut self, spec: &PodSpec, cx: &dyn Context) {
        for name in std::mem::take(&mut self.changed) {
            let info = cx.cluster().node_named(name);
            let new = info.map(|it| verdict(spec, &it.node)).unwrap_or_default();
            let old = std::mem::replace(&mut self.unsettle(name).verdict, new);
            self.should_run += usize::from(new == Verdict::ShouldRun);
            self.should_run -= usize::from(old == Verdict::ShouldRun);
        }
    }

    /// Nodes take their turns in search order.
    pub fn turn_of(&self, node: Sym, cx: &dyn Context) -> usize {
        match cx.memory().picks_at_random {
            true => draw_at(self.ordered_at, node, u32::MAX as usize, cx),
            false => cx.cluster().place_in_order(node).unwrap_or(usize::MAX),
        }
    }

    pub fn mark_outdated(&mut self, node: Sym, cx: &dyn Context) {
        let turn = self.turn_of(node, cx);
        self.all.get_or_default(node).turn = turn;
        self.outdated.insert((turn, node));
    }

    fn unsettle(&mut self, name: Sym) -> &mut DaemonNode {
        let node = self.all.get_or_default(name);
        self.outdated.remove(&(node.turn, name));
        self.unsettled.insert(name);
        node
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
