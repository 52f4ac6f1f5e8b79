//! The run loop: do all that is due, then jump the clock to what is due next.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::start::Recorder;
use super::timers::{Timer, Timers};
use crate::api::Object;
use crate::api::ResourceClaim;
use crate::base::{Diagnostic, Diagnostics, Pace, Progress, SimTime, Sym, at_once};
use crate::cluster::{Cluster, PodInfo};
use crate::controllers::{self, Context, Memory, NodeDrain, WorkloadState};
use crate::features::Release;
use crate::lint::newer::ties;
use crate::load::unknowns::disagreement;
use crate::scenario::{Command, Event, Scenario, WhatIf};
use crate::scheduler::{Journal, KubeScheduler, Profiles, Scored};
use crate::trace::{AttemptDetail, Ending, Folds, Trace};

const STEPS_BETWEEN_PAUSES: usize = 8;

pub struct Sim<'a> {
    pub(super) scenario: &'a Scenario,
    /// Those of time 0.
    pub(super) objects: &'a [Object],
    pub(super) scheduler: KubeScheduler,
    pub(super) controllers: Memory,
    pub(super) timers: Timers<'a>,
    pub(super) recorder: Recorder,
    /// Those that are still to come.
    pub(super) commands: VecDeque<Command>,
    pub(super) last_event: SimTime,
    pub(super) is_cut_short: bool,
    /// Problems that show only during the run.
    pub(super) warnings: Diagnostics,
    /// Once the run has ended: those and then the findings, with where the findings start.
    /// They are worked out when they are first read.
    final_warnings: Option<OnceCell<(Diagnostics, usize)>>,
    /// Only a trial lists them. A pod may be there several times.
    pub(crate) changed_pods: Option<Vec<Sym>>,
}

impl<'a> Sim<'a> {
    /// The cluster at time 0, with its pending pods queued and none tried.
    pub fn new(scenario: &'a Scenario) -> Self {
        Self::varied(scenario, &scenario.objects, scenario.what_if.as_ref())
    }

    /// With no controllers, as the recordings of kube-scheduler alone were made.
    #[doc(hidden)]
    pub fn without_controller_manager(scenario: &'a Scenario) -> Self {
        let mut sim = Self::empty(scenario);
        sim.controllers.has_no_controller_manager = true;
        sim.started()
    }

    /// With these in place of the scenario's own.
    pub(crate) fn varied(
        scenario: &'a Scenario,
        objects: &'a [Object],
        what_if: Option<&WhatIf>,
    ) -> Self {
        let mut sim = Self::empty(scenario);
        sim.objects = objects;
        sim.started().playing(what_if)
    }

    /// The config stays as the scenario's own release expanded it.
    pub(crate) fn on_release(scenario: &'a Scenario, release: Release) -> Self {
        (Self::empty_on(scenario, release).started()).playing(scenario.what_if.as_ref())
    }

    pub(super) fn playing(mut self, what_if: Option<&WhatIf>) -> Self {
        self.commands
            .extend(what_if.into_iter().flat_map(WhatIf::commands));
        self
    }

    /// With its events planned, and no object in the cluster yet.
    pub(super) fn empty(scenario: &'a Scenario) -> Self {
        Self::empty_on(scenario, scenario.header.release)
    }

    fn empty_on(scenario: &'a Scenario, release: Release) -> Self {
        let (config, header) = (&scenario.config, &scenario.header);
        let mut sim = Self {
            scenario,
            objects: &scenario.objects,
            commands: VecDeque::new(),
            last_event: SimTime::ZERO,
            scheduler: KubeScheduler::new(
                config,
                &scenario.catalog,
                &scenario.registry,
                release,
                header.seed,
            ),
            controllers: Memory::default(),
            timers: Timers::default(),
            recorder: Recorder::Off,
            is_cut_short: false,
            warnings: Diagnostics::default(),
            final_warnings: None,
            changed_pods: None,
        };
        for event in &header.events {
            sim.plan(Cow::Borrowed(event));
        }
        sim
    }

    fn started(mut self) -> Self {
        let pending = self.scheduler.populate(self.objects);
        self.play_time_zero(&pending);
        self.finish_step();
        self
    }

    pub(super) fn play_time_zero(&mut self, pending: &[Rc<PodInfo>]) {
        self.scheduler.enqueue_all(pending);
        controllers::start(self);
    }

    /// A copy of the run so far, to be continued with [`Self::add_event`] and [`Self::run`]. The
    /// two share their objects, and neither affects the other.
    ///
    /// `None` if a limit cut the run short, or while a pod waits at Permit or PreBind.
    pub fn fork(&self) -> Option<Self> {
        self.fork_with(self.scheduler.journal.fork())
    }

    /// A fork whose cost does not grow with the run so far. Its trace starts with only the pods
    /// that are still pending, and it lists the pods that change.
    pub(crate) fn trial(&self) -> Option<Self> {
        let mut trial = self.fork_with(self.scheduler.journal.for_trial())?;
        trial.scheduler.set_attempts(0);
        trial.controllers.forget_the_past();
        trial.changed_pods = Some(Vec::new());
        controllers::prepare_for_trials(&mut trial);
        Some(trial)
    }

