//! NodeResourcesAllocatable: prefers the smallest nodes, or with `mode: Most` the largest, by a
//! weighted mean of what they can allocate. Upstream: `pkg/noderesources/allocatable.go`.

use serde::Deserialize;

use crate::api::ResourceName;
use crate::config::ResourceSpec;
use crate::plugins::prelude::*;
use crate::plugins::wording::amount;

pub fn descriptor() -> Descriptor {
    Descriptor::with_args(
        "NodeResourcesAllocatable",
        "Scores a node by its size, whatever runs on it.",
        &[Point::Score],
        Allocatable::new,
    )
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Allocatable {
    mode: Mode,
    resources: Vec<ResourceSpec>,
}

#[derive(Default, Deserialize, PartialEq)]
enum Mode {
    #[default]
    Least,
    Most,
}

impl Allocatable {
    pub fn new(mut args: Self) -> Result<Self, String> {
        if args.resources.is_empty() {
            // A millicore weighs as much as a mebibyte.
            args.resources = [("cpu", 1 << 20), ("memory", 1)]
                .map(|(name, weight)| ResourceSpec {
                    name: name.into(),
                    weight,
                })
                .into();
        }
        match args.resources.iter().find(|resource| resource.weight <= 0) {
            Some(ResourceSpec { name, weight }) => Err(format!(
                "resource weight of {name} should be a positive value, got {weight}"
            )),
            None => Ok(args),
        }
    }
}

impl QueuePlugin for Allocatable {}

impl Plugin for Allocatable {
    type State = ();

    fn score(&self, _: &Cx, (): &(), nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        let weights: i128 = self
            .resources
            .iter()
            .map(|resource| i128::from(resource.weight))
            .sum();
        let names: Vec<_> = self
            .resources
            .iter()
            .filter_map(|resource| {
                Some((
                    ResourceName::parse(resource.name)?,
                    i128::from(resource.weight),
                ))
            })
            .collect();
        for (node, score) in nodes.iter().zip(scores) {
            let mean = names
                .iter()
                .map(|&(name, weight)| i128::from(node.allocatable.get(name)) * weight)
                .fold(0, i128::saturating_add)
                / weights;
            *score = if self.mode == Mode::Most { mean } else { -mean } as i64;
        }
        Ok(())
    }

    fn normalize_score(
        &self,
        _: &Cx,
        (): &(),
        _: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Option<Verdict> {
        let (lowest, highest) = (
            i128::from(*scores.iter().min()?),
            i128::from(*scores.iter().max()?),
        );
        scores.iter_mut().for_each(|score| {
            *score = ((i128::from(*score) - lowest) * i128::from(MAX_NODE_SCORE)
                / (highest - lowest).max(1)) as i64
        });
        Some(Ok(()))
    }

    fn explain_score(&self, _: &Cx, (): &(), scored: &ScoredNode) -> Vec<String> {
        let (mut steps, mut terms, mut weights) = (Vec::new(), Vec::new(), 0i64);
        for ResourceSpec { name, weight } in &self.resources {
            weights = weights.saturating_add(*weight);
            if let Some(resource) = ResourceName::parse(*name) {
                let has = scored.node.allocatable.get(resource);
                steps.push(format!(
                    "{name}: {} allocatable, counted as {has}",
                    amount(resource, has)
                ));
                terms.push(format!("{has} × {weight}"));
            }
        }
        let mode = if self.mode == Mode::Most {
            "Most: "
        } else {
            "Least: −"
        };
        let (raw, normalized) = (scored.score.raw, scored.score.normalized);
        steps.push(format!("{mode}({}) / {weights} = {raw}", terms.join(" + ")));
        let all = || scored.raw_scores.iter().copied();
        let (lowest, highest) = (all().fold(raw, i64::min), all().fold(raw, i64::max));
        steps.push(match highest.abs_diff(lowest) {
            0 => format!("every node has {raw}, which becomes {normalized}"),
            range => format!(
                "the nodes range from {lowest} to {highest}: 100 × {} / {range} = {normalized}",
                raw.abs_diff(lowest)
            ),
        });
        steps
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["NodeResourcesAllocatable"]);
        let sized = |name, cpu| {
            node(
                name,
                "",
                &format!("status: {{allocatable: {{cpu: {cpu}}}}}"),
            )
        };
        let cluster = [
            sized("a", 2),
            sized("b", 4),
            sized("c", 10),
            pod("p", "", ""),
        ];
        table.nodes(
            "the smallest node wins",
            &cluster,
            &["a: 100", "b: 75", "c: 0"],
        );
        table
            .with_args("mode: Most, resources: [{name: cpu, weight: 1}]")
            .nodes(
                "with mode: Most the largest wins",
                &cluster,
                &["a: 0", "b: 25", "c: 100"],
            );
        table.with_args("resources: [{name: cpu}]").refuses(
            "a resource needs a weight",
            "should be a positive value, got 0",
        );
    }
}
