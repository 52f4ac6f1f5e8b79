//! How each workload stands at the end of a run.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::base::{Sym, listed};
use crate::cluster::{Cluster, PodInfo};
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
}

#[derive(Clone, Copy)]
pub(super) enum State {
    Running,
    Pending,
}

impl State {
    /// `None` for a pod that is terminating, or on a node that is down.
    pub fn of(PodInfo { pod, .. }: &PodInfo, cluster: &Cluster) -> Option<Self> {
        match cluster.node_named(pod.spec.node_name) {
            _ if pod.metadata.is_terminating() => None,
            _ if !pod.is_assigned() => Some(Self::Pending),
            Some(it) if !it.node.is_ready() => None,
            _ => Some(Self::Running),
        }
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
                standing.follows_nodes |= belongs_to_its_node(&info.pod);
                match State::of(info, cluster) {
                    Some(State::Running) => {
                        standing.running.push((info.name, info.pod.spec.node_name))
                    }
                    Some(State::Pending) => standing.pending.push(info.name),
                    None => {}
                }
            }
            (state.name, standing)
        });
        Self(standings.collect())
    }

    pub fn get(&self, workload: &str) -> &Standing {
        self.0.get(workload).unwrap_or(&ABSENT)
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