    fn fork_with(&self, journal: Journal) -> Option<Self> {
        let scenario = self.scenario;
        let profiles = Profiles::start(&scenario.config, &scenario.catalog, &scenario.registry);
        Some(Self {
            scenario,
            objects: self.objects,
            commands: self.commands.clone(),
            last_event: self.last_event,
            scheduler: self
                .scheduler
                .fork(profiles, journal)
                .filter(|_| !self.is_cut_short)?,
            controllers: self.controllers.clone(),
            timers: self.timers.clone(),
            recorder: Recorder::Off,
            is_cut_short: false,
            warnings: self.warnings.clone(),
            final_warnings: None,
            changed_pods: None,
        })
    }

    /// One more event, beside the scenario's. One whose time has passed happens at once.
    pub fn add_event(&mut self, event: Event) {
        self.plan(Cow::Owned(event));
    }

    /// One more command, after the what-if's.
    pub fn add_command(&mut self, command: Command) {
        self.commands.push_back(command);
    }

    fn plan(&mut self, event: Cow<'a, Event>) {
        self.last_event = self.last_event.max(event.at);
        self.controllers.expect(&event);
        self.timers
            .set(event.at.max(self.now()), Timer::Event(event));
    }

    /// Breaks ties by this seed, in place of the scenario's.
    pub fn with_seed(mut self, seed: u64) -> Self {
        if seed != self.scheduler.seed {
            (self.scheduler.seed, self.scheduler.ties) = (seed, Default::default());
        }
        self
    }

    /// Gives this node its figures under the lens, even if it is not among the best or nearest.
    pub fn focused_on(mut self, node: Option<Sym>) -> Self {
        self.scheduler.journal.focus = node;
        self
    }

    /// Keeps every attempt's scores, at a cost of pods times nodes in memory.
    pub fn keeping_scores(mut self) -> Self {
        self.scheduler.journal.scores = Some(Default::default());
        self
    }

    /// Leaves the repeats of a long wait out of the trace. [`Self::folds`] counts them.
    pub(crate) fn folding_repeats(mut self) -> Self {
        self.scheduler.journal.folding = Some(Default::default());
        self
    }

    /// Takes none of the exact short cuts in filtering and scoring, so that tests can check them.
    #[doc(hidden)]
    pub fn without_fast_paths(mut self) -> Self {
        self.scheduler.cluster.fast_paths_off = true;
        self
    }

    /// Lets the seed decide all that real controllers leave to chance, so that tests can find the
    /// choices that those made.
    #[doc(hidden)]
    pub fn picking_at_random(mut self) -> Self {
        self.controllers.picks_at_random = true;
        self
    }

    pub fn run(mut self) -> Self {
        at_once(self.run_paced(&Pace::default()));
        self
    }

    pub async fn run_paced(&mut self, pace: &Pace) {
        self.run_while(pace, &|_, _| true).await;
        self.final_warnings = Some(OnceCell::new());
        if self.controllers.has_endless_loop() && !self.is_cut_short {
            let limit = "pods are evicted and replaced without end".to_owned();
            self.scheduler.journal.trace.ending = Ending::Limit(limit);
        }
    }

    fn warnings_at_the_end(&self) -> (Diagnostics, usize) {
        let mut warnings = self.warnings.clone();
        warnings.extend(controllers::absent_controllers(self));
        let (cluster, pods) = (self.cluster(), self.trace().pods.iter());
        let with_a_message = pods.filter(|it| it.recorded_message.is_some());
        warnings.extend(
            with_a_message.filter_map(|it| {
                disagreement(it, &cluster.pod(it.name)?.pod, cluster.order().len())
            }),
        );
        warnings.extend(ties(self.trace(), &self.scenario.config, cluster.release));
        let first_finding = warnings.len();
        warnings.extend(controllers::findings(self));
        (warnings, first_finding)
    }

    fn final_warnings(&self) -> Option<&(Diagnostics, usize)> {
        Some((self.final_warnings.as_ref()?).get_or_init(|| self.warnings_at_the_end()))
    }

    /// Stops once everything that is due at `time` has happened.
    pub fn run_until(mut self, time: SimTime) -> Self {
        at_once(self.run_until_paced(time, &Pace::default()));
        self
    }

    pub async fn run_until_paced(&mut self, time: SimTime, pace: &Pace) {
        self.run_while(pace, &|_, next| next <= time).await;
    }

    /// Replays up to the end of one attempt, counted from 0, and returns all that happened in it.
    /// For a pod that was never tried, it says why nothing was called.
    pub fn inspect(&mut self, pod: u32, attempt: u32) -> Option<AttemptDetail> {
        at_once(self.inspect_paced(pod, attempt, &Pace::default()))
    }

    pub async fn inspect_paced(
        &mut self,
        pod: u32,
        attempt: u32,
        pace: &Pace,
    ) -> Option<AttemptDetail> {
        self.scheduler.journal.watch(pod, attempt + 1);
        let is_unfinished = |sim: &Self, _| !sim.scheduler.has_finished_watched_attempt();
        self.run_while(pace, &is_unfinished).await;
        self.scheduler.take_watched_attempt()
    }

