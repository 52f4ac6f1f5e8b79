//! Writes the trace. Nothing here is read back to make a decision.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Choice;
use super::folding::Folding;
use crate::api::ResourceClaim;
use crate::base::{SimTime, Span, Sym};
use crate::cluster::{Cluster, PodInfo};
use crate::framework::{Lens, ScoreTable};
use crate::queue::{Decision, Move, Offered, QueuedPod};
use crate::sym;
use crate::trace::*;

/// Beyond this many events, a consequence that woke no pod is not recorded.
const MAX_QUIET_EVENTS: usize = 500;

/// The scores of one attempt, with the nodes that they are for.
pub struct Scored {
    pub nodes: Vec<Sym>,
    pub table: ScoreTable,
}

/// The attempt that is recorded in full.
pub(crate) struct Watch {
    pub pod: u32,
    /// Counted from 1.
    pub attempt: u32,
    /// Once the attempt has begun.
    pub lens: Option<Lens>,
}

#[derive(Default)]
pub(crate) struct Journal {
    pub trace: Trace,
    /// By pod and attempt, if they are kept.
    pub scores: Option<FxHashMap<(u32, usize), Rc<Scored>>>,
    /// By pod: the ResourceClaims with which it was bound, if it has any.
    pub resource_claims: FxHashMap<u32, Rc<[Rc<ResourceClaim>]>>,
    /// `None` if the trace is to have every attempt.
    pub folding: Option<Folding>,
    pub(super) watch: Option<Watch>,
    /// A node whose figures the lens is to have, however far it is from the best.
    pub focus: Option<Sym>,
    /// The message of each pod's FailedScheduling series, while its object has not changed.
    series: FxHashMap<u32, String>,
    /// A pod's id is its index in a whole trace. A trial's trace starts with just these pods, and
    /// goes on with those from `first_new` on.
    carried: Vec<u32>,
    first_new: u32,
}

impl Journal {
    pub fn fork(&self) -> Self {
        Self {
            trace: self.trace.clone(),
            scores: self.scores.clone(),
            resource_claims: self.resource_claims.clone(),
            folding: self.folding.clone(),
            watch: None,
            focus: self.focus,
            series: self.series.clone(),
            carried: self.carried.clone(),
            first_new: self.first_new,
        }
    }

    /// Its trace has no events yet, and only the pods that are still pending.
    pub fn for_trial(&self) -> Self {
        let pods = &self.trace.pods;
        let pending = Vec::from_iter((0..pods.len()).filter(|&it| pods[it].is_pending()));
        let carried = Vec::from_iter(pending.iter().map(|&index| self.id_at(index)));
        let series = |id: &u32| Some((*id, self.series.get(id)?.clone()));
        Self {
            trace: Trace {
                pods: pending.iter().map(|&index| pods[index].clone()).collect(),
                ended_at: self.trace.ended_at,
                ending: self.trace.ending.clone(),
                ..Trace::default()
            },
            folding: self.folding.as_ref().map(|it| it.of_pods(&pending)),
            series: carried.iter().filter_map(series).collect(),
            carried,
            first_new: self.id_at(pods.len()),
            ..Self::default()
        }
    }

    fn id_at(&self, index: usize) -> u32 {
        let new = || self.first_new + (index - self.carried.len()) as u32;
        self.carried.get(index).copied().unwrap_or_else(new)
    }

    /// `None` for a pod that was bound before this trial began.
    fn index_of(&self, id: u32) -> Option<usize> {
        match id.checked_sub(self.first_new) {
            Some(new) => Some(self.carried.len() + new as usize),
            None => self.carried.binary_search(&id).ok(),
        }
    }

    pub fn watch(&mut self, pod: u32, attempt: u32) {
        let lens = None;
        self.watch = Some(Watch { pod, attempt, lens });
    }

    fn pod(&mut self, id: u32) -> &mut PodTrace {
        let index = self.index_of(id).expect("a pending pod is in the trace");
        &mut self.trace.pods[index]
    }

    pub fn add_pod(&mut self, info: &PodInfo) -> u32 {
        let recorded = info
            .pod
            .condition("PodScheduled")
            .filter(|condition| condition.status == "False" && !condition.message.is_empty());
        self.trace.pods.push(PodTrace {
            name: info.name,
            span: info.pod.metadata.span,
            scheduler_name: info.pod.spec.scheduler_name,
            priority: info.priority,
            node: None,
            attempts: Vec::new(),
            lane: Vec::new(),
            held: None,
            condition: None,
            recorded_message: recorded.map(|condition| condition.message.clone()),
        });
        self.id_at(self.trace.pods.len() - 1)
    }

    pub fn stage(&mut self, id: u32, now: SimTime, stage: Stage) {
        let Some(index) = self.index_of(id) else {
            return;
        };
        let lane = &mut self.trace.pods[index].lane;
        if lane.last().is_none_or(|&(_, last)| last != stage) {
            lane.push((now, stage));
            self.trace.ended_at = now;
        }
    }

    pub fn moved(&mut self, now: SimTime, Move { pod, stage, gate }: Move) {
        self.stage(pod, now, stage);
        let trace = self.pod(pod);
        if gate
            .as_ref()
            .is_some_and(|(plugin, _)| *plugin == "SchedulingGates")
        {
            let message = "Scheduling is blocked due to non-empty scheduling gates".to_owned();
            trace.condition = Some(PodCondition {
                scheduled: false,
                reason: "SchedulingGated".to_owned(),
                message,
            });
        }
        trace.held = gate.map(|(plugin, message)| Held::Gated { plugin, message });
    }

