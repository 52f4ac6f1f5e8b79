//! Node pools: which one a node is in, and what a new node of it would be like.

use std::rc::Rc;
use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};

use crate::api::{
    Kind, Labels, Node, Object, ResourceName, ResourceSlice, Resources, hostname_label,
};
use crate::base::{Order, Sym, counted, listed, sym};
use crate::cluster::Cluster;
use crate::load::pools::DeclaredPools;
use crate::plugins::amount;

pub(crate) const KARPENTER_LABEL: &str = "karpenter.sh/nodepool";
const POOL_LABELS: [&str; 8] = [
    KARPENTER_LABEL,
    "karpenter.sh/provisioner-name",
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "agentpool",
    "pool",
];

/// A new node has none of the taints that tell of one node's state.
const PASSING_TAINTS: [&str; 5] = [
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "karpenter.sh/disrupt",
    "ToBeDeletedByClusterAutoscaler",
    "DeletionCandidateOfClusterAutoscaler",
];

pub(crate) fn pool_label(node: &Node) -> Option<Sym> {
    static KEYS: LazyLock<[Sym; 8]> = LazyLock::new(|| POOL_LABELS.map(sym));
    KEYS.iter().find_map(|&key| node.metadata.label(key))
}

/// Nodes with no pool label are pooled by their size.
pub(crate) fn pool_of(node: &Node) -> String {
    let size = || {
        let room = Resources::from_list(&node.status.allocatable);
        let [cpu, memory] =
            [ResourceName::Cpu, ResourceName::Memory].map(|it| amount(it, room.get(it)));
        format!("{cpu} cpu, {memory}")
    };
    pool_label(node).map_or_else(size, String::from)
}

/// Such as "pool general", "node a" or "7 nodes".
pub(crate) fn place_of(nodes: &[&Node]) -> String {
    let pools: Option<IndexSet<Sym>> = nodes.iter().map(|it| pool_label(it)).collect();
    let (noun, names) = match pools {
        Some(pools) => ("pool", Vec::from_iter(pools)),
        None if nodes.len() > 2 => return counted(nodes.len(), "node"),
        None => ("node", nodes.iter().map(|it| it.metadata.name).collect()),
    };
    let plural = if names.len() == 1 { "" } else { "s" };
    format!("{noun}{plural} {}", listed(names))
}

/// One kind of new node.
#[derive(Clone)]
pub(crate) struct Model {
    pub pool: String,
    pub node: Rc<Node>,
    /// False for a NodeTemplate's node, which is not in the cluster.
    pub is_real: bool,
    /// The labels in which it differs from every node of its pool.
    pub moved: Vec<(Sym, Sym)>,
}

impl Model {
    pub fn of(node: &Rc<Node>) -> Self {
        Self {
            pool: pool_of(node),
            node: node.clone(),
            is_real: true,
            moved: Vec::new(),
        }
    }

    /// One for each different node, a healthy one where there is a choice.
    pub fn all(cluster: &Cluster, declared: &DeclaredPools) -> Vec<Self> {
        let mut nodes: Vec<_> = cluster.nodes().collect();
        nodes.order_by_key(|it| (it.unschedulable || !it.node.is_ready(), it.id));
        let mut models = IndexMap::new();
        for model in nodes.iter().map(|it| Self::of(&it.node)) {
            let nameless = model.new_node(Sym::default());
            let slices = cluster.local_slices(model.node.metadata.name).iter();
            let devices: Vec<_> = slices
                .map(|it| (it.spec.driver, it.spec.devices.len()))
                .collect();
            models.entry((nameless, devices)).or_insert(model);
        }
        let empty = declared.empty.iter().map(|(name, node)| Self {
            pool: pool_label(node).map_or(name.clone(), String::from),
            is_real: false,
            ..Self::of(node)
        });
        models.into_values().chain(empty).collect()
    }

    pub fn new_node(&self, name: Sym) -> Node {
        let (old, mut node) = (&self.node, Node::default());
        let mut labels: Labels = old.metadata.labels.clone();
        for &(key, value) in &self.moved {
            // A zone goes by several labels.
            let synonyms = (old.metadata.labels.iter())
                .filter(|(_, was)| Some(**was) == old.metadata.label(key) && key.ends_with("zone"));
            synonyms.for_each(|(key, _)| labels.insert(key, value));
            labels.insert(key, value);
        }
        for (key, _) in (old.metadata.labels.iter()).filter(|it| *it.1 == old.metadata.name) {
            if key.ends_with("hostname") || key.ends_with("/node") {
                labels.insert(key, name);
            }
        }
        labels.insert(hostname_label(), name);
        (node.metadata.name, node.metadata.labels) = (name, labels);
        node.spec.taints.clone_from(&old.spec.taints);
        (node.spec.taints).retain(|it| PASSING_TAINTS.iter().all(|key| !it.key.starts_with(key)));
        node.status.allocatable = old.status.allocatable.clone();
        node
    }

    /// The new node, with the attach limits and the devices of the one that it is like.
    pub fn objects(&self, name: Sym, cluster: &Cluster) -> Vec<Object> {
        let like = self.node.metadata.key();
        let limits = cluster.get(Kind::CSINode, like).map(|mut it| {
            *it.metadata_mut() = Default::default();
            it.metadata_mut().name = name;
            it
        });
        let node = Object::Node(Rc::new(self.new_node(name)));
        let slices = cluster.local_slices(like.1).iter();
        let slices = slices.map(|it| Object::ResourceSlice(Rc::new(copy_of_slice(it, name))));
        limits.into_iter().chain(slices).chain([node]).collect()
    }

    /// `None` if it has to have a name that is taken.
    pub fn free_name(&self, cluster: &Cluster) -> Option<Sym> {
        let is_free = |name: &Sym| cluster.node_named(*name).is_none();
        if let Some(&(_, host)) = self.moved.iter().find(|it| it.0 == hostname_label()) {
            return Some(host).filter(is_free);
        }
        let stem = pool_label(&self.node).unwrap_or(self.node.metadata.name);
        let stem: String = stem
            .to_lowercase()
            .replace('_', "-")
            .chars()
            .take(50)
            .collect();
        let stem = stem.trim_end_matches(['.', '-']);
        let name = |number: usize| sym(&format!("{stem}-new-{number}"));
        // The numbers are taken in a row, and a roll takes thousands.
        let mut taken = 0;
        for step in (0..16).rev().map(|bit| 1 << bit) {
            if !is_free(&name(taken + step)) {
                taken += step;
            }
        }
        (taken + 1..).map(name).find(is_free)
    }
}

/// What the driver would publish on the new `node`: the same devices, in a pool of its own.
fn copy_of_slice(slice: &ResourceSlice, node: Sym) -> ResourceSlice {
    let renamed = |old: Sym| match old == slice.spec.node_name {
        true => node,
        false => sym(&format!("{node}-{old}")),
    };
    let mut copy = ResourceSlice::default();
    (copy.metadata.name, copy.spec) = (renamed(slice.metadata.name), slice.spec.clone());
    (copy.spec.node_name, copy.spec.pool.name) = (node, renamed(slice.spec.pool.name));
    copy
}
