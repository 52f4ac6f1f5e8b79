//! The outcome of a run in numbers.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::pods::bound_at;
use crate::api::{ResourceName, is_extended_resource};
use crate::base::{Order, Sym};
use crate::cluster::NodeInfo;
use crate::scenario::belongs_to_its_node;
use crate::sim::Sim;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub name: String,
    /// The lowest and the highest value over the seeds.
    pub ranges: [(f64, f64); 2],
    /// Whether the ranges do not overlap.
    pub differs: bool,
}

impl Figure {
    /// Such as "3" or "3–5".
    pub fn range(&self, side: usize) -> String {
        let (low, high) = self.ranges[side];
        if low == high {
            low.to_string()
        } else {
            format!("{low}–{high}")
        }
    }
}

/// How full a node ends, by the fullest of its resources, and with how many pods.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeLoad {
    pub name: Sym,
    pub loads: [(f64, u32); 2],
}

pub const PENDING: &str = "Pods left Pending";
pub const NODES_USED: &str = "Nodes used";
pub const ZONE_SKEW: &str = "Skew by zone, in pods";

pub type Measures = IndexMap<String, f64>;
pub type Load = (Sym, (f64, u32));

fn share(nodes: &[&NodeInfo], resource: ResourceName) -> f64 {
    let (used, all) = nodes.iter().fold((0.0, 0.0), |(used, all), node| {
        (
            used + node.requested.get(resource) as f64,
            all + node.allocatable.get(resource) as f64,
        )
    });
    if all > 0.0 { used / all } else { 0.0 }
}

/// The free GPUs whose share of the node's cpu or memory other pods have taken.
fn stranded_gpus(node: &NodeInfo) -> Option<f64> {
    let &(name, gpus) = node
        .allocatable
        .scalars
        .iter()
        .find(|(name, count)| name.ends_with("/gpu") && *count > 0)?;
    let free = (gpus - node.requested.get(ResourceName::Scalar(name))).max(0) as f64;
    let room = 1.0 - share(&[node], ResourceName::Cpu).max(share(&[node], ResourceName::Memory));
    // The margin keeps a share that is exactly free from being rounded away.
    Some((free - (room.max(0.0) * gpus as f64 + 1e-9).floor()).max(0.0))
}

pub fn measure(sim: &Sim) -> Measures {
    let (trace, cluster) = (sim.trace(), sim.cluster());
    let own_pods = |node: &NodeInfo| {
        node.pods
            .iter()
            .filter(|info| !belongs_to_its_node(&info.pod))
            .count()
    };
    let used: Vec<&NodeInfo> = cluster.nodes().filter(|node| own_pods(node) > 0).collect();
    let mut all = Measures::new();
    let mut note = |name: &str, value: f64| {
        all.insert(name.to_owned(), (value * 10.0).round() / 10.0);
    };
    note(
        PENDING,
        trace.pods.iter().filter(|pod| pod.is_pending()).count() as f64,
    );
    note(
        "Pods preempted",
        trace
            .pod_events
            .iter()
            .filter(|event| event.reason == "Preempted")
            .map(|event| event.pod)
            .collect::<indexmap::IndexSet<_>>()
            .len() as f64,
    );
    note(
        "Seconds to the last binding",
        trace
            .pods
            .iter()
            .filter_map(bound_at)
            .max()
            .unwrap_or_default()
            .seconds(),
    );
    note(NODES_USED, used.len() as f64);
    let scalars: indexmap::IndexSet<Sym> = cluster
        .nodes()
        .flat_map(|node| &node.allocatable.scalars)
        .map(|&(name, _)| name)
        .filter(|name| is_extended_resource(name))
        .collect();
    let basics = [("cpu", ResourceName::Cpu), ("memory", ResourceName::Memory)];
    for (name, resource) in basics.into_iter().chain(
        scalars
            .iter()
            .map(|&name| (name.as_str(), ResourceName::Scalar(name))),
    ) {
        note(
            &format!("{name} on used nodes, %"),
            100.0 * share(&used, resource),
        );
    }
    let mut zones: IndexMap<Sym, usize> = IndexMap::new();
    cluster
        .nodes()
        .filter_map(|node| Some((node.node.zone()?, own_pods(node))))
        .for_each(|(zone, pods)| *zones.entry(zone).or_default() += pods);
    if let Some((most, fewest)) = zones
        .values()
        .max()
        .zip(zones.values().min())
        .filter(|_| zones.len() > 1)
    {
        note(ZONE_SKEW, (most - fewest) as f64);
    }
    cluster
        .nodes()
        .filter_map(stranded_gpus)
        .reduce(|a, b| a + b)
        .into_iter()
        .for_each(|stranded| note("GPUs stranded", stranded));
    all
}

pub fn ranges(sides: [&[Measures]; 2]) -> Vec<Figure> {
    let figure = |name: &String| {
        let ranges = sides.map(|runs| {
            runs.iter()
                .map(|run| run.get(name).copied().unwrap_or(0.0))
                .fold((f64::MAX, f64::MIN), |(low, high), value| {
                    (low.min(value), high.max(value))
                })
        });
        Figure {
            name: name.clone(),
            ranges,
            differs: ranges[0].1 < ranges[1].0 || ranges[1].1 < ranges[0].0,
        }
    };
    sides[0]
        .iter()
        .take(1)
        .flat_map(Measures::keys)
        .map(figure)
        .collect()
}

pub fn loads(sim: &Sim) -> Vec<Load> {
    let mut nodes: Vec<&NodeInfo> = sim.cluster().nodes().collect();
    nodes.order_by_key(|node| node.id);
    let load = |node: &NodeInfo| {
        let scalars = node
            .allocatable
            .scalars
            .iter()
            .map(|&(name, _)| ResourceName::Scalar(name));
        let resources = scalars.chain([ResourceName::Cpu, ResourceName::Memory]);
        let fullest = resources
            .map(|resource| share(&[node], resource))
            .fold(0.0, f64::max);
        (node.name(), (fullest, node.pods.len() as u32))
    };
    nodes.into_iter().map(load).collect()
}

/// Events, not the scheduler, add and remove nodes, so both sides end with the same ones.
pub fn pair_loads(a: Vec<Load>, b: Vec<Load>) -> Vec<NodeLoad> {
    a.into_iter()
        .zip(b)
        .map(|((name, a), (_, b))| NodeLoad {
            name,
            loads: [a, b],
        })
        .collect()
}
