//! One plugin's weight over a range, against the outcome.

use serde::{Deserialize, Serialize};

use super::compare::figures::{self, NODES_USED, PENDING, ZONE_SKEW};
use super::input::Input;
use crate::base::{Pace, Point, Sym, listed};
use crate::scenario::{ProfileChange, Scenario};
use crate::sim::Sim;
use crate::trace::Ending;
use crate::yaml::apply;

const WEIGHTS: [i32; 8] = [1, 2, 3, 5, 10, 20, 50, 100];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sweep {
    pub verdict: String,
    pub plugin: Sym,
    pub points: Vec<SweepPoint>,
}

/// With the scenario's own seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SweepPoint {
    pub weight: i32,
    pub nodes_used: u32,
    pub pending: u32,
    pub zone_skew: u32,
}

pub(crate) async fn sweep(
    scenario: &Scenario,
    input: &Input,
    plugin: Sym,
    pace: &Pace,
) -> Result<Sweep, String> {
    let scorers = scenario
        .config
        .profiles
        .first()
        .map_or(&[][..], |it| it.plugins.at(Point::Score));
    if scorers.iter().all(|it| it.plugin != plugin) {
        let known = listed(scorers.iter().map(|it| it.plugin));
        return Err(format!(
            "the first profile has no Score plugin {plugin}; it has {known}"
        ));
    }
    let (mut points, mut has_placed) = (Vec::new(), false);
    for (index, weight) in WEIGHTS.into_iter().enumerate() {
        pace.reach(index, WEIGHTS.len());
        let change = ProfileChange {
            profile: 0,
            plugin,
            point: Point::Score,
            enabled: true,
            weight: Some(weight),
        };
        let fix = change.fix(&input.files, scenario);
        let files = fix.and_then(|it| apply(&input.files, &it.edits));
        let varied = files.and_then(|it| input.loader.for_trials().load(&it, input.options).0);
        let varied = varied.ok_or("the config is written in a way that cannot be edited")?;
        let mut sim = Sim::new(&varied);
        sim.run_paced(pace).await;
        if let Ending::Limit(limit) = &sim.trace().ending {
            return Err(format!("at weight {weight} the run was cut short: {limit}"));
        }
        has_placed |= sim.trace().pods.iter().any(|it| it.node.is_some());
        let measures = figures::measure(&sim);
        let [nodes_used, pending, zone_skew] =
            [NODES_USED, PENDING, ZONE_SKEW].map(|it| measures.get(it).map_or(0, |&it| it as u32));
        points.push(SweepPoint {
            weight,
            nodes_used,
            pending,
            zone_skew,
        });
    }
    let used = || points.iter().map(|it| it.nodes_used);
    let verdict = match (used().min().unwrap_or(0), used().max().unwrap_or(0)) {
        _ if !has_placed => "No pod is placed, so no weight matters. A WhatIf with reschedule: \
         true places them all again."
            .to_owned(),
        (fewest, most) if fewest == most => format!(
            "The weight of {plugin} does not change \
         how many nodes are used."
        ),
        (fewest, most) => format!(
            "By the weight of {plugin}, the pods use from {fewest} to \
         {most} nodes."
        ),
    };
    Ok(Sweep {
        verdict,
        plugin,
        points,
    })
}