    pub fn trace(&self) -> &Trace {
        &self.scheduler.journal.trace
    }

    pub(crate) fn folds(&self) -> &Folds {
        (self.scheduler.journal.folding.as_ref()).map_or(Folds::none(), |it| &it.folds)
    }

    pub fn cluster(&self) -> &Cluster {
        &self.scheduler.cluster
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        self.final_warnings().map_or(&self.warnings, |(all, _)| all)
    }

    /// The last of the warnings, once the run has ended: how a drain went, and what the controllers
    /// could not finish. No list of pods shows these, so they are part of the result.
    pub fn findings(&self) -> &[Diagnostic] {
        self.final_warnings()
            .map_or(&[], |(all, first)| &all[*first..])
    }

    pub fn workloads(&self) -> Vec<WorkloadState> {
        controllers::workload_states(self)
    }

    /// In the order in which they were named.
    pub fn drained_nodes(&self) -> impl Iterator<Item = &NodeDrain> {
        self.controllers.drained_nodes()
    }

    pub fn scores(&self, pod: usize, attempt: usize) -> Option<&Scored> {
        let scores = self.scheduler.journal.scores.as_ref()?;
        scores.get(&(pod as u32, attempt)).map(AsRef::as_ref)
    }

    /// The ResourceClaims of a pod of the trace, as they were when it was bound.
    pub(crate) fn resource_claims(&self, pod: usize) -> &[Rc<ResourceClaim>] {
        let claims = self.scheduler.journal.resource_claims.get(&(pod as u32));
        claims.map_or(&[], AsRef::as_ref)
    }

    /// The names of the pods in a queue, and of those that are assumed on a node.
    pub fn pending(&self) -> (Vec<Sym>, Vec<Sym>) {
        (self.scheduler.queued_pods(), self.scheduler.assumed_pods())
    }

    /// `go_on` is asked before each step, with the time of that step.
    async fn run_while(&mut self, pace: &Pace, go_on: &dyn Fn(&Self, SimTime) -> bool) {
        while (0..STEPS_BETWEEN_PAUSES).all(|_| self.take_step(go_on)) {
            pace.pause_if_due(self.progress()).await;
        }
    }

    /// Once every pod has been tried, the clock says more.
    fn progress(&self) -> Progress {
        let (pods, tried) = (self.trace().pods.len() as u32, self.scheduler.attempts());
        let [now, horizon] = [self.now(), self.horizon()].map(|it| it.seconds() as u32);
        match tried > pods && now < horizon {
            true => Progress::Scheduling(now, horizon),
            false => Progress::Scheduling(tried.min(pods), pods),
        }
    }

    /// False if there is no step to take.
    fn take_step(&mut self, go_on: &dyn Fn(&Self, SimTime) -> bool) -> bool {
        if self.is_cut_short || !go_on(self, self.now()) {
            return false;
        }
        match self.timers.pop_due(self.now()) {
            Some(Timer::Event(event)) => self.apply_event(&event, false),
            Some(Timer::Sync(controller, key)) => controller.sync(key, self),
            Some(Timer::Binding(timer)) => self.scheduler.fire(timer),
            None if self.scheduler.step() => {}
            None if self.play_command() => {}
            None => match self.next_moment().filter(|&next| go_on(self, next)) {
                Some(next) => self.scheduler.advance_to(next),
                None => return false,
            },
        }
        self.finish_step();
        true
    }

    pub(super) fn finish_step(&mut self) {
        self.scheduler.check_health();
        self.empty_outbox();
    }

    /// When something next happens, or `None` if the run is over.
    fn next_moment(&mut self) -> Option<SimTime> {
        let for_command =
            Some(self.rests_from()).filter(|&it| it > self.now() && !self.commands.is_empty());
        let due = [
            self.timers.next_time(),
            self.scheduler.next_flush(),
            for_command,
        ];
        let next = (due.into_iter().flatten().min()).filter(|&next| next > self.now())?;
        if next <= self.scenario.header.until
            || self.timers.has_changes_ahead()
            || for_command.is_some()
        {
            return Some(next);
        }
        if !self.scheduler.may_progress() {
            return None;
        }
        if let Some(limit) = self.scheduler.patience_exceeded_at(next) {
            self.cut_short(limit);
            return None;
        }
        Some(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::SourceFile;
    use crate::load::load;

    #[test]
    fn a_run_is_cut_short_at_a_million_attempts() {
        let text = "{kind: Deployment, metadata: {name: web}, \
            spec: {replicas: 5, template: {spec: {containers: [{name: app}]}}}}";
        let scenario = load(&[SourceFile::new("", text)], Default::default()).0;
        let mut sim = Sim::new(scenario.as_ref().unwrap());
        sim.scheduler.set_attempts(999_997);
        let trace = sim.run().trace().clone();
        let limit = "the run reached 1000000 attempts".to_owned();
        assert_eq!(trace.ending, Ending::Limit(limit));
        assert_eq!(trace.pods.iter().flat_map(|it| &it.attempts).count(), 3);
    }
}
