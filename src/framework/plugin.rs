//! The contract between the framework and a plugin. Its descriptor says which points a plugin
//! implements; the framework calls no others, so the default methods only fill the gaps.

use std::rc::Rc;

use super::{AnyPlugin, Cycle, Diagnosis, Failure, Random, ScoredNode, Verdict};
use crate::api::{Key, Kind, Object, Pod};
use crate::base::{Diagnostic, SimTime, Sym};
use crate::cluster::{Action, Change, Cluster, NodeInfo, PodInfo};
use crate::features::{Behaviour, Release};
use crate::trace::{Curve, Finding};

/// The context of a call: the snapshot of the cluster, the pod being scheduled, and the time.
#[derive(Clone, Copy)]
pub struct Cx<'a> {
    pub cluster: &'a Cluster,
    pub info: &'a Rc<PodInfo>,
    pub now: SimTime,
}

impl<'a> Cx<'a> {
    pub fn pod(&self) -> &'a Pod {
        &self.info.pod
    }

    #[inline(always)]
    pub fn has(&self, behaviour: impl Into<Behaviour>) -> bool {
        self.cluster.release.has(behaviour)
    }
}

/// A node as it is, or as it would be with nominated pods added and victims removed.
///
/// `info` already reflects the difference. A plugin that counted pods at PreFilter corrects its
/// counts from `changes`, which takes the place of upstream's `AddPod` and `RemovePod`.
#[derive(Clone, Copy)]
pub struct NodeView<'a> {
    pub info: &'a NodeInfo,
    pub added: &'a [Rc<PodInfo>],
    pub removed: &'a [Rc<PodInfo>],
}

impl<'a> NodeView<'a> {
    #[inline(always)]
    pub fn of(info: &'a NodeInfo) -> Self {
        Self {
            info,
            added: &[],
            removed: &[],
        }
    }

    #[inline(always)]
    pub fn is_changed(&self) -> bool {
        !(self.added.is_empty() && self.removed.is_empty())
    }

    /// The sum of `count` over the added pods, less that over the removed ones.
    #[inline]
    pub fn changes(&self, count: impl Fn(&PodInfo) -> i32) -> i32 {
        let sum = |pods: &[Rc<PodInfo>]| pods.iter().map(|pod| count(pod)).sum::<i32>();
        sum(self.added) - sum(self.removed)
    }
}

/// A pod as QueueSort sees it.
#[derive(Clone, Debug)]
pub struct QueueEntry {
    pub info: Rc<PodInfo>,
    /// When it last joined the queue. The counter orders pods that joined at one instant.
    pub timestamp: (SimTime, u64),
    pub first_queued: SimTime,
    pub attempts: u32,
}

/// Whether an event may have made a pod schedulable, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    Queue(&'static str),
    Skip(&'static str),
}

impl Hint {
    pub fn queue_if(condition: bool, yes: &'static str, no: &'static str) -> Self {
        if condition {
            Self::Queue(yes)
        } else {
            Self::Skip(no)
        }
    }
}

/// The part of a plugin that the queue uses, outside any cycle.
pub trait QueuePlugin {
    /// Runs before a pod enters the active queue. A failure gates the pod until one of this
    /// plugin's events.
    fn pre_enqueue(&self, _cx: &Cx) -> Verdict {
        Ok(())
    }

    /// Whether `a` is tried before `b`. The heap asks only when it holds two pods or more.
    fn less(&self, _cluster: &Cluster, _now: SimTime, _a: &QueueEntry, _b: &QueueEntry) -> bool {
        false
    }

    /// The changes to objects of `kind` that can undo this plugin's rejections.
    fn events(&self, _kind: Kind, _release: Release) -> Action {
        Action::NONE
    }

    /// Narrows `events` to those that matter to this pod, on releases with queueing hints.
    fn hint(&self, _cx: &Cx, _change: &Change) -> Hint {
        Hint::Queue(ANY_SUCH_EVENT)
    }

    /// A plugin that remembers things between attempts gives a copy of itself, for a forked run.
    /// Any other is started anew there.
    fn fork(&self) -> Option<Rc<dyn AnyPlugin>> {
        None
    }

