//! The taint eviction controller: a NoExecute taint evicts the pods that do not tolerate it, or
//! that tolerate it only for `tolerationSeconds`.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::kubelet::{newly_bound, pods_on};
use super::pods::evict;
use super::workload_state::workload_name;
use super::{Context, Controller, LATENCY};
use crate::api::{Key, Kind, Node, Object, Pod, Taint, TaintEffect};
use crate::base::{Code, Diagnostic, Problem, SimTime, Span, Sym};
use crate::cluster::Change;
use crate::sym;

/// After this many rounds of binding and eviction on one node, a workload is in a loop.
const ROUNDS: u64 = 5;

/// A pod that is written as running where it may not stay has this long, so that the scheduler's
/// first attempts and their retries meet the cluster as it is written.
const STAY_AS_WRITTEN: SimTime = SimTime::from_seconds(10);

#[derive(Clone, Default)]
pub(super) struct Evictions {
    /// With whether the pod came to the node after the taint.
    due: FxHashMap<Key, (SimTime, bool)>,
    /// When a pod of a workload that came to a tainted node was first evicted from it.
    first_round: FxHashMap<(String, Sym), SimTime>,
    /// By workload.
    pub endless: IndexMap<String, Loop, FxBuildHasher>,
}

#[derive(Clone)]
pub(super) struct Loop {
    node: Sym,
    taint: Taint,
    stay: SimTime,
    span: Option<Span>,
}

fn evicting_taints(node: &Node) -> impl Iterator<Item = &Taint> {
    (node.spec.taints.iter()).filter(|taint| taint.effect == TaintEffect::NoExecute)
}

/// How long the pod may stay, and the taint that says so. `None` is for ever.
fn stay(pod: &Pod, cx: &dyn Context) -> Option<(SimTime, Taint)> {
    let node = &cx.cluster().node_named(pod.spec.node_name)?.node;
    let limit = |taint: &Taint| {
        let seconds = match pod.spec.tolerations.iter().find(|it| it.tolerates(taint)) {
            Some(toleration) => toleration.toleration_seconds?.clamp(0, u32::MAX.into()) as u64,
            None => 0,
        };
        Some((SimTime::from_seconds(seconds).max(LATENCY), taint.clone()))
    };
    evicting_taints(node)
        .filter_map(limit)
        .min_by_key(|it| it.0)
}

/// A pod keeps the time that it was first given, unless it has to go at once.
fn consider(pod: &Pod, came_after_taint: bool, cx: &mut dyn Context) {
    let (key, now) = (pod.metadata.key(), cx.now());
    let Some((stay, _)) = stay(pod, cx).filter(|_| !pod.metadata.is_terminating()) else {
        cx.memory_mut().evictions.due.remove(&key);
        return;
    };
    let stay = if cx.memory().workloads.started {
        stay
    } else {
        stay.max(STAY_AS_WRITTEN)
    };
    let due = &mut cx.memory_mut().evictions.due;
    if due
        .get(&key)
        .is_none_or(|&(at, _)| stay == LATENCY && now + stay < at)
    {
        due.insert(key, (now + stay, came_after_taint));
        cx.sync_at(now + stay, &TaintEvictionController, key);
    }
}

pub(super) struct TaintEvictionController;

impl Controller for TaintEvictionController {
    fn start(&self, cx: &mut dyn Context) {
        let tainted =
            (cx.cluster().nodes()).filter(|info| evicting_taints(&info.node).next().is_some());
        for node in tainted.map(|info| info.name()).collect::<Vec<_>>() {
            pods_on(node, cx)
                .iter()
                .for_each(|pod| consider(pod, false, cx));
        }
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let (old, Some(new)) = change.nodes()
            && !old
                .into_iter()
                .flat_map(|it| evicting_taints(it))
                .eq(evicting_taints(new))
        {
            (pods_on(new.metadata.name, cx).iter()).for_each(|pod| consider(pod, false, cx));
        }
        match change.pods() {
            (Some(gone), None) => _ = cx.memory_mut().evictions.due.remove(&gone.metadata.key()),
            (_, Some(pod)) if pod.is_assigned() && cx.cluster().has_tainted_nodes() => {
                consider(pod, newly_bound(change).is_some(), cx)
            }
            _ => {}
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        let due = cx.memory().evictions.due.get(&key).copied();
        if let Some((_, came_after_taint)) = due.filter(|&(at, _)| at == cx.now())
            && let Some(Object::Pod(pod)) = cx.cluster().get(Kind::Pod, key)
            && let Some(reason) = stay(&pod, cx)
            && !(came_after_taint && ends_in_a_loop(&pod, reason, cx))
        {
            evict(
                &pod,
                sym!("DeletionByTaintManager"),
                "evicted by a NoExecute taint",
                cx,
            );
        }
    }

    fn findings(&self, cx: &dyn Context) -> Vec<Problem> {
        let warning = |(
            workload,
            Loop {
                node,
                taint,
                stay,
                span,
            },
        ): (&String, &Loop)| {
            let why = format!(
                "is in an endless eviction loop: its pods are bound to node {node}, whose taint \
                 {taint} they tolerate for {stay}, and so are their replacements"
            );
            let hint = format!(
                "add a NoSchedule taint with the key {}, which keeps new pods away",
                taint.key
            );
            let warning = Diagnostic::warning(format!("{workload} {why}"))
                .at(*span)
                .hint(hint);
            warning.code(Code::WorkloadStalled(why)).about(workload)
        };
        cx.memory().evictions.endless.iter().map(warning).collect()
    }
}

/// True once the pod's workload has gone round often enough, and nothing is to come that could stop
/// it. A Job stops by itself, at its `backoffLimit`.
fn ends_in_a_loop(pod: &Pod, (stay, taint): (SimTime, Taint), cx: &mut dyn Context) -> bool {
    let (workload, node) = (workload_name(pod, cx).to_string(), pod.spec.node_name);
    let (now, horizon) = (cx.now(), cx.horizon());
    let evictions = &mut cx.memory_mut().evictions;
    let first = *evictions
        .first_round
        .entry((workload.clone(), node))
        .or_insert(now);
    let is_endless = now > horizon
        && now >= first + SimTime(stay.0 * ROUNDS)
        && pod
            .metadata
            .controller()
            .is_some_and(|owner| owner.kind != "Job");
    if is_endless {
        let span = pod.metadata.span;
        evictions.endless.entry(workload).or_insert(Loop {
            node,
            taint,
            stay,
            span,
        });
    }
    is_endless
}
