//! Plays maintenance on a copy of a finished run, a step at a time, and can take a step back.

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

/// How `kubectl drain` of some nodes went.
pub(super) struct Drained {
    pub refused_by: Vec<String>,
    /// Why it never ends, if it does not.
    pub hindrance: Option<String>,
}

pub(super) struct Rehearsal<'a> {
    /// The run after the steps that are kept.
    kept: Sim<'a>,
    /// The trial of that in which the next step is played.
    sim: Sim<'a>,
    headcount: Headcount,
    pace: &'a Pace,
}

impl<'a> Rehearsal<'a> {
    /// `None` if the run cannot be continued.
    pub fn of(start: &Sim<'a>, census: &Census, pace: &'a Pace) -> Option<Self> {
        let kept = start.trial()?;
        Some(Self {
            sim: kept.trial()?,
            kept,
            headcount: Headcount::of(census),
            pace,
        })
    }

    pub async fn add_node_like(&mut self, node: &Rc<Node>) {
        let (model, cluster) = (Model::of(node), self.sim.cluster());
        let objects = model
            .free_name(cluster)
            .map(|it| model.objects(it, cluster));
        let writes: Vec<_> = objects.iter().flatten().map(Write::create).collect();
        play(&mut self.sim, &writes, self.pace).await;
    }

    pub async fn delete(&mut self, nodes: Vec<Rc<Node>>) {
        let writes = nodes.into_iter().map(Object::Node).map(Write::Delete);
        play(&mut self.sim, &Vec::from_iter(writes), self.pace).await;
    }

    pub async fn fail_zone(&mut self, zone: Sym) {
        self.sim.add_command(Command::FailZones(vec![zone]));
        self.sim.run_paced(self.pace).await;
    }

    pub async fn drain(&mut self, nodes: Vec<Sym>) -> Drained {
        let earlier = self.sim.drained_nodes().count();
        self.sim.add_command(Command::Drain {
            nodes,
            ignore_budgets: false,
        });
        self.sim.run_paced(self.pace).await;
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

    /// The workloads that this step has left worse off.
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
        if let Some(next) = self.sim.trial() {
            let recount = self.headcount.recount(&self.sim);
            self.headcount.keep(recount);
            self.kept = std::mem::replace(&mut self.sim, next);
        }
    }

    pub fn take_back(&mut self) {
        if let Some(next) = self.kept.trial() {
            self.sim = next;
        }
    }

    /// The run of this step, with its warnings.
    pub fn current(&self) -> &Sim<'a> {
        &self.sim
    }

    /// The run after the steps that are kept, with its warnings.
    pub fn outcome(&self) -> &Sim<'a> {
        &self.kept
    }
}
