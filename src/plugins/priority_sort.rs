//! PrioritySort: higher priority first, then whoever joined the queue first.
//! Upstream: `plugins/queuesort`.

use super::prelude::*;
use crate::base::SimTime;
use crate::cluster::Cluster;

pub fn descriptor(_: Release) -> Option<Descriptor> {
    Some(Descriptor::new(
        "PrioritySort",
        "Orders the queue by priority, then by arrival.",
        &[Point::QueueSort],
        || PrioritySort,
    ))
}

pub struct PrioritySort;

impl QueuePlugin for PrioritySort {
    fn less(&self, _: &Cluster, _: SimTime, a: &QueueEntry, b: &QueueEntry) -> bool {
        (b.info.priority, a.timestamp) < (a.info.priority, b.timestamp)
    }
}

impl Plugin for PrioritySort {
    type State = ();
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["PrioritySort", "NodeResourcesFit"]);
        let rivals = |first, second| {
            [
                plain_node("a"),
                requesting("first", "cpu: 4", first),
                requesting("second", "cpu: 4", second),
            ]
        };
        let lost = |pod| format!("{pod}: 0/1 nodes are available: 1 Insufficient cpu.");
        table.pods(
            "the higher priority goes first",
            &rivals("priority: 1", "priority: 2"),
            &[&lost("first"), "second: bound to a"],
        );
        table.pods(
            "among equals, the earlier arrival goes first",
            &rivals("priority: 1", "priority: 1"),
            &["first: bound to a", &lost("second")],
        );
    }
}
