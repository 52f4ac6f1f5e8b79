//! The same pods under two configs or two releases. Ties are random upstream, so each side is run
//! with several seeds, and only what holds across them is called an effect.

mod cause;
pub(super) mod figures;
mod pods;
mod settings;
mod workloads;

use serde::{Deserialize, Serialize};

pub use figures::{Figure, NodeLoad};
pub use pods::{Difference, PodDifference};
pub use settings::Setting;

use super::census::Census;
use crate::base::{Pace, at_once, counted, listed};
use crate::scenario::Scenario;
use crate::sim::Sim;

const LISTED_WORKLOADS: usize = 2;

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
    spreads: workloads::Spreads,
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
            side.spreads.add(&Census::of(&sim), &sim);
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
    compare_sides(a, b, seeds, pace).await.0
}

/// Also says whether some workload is spread differently.
pub(super) async fn compare_sides(
    a: &Scenario,
    b: &Scenario,
    seeds: u32,
    pace: &Pace,
) -> (Comparison, bool) {
    let (ours, theirs) = (
        Side::run(a, seeds, pace).await,
        Side::run(b, seeds, pace).await,
    );
    let pods = pods::differences(&ours.fates, &theirs.fates);
    let spreads = workloads::differences(&ours.spreads, &theirs.spreads);
    let figures = figures::ranges([&ours.measures, &theirs.measures]);
    let sides = [(a, &ours.first), (b, &theirs.first)];
    let mut cause = cause::of_first_difference(sides);
    if let Some(cause) = &mut cause {
        cause.extend(cause::deciding_behaviour(sides, pace).await);
    }
    let comparison = Comparison {
        kubernetes: [a, b].map(|scenario| scenario.header.release.patch_version()),
        seeds,
        verdict: verdict(&spreads, &pods, &figures, seeds),
        cause,
        settings: settings::differences(a, b),
        behaviours: settings::behaviours([a.header.release, b.header.release]),
        pods,
        figures,
        nodes: figures::pair_loads(ours.loads, theirs.loads),
        warnings: [ours.warnings, theirs.warnings],
    };
    (comparison, !spreads.is_empty())
}

/// Luck is mentioned only where there is no effect to lead with.
fn verdict(spreads: &[String], pods: &[PodDifference], figures: &[Figure], seeds: u32) -> String {
    let group = |same: &[PodDifference]| {
        format!(
            "{} {}",
            counted(same.len(), "pod"),
            same[0].difference.words()
        )
    };
    let mut sentences: Vec<_> = spreads
        .iter()
        .take(LISTED_WORKLOADS)
        .map(|it| format!("{it}."))
        .collect();
    if let more @ 1.. = spreads.len().saturating_sub(LISTED_WORKLOADS) {
        sentences.push(format!(
            "It spreads {} differently.",
            counted(more, "other workload")
        ));
    }
    let has_effect = pods.iter().any(|it| it.difference != Difference::Luck);
    let differing = figures
        .iter()
        .filter(|it| it.differs && !has_effect && spreads.is_empty());
    let differing = listed(
        differing.map(|it| format!("{} ({} on A, {} on B)", it.name, it.range(0), it.range(1))),
    );
    sentences.extend((!differing.is_empty()).then(|| format!("The sides differ in: {differing}.")));
    let groups = pods.chunk_by(|a, b| a.difference == b.difference);
    let groups = groups.filter(|it| sentences.is_empty() || it[0].difference != Difference::Luck);
    let groups: Vec<_> = groups.map(group).collect();
    sentences.extend((!groups.is_empty()).then(|| format!("From A to B: {}.", groups.join("; "))));
    match sentences.is_empty() {
        true => format!(
            "Every pod ends alike on both sides, over {}.",
            counted(seeds as usize, "seed")
        ),
        false => sentences.join(" "),
    }
}
