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
