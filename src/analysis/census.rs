//! How each workload stands at the end of a run.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::base::{Order, Sym, listed};
use crate::cluster::{Cluster, PodInfo};
use crate::controllers::{stalls, workload_name};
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

    fn add(&mut self, info: &PodInfo, cluster: &Cluster) {
        self.follows_nodes |= belongs_to_its_node(&info.pod);
        match State::of(info, cluster) {
            Some(State::Running) => self.running.push((info.name, info.pod.spec.node_name)),
            Some(State::Pending) => self.pending.push(info.name),
            None => {}
        }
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
            Some(it) if !it.is_ready => None,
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
                standing.add(info, cluster);
            }
            (state.name, standing)
        });
        Self(standings.collect())
    }

    /// In a trial of the run that this census is of: how `workload` stands, and those that are
    /// stalled or have had a pod come or change. It looks at no other pod.
    pub fn after(&self, trial: &Sim, workload: &str) -> Self {
        let changed = FxHashSet::from_iter(trial.changed_pods.iter().flatten().copied());
        let unchanged_part = |name: &String| {
            let mut standing = self.get(name).clone();
            standing.running.retain(|it| !changed.contains(&it.0));
            standing.pending.retain(|it| !changed.contains(it));
            standing.stall = None;
            standing
        };
        let (cluster, mut after) = (trial.cluster(), IndexMap::default());
        (after.entry(workload.to_owned())).or_insert_with_key(unchanged_part);
        for info in changed.iter().filter_map(|&name| cluster.pod(name)) {
            let entry = after.entry(workload_name(&info.pod, trial).path());
            entry.or_insert_with_key(unchanged_part).add(info, cluster);
        }
        for (name, why) in stalls(trial) {
            let standing = after.entry(name).or_insert_with_key(unchanged_part);
            standing.stall.get_or_insert(why);
        }
        (after[0].pending).order_by_key(|&name| cluster.place_of_pod(name));
        Self(after)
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

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use crate::base::SourceFile;
    use crate::load::examples::examples;
    use crate::load::load;
    use crate::scenario::Command;

    fn drained<'a>(sim: Option<Sim<'a>>, node: Sym) -> Option<Sim<'a>> {
        let (mut sim, nodes, ignore_budgets) = (sim?, vec![node], false);
        sim.add_command(Command::Drain {
            nodes,
            ignore_budgets,
        });
        Some(sim.run())
    }

    fn summary(standing: &Standing) -> impl PartialEq + std::fmt::Debug {
        let mut running = standing.running.clone();
        running.order();
        (running, standing.pending.clone(), standing.stall.clone())
    }

    #[test]
    fn a_trial_ends_as_a_whole_fork_does_and_its_changes_tell_the_whole_census() {
        let mut changed = 0;
        for text in examples() {
            let Some(scenario) = load(&[SourceFile::new("", &text)], Default::default()).0 else {
                continue;
            };
            let start = Sim::new(&scenario).run();
            let before = Census::of(&start);
            for node in start.cluster().nodes().take(3).map(|it| it.name()) {
                let both = drained(start.trial(), node).zip(drained(start.fork(), node));
                let Some((trial, fork)) = both else { continue };
                let census = Census::of(&fork);
                for workload in census.0.keys().chain(before.0.keys()) {
                    let (after, whole) = (before.after(&trial, workload), census.get(workload));
                    assert_eq!(summary(after.get(workload)), summary(whole), "{text}");
                    changed += usize::from(summary(whole) != summary(before.get(workload)));
                }
                assert!(fork.trace().pod_events.ends_with(&trial.trace().pod_events));
            }
        }
        assert!(changed >= 50, "{changed}");
    }
}
