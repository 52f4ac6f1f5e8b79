//! A run with no report, for a program that needs only where the pods went.

use crate::analysis::{check_expectations, worse_outage};
use crate::base::{Diagnostic, Pace, at_once};
use crate::scenario::Scenario;
use crate::sim::Sim;

/// A finished run. It takes less time and memory than a [`Session`](super::Session).
pub struct Run<'a> {
    scenario: &'a Scenario,
    sim: Sim<'a>,
}

impl<'a> Run<'a> {
    pub fn of(scenario: &'a Scenario) -> Self {
        at_once(Self::paced(scenario, false, &Pace::default()))
    }

    /// Also keeps every attempt's scores, which takes memory for each pod and node.
    pub fn with_scores(scenario: &'a Scenario) -> Self {
        at_once(Self::paced(scenario, true, &Pace::default()))
    }

    pub async fn paced(scenario: &'a Scenario, keeps_scores: bool, pace: &Pace) -> Self {
        let mut sim = match keeps_scores {
            true => Sim::new(scenario).keeping_scores(),
            false => Sim::new(scenario),
        };
        sim.run_paced(pace).await;
        Self { scenario, sim }
    }

    /// Has the trace, and the cluster as it ended.
    pub fn sim(&self) -> &Sim<'a> {
        &self.sim
    }

    /// The run's warnings. Where the what-if loses a zone, this takes another run.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let outage = at_once(worse_outage(self.scenario, &self.sim, &Pace::default()));
        self.sim.warnings().iter().cloned().chain(outage).collect()
    }

    /// An error for each of the Scenario's `expect` entries that is not met.
    pub fn missed_expectations(&self) -> Vec<Diagnostic> {
        let checked = check_expectations(&self.scenario.header.expectations, &self.sim);
        let missed = checked.into_iter().filter(|entry| !entry.met);
        missed
            .map(|entry| Diagnostic::error(entry.text).at(entry.span))
            .collect()
    }
}
