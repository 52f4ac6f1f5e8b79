//! What a running kube-scheduler holds, and the steps that it takes.

use std::collections::VecDeque;
use std::rc::Rc;

use super::assumed::{AssumedPods, BindingTimer};
use super::journal::Journal;
use super::own_writes::OwnWrite;
use super::retries::Retries;
use super::{Scheduler, known_bugs};
use crate::api::Key;
use crate::base::{Point, Problem, SharedMap, SimTime, Sym};
use crate::cel::Runtime;
use crate::cluster::{Change, Cluster};
use crate::config::{Catalog, Config, Ties};
use crate::devices::has_taint_rules;
use crate::features::Release;
use crate::framework::{Framework, Lens};
use crate::plugins::Registry;
use crate::queue::{Now, Queue};
use crate::trace::{AttemptDetail, Held};

const MAX_ATTEMPTS: u32 = 1_000_000;

/// What the scheduler has done or needs that concerns the rest of the cluster.
pub(crate) enum Output {
    /// The controllers are to hear of this.
    Changed(Change),
    SetTimer(SimTime, BindingTimer),
    /// The claim is to be bound to this volume, or to a new one for the node.
    BindClaim {
        claim: Key,
        volume: Option<Sym>,
        node: Sym,
    },
    Warning(Problem),
    /// A limit is reached. The text names it.
    CutShort(String),
}

/// A config's profiles, with their plugins started.
pub(crate) struct Profiles {
    frameworks: Vec<Rc<Framework>>,
    runtime: Rc<Runtime>,
}

impl Profiles {
    pub fn start(config: &Config, catalog: &Catalog, registry: &Registry) -> Self {
        let runtime = Rc::new(Runtime::with_budget_factor(catalog.cel_budget_factor));
        Self {
            frameworks: registry.start_profiles(catalog, config, &runtime),
            runtime,
        }
    }

    pub(super) fn named(&self, scheduler_name: Sym) -> Option<&Rc<Framework>> {
        (self.frameworks.iter()).find(|framework| framework.scheduler_name == scheduler_name)
    }
}

/// A pod that is or was pending, and still exists.
#[derive(Clone)]
pub(super) struct KnownPod {
    /// Its number in the queue and in the trace.
    pub id: u32,
    pub attempts: u32,
    /// The message of its latest failure, which is in its PodScheduled condition.
    pub message: Option<String>,
}

pub(crate) struct KubeScheduler {
    /// The scheduler's cache. Nothing lags here, so it is the API server's store too.
    pub cluster: Cluster,
    pub now: SimTime,
    /// Breaks ties.
    pub seed: u64,
    pub ties: Ties,
    pub journal: Journal,
    pub outbox: VecDeque<Output>,
    pub(super) profiles: Profiles,
    pub(super) algorithm: Scheduler,
    pub(super) queue: Queue,
    pub(super) pods: SharedMap<Sym, KnownPod>,
    pub(super) assumed: AssumedPods,
    pub(super) own_writes: Vec<OwnWrite>,
    pub(super) retries: Retries,
}

impl KubeScheduler {
    pub fn new(
        config: &Config,
        catalog: &Catalog,
        registry: &Registry,
        release: Release,
        seed: u64,
    ) -> Self {
        let profiles = Profiles::start(config, catalog, registry);
        let bugs = known_bugs::in_config(config, release);
        let mut cluster = Cluster::new(release);
        if has_taint_rules(release) {
            (cluster.device_taint_rules).clone_from(&catalog.device_taint_rules);
        }
        Self {
            cluster,
            now: SimTime::ZERO,
            seed,
            ties: catalog.ties.clone(),
            journal: Journal::default(),
            outbox: bugs.map(|bug| Output::Warning(bug.into())).collect(),
            queue: Queue::new(config, profiles.frameworks[0].clone()),
            profiles,
            algorithm: Scheduler::default(),
            pods: SharedMap::default(),
            assumed: AssumedPods::default(),
            own_writes: Vec::new(),
            retries: Retries::new(registry.reads_clock()),
        }
    }

    /// A copy that shares nothing mutable with this one, and uses the newly started `profiles`.
    /// `None` while a pod is assumed, since the state of its plugins cannot be copied.
    pub fn fork(&self, mut profiles: Profiles, journal: Journal) -> Option<Self> {
        if !self.assumed.is_empty() {
            return None;
        }
        for (new, old) in profiles
            .frameworks
            .iter_mut()
            .zip(&self.profiles.frameworks)
        {
            Rc::get_mut(new)?.copy_memory_of(old);
        }
        self.cluster.tidy_tallies();
        Some(Self {
            cluster: self.cluster.clone(),
            now: self.now,
            seed: self.seed,
            ties: self.ties.clone(),
            journal,
            outbox: VecDeque::new(),
            queue: self.queue.fork(&profiles.frameworks),
            profiles,
            algorithm: self.algorithm.clone(),
            pods: self.pods.clone(),
            assumed: AssumedPods::default(),
            own_writes: self.own_writes.clone(),
            retries: self.retries.clone(),
        })
    }

