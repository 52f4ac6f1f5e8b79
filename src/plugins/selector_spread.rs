//! SelectorSpread: prefers the nodes, and twice as much the zones, with the fewest pods of the
//! same Service or controller. A pod with spread constraints of its own is left to those.
//! Upstream: `plugins/selectorspread`, which v1 configs cannot name.

use rustc_hash::FxHashMap;

use super::pod_topology_spread::default_selector;
use super::prelude::*;
use crate::api::LabelSelector;

const ZONE_WEIGHT: f64 = 2.0 / 3.0;

pub struct SelectorSpread;

fn stands_aside(cx: &Cx) -> bool {
    !cx.pod().spec.topology_spread_constraints.is_empty()
}

impl QueuePlugin for SelectorSpread {}

impl Plugin for SelectorSpread {
    type State = Option<LabelSelector>;

    fn pre_score(
        &self,
        cx: &Cx,
        state: &mut Self::State,
        _: &[&NodeInfo],
    ) -> Result<Prepared, Failure> {
        *state = Some(default_selector(cx.pod(), &cx.cluster.store));
        Ok(Prepared::Run)
    }

    fn score(
        &self,
        cx: &Cx,
        state: &Self::State,
        nodes: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Verdict {
        if stands_aside(cx) {
            return Ok(());
        }
        let selector = state.as_ref().ok_or_else(|| {
            Failure::error("reading \"PreScoreSelectorSpread\" from cycleState: not found")
        })?;
        for (node, score) in nodes.iter().zip(scores).filter(|_| !selector.is_empty()) {
            let peers = node
                .pods
                .iter()
                .map(|other| &other.pod.metadata)
                .filter(|other| {
                    other.namespace == cx.pod().metadata.namespace && !other.is_terminating()
                });
            *score = peers
                .filter(|other| selector.matches(&other.labels))
                .count() as i64;
        }
        Ok(())
    }

    fn normalize_score(
        &self,
        cx: &Cx,
        _: &Self::State,
        nodes: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Option<Verdict> {
        if stands_aside(cx) {
            return Some(Ok(()));
        }
        let zone_of = |info: &NodeInfo| {
            Some((info.node.region(), info.node.zone())).filter(|&zone| zone != (None, None))
        };
        let mut zones = FxHashMap::default();
        nodes.iter().zip(&*scores).for_each(|(node, count)| {
            zone_of(node)
                .into_iter()
                .for_each(|zone| *zones.entry(zone).or_insert(0) += count)
        });
        let emptiness = |count: i64, most: i64| {
            MAX_NODE_SCORE as f64
                * if most > 0 {
                    (most - count) as f64 / most as f64
                } else {
                    1.0
                }
        };
        let (fullest_node, fullest_zone) = (
            *scores.iter().max()?,
            zones.values().copied().max().unwrap_or(0),
        );
        for (node, score) in nodes.iter().zip(scores) {
            let own = emptiness(*score, fullest_node);
            *score = zone_of(node).map_or(own, |zone| {
                own * (1.0 - ZONE_WEIGHT) + ZONE_WEIGHT * emptiness(zones[&zone], fullest_zone)
            }) as i64;
        }
        Some(Ok(()))
    }
}
