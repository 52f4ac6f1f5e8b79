//! One scenario, run once, and replayed whenever someone looks closer.

use super::*;
use crate::base::{Fix, SimTime, SourceFile};
use crate::scenario::{Options, Scenario, load};
use crate::sim::Sim;

pub struct Session {
    scenario: Option<Scenario>,
    analysis: Analysis,
    files: Vec<SourceFile>,
    options: Options,
}

impl Session {
    pub fn open(files: Vec<SourceFile>) -> Self {
        Self::open_with(files, Options::default())
    }

    pub fn open_with(files: Vec<SourceFile>, options: Options) -> Self {
        let (scenario, mut diagnostics) = load(&files, options);
        let report = scenario.as_ref().map(|scenario| {
            let sim = Sim::new(scenario).run();
            diagnostics.extend(traps(scenario, &files));
            diagnostics.extend_from_slice(sim.warnings());
            let variations =
                Variations::of(scenario, sim.trace(), &files, options, &mut diagnostics);
            report(scenario, &sim, variations)
        });
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        Self {
            scenario,
            files,
            options,
            analysis: Analysis {
                diagnostics,
                report,
            },
        }
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// `pod` and `attempt` index the trace. For a pod with no attempt, pass 0.
    pub fn inspect(&self, pod: usize, attempt: usize) -> Option<Inspection> {
        let traced = self.analysis.report.as_ref()?.trace.pods.get(pod)?;
        let mut sim = Sim::new(self.scenario.as_ref()?);
        let detail = sim.inspect(pod as u32, attempt as u32)?;
        let node_spans = detail
            .nodes
            .iter()
            .map(|node| sim.cluster().node_named(node.name)?.node.metadata.span)
            .collect();
        let verdict = traced.attempts.get(attempt).map_or_else(
            || pod_verdict(traced),
            |attempt| verdict::attempt_verdict(attempt, &detail),
        );
        Some(Inspection {
            verdict,
            detail,
            node_spans,
        })
    }

    /// `None` unless the pod ends Pending. Runs the scenario again for each change that it tries.
    pub fn fixes(&self, pod: usize) -> Option<Fixes> {
        let trials = fixes::Trials {
            files: &self.files,
            options: self.options,
            scenario: self.scenario.as_ref()?,
            trace: &self.analysis.report.as_ref()?.trace,
            pod,
        };
        trials.run()
    }

    pub fn configure(&self, change: ProfileChange) -> Option<Fix> {
        change.fix(&self.files, self.scenario.as_ref()?)
    }

    pub fn cluster_at(&self, time: SimTime) -> Option<ClusterView> {
        Some(cluster::view(
            &Sim::new(self.scenario.as_ref()?).run_until(time),
            time,
        ))
    }
}

fn report(scenario: &Scenario, sim: &Sim, variations: Variations) -> Report {
    let (header, trace) = (&scenario.header, sim.trace());
    Report {
        title: header.title.clone(),
        description: header.description.clone(),
        kubernetes: header.release.patch_version(),
        node_count: sim.cluster().order().len() as u32,
        verdict: run_verdict(trace),
        pod_verdicts: trace.pods.iter().map(pod_verdict).collect(),
        profiles: profile_views(scenario),
        plugins: profile::known_plugins(scenario),
        effective_config: effective::effective_config(scenario),
        expectations: check_expectations(&header.expectations, sim),
        trace: trace.clone(),
        variations,
    }
}
