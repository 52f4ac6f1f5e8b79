//! One scenario, run once, and replayed whenever someone looks closer.

use super::*;
use crate::api::{Key, Kind};
use crate::base::{Fix, Order, Pace, SimTime, SourceFile, Span, Sym, at_once};
use crate::scenario::{Loader, Options, Scenario};
use crate::sim::Sim;

/// All that a scenario is made from.
#[derive(Clone, Default)]
pub struct Input {
    pub files: Vec<SourceFile>,
    pub options: Options,
    pub loader: Loader,
}

pub struct Session {
    scenario: Option<Scenario>,
    analysis: Analysis,
    input: Input,
}

impl Session {
    pub fn open(files: Vec<SourceFile>) -> Self {
        Self::open_with(files, Options::default())
    }

    pub fn open_with(files: Vec<SourceFile>, options: Options) -> Self {
        let input = Input {
            files,
            options,
            loader: Loader::default(),
        };
        at_once(Self::open_paced(input, &Pace::default()))
    }

    pub async fn open_paced(input: Input, pace: &Pace) -> Self {
        let (scenario, mut diagnostics) = input.loader.load(&input.files, input.options);
        let mut result = None;
        if let Some(scenario) = &scenario {
            let mut sim = Sim::new(scenario);
            sim.run_paced(pace).await;
            diagnostics.extend(traps(scenario, &input.files));
            diagnostics.extend_from_slice(sim.warnings());
            let variations = Variations::of(scenario, sim.trace(), &input, &mut diagnostics, pace);
            let report = result.insert(report(scenario, &sim, variations.await));
            if let Some(pod) = scenario.what_if.as_ref().and_then(|it| it.pod_to_copy()) {
                report.variations.headroom = Some(sim.headroom_paced(pod, pace).await);
            }
        }
        diagnostics.order_by_key(|diagnostic| diagnostic.severity);
        let analysis = Analysis {
            diagnostics,
            report: result,
        };
        Self {
            scenario,
            analysis,
            input,
        }
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// `pod` and `attempt` index the trace. For a pod with no attempt, pass 0.
    pub fn inspect(&self, pod: usize, attempt: usize) -> Option<Inspection> {
        at_once(self.inspect_paced(pod, attempt, None, &Pace::default()))
    }

    /// `focus` is a node that is to have its figures, however far it is from the best.
    pub async fn inspect_paced(
        &self,
        pod: usize,
        attempt: usize,
        focus: Option<Sym>,
        pace: &Pace,
    ) -> Option<Inspection> {
        let traced = self.analysis.report.as_ref()?.trace.pods.get(pod)?;
        let mut sim = Sim::new(self.scenario.as_ref()?).focused_on(focus);
        let mut detail = sim.inspect_paced(pod as u32, attempt as u32, pace).await?;
        let node_spans = detail
            .nodes
            .iter()
            .map(|node| sim.cluster().node_named(node.name)?.node.metadata.span)
            .collect();
        let verdict = traced.attempts.get(attempt).map_or_else(
            || pod_verdict(traced),
            |attempt| verdict::attempt_verdict(attempt, &detail),
        );
        profile::add_plugins_left_out(&mut detail.calls, self.scenario.as_ref()?, traced);
        Some(Inspection {
            verdict,
            detail,
            node_spans,
        })
    }

    /// `None` unless the pod ends Pending. Runs the scenario again for each change that it tries.
    pub fn fixes(&self, pod: usize) -> Option<Fixes> {
        at_once(self.fixes_paced(pod, &Pace::default()))
    }

    pub async fn fixes_paced(&self, pod: usize, pace: &Pace) -> Option<Fixes> {
        let trials = fixes::Trials {
            input: &self.input,
            scenario: self.scenario.as_ref()?,
            trace: &self.analysis.report.as_ref()?.trace,
            pod,
            pace,
        };
        trials.run().await
    }

    /// Where the object that the run used is written.
    pub fn span_of(&self, kind: Kind, key: Key) -> Option<Span> {
        let mut objects = self.scenario.as_ref()?.objects.iter();
        let object = objects.find(|it| it.kind() == kind && it.metadata().key() == key)?;
        object.metadata().span
    }

    pub fn configure(&self, change: ProfileChange) -> Option<Fix> {
        change.fix(&self.input.files, self.scenario.as_ref()?)
    }

    pub fn cluster_at(&self, time: SimTime) -> Option<ClusterView> {
        at_once(self.cluster_at_paced(time, &Pace::default()))
    }

    pub async fn cluster_at_paced(&self, time: SimTime, pace: &Pace) -> Option<ClusterView> {
        let mut sim = Sim::new(self.scenario.as_ref()?);
        sim.run_until_paced(time, pace).await;
        Some(cluster::view(&sim, time))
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
