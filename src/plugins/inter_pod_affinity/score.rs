//! The preferred terms: each matching pod adds the term's weight to every node in its domain.

use std::rc::Rc;

use super::{holders_of, matched_by};
use crate::cluster::{Tally, TermKind, whole_score};
use crate::config::InterPodAffinityArgs;
use crate::plugins::prelude::*;

/// Weights, each with where its pods are.
pub struct Preferred(pub(super) Vec<(i32, Rc<Tally>)>);

impl Preferred {
    pub fn new(cx: &Cx, args: &InterPodAffinityArgs) -> Self {
        let own = cx.info.terms.iter().filter_map(|term| match term.kind {
            TermKind::Preferred(weight) => Some((weight, matched_by(cx, term))),
            _ => None,
        });
        let mut terms: Vec<_> = own.collect();
        // The argument takes effect only for a pod with no preferred terms of its own.
        if !(args.ignore_preferred_terms_of_existing_pods && terms.is_empty()) {
            terms.extend(
                cx.cluster
                    .affinity_terms()
                    .filter_map(|term| match term.kind {
                        TermKind::Preferred(weight) => Some((weight, holders_of(cx, term)?)),
                        TermKind::Required if args.hard_pod_affinity_weight > 0 => {
                            Some((args.hard_pod_affinity_weight, holders_of(cx, term)?))
                        }
                        _ => None,
                    }),
            );
        }
        terms.retain(|(_, tally)| tally.total() > 0);
        Self(terms)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn score(&self, nodes: &[&NodeInfo], scores: &mut [i64]) {
        for (weight, tally) in &self.0 {
            let (count_at, weight) = (tally.reader(), i64::from(*weight));
            for (node, score) in nodes.iter().zip(&mut *scores) {
                *score += weight * i64::from(count_at(node.id).unwrap_or(0));
            }
        }
    }
}

/// The lowest score becomes 0 and the highest 100. If all are equal, all become 0.
pub fn normalize(scores: &mut [i64]) {
    let (lowest, highest) = scores
        .iter()
        .fold((i64::MAX, i64::MIN), |(low, high), &score| {
            (low.min(score), high.max(score))
        });
    for score in scores {
        *score = if highest > lowest {
            whole_score(
                MAX_NODE_SCORE as f64 * ((*score - lowest) as f64 / (highest - lowest) as f64),
            )
        } else {
            0
        };
    }
}
