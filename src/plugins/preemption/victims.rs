//! The fewest and least important pods that must leave one node.

use std::cmp::Reverse;
use std::rc::Rc;

use crate::api::Timestamp;
use crate::base::Order;
use crate::cluster::{Cluster, NodeId, PodInfo};
use crate::plugins::prelude::*;

pub struct Victims {
    pub node: NodeId,
    /// Never empty.
    pub pods: Vec<Rc<PodInfo>>,
    pub budget_violations: u32,
}

/// A pod that has not started counts as starting now, which is after every other.
pub fn start_time(pod: &PodInfo) -> Timestamp {
    pod.pod.status.start_time.unwrap_or(Timestamp(i64::MAX))
}

/// Upstream's `MoreImportantPod`, as a sort key.
fn importance(pod: &Rc<PodInfo>) -> (Reverse<i32>, Timestamp) {
    (Reverse(pod.priority), start_time(pod))
}

/// Upstream's `SelectVictimsOnNode`: removes every pod of lower priority, then lets back in as
/// many as still leave room, starting with those that a budget protects.
#[inline(always)]
pub fn select(cx: &Cx, cycle: &Cycle, node: &NodeInfo) -> Result<Victims, Failure> {
    if node.lowest_priority >= cx.info.priority {
        return Err(Failure::unresolvable(
            "No preemption victims found for incoming pod",
        ));
    }
    select_among_lower(cx, cycle, node)
}

fn select_among_lower(cx: &Cx, cycle: &Cycle, node: &NodeInfo) -> Result<Victims, Failure> {
    let is_lower = |pod: &PodInfo| pod.priority < cx.info.priority;
    cycle.check_pods_are_counted(cx)?;
    let mut removed = Vec::from_iter(node.pods.iter().filter(|pod| is_lower(pod)).cloned());
    let mut info = node.without_pods(is_lower);
    cycle.what_if(
        cx,
        &NodeView {
            info: &info,
            added: &[],
            removed: &removed,
        },
    )?;
    removed.order_by_key(importance);
    let mut order: Vec<_> = removed.iter().map(|pod| (pod.clone(), false)).collect();
    mark_protected(&mut order, cx.cluster);
    order.order_by_key(|&(_, protected)| !protected);
    let mut victims = Victims {
        node: node.id,
        pods: Vec::new(),
        budget_violations: 0,
    };
    for (pod, protected) in order {
        removed.retain(|other| other.name != pod.name);
        info.add_pod(pod.clone());
        if cycle
            .what_if(
                cx,
                &NodeView {
                    info: &info,
                    added: &[],
                    removed: &removed,
                },
            )
            .is_err()
        {
            info.remove_pod(pod.name);
            removed.push(pod.clone());
            victims.pods.push(pod);
            victims.budget_violations += u32::from(protected);
        }
    }
    if victims.pods.is_empty() {
        // The filters pass with every pod in place, so it was an extender that said no.
        return Err(Failure::error(&format!(
            "expected at least one victim pod on node {:?}",
            node.name().as_str()
        )));
    }
    if cx.has(Behaviour::VictimsSortedAgain) {
        victims.pods.order_by_key(importance);
    }
    Ok(victims)
}

/// Marks each pod whose eviction, after those before it, would break a PodDisruptionBudget.
fn mark_protected(pods: &mut [(Rc<PodInfo>, bool)], cluster: &Cluster) {
    let budgets = &cluster.store.budgets;
    let mut namespaces = Vec::new();
    for (pod, _) in pods.iter().filter(|_| budgets.iter().next().is_some()) {
        if !namespaces.contains(&pod.pod.metadata.namespace) {
            namespaces.push(pod.pod.metadata.namespace);
        }
    }
    for budget in namespaces.iter().flat_map(|&it| budgets.in_namespace(it)) {
        let status = budget.status.as_ref();
        let mut allowed = status.map_or(0, |it| it.disruptions_allowed);
        // To the scheduler an empty selector matches nothing, and none matches a pod with no
        // labels.
        let has_rules = (budget.spec.selector.as_ref()).is_some_and(|it| !it.is_empty());
        for (pod, protected) in &mut *pods {
            let metadata = &pod.pod.metadata;
            if has_rules
                && budget.covers(metadata)
                && !metadata.labels.is_empty()
                && !status.is_some_and(|it| it.disrupted_pods.contains(metadata.name))
            {
                allowed = allowed.saturating_sub(1);
                *protected |= allowed < 0;
            }
        }
    }
}
