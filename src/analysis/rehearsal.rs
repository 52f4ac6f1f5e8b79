//! Plays maintenance on a copy of a finished run, a step at a time, and can take a step back.
//!
//! To copy a large cluster for each step would cost far more than the steps. So they are played in
//! place, and going back replays the kept ones from a checkpoint.

use std::rc::Rc;

use super::census::{Census, Stranded};
use super::headcount::{Headcount, Since};
use super::pools::Model;
use super::writes::{Write, play};
use crate::api::{Node, Object};
use crate::base::{Pace, Sym, listed};
use crate::scenario::Command;
use crate::sim::Sim;
use crate::trace::Ending;

/// About how many are set in the course of one move for each node. Each renews the CEL budget too.
const CHECKPOINTS: usize = 10;

pub(super) enum Move {
    /// A new node that is like this one.
    Join(Rc<Node>),
    Drain(Vec<Sym>),
    Delete(Vec<Rc<Node>>),
    FailZone(Sym),
}

impl Move {
    async fn make(&self, sim: &mut Sim<'_>, pace: &Pace) {
        let command = match self {
            Self::Join(like) => {
                let (model, cluster) = (Model::of(like), sim.cluster());
                let objects = model
                    .free_name(cluster)
                    .map(|it| model.objects(it, cluster));
                let writes: Vec<_> = objects.iter().flatten().map(Write::create).collect();
                play(sim, &writes, pace).await;
                return;
            }
            Self::Delete(nodes) => {
                let writes = nodes.iter().cloned().map(Object::Node).map(Write::Delete);
                play(sim, &Vec::from_iter(writes), pace).await;
                return;
            }
            Self::Drain(nodes) => Command::Drain {
                nodes: nodes.clone(),
                ignore_budgets: false,
            },
            Self::FailZone(zone) => Command::FailZones(vec![*zone]),
        };
        sim.add_command(command);
        sim.run_paced(pace).await;
    }
}

/// How `kubectl drain` of some nodes went.
pub(super) struct Drained {
    pub refused_by: Vec<String>,
    /// Why it never ends, if it does not.
    pub hindrance: Option<String>,
}

pub(super) struct Rehearsal<'a> {
    sim: Sim<'a>,
    checkpoint: Sim<'a>,
    /// Those since the checkpoint, and how many of them are kept.
    moves: Vec<Move>,
    kept: usize,
    headcount: Headcount,
    pace: &'a Pace,
}

impl<'a> Rehearsal<'a> {
    /// `None` if the run cannot be continued.
    pub fn of(start: &Sim<'a>, census: &Census, pace: &'a Pace) -> Option<Self> {
        Some(Self {
            sim: start.fork()?,
            checkpoint: start.fork()?,
            moves: Vec::new(),
            kept: 0,
            headcount: Headcount::of(census),
            pace,
        })
    }

    pub async fn make(&mut self, next: Move) {
        next.make(&mut self.sim, self.pace).await;
        self.moves.push(next);
    }

    pub async fn drain(&mut self, nodes: Vec<Sym>) -> Drained {
        let earlier = self.sim.drained_nodes().count();
        self.make(Move::Drain(nodes)).await;
        let name = |(namespace, name): &(Sym, Sym)| format!("{namespace}/{name}");
        let drains: Vec<_> = self.sim.drained_nodes().skip(earlier).collect();
        let hindrance = drains.iter().find(|it| it.finished_at.is_none()).map(|it| {
            let [waits_for, refused_by] =
                [&it.blocked_by, &it.refused_by].map(|budgets| listed(budgets.iter().map(name)));
            match (waits_for.is_empty(), refused_by.is_empty()) {
                (false, _) => format!("blocked by budget {waits_for}"),
                (_, false) => format!("blocked: budgets {refused_by} overlap"),
                _ => "blocked: the node is not ready, so its pods stay Terminating".to_owned(),
            }
        });
        let refused_by = drains.iter().flat_map(|it| &it.refused_by).map(name);
        Drained {
            refused_by: refused_by.collect(),
            hindrance,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.sim.trace().ending == Ending::Settled
    }

    /// The workloads that the moves that are not kept yet have left worse off.
    pub fn stranded(&mut self, since: Since) -> Vec<Stranded> {
        let recount = self.headcount.recount(&self.sim);
        self.headcount.stranded(&recount, since)
    }

    /// Of those that are worse off than at the start, the ones with more Pending pods.
    pub fn left_pending(&mut self) -> Vec<Stranded> {
        let recount = self.headcount.recount(&self.sim);
        let mut stranded = self.headcount.stranded(&recount, Since::TheStart);
        stranded.retain(|it| self.headcount.has_more_pending(&recount, &it.workload));
        stranded
    }

    pub fn keep(&mut self) {
        let recount = self.headcount.recount(&self.sim);
        self.headcount.keep(recount);
        (self.kept, self.sim.changed_pods) = (self.moves.len(), Some(Vec::new()));
        if self.kept * CHECKPOINTS >= self.sim.cluster().order().len() {
            self.set_checkpoint();
        }
    }

    /// Undoes the moves since the last that was kept.
    pub async fn take_back(&mut self) {
        let Some(sim) = self.checkpoint.fork() else {
            return;
        };
        self.sim = sim;
        self.moves.truncate(self.kept);
        for kept in &self.moves {
            kept.make(&mut self.sim, self.pace).await;
        }
        if self.kept > 0 {
            self.set_checkpoint();
        }
    }

    /// The run as the moves have left it, with its warnings.
    pub fn outcome(&self) -> &Sim<'a> {
        match self.moves.is_empty() {
            true => &self.checkpoint,
            false => &self.sim,
        }
    }

    fn set_checkpoint(&mut self) {
        if let Some(fork) = self.sim.fork() {
            self.checkpoint = std::mem::replace(&mut self.sim, fork);
            (self.moves, self.kept) = Default::default();
        }
    }
}
