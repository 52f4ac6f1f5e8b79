//! NodeUnschedulable: rejects cordoned nodes, unless the pod tolerates
//! `node.kubernetes.io/unschedulable`. Upstream: `plugins/nodeunschedulable`.

use super::prelude::*;
use crate::api::Taint;

pub fn descriptor(_: Release) -> Option<Descriptor> {
    Some(Descriptor::new(
        "NodeUnschedulable",
        "Rejects cordoned nodes.",
        &[Point::Filter],
        || NodeUnschedulable,
    ))
}

pub struct NodeUnschedulable;

fn tolerates_cordon(cx: &Cx) -> bool {
    Taint::unschedulable().is_tolerated(&cx.pod().spec.tolerations)
}

impl QueuePlugin for NodeUnschedulable {
    fn events(&self, kind: Kind, release: Release) -> Action {
        match kind {
            Kind::Node => {
                let any_update = release.has(Behaviour::AnyNodeUpdateWakesForCordon);
                Action::ADD | Action::TAINT | Action::UPDATE.when(any_update)
            }
            Kind::Pod => Action::TOLERATION.when(release.has(Behaviour::QueueingHints)),
            _ => Action::NONE,
        }
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        match change.nodes() {
            (old, Some(new)) => Hint::queue_if(
                !new.spec.unschedulable && old.is_none_or(|old| old.spec.unschedulable),
                "a node became schedulable",
                "no node became schedulable",
            ),
            _ => Hint::queue_if(
                change.is_about(cx.pod()) && tolerates_cordon(cx),
                "the pod now tolerates cordoned nodes",
                "the pod still does not tolerate cordoned nodes",
            ),
        }
    }
}

impl Plugin for NodeUnschedulable {
    type State = ();

    fn passes_every_node(&self, cx: &Cx, (): &()) -> bool {
        !cx.cluster.has_cordoned_nodes()
    }

    #[inline(always)]
    fn filter(&self, cx: &Cx, (): &(), node: &NodeView) -> Verdict {
        if node.info.unschedulable && !tolerates_cordon(cx) {
            return Err(Failure::unresolvable("node(s) were unschedulable"));
        }
        Ok(())
    }

    fn explain_rejection(&self, _: &Cx, (): &(), node: &NodeView) -> Vec<Finding> {
        vec![Finding::new(
            format!("{} is cordoned", node.info.name()),
            Obstacle::Cordon,
        )]
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["NodeUnschedulable"]);
        let cordoned = || node("a", "", "spec: {unschedulable: true}");
        table.nodes(
            "a cordoned node is rejected",
            &[cordoned(), plain_node("b"), pod("p", "", "")],
            &["a: node(s) were unschedulable (unresolvable)", "b: fits"],
        );
        let toleration = "tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists}]";
        table.nodes(
            "a pod may tolerate the cordon",
            &[cordoned(), pod("p", "", toleration)],
            &["a: fits"],
        );
    }
}
