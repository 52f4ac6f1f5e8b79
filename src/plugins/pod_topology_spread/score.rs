//! Soft constraints: the fewer matching pods in a node's domains, the higher its score.

use std::rc::Rc;

use super::constraints::Constraint;
use crate::api::hostname_label;
use crate::cluster::{Domains, NodeScope, Tally};
use crate::plugins::prelude::*;

pub struct Soft {
    pub terms: Vec<Term>,
    /// For each feasible node, whether it lacks a topology key and so scores 0.
    pub ignored: Vec<bool>,
    ignores_any: bool,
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
            // Upstream counts these on the node itself, whatever the policies and the label's
            // value.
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
        let ignores_any = require_all_keys && ignored.contains(&true);
        let scored = || {
            nodes
                .iter()
                .zip(&ignored)
                .filter(|(_, ignored)| !**ignored)
                .map(|(node, _)| node.id)
        };
        let term = |(constraint, tally): (&Constraint, Rc<Tally>)| {
            let by_node = constraint.key == hostname_label();
            let size = if by_node && !ignores_any {
                nodes.len()
            } else if by_node {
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
            ignores_any,
            ignored,
        }
    }

    pub fn score(&self, nodes: &[&NodeInfo], scores: &mut [i64]) {
        let mut sums = vec![0.0; nodes.len()];
        for term in &self.terms {
            let count_at = term.tally.reader();
            // Either all the nodes are an extender's copies, which have no pods, or none is.
            let hides_pods = term.by_node && nodes.first().is_some_and(|node| node.emptied);
            let (weight, allowance) = (if hides_pods { 0.0 } else { term.weight }, term.allowance);
            for (node, sum) in nodes.iter().zip(&mut sums) {
                if let Some(count) = count_at(node.id) {
                    *sum += f64::from(count) * weight + allowance;
                }
            }
        }
        for (score, sum) in scores.iter_mut().zip(sums) {
            *score = round(sum);
        }
        self.zero_ignored(scores);
    }

    fn zero_ignored(&self, scores: &mut [i64]) {
        if self.ignores_any {
            let rows = scores.iter_mut().zip(&self.ignored);
            rows.filter(|(_, ignored)| **ignored)
                .for_each(|(score, _)| *score = 0);
        }
    }

    /// The lowest and highest raw score of the nodes that are not ignored.
    pub fn range(&self, scores: &[i64]) -> (i64, i64) {
        let widen = |(low, high): (i64, i64), &score: &i64| (low.min(score), high.max(score));
        if !self.ignores_any {
            return scores.iter().fold((i64::MAX, 0), widen);
        }
        let counted = scores
            .iter()
            .zip(&self.ignored)
            .filter(|(_, ignored)| !**ignored);
        counted.map(|(score, _)| score).fold((i64::MAX, 0), widen)
    }

    pub fn normalize(&self, scores: &mut [i64]) {
        let (lowest, highest) = self.range(scores);
        let normalized = |score: i64| match highest {
            0 => MAX_NODE_SCORE,
            _ => share_of(highest + lowest - score, highest),
        };
        if highest.saturating_sub(lowest) < scores.len() as i64 / 4 {
            // Many nodes have the same raw score, so results are cached.
            let table: Vec<_> = (lowest..=highest).map(normalized).collect();
            for score in &mut *scores {
                *score = table
                    .get(score.wrapping_sub(lowest) as usize)
                    .copied()
                    .unwrap_or(0);
            }
        } else {
            scores
                .iter_mut()
                .for_each(|score| *score = normalized(*score));
        }
        self.zero_ignored(scores);
    }
}

/// Go's `math.Round` for a number that is not negative, without a call into the maths library.
#[inline(always)]
fn round(value: f64) -> i64 {
    // Doubling is exact, and the last bit of the whole part then says whether a half was reached.
    ((value + value) as i64 + 1) >> 1
}
