//! SelectorSpread: prefers the nodes, and twice as much the zones, with the fewest pods of the
//! same Service or controller. A pod with spread constraints of its own is left to those.
//! Upstream: `plugins/selectorspread`, which v1 configs cannot name.

use rustc_hash::FxHashMap;

use super::pod_topology_spread::default_selector;
use super::prelude::*;
use crate::api::LabelSelector;
use crate::base::counted;

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::new(
        "SelectorSpread",
        "Spreads the pods of a Service or controller over nodes and zones.",
        &[Point::PreScore, Point::Score],
        || SelectorSpread,
    );
    release.has(Behaviour::SelectorSpread).then_some(descriptor)
}

const ZONE_WEIGHT: f64 = 2.0 / 3.0;

pub struct SelectorSpread;

fn stands_aside(cx: &Cx) -> bool {
    !cx.pod().spec.topology_spread_constraints.is_empty()
}

/// A region and a zone.
type Zone = (Option<Sym>, Option<Sym>);

fn zone_of(info: &NodeInfo) -> Option<Zone> {
    Some((info.node.region(), info.node.zone())).filter(|&zone| zone != (None, None))
}

fn zone_counts(nodes: &[&NodeInfo], counts: &[i64]) -> FxHashMap<Zone, i64> {
    let mut zones = FxHashMap::default();
    for (node, count) in nodes.iter().zip(counts) {
        if let Some(zone) = zone_of(node) {
            *zones.entry(zone).or_insert(0) += count;
        }
    }
    zones
}

fn emptiness(count: i64, most: i64) -> f64 {
    MAX_NODE_SCORE as f64
        * if most > 0 {
            (most - count) as f64 / most as f64
        } else {
            1.0
        }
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
        let zones = zone_counts(nodes, scores);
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

    fn explain_score(&self, cx: &Cx, _: &Self::State, scored: &ScoredNode) -> Vec<String> {
        if stands_aside(cx) {
            return vec!["the pod has spread constraints of its own, so 0".to_owned()];
        }
        let mut steps = Vec::new();
        let mut rate = |place: &str, count: i64, most: Option<&i64>| {
            let most = most.copied().unwrap_or(0);
            let (pods, rating) = (counted(count as usize, "pod"), emptiness(count, most));
            steps.push(match most {
                0 => format!("no {place} has a pod of the same Service or controller, so 100"),
                _ => format!(
                    "the {place} has {pods} of the same Service or controller, and the fullest \
                     has {most}: 100 × ({most} − {count}) / {most} = {rating:.1}"
                ),
            });
            rating
        };
        let own = rate("node", scored.score.raw, scored.raw_scores.iter().max());
        let zones = zone_counts(scored.nodes, scored.raw_scores);
        let normalized = scored.score.normalized;
        let last = match zone_of(scored.node).and_then(|zone| zones.get(&zone)) {
            Some(&count) => {
                let zone = rate("zone", count, zones.values().max());
                format!("{own:.1} × 1/3 + {zone:.1} × 2/3, rounded down, is {normalized}")
            }
            None => format!("the node is in no zone, so {normalized}"),
        };
        steps.push(last);
        steps
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["SelectorSpread"])
            .on("1.25")
            .in_config_version("v1beta3");
        let cluster = |spec: &str| {
            [
                object("Service", "web", "", "spec: {selector: {app: web}}"),
                plain_node("a"),
                plain_node("b"),
                plain_node("c"),
                pod("web-0", "app: web", "nodeName: a"),
                pod("web-1", "app: web", "nodeName: a"),
                pod("web-2", "app: web", "nodeName: b"),
                pod("p", "app: web", spec),
            ]
        };
        table.nodes(
            "fewer pods of the Service score higher",
            &cluster(""),
            &["a: 0", "b: 50", "c: 100"],
        );
        let own = "topologySpreadConstraints:
            [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]";
        table.nodes(
            "a pod with constraints is left to them",
            &cluster(own),
            &["a: 0", "b: 0", "c: 0"],
        );
    }
}
