//! The required terms: the pod's affinity, its anti-affinity, and other pods' anti-affinity.

use std::rc::Rc;

use super::{holders_of, matched_by};
use crate::cluster::{Census, Domains, PodInfo, Tally, TermKind};
use crate::plugins::prelude::*;

pub struct Required {
    /// One pod must match all of the affinity terms; it is then counted under each term's key.
    pub(super) wanted: Census,
    affinity: Vec<Rc<Tally>>,
    matches_itself: bool,
    anti_affinity: Vec<Rc<Tally>>,
    existing_anti_affinity: Vec<Rc<Tally>>,
}

impl Required {
    pub fn new(cx: &Cx) -> Self {
        let own = |kind| cx.info.terms_of(kind);
        let wanted = Census::Matching(
            own(TermKind::Required)
                .map(|term| term.matcher.clone())
                .collect(),
        );
        let others = cx
            .cluster
            .affinity_terms()
            .filter(|term| term.kind == TermKind::RequiredAnti);
        Self {
            affinity: own(TermKind::Required)
                .map(|term| {
                    cx.cluster
                        .tally(wanted.clone(), Domains::of_label(term.topology_key))
                })
                .collect(),
            matches_itself: wanted.count(cx.info, &cx.cluster.store) > 0,
            anti_affinity: own(TermKind::RequiredAnti)
                .map(|term| matched_by(cx, term))
                .collect(),
            existing_anti_affinity: others
                .filter_map(|term| holders_of(cx, term))
                .filter(|tally| tally.total() > 0)
                .collect(),
            wanted,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.affinity.is_empty()
            && self.anti_affinity.is_empty()
            && self.existing_anti_affinity.is_empty()
    }

    #[inline(always)]
    pub fn check(&self, cx: &Cx, node: &NodeView) -> Verdict {
        if !self.affinity.is_empty() && !self.satisfies_affinity(cx, node) {
            Err(Failure::unresolvable(
                "node(s) didn't match pod affinity rules",
            ))
        } else if self.breaks_anti_affinity(cx, node) {
            Err(Failure::unschedulable(
                "node(s) didn't match pod anti-affinity rules",
            ))
        } else if self.breaks_existing_anti_affinity(cx, node) {
            Err(Failure::unschedulable(
                "node(s) didn't satisfy existing pods anti-affinity rules",
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn satisfies_affinity(&self, cx: &Cx, node: &NodeView) -> bool {
        let step = node.changes(|other| self.wanted.count(other, &cx.cluster.store));
        let counts = || self.affinity.iter().map(|tally| tally.at(node.info.id));
        // The first of a group of pods that want each other may go wherever the labels exist.
        let is_first =
            || self.matches_itself && self.affinity.iter().all(|tally| tally.total() + step == 0);
        counts().all(|count| count.is_some_and(|count| count + step > 0))
            || counts().all(|count| count.is_some()) && is_first()
    }

    #[inline]
    fn breaks_anti_affinity(&self, cx: &Cx, node: &NodeView) -> bool {
        if !node.is_changed() {
            return self
                .anti_affinity
                .iter()
                .any(|tally| tally.at(node.info.id).is_some_and(|count| count > 0));
        }
        cx.info
            .terms_of(TermKind::RequiredAnti)
            .zip(&self.anti_affinity)
            .any(|(term, tally)| {
                let step = node
                    .changes(|other| term.matcher.matches(&other.pod, &cx.cluster.store).into());
                tally.at(node.info.id).is_some_and(|count| count + step > 0)
            })
    }

    #[inline]
    fn breaks_existing_anti_affinity(&self, cx: &Cx, node: &NodeView) -> bool {
        let objections = |other: &PodInfo| {
            let applicable = other
                .terms_of(TermKind::RequiredAnti)
                .filter(|term| node.info.label(term.topology_key).is_some());
            applicable
                .filter(|term| term.matcher.matches(cx.pod(), &cx.cluster.store))
                .count() as i32
        };
        self.existing_anti_affinity
            .iter()
            .filter_map(|tally| tally.at(node.info.id))
            .sum::<i32>()
            + node.changes(objections)
            > 0
    }
}
