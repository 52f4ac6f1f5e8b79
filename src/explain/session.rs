//! One scenario, run once, and replayed whenever someone looks closer.

use super::*;
use crate::base::{SimTime, SourceFile};
use crate::scenario::{Options, Scenario, load};
use crate::sim::Sim;

pub struct Session {
    scenario: Option<Scenario>,
    analysis: Analysis,
}

impl Session {
    pub fn open(files: Vec<SourceFile>) -> Self {
        let (scenario, mut diagnostics) = load(&files, Options::default());
        let report = scenario.as_ref().map(|scenario| {
            let sim = Sim::new(scenario).run();
            diagnostics.extend_from_slice(sim.warnings());
            report(scenario, &sim)
        });
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        Self {
            scenario,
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

    pub fn cluster_at(&self, time: SimTime) -> Option<ClusterView> {
        Some(cluster::view(
            &Sim::new(self.scenario.as_ref()?).run_until(time),
            time,
        ))
    }
}

fn report(scenario: &Scenario, sim: &Sim) -> Report {
    let (header, trace) = (&scenario.header, sim.trace());
    Report {
        title: header.title.clone(),
        description: header.description.clone(),
        kubernetes: header.release.patch_version(),
        node_count: sim.cluster().order().len() as u32,
        verdict: run_verdict(trace),
        pod_verdicts: trace.pods.iter().map(pod_verdict).collect(),
        profiles: profile_views(scenario),
        expectations: check_expectations(&header.expectations, sim),
        trace: trace.clone(),
    }
}
