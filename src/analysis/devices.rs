//! Each node's devices and their holders, and why the pods that wait for some get none.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::census::Census;
use super::triage::diagnosis::Diagnosis;
use crate::base::{Sym, counted};
use crate::cluster::{Cluster, NodeInfo, PoolDevice};
use crate::devices::{
    Allocator, Selectors, Shortfall, claims_to_allocate, extended_resource_claim, holders,
    pod_claims, resources_from_devices,
};
use crate::sim::{Sandbox, Sim};

const MAX_WORKLOADS: usize = 20;
/// Of those that a pod aims for, this many of the nearest misses are looked into.
const MAX_NODES: usize = 500;
const MAX_CAUSES: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Devices {
    pub verdict: String,
    pub waiting: Vec<Waiting>,
    /// A pool that spans nodes appears once.
    pub pools: Vec<HeldPool>,
}

/// Some nodes that fail a workload's claims in the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waiting {
    pub workload: String,
    /// The figures are of the first.
    pub nodes: Vec<Sym>,
    pub shortfall: Shortfall,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeldPool {
    /// `driver/pool`.
    pub pool: String,
    /// Those that can use it.
    pub nodes: Vec<Sym>,
    pub devices: Vec<HeldDevice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeldDevice {
    pub name: Sym,
    /// Pods, or claims that no pod uses. Empty if it is free.
    pub holders: Vec<String>,
}

pub(super) fn devices(sim: &Sim) -> Devices {
    let cluster = sim.cluster();
    let mut pools = IndexMap::<_, HeldPool>::new();
    for node in cluster.nodes() {
        let reached = cluster.devices_of(node);
        for pool in &reached.pools {
            let held = |it: &PoolDevice| HeldDevice {
                name: it.id.device,
                holders: holders(cluster, it),
            };
            let known = pools.entry((pool.driver, pool.name)).or_default();
            known.pool = format!("{}/{}", pool.driver, pool.name);
            known.nodes.push(node.name());
            // Its slices may each reach other nodes.
            for device in &reached.devices[pool.devices.clone()] {
                if known.nodes.len() == 1
                    || known.devices.iter().all(|it| it.name != device.id.device)
                {
                    known.devices.push(held(device));
                }
            }
        }
    }
    let all = || pools.values().flat_map(|it| &it.devices);
    let (count, held) = (
        all().count(),
        all().filter(|it| !it.holders.is_empty()).count(),
    );
    let verdict = match count {
        0 => "No ResourceSlice publishes a device for any node.".to_owned(),
        _ => format!(
            "{held} of {} are in use, in {}.",
            counted(count, "device"),
            counted(pools.len(), "pool")
        ),
    };
    let waiting = Sandbox::of(sim)
        .map(|it| waiting(sim, &it))
        .unwrap_or_default();
    Devices {
        verdict,
        waiting,
        pools: pools.into_values().collect(),
    }
}

fn waiting(sim: &Sim, sandbox: &Sandbox) -> Vec<Waiting> {
    let (cluster, census, selectors) = (sim.cluster(), Census::of(sim), Selectors::default());
    let with_claims = census.0.iter().filter_map(|(workload, standing)| {
        let pod = cluster.pod(*standing.pending.first()?)?;
        let named = pod_claims(cluster, &pod.pod).ok()?;
        let extended = extended_resource_claim(cluster, pod);
        let needs_devices =
            extended.is_some() || named.iter().any(|it| it.status.allocation.is_none());
        needs_devices.then_some((workload, pod, named, extended))
    });
    let mut all = Vec::new();
    for (workload, pod, named, extended) in with_claims.take(MAX_WORKLOADS) {
        let diagnosis = Diagnosis::of(pod, sandbox);
        let mut causes = IndexMap::<_, Waiting>::new();
        for node in aimed_nodes(&diagnosis, cluster).take(MAX_NODES) {
            let resources = resources_from_devices(cluster, pod, &node.node, !named.is_empty());
            let claims =
                claims_to_allocate(cluster, &pod.pod, &named, extended.as_ref(), &resources);
            let allocator = Allocator::new(cluster, claims);
            let Some(shortfall) = allocator.shortfall(cluster, &selectors, node) else {
                continue;
            };
            let steps = shortfall
                .requests
                .iter()
                .flat_map(|it| &it.pools)
                .flat_map(|it| &it.steps);
            let first = || Waiting {
                workload: workload.clone(),
                nodes: Vec::new(),
                shortfall: shortfall.clone(),
            };
            let alike = causes
                .entry(Vec::from_iter(steps.map(|it| it.left)))
                .or_insert_with(first);
            alike.nodes.push(node.name());
        }
        all.extend(causes.into_values().take(MAX_CAUSES));
    }
    all
}

pub(super) fn aimed_nodes<'a>(
    diagnosis: &'a Diagnosis,
    cluster: &'a Cluster,
) -> impl Iterator<Item = &'a NodeInfo> {
    diagnosis
        .aimed
        .iter()
        .filter_map(|it| cluster.node_named(it.node))
}
