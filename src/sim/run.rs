//! The run loop: do all that is due, then jump the clock to what is due next.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::attempt::InFlight;
use super::echoes::Echo;
use super::journal::{Journal, Scored};
use super::timers::{Timer, Timers};
use super::workloads::Workloads;
use crate::base::{Diagnostic, Diagnostics, Pace, Point, Progress, SimTime, Sym, at_once};
use crate::cluster::{Change, Cluster};
use crate::framework::{Framework, Lens};
use crate::queue::{Now, Queue, QueuedPod};
use crate::scenario::Scenario;
use crate::scheduler::Scheduler;
use crate::script::Runtime;
use crate::trace::{AttemptDetail, Ending, Held, Trace};

pub(super) const MAX_ATTEMPTS_PER_POD: u32 = 1_000;
const MAX_ATTEMPTS: u32 = 1_000_000;
/// Pods that keep failing in new ways are followed for this long after the last lasting change.
const PATIENCE: SimTime = SimTime::from_seconds(20 * 60);

const STEPS_BETWEEN_PAUSES: usize = 8;

pub struct Sim<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) seed: u64,
    pub(super) frameworks: Vec<Rc<Framework>>,
    runtime: Rc<Runtime>,
    pub(super) cluster: Cluster,
    pub(super) queue: Queue,
    pub(super) scheduler: Scheduler,
    pub(super) timers: Timers,
    pub(super) workloads: Workloads,
    pub(super) journal: Journal,
    pub(super) now: SimTime,
    /// The index in the trace of each pod that is or was pending, and still exists.
    pub(super) ids: FxHashMap<Sym, u32>,
    /// The pods that are assumed on a node and not yet bound.
    pub(super) in_flight: BTreeMap<u32, InFlight>,
    /// The events that those pods are missing.
    pub(super) missed: Vec<Change>,
    /// The scheduler's own writes, which it has yet to hear of.
    pub(super) echoes: Vec<Echo>,
    /// How many lasting changes the cluster has had, and when the latest was.
    pub(super) version: (u64, SimTime),
    /// For each pod whose next attempt would repeat its last, the version at which that holds.
    pub(super) futile_at: FxHashMap<u32, u64>,
    pub(super) attempts: u32,
    /// The pod and attempt under the lens, and the lens once that attempt has begun.
    pub(super) watched: Option<((u32, u32), Option<Lens>)>,
    /// A node whose figures the lens is to have, however far it is from the best.
    pub(super) focus: Option<Sym>,
    /// Problems that show only during the run.
    pub(super) warnings: Diagnostics,
}

impl<'a> Sim<'a> {
    /// The cluster at time 0, with its pending pods queued and none tried.
    pub fn new(scenario: &'a Scenario) -> Self {
        let runtime = Rc::new(Runtime::default());
        let frameworks = scenario.registry.frameworks(&scenario.config, &runtime);
        let mut sim = Self {
            scenario,
            seed: scenario.header.seed,
            cluster: Cluster::new(scenario.header.release),
            queue: Queue::new(&scenario.config, frameworks[0].clone()),
            frameworks,
            runtime,
            scheduler: Scheduler::default(),
            timers: Timers::default(),
            workloads: Workloads::default(),
            journal: Journal::default(),
            now: SimTime::ZERO,
            ids: FxHashMap::default(),
            in_flight: BTreeMap::new(),
            missed: Vec::new(),
            echoes: Vec::new(),
            version: (0, SimTime::ZERO),
            futile_at: FxHashMap::default(),
            attempts: 0,
            watched: None,
            focus: None,
            warnings: Diagnostics::default(),
        };
        for (index, event) in scenario.header.events.iter().enumerate() {
            sim.timers.set(event.at, Timer::Event(index));
        }
        sim.note_bugs_in_config();
        sim.populate();
        sim.start_workloads();
        sim.warnings.extend(sim.runtime.take_faults());
        sim
    }

    /// Breaks ties by this seed, in place of the scenario's.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Gives this node its figures under the lens, even if it is not among the best or nearest.
    pub fn focused_on(mut self, node: Option<Sym>) -> Self {
        self.focus = node;
        self
    }

    /// Keeps every attempt's scores, at a cost of pods times nodes in memory.
    pub fn keeping_scores(mut self) -> Self {
        self.journal.scores = Some(FxHashMap::default());
        self
    }

    pub fn run(mut self) -> Self {
        at_once(self.run_paced(&Pace::default()));
        self
    }

    pub async fn run_paced(&mut self, pace: &Pace) {
        self.run_while(pace, &|_, _| true).await;
        self.report_stalled_workloads();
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
        self.watched = Some(((pod, attempt + 1), None));
        let is_unfinished = |sim: &Self, _| {
            !matches!(sim.watched, Some((_, Some(_)))) || sim.in_flight.contains_key(&pod)
        };
        self.run_while(pace, &is_unfinished).await;
        let lens = match self.watched.take() {
            Some((_, Some(lens))) => lens,
            _ if attempt == 0 => self.lens_on_untried(pod)?,
            _ => return None,
        };
        lens.explain_rest(Point::PreEnqueue..=Point::PostBind, || {
            "the run ended first".to_owned()
        });
        lens.detail()
    }

    fn lens_on_untried(&self, id: u32) -> Option<Lens> {
        let pod = self.trace().pods.get(id as usize)?;
        let lens = Lens::open(
            self.framework_for(pod.scheduler_name)
                .unwrap_or(&self.frameworks[0]),
        );
        self.queue
            .pods()
            .filter(|queued| queued.id == id)
            .for_each(|queued| queued.report_calls(&lens));
        lens.explain_rest(Point::PreEnqueue..=Point::PostBind, || match &pod.held {
            Some(Held::OtherScheduler) => {
                format!("the pod names another scheduler, {}", pod.scheduler_name)
            }
            Some(Held::NotSimulated(_)) => "the pod is not simulated".to_owned(),
            _ => "the pod was never taken from the queue".to_owned(),
        });
        Some(lens)
    }

