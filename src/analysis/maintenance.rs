//! Whether every node can be rolled, and whether any zone can be lost.

use std::rc::Rc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::caveats::Caveats;
use super::census::{Census, Stranded, tallied};
use super::pools::{Model, pool_of};
use super::writes::{Write, play};
use crate::api::{Node, Object};
use crate::base::{Order, Pace, Sym, counted, listed};
use crate::scenario::Command;
use crate::sim::Sim;
use crate::trace::Ending;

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

/// How `kubectl drain` of some nodes went.
pub(super) struct Drained {
    pub refused_by: Vec<String>,
    /// Why it never ends, if it does not.
    pub hindrance: Option<String>,
}

pub(super) async fn drain(sim: &mut Sim<'_>, nodes: &[Sym], pace: &Pace) -> Drained {
    let (earlier, nodes, ignore_budgets) = (sim.drained_nodes().count(), nodes.to_vec(), false);
    sim.add_command(Command::Drain {
        nodes,
        ignore_budgets,
    });
    sim.run_paced(pace).await;
    let name = |(namespace, name): &(Sym, Sym)| format!("{namespace}/{name}");
    let drains: Vec<_> = sim.drained_nodes().skip(earlier).collect();
    let hindrance = drains.iter().find(|it| it.finished_at.is_none()).map(|it| {
        match (it.blocked_by.is_empty(), it.refused_by.is_empty()) {
            (false, _) => format!(
                "blocked by budget {}",
                listed(it.blocked_by.iter().map(name))
            ),
            (_, false) => format!(
                "blocked: budgets {} overlap",
                listed(it.refused_by.iter().map(name))
            ),
            _ => "blocked: the node is not ready, so its pods stay Terminating".to_owned(),
        }
    });
    let refused_by = drains
        .iter()
        .flat_map(|it| &it.refused_by)
        .map(name)
        .collect();
    Drained {
        refused_by,
        hindrance,
    }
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
    let (mut last, mut before, mut replaced) = (start.fork(), first.clone(), 0);
    for (index, node) in nodes.iter().enumerate() {
        pace.reach(index, nodes.len());
        let Some(mut sim) = last.as_ref().and_then(Sim::fork) else {
            break;
        };
        let ahead = index.saturating_add(surge).min(nodes.len());
        for node in nodes.get(replaced.max(index)..ahead).unwrap_or_default() {
            replace(&mut sim, node, pace).await;
        }
        let target = node.metadata.name;
        let drained = drain(&mut sim, &[target], pace).await;
        let (pool, zone) = (pool_of(node), node.zone().unwrap_or_default());
        let mut step = Step {
            target,
            pool,
            zone,
            budgets: drained.refused_by,
            ..Step::default()
        };
        if drained.hindrance.is_none() {
            let waiting = Census::of(&sim).stranded_since(&[&before, &first]);
            step.detail = match waiting.is_empty() {
                true => "safe".to_owned(),
                false => format!(
                    "safe, though {} must wait for the new node",
                    tallied(&waiting)
                ),
            };
            play(&mut sim, &[Write::Delete(Object::Node(node.clone()))], pace).await;
            if surge == 0 {
                replace(&mut sim, node, pace).await;
            }
        }
        if sim.trace().ending != Ending::Settled {
            break;
        }
        match drained.hindrance {
            Some(why) => (step.result, step.detail) = (StepResult::Blocked, why),
            None => {
                let after = Census::of(&sim);
                step.judge(after.stranded_since(&[&before, &first]));
                (last, before, replaced) = (Some(sim), after, ahead);
            }
        }
        steps.push(step);
    }
    last.iter().for_each(|it| caveats.add_fork(it));
    let unplayed = nodes[steps.len()..]
        .iter()
        .map(|it| it.metadata.name)
        .collect();
    conclude(steps, unplayed, &first, ("node", "rolled"))
}

async fn replace(sim: &mut Sim<'_>, node: &Rc<Node>, pace: &Pace) {
    let (model, cluster) = (Model::of(node), sim.cluster());
    let objects = model
        .free_name(cluster)
        .map(|name| model.objects(name, cluster));
    let writes: Vec<_> = objects.iter().flatten().map(Write::create).collect();
    play(sim, &writes, pace).await;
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
    for (index, &target) in zones.iter().enumerate() {
        pace.reach(index, zones.len());
        let mut sim = start.fork();
        if let Some(sim) = &mut sim {
            sim.add_command(Command::FailZones(vec![target]));
            sim.run_paced(pace).await;
        }
        match sim.filter(|it| it.trace().ending == Ending::Settled) {
            Some(sim) => {
                caveats.add_fork(&sim);
                let mut step = Step {
                    target,
                    detail: "safe".to_owned(),
                    ..Step::default()
                };
                step.judge(Census::of(&sim).stranded_since(&[&before]));
                steps.push(step);
            }
            None => unplayed.push(target),
        }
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
