//! The way into the engine, for the command, the page's worker and other programs.
//!
//! ```
//! use schedlab::base::SourceFile;
//! use schedlab::session::Session;
//!
//! let text = "
//! kind: Node
//! metadata: {name: small}
//! status: {allocatable: {cpu: 1, memory: 4Gi, pods: 10}}
//! ---
//! kind: Pod
//! metadata: {name: web}
//! spec: {containers: [{name: app, image: nginx, resources: {requests: {cpu: 2}}}]}
//! ";
//! let session = Session::open(vec![SourceFile::new("cluster.yaml", text)]);
//! let report = session.analysis().report.as_ref().expect("nothing is refused");
//! assert!(report.trace.pods[0].is_pending());
//!
//! let first_attempt = session.inspect(0, 0).expect("web was tried");
//! assert_eq!(first_attempt.detail.refusals[0].objections[0].reason, "Insufficient cpu");
//! ```

#[cfg(all(target_arch = "wasm32", feature = "ui"))]
mod page;
mod run;

use std::rc::Rc;

pub use run::Run;

pub use crate::analysis::Input;
use crate::analysis::{Fixes, Inquiry, Variations, check_expectations, worse_outage};
use crate::api::{Key, Kind};
use crate::base::{Fix, Order, Pace, SimTime, SourceFile, Span, Sym, at_once};
use crate::framework::Descriptor;
use crate::lint::suspended::offer_to_resume;
use crate::load::evidence::Evidence;
use crate::load::{Loader, Options};
use crate::report::{
    Analysis, ClusterView, Inspection, Report, cluster, effective, pod_verdict, profile,
    profile_views, verdict, whole_verdict,
};
use crate::scenario::{ProfileChange, Scenario};
use crate::sim::{Sim, Start};
use crate::trace::Folds;
use crate::yaml::apply;

const CANNOT_EDIT: &str = "The grid cannot safely edit this part of the config: it is shared \
    through an anchor, or the config is a quoted string or a scheduler's printout. \
    Change the text instead.";

/// One scenario, run once, and replayed whenever someone looks closer.
pub struct Session {
    scenario: Option<Scenario>,
    analysis: Analysis,
    input: Input,
    evidence: Option<Evidence>,
    pub(crate) folds: Folds,
    start: Option<Rc<Start>>,
}

impl Session {
    pub fn open(files: Vec<SourceFile>) -> Self {
        Self::open_with(files, Options::default())
    }

    pub fn open_with(files: Vec<SourceFile>, options: Options) -> Self {
        Self::open_with_plugins(files, options, Vec::new())
    }

    /// The config may also enable `plugins`. `examples/custom_plugin.rs` has one.
    pub fn open_with_plugins(
        files: Vec<SourceFile>,
        options: Options,
        plugins: Vec<Descriptor>,
    ) -> Self {
        let input = Input {
            files,
            options,
            loader: (plugins.into_iter()).fold(Loader::default(), Loader::with_plugin),
        };
        at_once(Self::open_paced(input, &Pace::default()))
    }

    pub async fn open_paced(input: Input, pace: &Pace) -> Self {
        Self::open_observed(input, None, pace, |sim| sim, &mut |_| {}).await
    }

    /// `set_up` is given the run before it starts. `observe` is shown it once it has ended, since
    /// the session does not keep it. It is quicker if `earlier` had the same objects.
    pub(crate) async fn open_observed(
        input: Input,
        earlier: Option<&Self>,
        pace: &Pace,
        set_up: fn(Sim) -> Sim,
        observe: &mut dyn FnMut(&Sim),
    ) -> Self {
        let ((scenario, mut diagnostics), evidence) = input.load_with_evidence();
        let (mut result, mut folds, mut start) = (None, Folds::default(), None);
        if let Some(scenario) = &scenario {
            start = earlier.and_then(|it| it.start_shared_with(scenario));
            let mut sim = set_up(match &start {
                Some(start) => Sim::from_start(scenario, Some(start)),
                None => {
                    let (sim, recorded) = Sim::recording_start(scenario);
                    start = recorded.map(Rc::new);
                    sim
                }
            });
            sim.run_paced(pace).await;
            observe(&sim);
            folds.clone_from(sim.folds());
            let mut warnings = sim.warnings().to_vec();
            offer_to_resume(&mut warnings, &scenario.objects, &input.files);
            diagnostics.extend(warnings);
            diagnostics.extend(worse_outage(scenario, &sim, pace).await);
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
            evidence,
            folds,
            start,
        }
    }

