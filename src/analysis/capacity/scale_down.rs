//! The nodes that can go together: the emptiest first, each checked by Cluster Autoscaler's rules
//! for its pods, and then really drained.

use super::{Pinned, Pools};
use crate::analysis::caveats::Caveats;
use crate::analysis::census::{Census, short_name};
use crate::analysis::headcount::Since;
use crate::analysis::pools::pool_of;
use crate::analysis::rehearsal::Rehearsal;
use crate::api::{Kind, Pod, ResourceName};
use crate::base::{Order, Pace, listed, sym};
use crate::cluster::{Cluster, NodeInfo};
use crate::scenario::belongs_to_its_node;
use crate::sim::Sim;

const UTILIZATION_THRESHOLD: f64 = 0.5;
const ANNOTATION: &str = "cluster-autoscaler.kubernetes.io";

pub(super) async fn search(
    start: &Sim<'_>,
    census: &Census,
    pools: &mut Pools,
    caveats: &mut Caveats,
    pace: &Pace,
) -> Option<()> {
    let cluster = start.cluster();
    let mut nodes: Vec<_> = cluster.nodes().collect();
    nodes.order_by(|a, b| {
        utilization(a)
            .total_cmp(&utilization(b))
            .then(a.id.cmp(&b.id))
    });
    let (mut removable, mut pinned) = (Vec::new(), Vec::new());
    let mut one_by_one = Rehearsal::of(start, census, pace)?;
    for (index, &node) in nodes.iter().enumerate() {
        pace.reach(index, nodes.len());
        let outcome = match pin(node, cluster) {
            Some(reason) => Err(reason),
            None => remove(&[node], &mut one_by_one).await,
        };
        match outcome {
            Ok(()) => removable.push(node),
            Err(reason) => pinned.push((node, reason)),
        }
    }
    caveats.add_fork(one_by_one.outcome());
    // Drained at once, the pods may pack otherwise than they did one node at a time.
    let mut at_once = Rehearsal::of(start, census, pace)?;
    while removable.len() > 1
        && let Err(reason) = remove(&removable, &mut at_once).await
    {
        pinned.extend(removable.pop().map(|it| (it, reason)));
    }
    for node in removable {
        let pool = pools.named(&pool_of(&node.node));
        pool.removable.push(node.name());
        pool.under_threshold += usize::from(utilization(node) <= UTILIZATION_THRESHOLD);
    }
    for (node, reason) in pinned {
        let pinned = &mut pools.named(&pool_of(&node.node)).pinned;
        match pinned.iter_mut().find(|it| it.reason == reason) {
            Some(known) => known.nodes.push(node.name()),
            None => pinned.push(Pinned {
                reason,
                nodes: vec![node.name()],
            }),
        }
    }
    (pools.0.values_mut()).for_each(|it| {
        it.pinned
            .order_by_key(|it| std::cmp::Reverse(it.nodes.len()))
    });
    Some(())
}

/// Drains and deletes the nodes. The error says why they cannot go, and then they stay.
async fn remove(nodes: &[&NodeInfo], rehearsal: &mut Rehearsal<'_>) -> Result<(), String> {
    let drained = rehearsal
        .drain(nodes.iter().map(|it| it.name()).collect())
        .await;
    let stranded = if drained.hindrance.is_none() {
        let nodes = nodes.iter().map(|it| it.node.clone());
        rehearsal.delete(nodes.collect()).await;
        rehearsal.stranded(Since::TheStart)
    } else {
        // A budget that waits for a replacement with no node is only the symptom.
        rehearsal.left_pending()
    };
    let outcome = match (stranded.as_slice(), drained.hindrance) {
        _ if !rehearsal.is_settled() => {
            Err("not played, since a limit cut the run short".to_owned())
        }
        ([], None) => Ok(()),
        ([], Some(hindrance)) => Err(format!("its drain is {hindrance}")),
        ([_, _, _, ..], _) => Err("the nodes that are left have no room for its pods".to_owned()),
        (few, _) => Err(format!(
            "no other node takes {}",
            listed(few.iter().map(|it| short_name(&it.workload)))
        )),
    };
    match outcome {
        Ok(()) => rehearsal.keep(),
        Err(_) => rehearsal.take_back(),
    }
    outcome
}

/// A node with GPUs goes by those alone.
fn utilization(node: &NodeInfo) -> f64 {
    let share = |it| node.requested.get(it) as f64 / node.allocatable.get(it).max(1) as f64;
    match (node.allocatable.scalars.iter())
        .find(|(name, count)| name.ends_with("/gpu") && *count > 0)
    {
        Some(&(gpus, _)) => share(ResourceName::Scalar(gpus)),
        None => share(ResourceName::Cpu).max(share(ResourceName::Memory)),
    }
}

fn pin(node: &NodeInfo, cluster: &Cluster) -> Option<String> {
    let metadata = &node.node.metadata;
    if metadata.annotation(sym(&format!("{ANNOTATION}/scale-down-disabled"))) == Some("true") {
        return Some("it is annotated scale-down-disabled".to_owned());
    }
    if metadata
        .labels
        .contains(sym("node-role.kubernetes.io/control-plane"))
    {
        return Some("it runs the control plane".to_owned());
    }
    node.pods.iter().find_map(|it| pin_by_pod(&it.pod, cluster))
}

/// In Cluster Autoscaler's order and words. Budgets are left to the drain.
fn pin_by_pod(pod: &Pod, cluster: &Cluster) -> Option<String> {
    let (metadata, name) = (&pod.metadata, pod.metadata.name);
    let annotation = |key: &str| metadata.annotation(sym(&format!("{ANNOTATION}/{key}")));
    let expendable = annotation("safe-to-evict-local-volumes").unwrap_or_default();
    let mut local = pod.spec.volumes.iter().filter(|it| it.is_local());
    let mut budgets = cluster.store.budgets.in_namespace(metadata.namespace);
    Some(match annotation("safe-to-evict") {
        _ if belongs_to_its_node(pod) || metadata.is_terminating() => return None,
        _ if let Some(owner) = lost_controller(pod, cluster) => {
            format!("{owner} of {} is not available", metadata.full_name())
        }
        Some("true") => return None,
        _ if metadata.controller().is_none() => {
            format!("{} is not replicated", metadata.full_name())
        }
        _ if metadata.namespace == "kube-system" && !budgets.any(|it| it.covers(metadata)) => {
            format!("non-daemonset, non-mirrored, non-pdb-assigned kube-system pod present: {name}")
        }
        Some("false") => format!("pod annotated as not safe to evict present: {name}"),
        _ if local.any(|it| expendable.split(',').all(|safe| it.name != safe)) => {
            format!("pod with local storage present: {name}")
        }
        _ => return None,
    })
}

/// A dump with no object of the controller's kind does not show that the controller is gone.
fn lost_controller(pod: &Pod, cluster: &Cluster) -> Option<String> {
    let (owner, store) = (pod.metadata.controller()?, &cluster.store);
    let kind = Kind::parse(&owner.kind, Some(&owner.api_version))?;
    let has_others = match kind {
        Kind::ReplicaSet => store.replica_sets.iter().next().is_some(),
        Kind::StatefulSet => store.stateful_sets.iter().next().is_some(),
        Kind::Job => store.jobs.iter().next().is_some(),
        Kind::ReplicationController => store.replication_controllers.iter().next().is_some(),
        _ => false,
    };
    let is_lost = has_others
        && cluster
            .get(kind, (pod.metadata.namespace, owner.name))
            .is_none();
    is_lost.then(|| format!("{} {}", owner.kind, owner.name))
}
