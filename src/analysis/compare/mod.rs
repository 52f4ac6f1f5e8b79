//! The same pods under two configs or two releases. Ties are random upstream, so each side is run
//! with several seeds, and only what holds across them is called an effect.

mod cause;
mod figures;
mod pods;
mod settings;

use serde::{Deserialize, Serialize};

pub use figures::{Figure, NodeLoad};
pub use pods::{Difference, PodDifference};
pub use settings::Setting;

use crate::base::{Pace, at_once, counted};
use crate::scenario::Scenario;
use crate::sim::Sim;

/// Each pair is side A, then side B.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// The exact patch releases.
    pub kubernetes: [String; 2],
    pub seeds: u32,
    pub verdict: String,
    /// What made the first pod that differs do so, with the first seed.
    pub cause: Option<String>,
    /// What differs in the expanded profiles.
    pub settings: Vec<Setting>,
    /// The release behaviours that only one side has.
    pub behaviours: Vec<(String, [bool; 2])>,
    /// The clearest differences first.
    pub pods: Vec<PodDifference>,
    pub figures: Vec<Figure>,
    /// With the first seed.
    pub nodes: Vec<NodeLoad>,
    /// What each side's runs warned of, such as known bugs.
    pub warnings: [Vec<String>; 2],
}

/// What is kept of one side's runs.
#[derive(Default)]
struct Side {
    fates: pods::Fates,
    measures: Vec<figures::Measures>,
    loads: Vec<figures::Load>,
    first: crate::trace::Trace,
    warnings: Vec<String>,
}

impl Side {
    async fn run(scenario: &Scenario, seeds: u32, pace: &Pace) -> Self {
        let mut side = Self::default();
        for offset in 0..seeds {
            let mut sim =
                Sim::new(scenario).with_seed(scenario.header.seed.wrapping_add(offset.into()));
            sim.run_paced(pace).await;
            side.fates.add(sim.trace());
            side.measures.push(figures::measure(&sim));
            if offset == 0 {
                (side.loads, side.first) = (figures::loads(&sim), sim.trace().clone());
                side.warnings = sim
                    .warnings()
                    .iter()
                    .map(|warning| warning.message.clone())
                    .collect();
                if let crate::trace::Ending::Limit(limit) = &side.first.ending {
                    side.warnings
                        .push(format!("the run was cut short: {limit}"));
                }
            }
        }
        side
    }
}

pub fn compare(a: &Scenario, b: &Scenario, seeds: u32) -> Comparison {
    at_once(compare_paced(a, b, seeds, &Pace::default()))
}

pub async fn compare_paced(a: &Scenario, b: &Scenario, seeds: u32, pace: &Pace) -> Comparison {
    let (ours, theirs) = (
        Side::run(a, seeds, pace).await,
        Side::run(b, seeds, pace).await,
    );
    let pods = pods::differences(&ours.fates, &theirs.fates);
    Comparison {
        kubernetes: [a, b].map(|scenario| scenario.header.release.patch_version()),
        seeds,
        verdict: verdict(&pods, seeds),
        cause: cause::of_first_difference([(a, &ours.first), (b, &theirs.first)]),
        settings: settings::differences(a, b),
        behaviours: settings::behaviours([a.header.release, b.header.release]),
        pods,
        figures: figures::ranges([&ours.measures, &theirs.measures]),
        nodes: figures::pair_loads(ours.loads, theirs.loads),
        warnings: [ours.warnings, theirs.warnings],
    }
}

fn verdict(pods: &[PodDifference], seeds: u32) -> String {
    let group = |same: &[PodDifference]| {
        format!(
            "{} {}",
            counted(same.len(), "pod"),
            same[0].difference.words()
        )
    };
    let groups: Vec<_> = pods
        .chunk_by(|a, b| a.difference == b.difference)
        .map(group)
        .collect();
    match groups.as_slice() {
        [] => format!(
            "Every pod ends alike on both sides, over {}.",
            counted(seeds as usize, "seed")
        ),
        _ => format!("From A to B: {}.", groups.join("; ")),
    }
}
