//! Whether every node can be rolled, and whether any zone can be lost.

use std::rc::Rc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::caveats::Caveats;
use super::census::{Census, Stranded, tallied};
use super::headcount::Since;
use super::pools::pool_of;
use super::rehearsal::Rehearsal;
use crate::api::Node;
use crate::base::{Order, Pace, Sym, counted, listed};
use crate::sim::Sim;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Maintenance {
    pub verdict: String,
    pub steps: Vec<Step>,
    /// The nodes or zones that a limit kept from being played.
    pub unplayed: Vec<Sym>,
}

impl Maintenance {
    pub fn is_safe(&self) -> bool {
        self.unplayed.is_empty() && self.steps.iter().all(|it| it.result == StepResult::Safe)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// A node or a zone.
    pub target: Sym,
    /// Both are empty for a zone.
    pub pool: String,
    pub zone: Sym,
    pub result: StepResult,
    /// Every budget that refused an eviction, as `namespace/name`.
    pub budgets: Vec<String>,
    /// Without the pods that were Pending already.
    pub stranded: Vec<Stranded>,
    /// The result in words, such as "blocked by data/postgres".
    pub detail: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StepResult {
    #[default]
    Safe,
    Blocked,
    Strands,
}

impl Step {
    fn judge(&mut self, stranded: Vec<Stranded>) {
        if !stranded.is_empty() {
            let pods = counted(stranded.iter().map(|it| it.pods).sum(), "pod");
            (self.result, self.detail) = (
                StepResult::Strands,
                format!("strands {pods}: {}", tallied(&stranded)),
            );
        }
        self.stranded = stranded;
    }
}

/// Drains each node and puts a new one in its place. With a `surge`, that many new nodes join
/// ahead of the drains. A node whose drain is blocked is left as it was.
pub(crate) async fn roll(
    start: &Sim<'_>,
    is_chosen: &dyn Fn(&Node) -> bool,
    surge: usize,
    caveats: &mut Caveats,
    pace: &Pace,
) -> Maintenance {
    let mut chosen: Vec<_> = start
        .cluster()
        .nodes()
        .filter(|it| is_chosen(&it.node))
        .collect();
    chosen.order_by_key(|it| it.id);
    let nodes: Vec<Rc<Node>> = chosen.iter().map(|it| it.node.clone()).collect();
    let (first, mut steps) = (Census::of(start), Vec::new());
    if let Some(mut rehearsal) = Rehearsal::of(start, &first, pace) {
        let mut replaced = 0;
        for (index, node) in nodes.iter().enumerate() {
            pace.reach(index, nodes.len());
            let ahead = index.saturating_add(surge).min(nodes.len());
            for node in nodes.get(replaced.max(index)..ahead).unwrap_or_default() {
                rehearsal.add_node_like(node).await;
            }
            let step = replace(node, surge > 0, &mut rehearsal).await;
            if !rehearsal.is_settled() {
                break;
            } else if step.result == StepResult::Blocked {
                rehearsal.take_back();
            } else {
                rehearsal.keep();
                replaced = ahead;
            }
            steps.push(step);
        }
        caveats.add_fork(rehearsal.outcome());
    }
    let unplayed = nodes[steps.len()..].iter().map(|it| it.metadata.name);
    conclude(steps, unplayed.collect(), &first, ("node", "rolled"))
}

async fn replace(node: &Rc<Node>, has_successor: bool, rehearsal: &mut Rehearsal<'_>) -> Step {
    let drained = rehearsal.drain(vec![node.metadata.name]).await;
    let mut step = Step {
        target: node.metadata.name,
        pool: pool_of(node),
        zone: node.zone().unwrap_or_default(),
        budgets: drained.refused_by,
        ..Step::default()
    };
    if let Some(why) = drained.hindrance {
        (step.result, step.detail) = (StepResult::Blocked, why);
        return step;
    }
    step.detail = match rehearsal
        .stranded(Since::BothTheStartAndLastKept)
        .as_slice()
    {
        [] => "safe".to_owned(),
        waiting => format!(
            "safe, though {} must wait for the new node",
            tallied(waiting)
        ),
    };
    rehearsal.delete(vec![node.clone()]).await;
    if !has_successor {
        rehearsal.add_node_like(node).await;
    }
    step.judge(rehearsal.stranded(Since::BothTheStartAndLastKept));
    step
}

/// Fails each zone in turn, with the others working.
pub(crate) async fn fail_each_zone(
    start: &Sim<'_>,
    is_chosen: &dyn Fn(&Node) -> bool,
    caveats: &mut Caveats,
    pace: &Pace,
) -> Maintenance {
    let nodes = start.cluster().nodes().filter(|it| is_chosen(&it.node));
    let mut zones = Vec::from_iter(IndexSet::<Sym>::from_iter(
        nodes.filter_map(|it| it.node.zone()),
    ));
    zones.order();
    let (before, mut steps, mut unplayed) = (Census::of(start), Vec::new(), Vec::new());
    let Some(mut rehearsal) = Rehearsal::of(start, &before, pace) else {
        return conclude(steps, zones, &before, ("zone", "lost"));
    };
    for (index, &target) in zones.iter().enumerate() {
        pace.reach(index, zones.len());
        rehearsal.fail_zone(target).await;
        if rehearsal.is_settled() {
            caveats.add_fork(rehearsal.current());
            let mut step = Step {
                target,
                detail: "safe".to_owned(),
                ..Step::default()
            };
            step.judge(rehearsal.stranded(Since::TheStart));
            steps.push(step);
        } else {
            unplayed.push(target);
        }
        rehearsal.take_back();
    }
    conclude(steps, unplayed, &before, ("zone", "lost"))
}

fn conclude(
    steps: Vec<Step>,
    unplayed: Vec<Sym>,
    first: &Census,
    (noun, verb): (&str, &str),
) -> Maintenance {
    let count = |result| steps.iter().filter(|it| it.result == result).count();
    let all = counted(steps.len() + unplayed.len(), noun);
    let troubles = [
        (count(StepResult::Blocked), "blocked"),
        (count(StepResult::Strands), "would strand pods"),
        (
            unplayed.len(),
            "not played, since a limit cut the run short",
        ),
    ];
    let troubles = listed(
        troubles
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(count, what)| format!("{count} {what}")),
    );
    let mut verdict = match troubles.is_empty() {
        true if steps.len() == 1 => format!("The {noun} can be {verb}."),
        true => format!("Each of the {all} can be {verb}."),
        false => format!(
            "{} of {all} can be {verb}; {troubles}.",
            count(StepResult::Safe)
        ),
    };
    if let pending @ 1.. = first.0.values().map(|it| it.pending.len()).sum() {
        verdict += &format!(
            " That leaves aside {} already Pending.",
            counted(pending, "pod")
        );
    }
    Maintenance {
        verdict,
        steps,
        unplayed,
    }
}