    /// No queue holds the pod.
    pub fn ignored(&mut self, id: u32, now: SimTime, why: Option<Held>) {
        self.stage(id, now, Stage::Ignored);
        self.pod(id).held = why;
    }

    /// The lens is open if this is the attempt that is watched.
    pub fn begin_attempt(&mut self, pod: &QueuedPod, now: SimTime) -> Lens {
        self.stage(pod.id, now, Stage::Active);
        self.trace.ended_at = now;
        self.pod(pod.id).attempts.push(Attempt {
            time: now,
            ..Attempt::default()
        });
        let is_watched = |it: &&mut Watch| (it.pod, it.attempt) == (pod.id, pod.entry.attempts);
        let Some(watch) = self.watch.as_mut().filter(is_watched) else {
            return Lens::default();
        };
        let lens = watch.lens.insert(Lens::open(&pod.framework));
        pod.report_calls(lens);
        lens.clone()
    }

    pub fn chose(&mut self, id: u32, choice: Choice, cluster: &Cluster) {
        self.amend_attempt(id, |attempt| {
            attempt.node = Some(cluster.node(choice.node).name());
            attempt.evaluated_nodes = choice.evaluated_nodes as u32;
            attempt.feasible_nodes = choice.feasible.len() as u32;
            attempt.tied_nodes = choice.tied_nodes as u32;
        });
        let attempt = self.pod(id).attempts.len() - 1;
        if let Some(scores) = &mut self.scores {
            let nodes = choice.feasible.iter().map(|&it| cluster.node(it).name());
            let (nodes, table) = (nodes.collect(), choice.scores);
            scores.insert((id, attempt), Rc::new(Scored { nodes, table }));
        }
    }

    pub fn amend_attempt(&mut self, id: u32, amend: impl FnOnce(&mut Attempt)) {
        self.pod(id).attempts.last_mut().map(amend);
    }

    pub fn bound(&mut self, id: u32, now: SimTime, node: Sym) {
        self.stage(id, now, Stage::Bound);
        let pod = self.pod(id);
        (pod.node, pod.held) = (Some(node), None);
        pod.condition = Some(PodCondition {
            scheduled: true,
            reason: String::new(),
            message: String::new(),
        });
    }

    pub fn scheduled(&mut self, id: u32, now: SimTime, node: Sym) {
        self.bound(id, now, node);
        self.amend_attempt(id, |attempt| attempt.outcome = Outcome::Bound);
        let (name, from) = (self.pod(id).name, self.pod(id).scheduler_name);
        self.pod_event(
            now,
            name,
            sym!("Scheduled"),
            from,
            format!("Successfully assigned {name} to {node}"),
        );
    }

    /// The event recorder folds a pod's failures into one series until the pod is written to, and
    /// a series keeps its first message. So the latest message can be missing from the events.
    pub fn failed(&mut self, id: u32, now: SimTime, is_error: bool, message: String) {
        let noted = self
            .series
            .entry(id)
            .or_insert_with(|| message.clone())
            .clone();
        let pod = self.pod(id);
        let reason = if is_error {
            "SchedulerError"
        } else {
            "Unschedulable"
        }
        .to_owned();
        let before = pod.condition.replace(PodCondition {
            scheduled: false,
            reason,
            message: message.clone(),
        });
        let (name, from, written) = (pod.name, pod.scheduler_name, before != pod.condition);
        if written {
            self.written_to(id);
        }
        self.pod_event(now, name, sym!("FailedScheduling"), from, noted);
        self.amend_attempt(id, |attempt| {
            (attempt.outcome, attempt.message) = (
                if is_error {
                    Outcome::Error
                } else {
                    Outcome::Rejected
                },
                Some(message),
            )
        });
        if let Some((index, folding)) = self.index_of(id).zip(self.folding.as_mut()) {
            folding.fold(index, &mut self.trace);
        }
    }

    pub fn written_to(&mut self, id: u32) {
        self.series.remove(&id);
    }

    pub fn pod_event(&mut self, time: SimTime, pod: Sym, reason: Sym, from: Sym, message: String) {
        self.trace.pod_events.push(PodEvent {
            time,
            pod,
            warning: reason == "FailedScheduling",
            reason,
            from,
            message,
        });
    }

    pub fn flushed(&mut self, time: SimTime, pods: Vec<u32>) {
        let mut flush = Offered {
            woken: pods.into_iter().map(|it| (it, Decision::FLUSHED)).collect(),
            ..Offered::default()
        };
        (self.folding.iter()).for_each(|it| it.shorten_flush(&mut flush));
        let summary = || "Five-minute flush of unschedulable pods".to_owned();
        self.event(time, summary, None, true, flush);
    }

    /// A `minor` event is kept only if some pods were waiting.
    pub fn event(
        &mut self,
        time: SimTime,
        summary: impl FnOnce() -> String,
        span: Option<Span>,
        minor: bool,
        offered: Offered,
    ) {
        if span.is_none()
            && offered.woken.is_empty()
            && (minor && offered.sleepers.is_empty() || self.trace.events.len() >= MAX_QUIET_EVENTS)
        {
            return;
        }
        let listed = offered.woken.into_iter().chain(offered.sleepers);
        let wakes = listed
            .filter_map(|(id, decision)| {
                Some(Wake {
                    pod: self.index_of(id)? as u32,
                    woken: decision.wakes,
                    why: decision.to_string(),
                })
            })
            .collect();
        self.trace.events.push(EventTrace {
            time,
            summary: summary(),
            span,
            wakes,
            unlisted: offered.unlisted as u32,
        });
        self.trace.ended_at = time;
    }
}
