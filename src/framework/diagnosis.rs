//! Why nodes did not fit, and the FailedScheduling message that sums it up.

use std::collections::BTreeMap;

use super::{Reason, Rejection};
use crate::base::{Order, Sym};
use crate::cluster::{NodeId, PodInfo};

/// How many groups of reasons a node's reason is compared with.
const RECENT: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct NodeRejection {
    pub node: NodeId,
    /// A plugin, or an extender's `urlPrefix`.
    pub by: Sym,
    pub rejection: Rejection,
}

#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    /// At most one for each node.
    pub rejections: Vec<NodeRejection>,
    /// What holds for every other node, after a PreFilter rejected the pod or narrowed the search.
    pub others: Option<(Sym, Rejection)>,
    /// Whether a PreFilter rejected the pod, in which case its reason is the whole message.
    pub rejected_at_pre_filter: bool,
    /// Upstream's `UnschedulablePlugins`: those whose events can requeue the pod.
    pub plugins: Vec<Sym>,
}

impl Diagnosis {
    pub fn blame(&mut self, plugin: Sym) {
        if !self.plugins.contains(&plugin) {
            self.plugins.push(plugin);
        }
    }

    pub fn rejection_of(&self, node: NodeId) -> Option<Rejection> {
        let own = self
            .rejections
            .iter()
            .find(|entry| entry.node == node)
            .map(|entry| entry.rejection);
        own.or(self.others.map(|(_, rejection)| rejection))
    }

    /// Upstream's `FitError.Error`, without the PostFilter's part.
    pub fn message(&self, pod: &PodInfo, node_count: usize) -> String {
        let head = format!("0/{node_count} nodes are available:");
        if let Some((_, rejection)) = self.others.filter(|_| self.rejected_at_pre_filter) {
            return format!("{head} {}.", rejection.reason.words(pod).join(", "));
        }
        // Like reasons need not all meet in one group, since their words are counted below.
        let mut groups: Vec<(Reason, usize)> = Vec::new();
        for entry in &self.rejections {
            let (reason, recent) = (&entry.rejection.reason, groups.len().saturating_sub(RECENT));
            match groups[recent..]
                .iter_mut()
                .find(|it| is_same(&it.0, reason))
            {
                Some(group) => group.1 += 1,
                None => groups.push((*reason, 1)),
            }
        }
        let others = self
            .others
            .map(|(_, rejection)| (rejection.reason, node_count - self.rejections.len()));
        let mut counts = BTreeMap::new();
        for (reason, nodes) in groups
            .into_iter()
            .chain(others)
            .filter(|&(_, nodes)| nodes > 0)
        {
            reason
                .words(pod)
                .into_iter()
                .for_each(|words| *counts.entry(words).or_insert(0) += nodes);
        }
        // Sorted as text, so "10 …" comes before "2 …".
        let mut parts: Vec<_> = counts
            .into_iter()
            .map(|(words, nodes)| format!("{nodes} {words}"))
            .collect();
        parts.order();
        if parts.is_empty() {
            head
        } else {
            format!("{head} {}.", parts.join(", "))
        }
    }
}

/// Quick for the usual reasons. It goes by the address of a text, so it may miss that two are equal.
#[inline(always)]
fn is_same(a: &Reason, b: &Reason) -> bool {
    match (a, b) {
        (Reason::Text(a), Reason::Text(b)) => std::ptr::eq(*a, *b),
        (Reason::Insufficient(a), Reason::Insufficient(b)) => a == b,
        _ => a == b,
    }
}
