//! How each workload stands at the end of a run, and which ones a change has left worse off.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::base::{Order, Sym, listed};
use crate::scenario::belongs_to_its_node;
use crate::sim::Sim;

#[derive(Clone, Default)]
pub(crate) struct Standing {
    /// Each pod that is on a working node and not terminating, with that node.
    pub running: Vec<(Sym, Sym)>,
    pub pending: Vec<Sym>,
    /// Why its controller cannot finish, such as "is stuck in its rollout, …".
    pub stall: Option<String>,
    /// It has a pod for each node, so one that goes with its node is no loss.
    pub follows_nodes: bool,
}

impl Standing {
    pub fn is_healthy(&self) -> bool {
        self.pending.is_empty() && self.stall.is_none() && !self.running.is_empty()
    }

    /// How many more of its pods have no node than `before`.
    fn shortfall(&self, before: &Self) -> usize {
        let gone = match before.follows_nodes {
            true => 0,
            false => before.running.len().saturating_sub(self.running.len()),
        };
        gone.max(self.pending.len().saturating_sub(before.pending.len()))
    }
}

/// A workload that has lost pods.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stranded {
    pub workload: String,
    pub pods: usize,
}

/// By `Kind/namespace/name`.
#[derive(Clone, Default)]
pub(crate) struct Census(pub IndexMap<String, Standing, FxBuildHasher>);

static ABSENT: Standing = Standing {
    running: Vec::new(),
    pending: Vec::new(),
    stall: None,
    follows_nodes: false,
};

impl Census {
    pub fn of(sim: &Sim) -> Self {
        let cluster = sim.cluster();
        let standings = sim.workloads().into_iter().map(|state| {
            let mut standing = Standing {
                stall: state.stalled,
                follows_nodes: state.name.starts_with("DaemonSet/"),
                ..Standing::default()
            };
            for info in state.pods.iter().filter_map(|&name| cluster.pod(name)) {
                let (pod, node) = (&info.pod, info.pod.spec.node_name);
                standing.follows_nodes |= belongs_to_its_node(pod);
                match cluster.node_named(node) {
                    _ if pod.metadata.is_terminating() => {}
                    _ if !pod.is_assigned() => standing.pending.push(info.name),
                    Some(it) if !it.node.is_ready() => {}
                    _ => standing.running.push((info.name, node)),
                }
            }
            (state.name, standing)
        });
        Self(standings.collect())
    }

    pub fn get(&self, workload: &str) -> &Standing {
        self.0.get(workload).unwrap_or(&ABSENT)
    }

    /// The workloads that are worse off than at every one of these moments, the worst first.
    pub fn stranded_since(&self, earlier: &[&Self]) -> Vec<Stranded> {
        let names = earlier.first().into_iter().flat_map(|first| {
            let gone = first.0.keys().filter(|it| !self.0.contains_key(*it));
            self.0.keys().chain(gone)
        });
        let stranded = names.filter_map(|name| {
            let lost = earlier
                .iter()
                .map(|it| self.get(name).shortfall(it.get(name)));
            let pods = lost.min().filter(|&it| it > 0)?;
            let workload = name.clone();
            Some(Stranded { workload, pods })
        });
        let mut stranded: Vec<_> = stranded.collect();
        stranded.order_by_key(|it| std::cmp::Reverse(it.pods));
        stranded
    }
}

/// `web`, from `Deployment/shop/web`.
pub(crate) fn short_name(workload: &str) -> &str {
    workload.rsplit('/').next().unwrap_or(workload)
}

/// Such as "web ×3 and db ×1".
pub(crate) fn tallied(stranded: &[Stranded]) -> String {
    listed((stranded.iter()).map(|it| format!("{} ×{}", short_name(&it.workload), it.pods)))
}
