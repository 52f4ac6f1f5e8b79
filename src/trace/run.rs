//! What every run keeps: a small record for each pod, attempt and cluster event.

use serde::{Deserialize, Serialize};

use crate::base::{SimTime, Span, Sym};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// Every pod that was pending at some time, in order of arrival.
    pub pods: Vec<PodTrace>,
    pub events: Vec<EventTrace>,
    /// What `kubectl get events` would list, oldest first. Victims appear here too.
    pub pod_events: Vec<PodEvent>,
    pub ended_at: SimTime,
    pub ending: Ending,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// Nothing more can change.
    #[default]
    Settled,
    /// Cut short; the text names the limit.
    Limit(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PodTrace {
    /// `namespace/name`.
    pub name: Sym,
    pub span: Option<Span>,
    pub scheduler_name: Sym,
    pub priority: i32,
    /// Where it was bound. A later deletion does not clear this; see `lane`.
    pub node: Option<Sym>,
    pub attempts: Vec<Attempt>,
    /// Each stage lasts until the next begins, and may last no time at all. Never empty.
    pub lane: Vec<(SimTime, Stage)>,
    /// Why the pod never reached the active queue, if it did not.
    pub held: Option<Held>,
    /// The PodScheduled condition at the end of the run.
    pub condition: Option<PodCondition>,
    /// The message in the PodScheduled condition that the pod came with, as in a dump.
    pub recorded_message: Option<String>,
}

impl PodTrace {
    pub fn is_deleted(&self) -> bool {
        matches!(self.lane.last(), Some((_, Stage::Deleted)))
    }

    /// The node that it is on when the run ends.
    pub fn final_node(&self) -> Option<Sym> {
        self.node.filter(|_| !self.is_deleted())
    }

    pub fn is_pending(&self) -> bool {
        self.node.is_none() && !self.is_deleted()
    }

    /// Ours, to set beside the recorded one: a dump shows the cluster as it was at the start.
    pub(crate) fn first_message(&self) -> Option<&String> {
        match self.attempts.first() {
            Some(attempt) => attempt.message.as_ref(),
            None => self.condition.as_ref().map(|condition| &condition.message),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// Held back by a PreEnqueue plugin.
    Gated,
    Active,
    Backoff,
    Unschedulable,
    /// Assumed on a node, and waiting at Permit or PreBind.
    Waiting,
    Bound,
    /// Bound, and within its grace period.
    Terminating,
    Deleted,
    /// No queue holds it: it names another scheduler, or is not simulated.
    Ignored,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Held {
    /// No profile has the pod's `schedulerName`.
    OtherScheduler,
    Gated {
        plugin: Sym,
        message: String,
    },
    /// The answer depends on something that schedlab does not model; the text says what.
    NotSimulated(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PodCondition {
    pub scheduled: bool,
    /// `Unschedulable`, `SchedulerError`, `SchedulingGated`, or empty once scheduled.
    pub reason: String,
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub time: SimTime,
    pub outcome: Outcome,
    /// The node that the scheduling cycle chose, even if binding then failed.
    pub node: Option<Sym>,
    /// The FailedScheduling message.
    pub message: Option<String>,
    pub evaluated_nodes: u32,
    pub feasible_nodes: u32,
    /// How many nodes share the best total; above 1, kube-scheduler picks at random.
    pub tied_nodes: u32,
    pub nominated_node: Option<Sym>,
    pub victims: Vec<Sym>,
    /// The plugins whose events can wake the pod.
    pub rejected_by: Vec<Sym>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Bound,
    /// Still at Permit or PreBind when the run ended.
    #[default]
    Waiting,
    /// Refused by a plugin or an extender. The pod waits for an event.
    Rejected,
    /// Something failed. The pod backs off and is tried again.
    Error,
}

/// A change to the cluster, and what it did to the unschedulable pods.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventTrace {
    pub time: SimTime,
    /// Such as "Pod default/holder deleted".
    pub summary: String,
    /// The scenario's event, or `None` for a consequence such as a binding or a flush.
    pub span: Option<Span>,
    /// The woken pods come first. Pods beyond a cap are counted in `unlisted`.
    pub wakes: Vec<Wake>,
    pub unlisted: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wake {
    /// Index into `Trace::pods`.
    pub pod: u32,
    pub woken: bool,
    /// Such as "NodeResourcesFit: a pod left its node".
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PodEvent {
    pub time: SimTime,
    /// `namespace/name`.
    pub pod: Sym,
    /// Type `Warning` rather than `Normal`.
    pub warning: bool,
    /// `Scheduled`, `FailedScheduling` or `Preempted`.
    pub reason: Sym,
    pub from: Sym,
    pub message: String,
}