    fn start_shared_with(&self, other: &Scenario) -> Option<Rc<Start>> {
        let is_shared = Start::is_shared(self.scenario.as_ref()?, other);
        self.start.clone().filter(|_| is_shared)
    }

    /// The run at time 0.
    fn replay(&self) -> Option<Sim<'_>> {
        Some(Sim::from_start(self.scenario.as_ref()?, self.start.as_deref()).folding_repeats())
    }

    /// The messages and logged scores in the input, explained. With no nodes there is only this.
    pub fn evidence(&self) -> Option<&Evidence> {
        self.evidence.as_ref()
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
        let mut sim = self.replay()?.focused_on(focus);
        let earlier = self.folds.number(pod, attempt) - 1;
        let mut detail = sim.inspect_paced(pod as u32, earlier as u32, pace).await?;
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

    /// The changes that mend the pod's workload. `None` unless the pod ends Pending.
    pub fn fixes(&self, pod: usize) -> Option<Fixes> {
        at_once(self.fixes_paced(pod, &Pace::default()))
    }

    pub async fn fixes_paced(&self, pod: usize, pace: &Pace) -> Option<Fixes> {
        let pods = &self.analysis.report.as_ref()?.trace.pods;
        let pod = pods.get(pod).filter(|it| it.is_pending())?;
        Some(self.inquiry()?.fixes(pod.name, pace).await)
    }

    /// For triage, maintenance and capacity. `None` if the scenario is refused.
    pub fn inquiry(&self) -> Option<Inquiry<'_>> {
        let mut inquiry = Inquiry::new(
            &self.input,
            self.scenario.as_ref()?,
            &self.analysis.diagnostics,
        );
        (inquiry.edits_in_place, inquiry.start) = (true, self.start.as_deref());
        Some(inquiry)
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

    /// As [`Self::configure`], but for a change that gets the config refused, since a refused
    /// config has no grid to switch it back in. The error says why the change is not made.
    pub fn try_configure(&self, change: ProfileChange) -> Result<Fix, String> {
        let Input {
            files,
            options,
            loader,
        } = &self.input;
        let fix = self.configure(change).ok_or(CANNOT_EDIT)?;
        let changed = apply(files, &fix.edits).ok_or(CANNOT_EDIT)?;
        let (_, diagnostics) = loader.for_trials().load(&changed, *options);
        match diagnostics.into_iter().find(|it| it.is_error()) {
            Some(refusal) => Err(format!(
                "kube-scheduler would not start with that: {}",
                refusal.message
            )),
            None => Ok(fix),
        }
    }

    pub fn cluster_at(&self, time: SimTime) -> Option<ClusterView> {
        at_once(self.cluster_at_paced(time, &Pace::default()))
    }

    pub async fn cluster_at_paced(&self, time: SimTime, pace: &Pace) -> Option<ClusterView> {
        Some(cluster::view(&self.run_until(time, pace).await?, time))
    }

    async fn run_until(&self, time: SimTime, pace: &Pace) -> Option<Sim<'_>> {
        let mut sim = self.replay()?;
        sim.run_until_paced(time, pace).await;
        Some(sim)
    }
}

fn report(scenario: &Scenario, sim: &Sim, variations: Variations) -> Report {
    let (header, trace) = (&scenario.header, sim.trace());
    Report {
        title: header.title.clone(),
        description: header.description.clone(),
        kubernetes: header.release.patch_version(),
        node_count: sim.cluster().order().len() as u32,
        verdict: whole_verdict(sim),
        pod_verdicts: (trace.pods.iter().enumerate())
            .map(|(index, pod)| verdict::verdict_after(sim.folds().attempts(index, pod), pod))
            .collect(),
        profiles: profile_views(scenario),
        plugins: profile::known_plugins(scenario),
        effective_config: effective::effective_config(scenario),
        expectations: check_expectations(&header.expectations, sim),
        trace: trace.clone(),
        variations,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::is_interned;

    #[test]
    fn the_message_of_a_failed_preemption_is_not_interned() {
        let text = "kind: Node\nmetadata: {name: full}\n---\n\
            kind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: app, image: nginx}]}";
        let session = Session::open(vec![SourceFile::new("", text)]);
        let trace = &session.analysis().report.as_ref().unwrap().trace;
        let message = trace.pods[0].attempts[0].message.as_ref().unwrap();
        let (_, summary) = message.split_once("preemption: ").unwrap();
        assert!(summary.starts_with("0/1 nodes") && is_interned("full"));
        assert!(!is_interned(summary) && !is_interned(&format!("preemption: {summary}")));
    }
}
