//! Hard constraints: with the pod, a domain may be at most `maxSkew` ahead of the emptiest one.

use std::rc::Rc;

use super::constraints::Constraint;
use crate::cluster::Tally;
use crate::plugins::prelude::*;

pub struct Hard {
    pub constraint: Constraint,
    pub tally: Rc<Tally>,
    /// `None` with fewer domains than `minDomains`, when the minimum counts as 0.
    minimum: Option<i32>,
    pub matches_itself: bool,
    /// The most pods that a domain may have before this one, as things stand.
    limit: i64,
}

pub fn prepare(cx: &Cx, constraints: Vec<Constraint>) -> Vec<Hard> {
    let keys: Vec<Sym> = constraints
        .iter()
        .map(|constraint| constraint.key)
        .collect();
    let prepare = |constraint: Constraint| {
        let tally = constraint.tally(cx, &keys);
        let minimum = tally
            .minimum()
            .filter(|_| i64::from(tally.domains()) >= constraint.min_domains.into());
        let matches_itself = constraint.matcher.selects(cx.pod());
        Hard {
            matches_itself,
            limit: i64::from(constraint.max_skew) + i64::from(minimum.unwrap_or(0))
                - i64::from(matches_itself),
            minimum,
            tally,
            constraint,
        }
    };
    constraints.into_iter().map(prepare).collect()
}

impl Hard {
    /// The count in the node's domain and the lowest count, unless the node lacks the label.
    #[inline]
    pub fn counts(&self, cx: &Cx, node: &NodeView) -> Option<(i32, Option<i32>)> {
        let id = node.info.id;
        let mut count = self.tally.at(id)?;
        let mut minimum = self.minimum;
        if node.is_changed() && self.tally.covers(id) {
            // Upstream's `updateWithPod` counts pods that PreFilter did not, terminating ones among
            // them.
            let step = node.changes(|other| {
                self.constraint
                    .matcher
                    .matches(&other.pod, &cx.cluster.store)
                    .into()
            });
            count += step;
            minimum = minimum.and(self.tally.minimum_after(id, step));
        }
        Some((count, minimum))
    }

    /// A quick `check`, for a node that nothing was added to or removed from.
    #[inline(always)]
    pub fn admits(&self, node: &NodeInfo) -> bool {
        self.tally
            .at(node.id)
            .is_some_and(|count| i64::from(count) <= self.limit)
    }

    #[inline(never)]
    pub fn check(&self, cx: &Cx, node: &NodeView) -> Verdict {
        let Some((count, minimum)) = self.counts(cx, node) else {
            return Err(Failure::unresolvable(
                "node(s) didn't match pod topology spread constraints (missing required label)",
            ));
        };
        if count + i32::from(self.matches_itself) - minimum.unwrap_or(0) > self.constraint.max_skew
        {
            return Err(Failure::unschedulable(
                "node(s) didn't match pod topology spread constraints",
            ));
        }
        Ok(())
    }
}
