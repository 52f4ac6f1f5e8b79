//! The nodes at one moment, with their pods and how full they are.

use rustc_hash::FxHashSet;

use super::{ClusterView, NodeView, Residence, Resident, Usage};
use crate::api::{Quantity, ResourceName, is_extended_resource};
use crate::base::{Order, SimTime, Sym};
use crate::cluster::{NodeInfo, PodInfo};
use crate::sim::Sim;
use crate::sym;

pub fn view(sim: &Sim, time: SimTime) -> ClusterView {
    let cluster = sim.cluster();
    let assumed: FxHashSet<Sym> = sim.pending().1.into_iter().collect();
    let scheduled: FxHashSet<Sym> = sim
        .trace()
        .pods
        .iter()
        .filter(|pod| pod.final_node().is_some())
        .map(|pod| pod.name)
        .collect();
    let resident = |info: &std::rc::Rc<PodInfo>| {
        let state = match () {
            () if !info.pod.is_assigned() => Residence::Nominated,
            () if info.pod.metadata.is_terminating() => Residence::Terminating,
            () if assumed.contains(&info.name) => Residence::Assumed,
            () if scheduled.contains(&info.name) => Residence::Scheduled,
            () => Residence::Running,
        };
        Resident {
            name: info.name,
            span: info.pod.metadata.span,
            state,
        }
    };
    let mut nodes: Vec<&NodeInfo> = cluster.nodes().collect();
    nodes.order_by_key(|info| info.id);
    let node = |info: &NodeInfo| NodeView {
        name: info.name(),
        span: info.node.metadata.span,
        zone: info.node.zone(),
        unschedulable: info.unschedulable,
        taints: info
            .node
            .spec
            .taints
            .iter()
            .map(ToString::to_string)
            .collect(),
        usage: usage(info),
        pods: info
            .pods
            .iter()
            .chain(cluster.nominated_for(info.name()))
            .map(resident)
            .collect(),
    };
    let pending = sim
        .trace()
        .pods
        .iter()
        .filter(|pod| pod.is_pending() && !assumed.contains(&pod.name));
    ClusterView {
        time,
        nodes: nodes.into_iter().map(node).collect(),
        pending: pending.map(|pod| pod.name).collect(),
    }
}

/// One resource of a node, with how its amounts are written.
pub(crate) struct Amounts {
    pub resource: Sym,
    used: i64,
    all: i64,
    show: fn(i64) -> String,
}

impl Amounts {
    pub fn fraction(&self) -> f64 {
        match self.all > 0 {
            true => self.used as f64 / self.all as f64,
            false => f64::from(self.used > 0),
        }
    }
}

pub(crate) fn usage(info: &NodeInfo) -> Vec<Usage> {
    let usage = |it: Amounts| Usage {
        resource: it.resource,
        fraction: it.fraction(),
        text: format!("{} of {}", (it.show)(it.used), (it.show)(it.all)),
        allocatable: (it.show)(it.all),
    };
    amounts(info).into_iter().map(usage).collect()
}

pub(crate) fn amounts(info: &NodeInfo) -> Vec<Amounts> {
    let count: fn(i64) -> String = |count| count.to_string();
    let of = |resource, name, show| Amounts {
        resource,
        used: info.requested.get(name),
        all: info.allocatable.get(name),
        show,
    };
    let mut amounts = vec![
        of(sym!("cpu"), ResourceName::Cpu, |milli| {
            Quantity::from_milli(milli).to_string()
        }),
        of(sym!("memory"), ResourceName::Memory, bytes),
        Amounts {
            resource: sym!("pods"),
            used: info.pods.len() as i64,
            all: info.allowed_pods,
            show: count,
        },
    ];
    if info.requested.ephemeral_storage > 0 {
        amounts.push(of(
            sym!("ephemeral-storage"),
            ResourceName::EphemeralStorage,
            bytes,
        ));
    }
    for &(name, amount) in &info.allocatable.scalars {
        let scalar = ResourceName::Scalar(name);
        if info.requested.get(scalar) > 0 || amount > 0 && is_extended_resource(&name) {
            let show = if name.starts_with("hugepages-") {
                bytes
            } else {
                count
            };
            amounts.push(of(name, scalar, show));
        }
    }
    amounts
}

/// To one decimal place, in the largest unit that fits.
fn bytes(amount: i64) -> String {
    let steps = (amount.max(1).ilog2() / 10) as usize;
    format!(
        "{}{}",
        (amount as f64 / (1u64 << (10 * steps)) as f64 * 10.0).round() / 10.0,
        ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"][steps]
    )
}
