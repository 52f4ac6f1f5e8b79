//! NodeName: rejects nodes other than the one in `spec.nodeName`. A pod with a `nodeName` never
//! reaches the queue, so this passes every node. Upstream: `plugins/nodename`.

use super::prelude::*;

pub fn descriptor(_: Release) -> Option<Descriptor> {
    Some(Descriptor::new(
        "NodeName",
        "Rejects nodes other than the one that the pod names.",
        &[Point::Filter],
        || NodeName,
    ))
}

pub struct NodeName;

impl QueuePlugin for NodeName {}

impl Plugin for NodeName {
    type State = ();

    fn passes_every_node(&self, cx: &Cx, (): &()) -> bool {
        !cx.pod().is_assigned()
    }

    fn filter(&self, cx: &Cx, (): &(), node: &NodeView) -> Verdict {
        if cx.pod().is_assigned() && cx.pod().spec.node_name != node.info.name() {
            return Err(Failure::unresolvable(
                "node(s) didn't match the requested node name",
            ));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["NodeName"]);
        table.nodes(
            "a pod that names no node fits on all",
            &[plain_node("a"), plain_node("b"), pod("p", "", "")],
            &["a: fits", "b: fits"],
        );
        table.pods(
            "a pod that names a node is never tried",
            &[
                plain_node("a"),
                pod("named", "", "nodeName: a"),
                pod("p", "", ""),
            ],
            &["p: bound to a"],
        );
    }
}