    pub fn trace(&self) -> &Trace {
        &self.journal.trace
    }

    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    pub fn scores(&self, pod: usize, attempt: usize) -> Option<&Scored> {
        self.journal.scores.as_ref()?.get(&(pod as u32, attempt))
    }

    /// The names of the pods in a queue, and of those that are assumed on a node.
    pub fn pending(&self) -> (Vec<Sym>, Vec<Sym>) {
        (
            self.queue.pods().map(|pod| pod.entry.info.name).collect(),
            self.in_flight
                .values()
                .map(|flight| flight.info.name)
                .collect(),
        )
    }

    pub(super) fn framework_for(&self, scheduler_name: Sym) -> Option<&Rc<Framework>> {
        self.frameworks
            .iter()
            .find(|framework| framework.scheduler_name == scheduler_name)
    }

    /// Lends out the queue, and writes its moves into the trace.
    pub(super) fn with_queue<T>(&mut self, act: impl FnOnce(&mut Queue, Now) -> T) -> T {
        let result = act(
            &mut self.queue,
            Now {
                cluster: &self.cluster,
                time: self.now,
            },
        );
        for step in self.queue.take_moves() {
            if step.gate.is_some() && !self.scenario.registry.reads_clock() {
                self.futile_at.insert(step.pod, self.version.0);
            }
            self.journal.moved(self.now, step);
        }
        result
    }

    /// `go_on` is asked before each step, with the time of that step.
    async fn run_while(&mut self, pace: &Pace, go_on: &dyn Fn(&Self, SimTime) -> bool) {
        while (0..STEPS_BETWEEN_PAUSES).all(|_| self.take_step(go_on)) {
            let pods = self.trace().pods.len() as u32;
            pace.pause_if_due(Progress::Scheduling(self.attempts.min(pods), pods))
                .await;
        }
    }

    /// False if there is no step to take.
    fn take_step(&mut self, go_on: &dyn Fn(&Self, SimTime) -> bool) -> bool {
        if !go_on(self, self.now) || self.trace().ending != Ending::Settled {
            return false;
        }
        if let Some(timer) = self.timers.pop_due(self.now) {
            self.fire(timer);
        } else if let Some(pod) = self.with_queue(Queue::pop) {
            self.schedule_one(pod);
        } else if !self.echoes.is_empty() {
            let echoes = std::mem::take(&mut self.echoes);
            self.deliver(echoes);
        } else {
            let Some(next) = self.next_moment().filter(|&next| go_on(self, next)) else {
                return false;
            };
            self.now = next;
            let flushed = self.with_queue(Queue::flush);
            let decisions = flushed
                .into_iter()
                .map(|pod| (pod, true, "it had waited five minutes for an event"))
                .collect();
            self.journal.event(
                self.now,
                || "Five-minute flush of unschedulable pods".to_owned(),
                None,
                true,
                decisions,
            );
        }
        self.warnings.extend(self.runtime.take_faults());
        if let Some(limit) = self.runtime.limit_reached() {
            self.journal.trace.ending = Ending::Limit(limit);
        } else if self.attempts >= MAX_ATTEMPTS {
            self.journal.trace.ending =
                Ending::Limit(format!("the run reached {MAX_ATTEMPTS} attempts"));
        }
        true
    }

    /// When something next happens, or `None` if the run is over.
    fn next_moment(&mut self) -> Option<SimTime> {
        let next = self
            .timers
            .next_time()
            .into_iter()
            .chain(self.queue.next_flush())
            .min()
            .filter(|&next| next > self.now)?;
        if next <= self.scenario.header.until || self.timers.has_changes_ahead() {
            return Some(next);
        }
        let now = Now {
            cluster: &self.cluster,
            time: self.now,
        };
        // Only a change to the pod itself lifts its schedulingGates.
        let can_leave = |pod: &&QueuedPod| {
            (pod.gate.as_ref()).is_none_or(|(plugin, _)| *plugin != "SchedulingGates")
        };
        let may_differ = self.queue.pods().filter(can_leave).any(|pod| {
            self.futile_at.get(&pod.id) != Some(&self.version.0)
                || self.queue.backoff_is_growing(pod, now)
        });
        if !may_differ && self.in_flight.is_empty() {
            return None;
        }
        if next > self.version.1 + PATIENCE {
            let is_gated = |pod: &QueuedPod| pod.gate.is_some();
            let what = match self.in_flight.is_empty() && self.queue.pods().all(is_gated) {
                true => "a PreEnqueue plugin that reads the clock was still holding pods",
                false => "pods were still being retried",
            };
            self.journal.trace.ending = Ending::Limit(format!(
                "{what} {PATIENCE} after the last change to the cluster"
            ));
            return None;
        }
        Some(next)
    }

    fn fire(&mut self, timer: Timer) {
        match timer {
            Timer::Event(index) => self.apply_event(&self.scenario.header.events[index]),
            Timer::Terminated(pod) => self.finish_termination(pod),
            Timer::BindClaim {
                claim,
                volume,
                node,
            } => self.bind_claim(claim, volume, node),
            Timer::CreateClaims(pod) => self.create_ephemeral_claims(pod),
            Timer::Sync(workload) => self.sync(workload),
            Timer::PermitTimeout(waiter, plugin) => self.time_out(waiter, plugin),
            Timer::PermitAllowed(waiter, plugin) => self.allow_waiter(waiter, plugin),
            Timer::Resume(waiter, setback) => self.resume(waiter, setback),
        }
    }
}
