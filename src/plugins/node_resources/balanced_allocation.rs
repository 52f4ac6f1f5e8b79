//! NodeResourcesBalancedAllocation: scores 100 less the standard deviation of how full the
//! resources would be. It counts real requests, with no default for a missing one. From 1.36 it
//! scores how much the pod improves that figure.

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
    fn defaulted(mut self, _: Release) -> Args {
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

/// From 50 to 100, where 75 is no change.
fn improvement(without_pod: i64, with_pod: i64) -> i64 {
    MAX_NODE_SCORE / 2 + (MAX_NODE_SCORE / 2 + with_pod - without_pod) / 2
}

/// The same resources, as the nodes have them without the pod.
fn without_pod(gauges: &[Gauge]) -> Vec<Gauge> {
    Vec::from_iter(gauges.iter().map(|&gauge| Gauge {
        request: 0,
        ..gauge
    }))
}

fn score_balance(cx: &Cx, gauges: &[Gauge], nodes: &[&NodeInfo], scores: &mut [i64]) {
    let (request, mut fractions) = (Gauge::as_pair(cx, gauges), Vec::new());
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
            _ => score_of(node, gauges, &mut fractions),
        };
    }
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
        score_balance(cx, &gauges, nodes, scores);
        if cx.has(Behaviour::BalancedScoresTheChange) {
            let mut before = vec![0; nodes.len()];
            score_balance(cx, &without_pod(&gauges), nodes, &mut before);
            for (score, before) in scores.iter_mut().zip(before) {
                *score = improvement(before, *score);
            }
        }
        Ok(())
    }

    fn explain_score(&self, cx: &Cx, _: &Self::State, scored: &ScoredNode) -> Vec<String> {
        let Some(gauges) = self.gauges(cx) else {
            return vec!["the pod asks for none of the resources, so 0".to_owned()];
        };
        let (mut steps, mut fractions) = (Vec::new(), Vec::new());
        for gauge in &gauges {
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
        let deviation = deviation(&fractions);
        let after = balance(deviation) as i64;
        steps.push(format!(
            "their standard deviation is {deviation:.4}: (1 − {deviation:.4}) × 100 rounds down \
             to {after}"
        ));
        if cx.has(Behaviour::BalancedScoresTheChange) {
            let before = score_of(scored.node, &without_pod(&gauges), &mut fractions);
            let raw = scored.score.raw;
            steps.push(format!(
                "without the pod that is {before}: 50 + (50 + {after} − {before}) / 2 rounds down \
                 to {raw}"
            ));
        }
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

    /// The figures of upstream's test. Amounts are millicores, bytes and GPUs.
    #[test]
    fn from_1_36_it_scores_the_change() {
        type Amounts = [u32; 3];
        /// What a node has, what it holds, and its score.
        type Scored = (Amounts, Amounts, u8);
        let (none, cpu, both) = ([0; 3], [3000, 0, 0], [3000, 5000, 0]);
        #[rustfmt::skip]
        let rows: [(Amounts, [Scored; 2]); 7] = [
            (both, [([4000, 10000, 0], none, 68), ([6000, 10000, 0], none, 75)]),
            (both, [([10000, 20000, 0], cpu, 73), ([10000, 20000, 0], both, 74)]),
            (both, [([10000, 20000, 0], cpu, 73), ([10000, 50000, 0], both, 70)]),
            ([0, 5000, 0], [([3000, 5000, 0], cpu, 100), ([3000, 5000, 0], none, 50)]),
            (cpu, [([6000, 10000, 0], cpu, 62), ([6000, 10000, 0], both, 62)]),
            ([0, 0, 1], [([3500, 40000, 8], [3000, 5000, 3], 75), ([3500, 40000, 8], both, 76)]),
            (both, [([3500, 40000, 8], none, 56), ([3500, 40000, 0], none, 56)]),
        ];
        let table = Table::of(&["NodeResourcesBalancedAllocation"]).on("1.36");
        let with_gpus =
            table.with_args("resources: [{name: cpu}, {name: memory}, {name: x.io/gpu}]");
        let list =
            |[cpu, memory, gpu]: Amounts| format!("cpu: {cpu}m, memory: {memory}, x.io/gpu: {gpu}");
        for (row, (wanted, nodes)) in rows.into_iter().enumerate() {
            let (mut objects, mut expected) =
                (vec![requesting("p", &list(wanted), "")], Vec::new());
            for (name, (has, holds, score)) in ["a", "b"].into_iter().zip(nodes) {
                let status = format!("status: {{allocatable: {{{}, pods: 9}}}}", list(has));
                objects.push(object("Node", name, "", &status));
                objects.push(requesting(name, &list(holds), &format!("nodeName: {name}")));
                expected.push(format!("{name}: {score}"));
            }
            let table = if row < 5 { table } else { with_gpus };
            table.nodes(
                &format!("row {row}"),
                &objects,
                &[&expected[0], &expected[1]],
            );
        }
    }
}
