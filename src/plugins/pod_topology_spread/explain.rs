//! PodTopologySpread's explanations: the count in each domain, and the skew or the score that
//! follows.

use super::filter::Hard;
use super::score::Soft;
use crate::base::{Order, counted, listed};
use crate::plugins::prelude::*;
use crate::plugins::wording;

impl Hard {
    /// The share of the skew that is beyond `maxSkew`.
    pub fn shortfall(&self, cx: &Cx, view: &NodeView) -> f64 {
        self.counts(cx, view).map_or(1.0, |(count, minimum)| {
            let skew = count + i32::from(self.matches_itself) - minimum.unwrap_or(0);
            1.0 - f64::from(self.constraint.max_skew) / f64::from(skew.max(1))
        })
    }

    /// `None` if the node meets the constraint.
    pub fn finding(&self, cx: &Cx, view: &NodeView) -> Option<Finding> {
        self.check(cx, view).err()?;
        let (key, max_skew) = (self.constraint.key, self.constraint.max_skew);
        let Some((domain, (count, minimum))) = view.info.label(key).zip(self.counts(cx, view))
        else {
            let text = format!(
                "spreads over {key}, and {} has no such label",
                view.info.name()
            );
            return Some(Finding::new(text, Obstacle::Spread { key, skew: None }));
        };
        let covered = cx.cluster.nodes().filter(|node| self.tally.covers(node.id));
        let mut domains: Vec<_> = covered
            .filter_map(|node| self.tally.at(node.id).zip(node.label(key)))
            .collect();
        domains.order();
        domains.dedup();
        let floor = match minimum {
            Some(_) => String::new(),
            None => format!(
                " (the lowest counts as 0, with fewer domains than minDomains {})",
                self.constraint.min_domains
            ),
        };
        let (with_pod, lowest) = (count + i32::from(self.matches_itself), minimum.unwrap_or(0));
        let skew = with_pod - lowest;
        let text = format!(
            "the skew in {domain} would be {with_pod} − {lowest} = {skew}, above maxSkew \
             {max_skew}{floor}; {} by {key}: {}",
            wording::pods(&self.constraint.matcher),
            listed(
                domains
                    .iter()
                    .map(|(count, domain)| format!("{count} in {domain}"))
            )
        );
        let skew = Some(skew);
        Some(Finding::new(text, Obstacle::Spread { key, skew }))
    }
}

impl Soft {
    pub fn steps(&self, scored: &ScoredNode) -> Vec<String> {
        if self.ignored[scored.row] {
            return vec!["the node lacks a topologyKey label, so it gets 0".to_owned()];
        }
        let terms = self.terms.iter().filter_map(|term| {
            let count = term.count(scored.node)?;
            Some(format!(
                "{}: {} × {:.2} (ln of domains + 2) + {} (maxSkew − 1) = {:.2}",
                term.key,
                counted(count as usize, "matching pod"),
                term.weight,
                term.allowance,
                term.cost(count)
            ))
        });
        let (raw, normalized) = (scored.score.raw, scored.score.normalized);
        let scaling = match self.range(scored.raw_scores) {
            (_, 0) => format!("every node has 0, which becomes {normalized}"),
            (lowest, highest) => format!(
                "the sum rounds to {raw}, and less is better; nodes range from {lowest} to \
                 {highest}: 100 × ({highest} + {lowest} − {raw}) / {highest} = {normalized}"
            ),
        };
        terms.chain([scaling]).collect()
    }
}
