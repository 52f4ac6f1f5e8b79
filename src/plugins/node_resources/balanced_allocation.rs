//! NodeResourcesBalancedAllocation: scores 100 less the standard deviation of how full the
//! resources would be. It counts real requests, with no default for a missing one.

use super::usage::{Gauge, Gauges, default_resources};
use crate::cluster::whole_score;
use crate::config::NodeResourcesBalancedAllocationArgs;
use crate::plugins::prelude::*;
use crate::plugins::wording::{amount, resource};

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::with_args(
        "NodeResourcesBalancedAllocation",
        "Prefers nodes whose resources would be equally full.",
        &[Point::Score],
        |args| Ok(BalancedAllocation::new(&args)),
    )
    .in_tree_args::<NodeResourcesBalancedAllocationArgs>(release)
    .also_at(Point::PreScore, release.has(Behaviour::ResourcePreScores));
    Some(descriptor)
}

impl InTreeArgs for NodeResourcesBalancedAllocationArgs {
    fn defaulted(mut self) -> Args {
        default_resources(&mut self.resources);
        Args::NodeResourcesBalancedAllocation(self)
    }

    fn problems(&self, _: Release) -> Vec<FieldError> {
        let mut errors = Vec::new();
        for (index, resource) in self.resources.iter().enumerate() {
            if self.resources[..index]
                .iter()
                .any(|earlier| earlier.name == resource.name)
            {
                errors.push(FieldError::duplicate(
                    format!("resources[{index}].name"),
                    resource.name,
                ));
            }
            if resource.weight != 1 {
                errors.push(FieldError::invalid(
                    format!("resources[{index}].weight"),
                    resource.weight,
                    "must be 1",
                ));
            }
        }
        errors
    }
}

pub struct BalancedAllocation(Gauges);

impl BalancedAllocation {
    pub fn new(args: &NodeResourcesBalancedAllocationArgs) -> Self {
        Self(Gauges::new(&args.resources))
    }

    /// `None` for a pod that asks for none of the resources: all such pods would pick one node.
    fn gauges(&self, cx: &Cx) -> Option<Vec<Gauge>> {
        let gauges = self.0.for_pod(cx, &cx.info.requests);
        let best_effort = cx.has(Behaviour::BalancedSkipsBestEffort)
            && gauges.iter().all(|gauge| gauge.request == 0);
        (!best_effort).then_some(gauges)
    }
}

fn fraction(used: i64, all: i64) -> f64 {
    used.min(all) as f64 / all as f64
}

/// `fractions` is room to work in.
#[inline(never)]
fn score_of(node: &NodeInfo, gauges: &[Gauge], fractions: &mut Vec<f64>) -> i64 {
    fractions.clear();
    let readings = gauges.iter().filter_map(|gauge| gauge.read(node, false));
    fractions.extend(readings.map(|(used, all)| fraction(used, all)));
    balance(deviation(fractions)) as i64
}

#[inline(always)]
fn balance(deviation: f64) -> f64 {
    (1.0 - deviation) * MAX_NODE_SCORE as f64
}

#[inline(always)]
fn deviation_of_two(a: f64, b: f64) -> f64 {
    ((a - b) / 2.0).abs()
}

fn deviation(fractions: &[f64]) -> f64 {
    match fractions {
        [] | [_] => 0.0,
        &[a, b] => deviation_of_two(a, b),
        _ => {
            let count = fractions.len() as f64;
            let mean = fractions.iter().sum::<f64>() / count;
            (fractions
                .iter()
                .map(|fraction| (fraction - mean) * (fraction - mean))
                .sum::<f64>()
                / count)
                .sqrt()
        }
    }
}

impl QueuePlugin for BalancedAllocation {}

impl Plugin for BalancedAllocation {
    type State = Option<Vec<Gauge>>;

    fn pre_score(
        &self,
        cx: &Cx,
        state: &mut Self::State,
        _: &[&NodeInfo],
    ) -> Result<Prepared, Failure> {
        *state = self.gauges(cx);
        Ok(Prepared::skip_if(state.is_none(), cx))
    }

    fn score(
        &self,
        cx: &Cx,
        state: &Self::State,
        nodes: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Verdict {
        let Some(gauges) = state.clone().or_else(|| self.gauges(cx)) else {
            return Ok(());
        };
        let (request, mut fractions) = (Gauge::as_pair(cx, &gauges), Vec::new());
        for (node, score) in nodes.iter().zip(scores) {
            *score = match (request, &node.compute) {
                (Some(request), Some(compute)) => {
                    let (used, all) = (
                        compute.used(compute.requested, request),
                        compute.allocatable,
                    );
                    whole_score(balance(deviation_of_two(
                        used[0] / all[0],
                        used[1] / all[1],
                    )))
                }
                _ => score_of(node, &gauges, &mut fractions),
            };
        }
        Ok(())
    }

    fn explain_score(&self, cx: &Cx, _: &Self::State, scored: &ScoredNode) -> Vec<String> {
        let Some(gauges) = self.gauges(cx) else {
            return vec!["the pod asks for none of the resources, so 0".to_owned()];
        };
        let (mut steps, mut fractions) = (Vec::new(), Vec::new());
        for gauge in gauges {
            if let Some((used, all)) = gauge.read(scored.node, false) {
                let share = fraction(used, all);
                let [used, all] = [used, all].map(|it| amount(gauge.name, it));
                steps.push(format!(
                    "{}: {used} requested of {all} = {share:.4}",
                    resource(gauge.name)
                ));
                fractions.push(share);
            }
        }
        let (deviation, raw) = (deviation(&fractions), scored.score.raw);
        steps.push(format!(
            "their standard deviation is {deviation:.4}: (1 − {deviation:.4}) × 100 rounds down \
             to {raw}"
        ));
        steps
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["NodeResourcesBalancedAllocation"]);
        let cluster = |requests| {
            [
                plain_node("a"),
                plain_node("b"),
                requesting("resident", "cpu: 2", "nodeName: a"),
                requesting("p", requests, ""),
            ]
        };
        table.nodes(
            "equal shares of cpu and memory score 100",
            &cluster("cpu: 1, memory: 2Gi"),
            &["a: 75", "b: 100"],
        );
        table.nodes(
            "a pod that requests nothing is not scored",
            &cluster(""),
            &["a: fits", "b: fits"],
        );
        table.on("1.32").nodes(
            "older releases score it too",
            &cluster(""),
            &["a: 75", "b: 100"],
        );
        table
            .with_args("resources: [{name: cpu, weight: 2}]")
            .refuses(
                "resources cannot be weighted",
                "Invalid value: 2: must be 1",
            );
    }
}
