//! Soft constraints: the fewer matching pods in a node's domains, the higher its score.

use std::rc::Rc;

use super::constraints::Constraint;
use crate::api::hostname_label;
use crate::cluster::{Domains, NodeScope, Tally, floor};
use crate::plugins::prelude::*;

pub struct Soft {
    pub terms: Vec<Term>,
    /// For each feasible node, whether it lacks a topology key and so scores 0.
    pub ignored: Vec<bool>,
}

pub struct Term {
    pub key: Sym,
    tally: Rc<Tally>,
    by_node: bool,
    /// Grows with the number of domains, so that a pod among many domains weighs more.
    pub weight: f64,
    pub allowance: f64,
}

impl Term {
    #[inline]
    pub fn count(&self, node: &NodeInfo) -> Option<i32> {
        let count = self.tally.at(node.id)?;
        Some(if self.by_node && node.emptied {
            0
        } else {
            count
        })
    }

    #[inline]
    pub fn cost(&self, count: i32) -> f64 {
        f64::from(count) * self.weight + self.allowance
    }
}

impl Soft {
    pub fn new(
        cx: &Cx,
        constraints: Vec<Constraint>,
        require_all_keys: bool,
        nodes: &[&NodeInfo],
    ) -> Self {
        let keys: Vec<Sym> = constraints
            .iter()
            .map(|constraint| constraint.key)
            .filter(|_| require_all_keys)
            .collect();
        let tally = |constraint: &Constraint| match constraint.key == hostname_label() {
            // Upstream counts these on the node itself, whatever the policies and the label's value.
            true => cx.cluster.tally(
                constraint.census(cx),
                Domains {
                    key: constraint.key,
                    by_node: true,
                    scope: NodeScope::default(),
                },
            ),
            false => constraint.tally(cx, &keys),
        };
        let tallies: Vec<_> = constraints.iter().map(tally).collect();
        let mut ignored = vec![false; nodes.len()];
        for tally in tallies.iter().filter(|_| require_all_keys) {
            nodes
                .iter()
                .zip(&mut ignored)
                .for_each(|(node, ignored)| *ignored |= tally.at(node.id).is_none());
        }
        let scored = || {
            nodes
                .iter()
                .zip(&ignored)
                .filter(|(_, ignored)| !**ignored)
                .map(|(node, _)| node.id)
        };
        let term = |(constraint, tally): (&Constraint, Rc<Tally>)| {
            let by_node = constraint.key == hostname_label();
            let size = if by_node {
                scored().count()
            } else {
                tally.domains_among(scored())
            };
            // `libm` gives the same bits natively and in wasm.
            Term {
                key: constraint.key,
                tally,
                by_node,
                weight: libm::log((size + 2) as f64),
                allowance: f64::from(constraint.max_skew - 1),
            }
        };
        Self {
            terms: constraints.iter().zip(tallies).map(term).collect(),
            ignored,
        }
    }

    pub fn score(&self, nodes: &[&NodeInfo], scores: &mut [i64]) {
        for ((node, score), _) in nodes
            .iter()
            .zip(scores)
            .zip(&self.ignored)
            .filter(|(_, ignored)| !**ignored)
        {
            let mut sum = 0.0;
            for term in &self.terms {
                if let Some(count) = term.count(node) {
                    sum += term.cost(count);
                }
            }
            *score = round(sum);
        }
    }

    /// The lowest and highest raw score of the nodes that are not ignored.
    pub fn range(&self, scores: &[i64]) -> (i64, i64) {
        let counted = scores
            .iter()
            .zip(&self.ignored)
            .filter(|(_, ignored)| !**ignored);
        counted.fold((i64::MAX, 0), |(low, high), (&score, _)| {
            (low.min(score), high.max(score))
        })
    }

    pub fn normalize(&self, scores: &mut [i64]) {
        let (lowest, highest) = self.range(scores);
        for (score, &ignored) in scores.iter_mut().zip(&self.ignored) {
            *score = match (ignored, highest) {
                (true, _) => 0,
                (false, 0) => MAX_NODE_SCORE,
                (false, _) => share_of(highest + lowest - *score, highest),
            };
        }
    }
}

/// Go's `math.Round` for a number that is not negative, without a call into the maths library.
#[inline]
fn round(value: f64) -> i64 {
    let whole = floor(value);
    whole + i64::from(value - whole as f64 >= 0.5)
}
