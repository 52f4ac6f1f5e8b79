//! A selector that fails on one device ends the whole attempt, so no filter says anything of any
//! node. This finds the nodes at fault, which then stand in for the refusals.

use crate::cluster::{Cluster, NodeInfo, PodInfo};
use crate::devices::{Allocator, NoAllocation, Selectors, pod_claims};
use crate::sym;
use crate::trace::{Finding, Objection, Refusal};

const MAX_NODES: usize = 20;

pub(super) fn failing_nodes(pod: &PodInfo, cluster: &Cluster) -> Vec<Refusal> {
    let mut claims = pod_claims(cluster, &pod.pod).unwrap_or_default();
    claims.retain(|it| it.status.allocation.is_none());
    if claims.is_empty() {
        return Vec::new();
    }
    let (allocator, selectors) = (Allocator::new(cluster, claims), Selectors::default());
    let refusal = |node: &NodeInfo| {
        let Err(NoAllocation::Error(reason)) = allocator.check(cluster, &selectors, node) else {
            return None;
        };
        let cause = allocator.shortfall(cluster, &selectors, node)?.cause;
        let text = format!("{cause}; an error on one node ends the whole attempt");
        let objection = Objection {
            by: sym!("DynamicResources"),
            reason,
            called: true,
            findings: vec![Finding::new(text, None)],
        };
        Some(Refusal {
            node: node.name(),
            objections: vec![objection],
        })
    };
    let selected = cluster.nodes().filter(|it| pod.pod.spec.selects(&it.node));
    selected.filter_map(refusal).take(MAX_NODES).collect()
}
