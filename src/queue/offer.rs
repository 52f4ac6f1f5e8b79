//! Who hears of an event, and what came of it.

use super::{Decision, QueuedPod};
use crate::base::Sym;

/// An event lists this many of the pods that it did not wake, and counts the rest.
pub(crate) const MAX_LISTED_PODS: usize = 50;

#[derive(Clone, Copy)]
pub(crate) enum Audience {
    Nobody,
    Only(Sym),
    UpToPriority(i32),
    SpreadingByTaints,
    Everybody,
}

impl Audience {
    pub fn includes(self, pod: &QueuedPod) -> bool {
        let info = &pod.entry.info;
        match self {
            Self::Nobody => false,
            Self::Only(name) => info.name == name,
            Self::UpToPriority(priority) => info.priority <= priority,
            Self::SpreadingByTaints => info.pod.spec.spreads_by_taints(),
            Self::Everybody => true,
        }
    }
}

/// Pods by their ids, in the order in which they began to wait.
#[derive(Default)]
pub(crate) struct Offered {
    pub woken: Vec<(u32, Decision)>,
    pub sleepers: Vec<(u32, Decision)>,
    pub unlisted: usize,
}

impl Offered {
    pub(super) fn add(&mut self, pod: u32, decision: Decision) {
        if decision.wakes {
            self.woken.push((pod, decision));
        } else if self.sleepers.len() < MAX_LISTED_PODS {
            self.sleepers.push((pod, decision));
        } else {
            self.unlisted += 1;
        }
    }
}
