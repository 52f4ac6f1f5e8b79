//! The fewest and least important pods that must leave one node.

use std::cmp::Reverse;
use std::rc::Rc;

use crate::api::{PodDisruptionBudget, Timestamp};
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
pub fn select(
    cx: &Cx,
    cycle: &Cycle,
    node: &NodeInfo,
    budgets: &Budgets,
) -> Result<Victims, Failure> {
    let is_lower = |pod: &PodInfo| pod.priority < cx.info.priority;
    let mut removed: Vec<_> = node
        .pods
        .iter()
        .filter(|pod| is_lower(pod))
        .cloned()
        .collect();
    if removed.is_empty() {
        return Err(Failure::unresolvable(
            "No preemption victims found for incoming pod",
        ));
    }
    cycle.check_pods_are_counted(cx)?;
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
    budgets.mark_protected(&mut order);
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

/// The disruption budgets, each with how many evictions it allows.
pub struct Budgets<'a>(
    Vec<(&'a PodDisruptionBudget, std::cell::OnceCell<i32>)>,
    &'a Cluster,
);

impl<'a> Budgets<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self(
            cluster
                .store
                .budgets
                .iter()
                .map(|budget| (&**budget, Default::default()))
                .collect(),
            cluster,
        )
    }

    /// Marks each pod whose eviction, after those before it, would break a budget.
    fn mark_protected(&self, pods: &mut [(Rc<PodInfo>, bool)]) {
        for (budget, allowed) in &self.0 {
            let mut spent = 0;
            for (pod, protected) in &mut *pods {
                let metadata = &pod.pod.metadata;
                if !covers(budget, pod) {
                    continue;
                }
                let counted_already = (budget.status.as_ref())
                    .is_some_and(|status| status.disrupted_pods.contains(metadata.name));
                // To the scheduler an empty selector matches nothing, and neither does a bare pod.
                let guarded = !metadata.labels.is_empty()
                    && budget
                        .spec
                        .selector
                        .as_ref()
                        .is_some_and(|selector| !selector.is_empty());
                if guarded && !counted_already {
                    spent += 1;
                    *protected |=
                        spent > *allowed.get_or_init(|| disruptions_allowed(budget, self.1));
                }
            }
        }
    }
}

fn covers(budget: &PodDisruptionBudget, pod: &PodInfo) -> bool {
    let metadata = &pod.pod.metadata;
    metadata.namespace == budget.metadata.namespace
        && budget
            .spec
            .selector
            .as_ref()
            .is_some_and(|selector| selector.matches(&metadata.labels))
}

/// The status if one is given. Otherwise what the disruption controller would work out, taking
/// every pod on a node as healthy unless it is terminating.
fn disruptions_allowed(budget: &PodDisruptionBudget, cluster: &Cluster) -> i32 {
    if let Some(status) = &budget.status {
        return status.disruptions_allowed;
    }
    let covered: Vec<_> = cluster.pods().filter(|pod| covers(budget, pod)).collect();
    let healthy = covered
        .iter()
        .filter(|info| info.pod.is_assigned() && !info.pod.metadata.is_terminating())
        .count();
    let desired = match (budget.spec.max_unavailable, budget.spec.min_available) {
        (Some(most), _) => covered.len().saturating_sub(most.rounded_up(covered.len())),
        (None, least) => least.map_or(healthy, |least| least.rounded_up(covered.len())),
    };
    healthy.saturating_sub(desired) as i32
}
