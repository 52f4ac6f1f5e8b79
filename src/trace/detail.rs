//! The full story of one attempt, rebuilt by replay when someone looks.

use serde::{Deserialize, Serialize};

use super::{Curve, Refusal, Working};
use crate::base::{Point, Sym};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AttemptDetail {
    /// Every enabled plugin and extender verb, called or not, by point and then in call order.
    pub calls: Vec<Call>,
    /// Every node, in the order in which the search visits or would visit them.
    pub nodes: Vec<NodeDetail>,
    /// How many feasible nodes the search looks for (`percentageOfNodesToScore`).
    pub nodes_to_find: u32,
    /// The plugins and extenders that scored. `NodeDetail::scores` is parallel to this.
    pub scorers: Vec<Scorer>,
    pub preemption: Option<Preemption>,
    /// The rejected nodes, nearest miss first.
    pub refusals: Vec<Refusal>,
    /// The arithmetic of the best nodes' scores.
    pub workings: Vec<Working>,
    pub curve: Option<Curve>,
}

impl AttemptDetail {
    /// The arithmetic of one scorer on one node. Empty if none was recorded.
    pub fn steps(&self, node: Sym, scorer: usize) -> &[String] {
        let working = self.workings.iter().find(|working| working.node == node);
        working
            .and_then(|it| it.steps.get(scorer))
            .map_or(&[], Vec::as_slice)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub point: Point,
    /// A plugin's name, or an extender's `urlPrefix`.
    pub plugin: Sym,
    pub role: Role,
    /// How often it ran.
    pub count: u32,
    pub answer: Answer,
    /// What it said, such as "narrowed to 2 nodes" or a rejection's reasons. May be empty.
    pub note: String,
    /// Why it did not run, or did not run for some nodes.
    pub missed: Vec<Missed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// The point's own method.
    Plugin,
    Extender,
    /// NormalizeScore, listed under Score.
    Normalize,
    /// Unreserve, listed under Reserve.
    Unreserve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    NotCalled,
    Success,
    Skip,
    Wait,
    /// At Filter: for at least one node.
    Rejected,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Missed {
    /// Such as "an earlier filter rejected the node".
    pub why: String,
    /// For how many nodes, where the reason is about nodes.
    pub nodes: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeDetail {
    pub name: Sym,
    pub verdict: NodeVerdict,
    /// Empty unless the node was scored.
    pub scores: Vec<Score>,
    pub total: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NodeVerdict {
    Feasible,
    /// `by` is a plugin or an extender. Preemption skips a node that is `unresolvable`.
    Rejected {
        at: Point,
        by: Sym,
        reasons: Vec<String>,
        unresolvable: bool,
    },
    /// Neither feasible nor rejected; the text says why, such as "outside the sample".
    NotEvaluated(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scorer {
    pub name: Sym,
    pub weight: i64,
    pub extender: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub raw: i64,
    pub normalized: i64,
    pub weighted: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preemption {
    pub candidates: Vec<Candidate>,
    pub chosen: Option<Sym>,
    /// The rule that chose among the candidates, such as "fewest disruption budget violations".
    pub rule: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub node: Sym,
    /// `namespace/name` and priority.
    pub victims: Vec<(Sym, i32)>,
    pub budget_violations: u32,
}
