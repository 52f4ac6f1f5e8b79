//! Hard constraints: with the pod, a domain may be at most `maxSkew` ahead of the emptiest one.

use std::rc::Rc;

use super::constraints::Constraint;
use crate::cluster::Tally;
use crate::plugins::prelude::*;

pub struct Hard {
    constraint: Constraint,
    tally: Rc<Tally>,
    /// `None` with fewer domains than `minDomains`, when the minimum counts as 0.
    minimum: Option<i32>,
    matches_itself: bool,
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
        Hard {
            matches_itself: constraint.matcher.selects(cx.pod()),
            minimum,
            tally,
            constraint,
        }
    };
    constraints.into_iter().map(prepare).collect()
}

impl Hard {
    #[inline]
    pub fn check(&self, cx: &Cx, node: &NodeView) -> Verdict {
        let id = node.info.id;
        let Some(mut count) = self.tally.at(id) else {
            return Err(Failure::unresolvable(
                "node(s) didn't match pod topology spread constraints (missing required label)",
            ));
        };
        let mut minimum = self.minimum;
        if node.is_changed() && self.tally.covers(id) {
            // Upstream's `updateWithPod` counts pods that PreFilter did not, terminating ones among them.
            let step = node.changes(|other| {
                self.constraint
                    .matcher
                    .matches(&other.pod, &cx.cluster.store)
                    .into()
            });
            count += step;
            minimum = minimum.and(self.tally.minimum_after(id, step));
        }
        if count + i32::from(self.matches_itself) - minimum.unwrap_or(0) > self.constraint.max_skew
        {
            return Err(Failure::unschedulable(
                "node(s) didn't match pod topology spread constraints",
            ));
        }
        Ok(())
    }
}
