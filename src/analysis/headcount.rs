//! How many pods each workload has, kept up to date by looking only at the pods that change.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::census::{Census, State, Stranded};
use crate::base::{Order, Sym};
use crate::controllers::workload_name;
use crate::scenario::belongs_to_its_node;
use crate::sim::Sim;

#[derive(Clone, Copy, Default)]
struct Count {
    running: usize,
    pending: usize,
    /// It has a pod for each node, so one that goes with its node is no loss.
    follows_nodes: bool,
}

impl Count {
    fn of(&mut self, state: State) -> &mut usize {
        match state {
            State::Running => &mut self.running,
            State::Pending => &mut self.pending,
        }
    }

    /// How many more of its pods have no node than `before`.
    fn shortfall(self, before: Self) -> usize {
        let gone = match before.follows_nodes {
            true => 0,
            false => before.running.saturating_sub(self.running),
        };
        gone.max(self.pending.saturating_sub(before.pending))
    }
}

#[derive(Clone, Copy, Default)]
struct History {
    at_first: Count,
    last_kept: Count,
}

/// A pod's state, with the index of its workload.
type Counted = (usize, State);

pub(super) struct Headcount {
    /// By `Kind/namespace/name`.
    workloads: IndexMap<String, History, FxBuildHasher>,
    pods: FxHashMap<Sym, Counted>,
}

/// The pods that have changed since the last recount that was kept, and their workloads' counts.
#[derive(Default)]
pub(super) struct Recount {
    pods: FxHashMap<Sym, Option<Counted>>,
    workloads: BTreeMap<usize, Count>,
}

/// What a workload is held against.
#[derive(Clone, Copy)]
pub(super) enum Since {
    TheStart,
    /// So that one step is not blamed for the loss of an earlier one.
    BothTheStartAndLastKept,
}

impl Headcount {
    pub fn of(census: &Census) -> Self {
        let (mut workloads, mut pods) = (IndexMap::default(), FxHashMap::default());
        for (index, (name, standing)) in census.0.iter().enumerate() {
            let at_first = Count {
                running: standing.running.len(),
                pending: standing.pending.len(),
                follows_nodes: standing.follows_nodes,
            };
            workloads.insert(
                name.clone(),
                History {
                    at_first,
                    last_kept: at_first,
                },
            );
            pods.extend(
                standing
                    .running
                    .iter()
                    .map(|it| (it.0, (index, State::Running))),
            );
            pods.extend(
                standing
                    .pending
                    .iter()
                    .map(|&it| (it, (index, State::Pending))),
            );
        }
        Self { workloads, pods }
    }

    pub fn recount(&mut self, sim: &Sim) -> Recount {
        let mut recount = Recount::default();
        for &name in sim.changed_pods.iter().flatten() {
            if recount.pods.contains_key(&name) {
                continue;
            }
            if let Some(&(index, state)) = self.pods.get(&name) {
                let last_kept = self.workloads[index].last_kept;
                *recount
                    .workloads
                    .entry(index)
                    .or_insert(last_kept)
                    .of(state) -= 1;
            }
            let counted = sim.cluster().pod(name).and_then(|info| {
                let state = State::of(info, sim.cluster())?;
                let entry = self.workloads.entry(workload_name(&info.pod, sim).path());
                let (index, last_kept) = (entry.index(), entry.or_default().last_kept);
                let count = recount.workloads.entry(index).or_insert(last_kept);
                count.follows_nodes |= belongs_to_its_node(&info.pod);
                *count.of(state) += 1;
                Some((index, state))
            });
            recount.pods.insert(name, counted);
        }
        recount
    }

    pub fn keep(&mut self, recount: Recount) {
        for (index, count) in recount.workloads {
            self.workloads[index].last_kept = count;
        }
        for (name, counted) in recount.pods {
            match counted {
                Some(counted) => self.pods.insert(name, counted),
                None => self.pods.remove(&name),
            };
        }
    }

    /// The workloads that the recount finds worse off, the worst first.
    pub fn stranded(&self, recount: &Recount, since: Since) -> Vec<Stranded> {
        let stranded = recount.workloads.iter().filter_map(|(&index, now)| {
            let (workload, history) = self.workloads.get_index(index)?;
            let lost = now.shortfall(history.at_first);
            let pods = match since {
                Since::TheStart => lost,
                Since::BothTheStartAndLastKept => lost.min(now.shortfall(history.last_kept)),
            };
            (pods > 0).then(|| Stranded {
                workload: workload.clone(),
                pods,
            })
        });
        let mut stranded: Vec<_> = stranded.collect();
        stranded.order_by_key(|it| Reverse(it.pods));
        stranded
    }

    pub fn has_more_pending(&self, recount: &Recount, workload: &str) -> bool {
        self.workloads
            .get_full(workload)
            .is_some_and(|(index, _, history)| {
                let now = recount.workloads.get(&index).unwrap_or(&history.last_kept);
                now.pending > history.at_first.pending
            })
    }
}
