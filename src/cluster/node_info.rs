//! A node with its pods and their sums.

use std::rc::Rc;

use super::{Compute, HostPort, PodInfo};
use crate::api::{Node, Resources};
use crate::base::Sym;
use crate::sym;

/// A node's index in the cluster's vectors. Never reused within a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What the per-node loops read comes first, and fills one cache line.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct NodeInfo {
    /// `None` for a node that the resource plugins must look at more closely: one that has no
    /// room for another pod, is short of disk, lacks cpu or memory, or has a vast amount.
    pub compute: Option<Compute>,
    pub id: NodeId,
    /// Copied from `node`, so that the filters that run most need not follow that pointer.
    pub tainted: bool,
    pub unschedulable: bool,
    /// Rebuilt from an extender's reply, which carries neither pods nor image states.
    pub emptied: bool,
    pub node: Rc<Node>,
    pub allocatable: Resources,
    pub allowed_pods: i64,
    pub requested: Resources,
    /// Millicores and bytes, where a container with no request counts as 100m and 200Mi.
    pub non_zero_requested: (i64, i64),
    pub pods: Vec<Rc<PodInfo>>,
    /// Upstream keeps a set, not counts: a port is free again once any one of its holders leaves.
    pub used_ports: Vec<HostPort>,
    /// Of its pods, so that preemption can pass over the node without reading them.
    pub(crate) lowest_priority: i32,
    pub(crate) is_ready: bool,
}

impl NodeInfo {
    pub(super) fn new(id: NodeId, node: Rc<Node>) -> Self {
        let mut info = Self {
            compute: None,
            id,
            allocatable: Resources::from_list(&node.status.allocatable),
            allowed_pods: node
                .status
                .allocatable
                .get(sym!("pods"))
                .map_or(0, |pods| pods.value()),
            requested: Resources::default(),
            non_zero_requested: (0, 0),
            pods: Vec::new(),
            used_ports: Vec::new(),
            lowest_priority: i32::MAX,
            tainted: !node.spec.taints.is_empty(),
            unschedulable: node.spec.unschedulable,
            emptied: false,
            is_ready: node.is_ready(),
            node,
        };
        info.compute = info.as_compute();
        info
    }

    fn as_compute(&self) -> Option<Compute> {
        let (all, held) = (&self.allocatable, &self.requested);
        let is_ordinary = (self.pods.len() as i64) < self.allowed_pods
            && held.ephemeral_storage <= all.ephemeral_storage
            && all.milli_cpu > 0
            && all.memory > 0;
        Some(Compute {
            allocatable: Compute::pair(all.milli_cpu, all.memory).filter(|_| is_ordinary)?,
            requested: Compute::pair(held.milli_cpu, held.memory)?,
            non_zero_requested: Compute::pair(
                self.non_zero_requested.0,
                self.non_zero_requested.1,
            )?,
        })
    }

    /// A node outside the cluster's lists, with no pods.
    pub fn vacant(node: &Rc<Node>) -> Self {
        Self::new(NodeId(u32::MAX), node.clone())
    }

    /// This node as an extender sends it back.
    pub fn emptied(&self) -> Self {
        Self {
            emptied: true,
            ..self.with_pods([])
        }
    }

    /// This node with other pods.
    pub fn with_pods(&self, pods: impl IntoIterator<Item = Rc<PodInfo>>) -> Self {
        let mut copy = Self {
            node: self.node.clone(),
            allocatable: self.allocatable.clone(),
            requested: Resources::default(),
            non_zero_requested: (0, 0),
            pods: Vec::new(),
            used_ports: Vec::new(),
            lowest_priority: i32::MAX,
            ..*self
        };
        let mut counted = Vec::with_capacity(self.pods.len() + 1);
        counted.extend(pods.into_iter().inspect(|pod| copy.count_pod(pod)));
        copy.pods = counted;
        copy.compute = copy.as_compute();
        copy
    }

    /// This node after the pods that `leaves` picks have left it.
    pub(crate) fn without_pods(&self, leaves: impl Fn(&PodInfo) -> bool) -> Self {
        let mut copy = self.with_pods(self.pods.iter().filter(|pod| !leaves(pod)).cloned());
        copy.used_ports.clone_from(&self.used_ports);
        for pod in self.pods.iter().filter(|pod| leaves(pod)) {
            (copy.used_ports).retain(|port| !pod.host_ports.contains(port));
        }
        copy
    }

    pub fn name(&self) -> Sym {
        self.node.metadata.name
    }

    pub fn label(&self, key: Sym) -> Option<Sym> {
        self.node.metadata.label(key)
    }

    pub fn add_pod(&mut self, pod: Rc<PodInfo>) {
        self.count_pod(&pod);
        self.pods.push(pod);
        self.compute = self.as_compute();
    }

    fn count_pod(&mut self, pod: &PodInfo) {
        let (cpu, memory) = self.non_zero_requested;
        self.non_zero_requested = (
            cpu.saturating_add(pod.non_zero_requests.0),
            memory.saturating_add(pod.non_zero_requests.1),
        );
        self.requested.add(&pod.requests);
        self.lowest_priority = self.lowest_priority.min(pod.priority);
        self.used_ports.extend(&pod.host_ports);
    }

    /// Sums again instead of subtracting, since a sum that has saturated cannot be undone.
    pub fn remove_pod(&mut self, name: Sym) {
        let mut pods = std::mem::take(&mut self.pods);
        let mut ports = std::mem::take(&mut self.used_ports);
        for pod in pods.extract_if(.., |pod| pod.name == name) {
            ports.retain(|port| !pod.host_ports.contains(port));
        }
        (self.requested, self.non_zero_requested) = Default::default();
        self.lowest_priority = i32::MAX;
        pods.iter().for_each(|pod| self.count_pod(pod));
        (self.pods, self.used_ports) = (pods, ports);
        self.compute = self.as_compute();
    }
}