    /// Tries the next pod, or else hears of its own writes. False if there is nothing to do.
    pub fn step(&mut self) -> bool {
        if let Some(pod) = self.with_queue(Queue::pop) {
            self.schedule_one(pod);
        } else if self.own_writes.is_empty() {
            return false;
        } else {
            let writes = std::mem::take(&mut self.own_writes);
            self.hear_of(writes);
        }
        true
    }

    /// Puts the expressions' faults, and any limit that has been reached, in the outbox.
    pub fn check_health(&mut self) {
        let runtime = &self.profiles.runtime;
        let faults = runtime.take_faults().into_iter();
        self.outbox
            .extend(faults.map(|fault| Output::Warning(fault.into())));
        let limit = runtime.limit_reached().or_else(|| {
            (self.attempts() >= MAX_ATTEMPTS)
                .then(|| format!("the run reached {MAX_ATTEMPTS} attempts"))
        });
        self.outbox.extend(limit.map(Output::CutShort));
    }

    pub fn attempts(&self) -> u32 {
        self.retries.attempts
    }

    /// Sets the count that the limit on a run's attempts goes by.
    pub fn set_attempts(&mut self, attempts: u32) {
        self.retries.attempts = attempts;
    }

    /// When a backoff next ends, or the flush next has a pod to move.
    pub fn next_flush(&self) -> Option<SimTime> {
        self.queue.next_flush()
    }

    pub fn advance_to(&mut self, time: SimTime) {
        self.now = time;
        let flushed = self.with_queue(Queue::flush);
        self.journal.flushed(time, flushed);
    }

    pub fn queued_pods(&self) -> Vec<Sym> {
        self.queue.pods().map(|pod| pod.entry.info.name).collect()
    }

    /// The pod stays Pending, and is not tried again.
    pub fn dequeue(&mut self, pod: Sym) {
        self.with_queue(|queue, now| queue.remove(pod, now));
    }

    /// Lends out the queue, and writes its moves into the trace.
    pub(super) fn with_queue<T>(&mut self, act: impl FnOnce(&mut Queue, Now) -> T) -> T {
        let (cluster, time) = (&self.cluster, self.now);
        let result = act(&mut self.queue, Now { cluster, time });
        for step in self.queue.take_moves() {
            if step.gate.is_some() {
                self.retries.record_outcome(step.pod, true);
            }
            self.journal.moved(time, step);
        }
        result
    }

    pub(super) fn warn(&mut self, warning: impl Into<Problem>) {
        self.outbox.push_back(Output::Warning(warning.into()));
    }

    /// Whether the attempt that the journal watches has begun and ended.
    pub fn has_finished_watched_attempt(&self) -> bool {
        let watch = self.journal.watch.as_ref();
        watch.is_some_and(|watch| watch.lens.is_some() && self.assumed.get(watch.pod).is_none())
    }

    /// All that happened in the watched attempt, or why a pod was never tried.
    pub fn take_watched_attempt(&mut self) -> Option<AttemptDetail> {
        let watch = self.journal.watch.take()?;
        let untried = || {
            self.lens_on_untried(watch.pod)
                .filter(|_| watch.attempt == 1)
        };
        let lens = watch.lens.or_else(untried)?;
        lens.explain_rest(Point::PreEnqueue..=Point::PostBind, || {
            "the run ended first".to_owned()
        });
        lens.detail()
    }

    fn lens_on_untried(&self, id: u32) -> Option<Lens> {
        let pod = self.journal.trace.pods.get(id as usize)?;
        let framework = self.profiles.named(pod.scheduler_name);
        let lens = Lens::open(framework.unwrap_or(&self.profiles.frameworks[0]));
        if let Some(queued) = self.queue.pods().find(|queued| queued.id == id) {
            queued.report_calls(&lens);
        }
        lens.explain_rest(Point::PreEnqueue..=Point::PostBind, || match &pod.held {
            Some(Held::OtherScheduler) => {
                format!("the pod names another scheduler, {}", pod.scheduler_name)
            }
            Some(Held::NotSimulated(_)) => "the pod is not simulated".to_owned(),
            _ => "the pod was never taken from the queue".to_owned(),
        });
        Some(lens)
    }
}