    /// Why this plugin's answer for the pod is beyond the simulation, if it is.
    fn not_simulated(&self, _cx: &Cx) -> Option<&'static str> {
        None
    }
}

pub const ANY_SUCH_EVENT: &str = "it retries on every event of this kind";

/// The answer of a PreFilter or a PreScore.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prepared {
    Run,
    /// Do not call this plugin's Filter, or Score, in this cycle.
    Skip,
    /// PreFilter only: no other node can fit.
    Only(Vec<Sym>),
}

impl Prepared {
    /// Skips if the plugin has nothing to do and the release lets it say so.
    pub fn skip_if(idle: bool, cx: &Cx) -> Self {
        if idle && cx.has(Behaviour::Skip) {
            Self::Skip
        } else {
            Self::Run
        }
    }
}

/// What a PostFilter is given beside the pod.
pub struct Failed<'a> {
    pub cycle: &'a Cycle,
    pub diagnosis: &'a Diagnosis,
    pub random: &'a mut Random,
}

#[derive(Clone, Debug)]
pub struct PostFiltered {
    /// Success ends the PostFilters; so does an unresolvable rejection.
    pub verdict: Verdict,
    pub nomination: Nomination,
    pub victims: Vec<Rc<PodInfo>>,
}

impl PostFiltered {
    pub fn failed(failure: Failure) -> Self {
        Self {
            verdict: Err(failure),
            nomination: Nomination::Keep,
            victims: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nomination {
    Keep,
    Clear,
    Node(Sym),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permit {
    Allow,
    /// Until an [`Effect::Allow`] from this plugin, or the timeout.
    Wait(SimTime),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PreBind {
    Done,
    /// Still blocking; the call is resumed a second later.
    Poll,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bind {
    Bound,
    /// Leaves the pod to the next Bind plugin.
    Skip,
}

/// What a plugin asks the scheduler to do on its behalf.
#[derive(Clone, Debug)]
pub enum Effect {
    /// Writes to the scheduler's own cache, which is no cluster event. Only a ResourceClaim is
    /// written to the API server too.
    Assume(Object),
    /// Asks the volume controller to bind a claim to a volume, or to provision one for the node.
    BindClaim {
        claim: Key,
        volume: Option<Sym>,
        node: Sym,
    },
    /// Ends a pod's wait for this plugin at Permit.
    Allow { pod: Sym, plugin: Sym },
    /// The same after a while, as if something outside had answered.
    AllowLater {
        pod: Sym,
        plugin: Sym,
        after: SimTime,
    },
    /// Fails a pod that waits at Permit.
    Reject {
        pod: Sym,
        plugin: Sym,
        message: &'static str,
    },
    /// Moves a pending pod to the active queue.
    Activate(Sym),
}

pub type Effects = Vec<Effect>;

pub trait Plugin: QueuePlugin + 'static {
    /// Lives for one attempt. It starts as the default, which is how a Filter or a Score can tell
    /// that its PreFilter or PreScore is not enabled.
    type State: Default;

    /// Runs once for each attempt. An unresolvable rejection ends the attempt at once; a
    /// resolvable one lets the other PreFilters run first, for preemption's sake.
    fn pre_filter(&self, _cx: &Cx, _state: &mut Self::State) -> Result<Prepared, Failure> {
        Ok(Prepared::Run)
    }

    /// For a plugin whose PreFilter counts pods: an error if it has not run. Preemption asks this
    /// where upstream calls `RemovePod`.
    fn check_pods_are_counted(&self, _cx: &Cx, _state: &Self::State) -> Verdict {
        Ok(())
    }

    /// A fast path: if true, `filter` must pass every node, and the loop over them is left out.
    fn passes_every_node(&self, _cx: &Cx, _state: &Self::State) -> bool {
        false
    }

    /// Runs for each node that the earlier filters passed. The first failure is the node's verdict.
    /// To keep a result for the node, give the state a [`super::PerNode`].
    fn filter(&self, _cx: &Cx, _state: &Self::State, _node: &NodeView) -> Verdict {
        Ok(())
    }

    /// Asked of each filter once the scheduling cycle is over: a warning, if the real plugin may
    /// have answered otherwise. Those of one plugin are shown as one.
    fn caveat(&self, _cx: &Cx, _state: &Self::State) -> Option<Diagnostic> {
        None
    }

    /// Runs when no node fits. Its reasons end the FailedScheduling message.
    fn post_filter(
        &self,
        _cx: &Cx,
        _state: &Self::State,
        _failed: &mut Failed,
        _effects: &mut Effects,
    ) -> PostFiltered {
        PostFiltered::failed(Failure::unschedulable(""))
    }

    /// Runs once if two nodes or more are feasible. Any failure is an error.
    fn pre_score(
        &self,
        _cx: &Cx,
        _state: &mut Self::State,
        _nodes: &[&NodeInfo],
    ) -> Result<Prepared, Failure> {
        Ok(Prepared::Run)
    }

    /// A fast path: if true, every node must get the same score, and only one node is scored.
    fn scores_nodes_alike(&self, _cx: &Cx, _state: &Self::State) -> bool {
        false
    }

    /// Writes each node's raw score into `scores`, which starts as zeros. Any failure is an error.
    fn score(
        &self,
        _cx: &Cx,
        _state: &Self::State,
        _nodes: &[&NodeInfo],
        _scores: &mut [i64],
    ) -> Verdict {
        Ok(())
    }

    /// Brings the scores into 0..=100, outside which the attempt fails. `None` if not implemented.
    fn normalize_score(
        &self,
        _cx: &Cx,
        _state: &Self::State,
        _nodes: &[&NodeInfo],
        _scores: &mut [i64],
    ) -> Option<Verdict> {
        None
    }

    /// Runs once the pod is assumed on `node`. A failure here or later leads to `unreserve`.
    fn reserve(
        &self,
        _cx: &Cx,
        _state: &mut Self::State,
        _node: &NodeInfo,
        _effects: &mut Effects,
    ) -> Verdict {
        Ok(())
    }

    /// Runs for every Reserve plugin in reverse order, even if its `reserve` did not.
    fn unreserve(&self, _cx: &Cx, _state: &mut Self::State, _effects: &mut Effects) {}

    /// Ends the scheduling cycle. A waiting pod stays assumed on its node while others are tried.
    fn permit(
        &self,
        _cx: &Cx,
        _state: &mut Self::State,
        _node: &NodeInfo,
        _effects: &mut Effects,
    ) -> Result<Permit, Failure> {
        Ok(Permit::Allow)
    }

    /// Prepares the binding. After any failure the pod backs off; no event is awaited.
    fn pre_bind(
        &self,
        _cx: &Cx,
        _state: &mut Self::State,
        _node: &NodeInfo,
        _effects: &mut Effects,
    ) -> Result<PreBind, Failure> {
        Ok(PreBind::Done)
    }

    /// The first plugin that does not skip binds the pod, unless an extender does.
    fn bind(&self, _cx: &Cx, _state: &mut Self::State, _node: &NodeInfo) -> Result<Bind, Failure> {
        Ok(Bind::Skip)
    }

    /// Runs after the binding and cannot undo it. What it returns is only shown.
    fn post_bind(&self, _cx: &Cx, _state: &mut Self::State, _node: &NodeInfo) -> String {
        String::new()
    }

    /// Only when explaining, for a node that `filter` or `pre_filter` rejects: the figures behind
    /// that.
    fn explain_rejection(&self, _cx: &Cx, _state: &Self::State, _node: &NodeView) -> Vec<Finding> {
        Vec::new()
    }

    /// Whether `explain_rejection` is cheap enough to ask of every rejected node. Nodes that get
    /// the same message for different causes can then be told apart in a cluster of any size.
    fn explains_every_node(&self) -> bool {
        false
    }

    /// Only when explaining, for a node that `filter` rejects: how far off it is, from 0 to 1.
    fn shortfall(&self, _cx: &Cx, _state: &Self::State, _node: &NodeView) -> f64 {
        1.0
    }

    /// Only when explaining: the steps from the inputs to the normalised score, with the numbers
    /// filled in.
    fn explain_score(&self, _cx: &Cx, _state: &Self::State, _scored: &ScoredNode) -> Vec<String> {
        Vec::new()
    }

    /// Only when explaining: the curve that the score is read from, with these nodes on it.
    fn curve(&self, _cx: &Cx, _nodes: &[&NodeInfo]) -> Option<Curve> {
        None
    }
}
