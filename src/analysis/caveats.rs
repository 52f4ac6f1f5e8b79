//! The warnings that belong with an answer, from every run that it rests on.

use indexmap::IndexSet;

use crate::base::{Diagnostic, Severity, listed};
use crate::load::unknowns::is_described;
use crate::sim::Sim;
use crate::trace::Ending;

#[derive(Clone, Default)]
pub(crate) struct Caveats(IndexSet<String>);

impl Caveats {
    /// Those of loading the scenario and of its own run.
    pub fn of(of_loading: &[Diagnostic], sim: &Sim) -> Self {
        let mut caveats = Self::default();
        if let Ending::Limit(limit) = &sim.trace().ending {
            caveats.0.insert(format!("the run was cut short: {limit}"));
        }
        caveats.add(of_loading);
        caveats.add(sim.warnings());
        caveats
    }

    /// Names the Pending pods for which the real scheduler gave another message than ours.
    pub fn add_disagreements(&mut self, sim: &Sim) {
        let pending = sim.trace().pods.iter().filter(|it| it.is_pending());
        let differing: Vec<_> = pending
            .filter(|it| it.recorded_message.is_some())
            // A described pod has a warning of its own, which says more.
            .filter(|it| {
                sim.cluster()
                    .pod(it.name)
                    .is_some_and(|it| !is_described(&it.pod))
            })
            .filter(|it| it.recorded_message.as_ref() != it.first_message())
            .map(|it| it.name)
            .collect();
        if !differing.is_empty() {
            self.0.insert(format!(
                "the message in the pod's own status differs from ours for {}: the cluster has \
                 changed since, or the input lacks something that the scheduler saw",
                listed(differing)
            ));
        }
    }

    /// Without the fork's findings, which are the answer itself.
    pub fn add_fork(&mut self, fork: &Sim) {
        let all = fork.warnings();
        self.add(&all[..all.len() - fork.findings().len()]);
    }

    /// Those that a fork has and the run that it continues does not.
    pub fn new_in(fork: &Sim, start: &Sim) -> Vec<String> {
        let mut caveats = Self::default();
        caveats.add_fork(start);
        let known = caveats.0.len();
        caveats.add_fork(fork);
        caveats.0.into_iter().skip(known).collect()
    }

    pub fn into_messages(self) -> Vec<String> {
        self.0.into_iter().collect()
    }

    fn add(&mut self, diagnostics: &[Diagnostic]) {
        let warnings = diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Warning);
        self.0.extend(warnings.map(|it| it.message.clone()));
    }
}
