//! The node lifecycle controller: a cordon and a node's conditions become taints.
//!
//! A node that is written with no conditions keeps its taints, so that a fixture need not give
//! both.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Context, Controller, LATENCY};
use crate::api::TaintEffect::{NoExecute, NoSchedule};
use crate::api::{Condition, Key, Node, Object, Taint, TaintEffect};
use crate::base::{Sym, sym};
use crate::cluster::Change;
use crate::scheduler::Cause;
use crate::sym;

/// A condition, the status that is bad, and the taint that stands for it.
type Rule = (&'static str, &'static str, &'static str);

const READINESS: [Rule; 2] = [
    ("Ready", "False", "node.kubernetes.io/not-ready"),
    ("Ready", "Unknown", "node.kubernetes.io/unreachable"),
];
const TROUBLE: [Rule; 4] = [
    (
        "MemoryPressure",
        "True",
        "node.kubernetes.io/memory-pressure",
    ),
    ("DiskPressure", "True", "node.kubernetes.io/disk-pressure"),
    ("PIDPressure", "True", "node.kubernetes.io/pid-pressure"),
    (
        "NetworkUnavailable",
        "True",
        "node.kubernetes.io/network-unavailable",
    ),
];

/// The defaults of `--unhealthy-zone-threshold` and `--large-cluster-size-threshold`.
const UNHEALTHY_SHARE: f64 = 0.55;
const LARGE_ZONE: usize = 50;

pub(super) struct NodeLifecycleController;

impl Controller for NodeLifecycleController {
    fn start(&self, cx: &mut dyn Context) {
        for node in nodes(cx) {
            if !node.status.conditions.is_empty() {
                self.sync(node.metadata.key(), cx);
            } else if node.spec.unschedulable && !node.has_taint(Taint::unschedulable().key) {
                // The first attempts see a fixture's cordon as it is written.
                cx.sync_at(LATENCY, &Self, node.metadata.key());
            }
        }
        check_zones(cx);
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        let (old, new) = change.nodes();
        let is_down = |node: Option<&Rc<Node>>| node.is_some_and(|it| !it.is_ready());
        let is_tainted =
            new.is_some_and(|it| READINESS.iter().any(|rule| it.has_taint(sym(rule.2))));
        if (is_down(old) || is_down(new) || is_tainted)
            && !std::mem::replace(&mut cx.memory_mut().zone_check_is_due, true)
        {
            cx.sync_at(cx.now(), &Self, Key::default());
        }
        if let Some(new) = new
            && (old.is_some_and(|old| old.spec.unschedulable)
                || new.spec.unschedulable
                || !new.status.conditions.is_empty())
        {
            cx.sync_at(cx.now(), &Self, new.metadata.key());
        }
    }

    /// The empty key stands for all nodes.
    fn sync(&self, (_, name): Key, cx: &mut dyn Context) {
        if name.is_empty() {
            check_zones(cx);
            cx.memory_mut().zone_check_is_due = false;
        } else if let Some(node) = cx.cluster().node_named(name).map(|it| it.node.clone()) {
            update_taints(&node, cx, |node| {
                let cordon = (Taint::unschedulable(), node.spec.unschedulable);
                [
                    vec![cordon],
                    taint_by_conditions(node, &TROUBLE, NoSchedule),
                ]
                .concat()
            });
        }
    }
}

fn nodes(cx: &dyn Context) -> Vec<Rc<Node>> {
    cx.cluster().nodes().map(|info| info.node.clone()).collect()
}

/// Each taint with whether the node should have it.
fn taint_by_conditions(node: &Node, rules: &[Rule], effect: TaintEffect) -> Vec<(Taint, bool)> {
    let wanted = |&(condition, bad, key): &Rule| {
        let (key, value) = (sym(key), Sym::default());
        (
            Taint { key, value, effect },
            node.condition(condition) == Some(bad),
        )
    };
    let has_conditions = !node.status.conditions.is_empty();
    rules
        .iter()
        .filter(|_| has_conditions)
        .map(wanted)
        .collect()
}

fn update_taints(
    old: &Rc<Node>,
    cx: &mut dyn Context,
    wanted: impl Fn(&Node) -> Vec<(Taint, bool)>,
) {
    let mut taints = old.spec.taints.clone();
    for (taint, should_have) in wanted(old) {
        let is_it = |it: &Taint| (it.key, it.effect) == (taint.key, taint.effect);
        if !should_have {
            taints.retain(|it| !is_it(it));
        } else if !taints.iter().any(is_it) {
            taints.push(taint);
        }
    }
    if taints != old.spec.taints {
        let cause = match taints.strip_prefix(&old.spec.taints[..]) {
            Some([added]) if *added == Taint::unschedulable() => Cause::CordonTaint,
            _ => Cause::Consequence("has its taints brought in line with its state"),
        };
        let mut new = Node::clone(old);
        new.spec.taints = taints;
        cx.update(Object::Node(old.clone()), Object::Node(Rc::new(new)), cause);
    }
}

/// Taints the nodes that are not ready. Where so many are down that the fault may be the control
/// plane's own, none gets the taint that evicts.
fn check_zones(cx: &mut dyn Context) {
    let (nodes, mut zones) = (nodes(cx), FxHashMap::<_, (usize, usize)>::default());
    for node in &nodes {
        let (down, all) = zones.entry((node.region(), node.zone())).or_default();
        (*down, *all) = (*down + usize::from(!node.is_ready()), *all + 1);
    }
    let all_are_down = zones.values().all(|(down, all)| down == all);
    for node in nodes {
        let (down, all) = zones[&(node.region(), node.zone())];
        let is_partly_down =
            (3..all).contains(&down) && down as f64 / all as f64 >= UNHEALTHY_SHARE;
        let is_evicting = |taint: &Taint| {
            taint.effect == NoExecute && READINESS.iter().any(|it| taint.key == it.2)
        };
        let holds_back =
            is_partly_down && all <= LARGE_ZONE && !node.spec.taints.iter().any(is_evicting);
        update_taints(&node, cx, |node| {
            let mut evicting = taint_by_conditions(node, &READINESS, NoExecute);
            evicting
                .iter_mut()
                .for_each(|it| it.1 &= !all_are_down && !holds_back);
            [taint_by_conditions(node, &READINESS, NoSchedule), evicting].concat()
        });
    }
}

/// The kubelets of these zones stop answering. The nodes stay.
pub(crate) fn fail_zones(zones: &[Sym], cx: &mut dyn Context) {
    for old in nodes(cx) {
        if old.zone().is_some_and(|zone| zones.contains(&zone)) {
            let mut new = Node::clone(&old);
            new.status.conditions.retain(|it| it.r#type != "Ready");
            new.status.conditions.push(Condition {
                r#type: sym!("Ready"),
                status: sym!("Unknown"),
                reason: sym!("NodeStatusUnknown"),
                message: String::new(),
            });
            let cause = Cause::Consequence("stopped answering");
            cx.update(Object::Node(old), Object::Node(Rc::new(new)), cause);
        }
    }
}
