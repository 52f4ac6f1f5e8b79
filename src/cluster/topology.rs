//! The domains into which a label divides the nodes, kept up to date as nodes change.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Cluster, NodeId};
use crate::api::{Labels, Node, NodeSelector, Toleration};
use crate::base::Sym;

/// How nodes are grouped, and which of them count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Domains {
    /// The label whose values are the domains.
    pub key: Sym,
    /// Makes each node a domain of its own, even if two have the same value.
    pub by_node: bool,
    pub scope: NodeScope,
}

impl Domains {
    /// The nodes that have the label, by its value.
    pub fn of_label(key: Sym) -> Self {
        Self {
            key,
            by_node: false,
            scope: NodeScope {
                required_keys: vec![key],
                ..NodeScope::default()
            },
        }
    }

    /// A node without the label is in the domain of the empty value, as in a Go map lookup.
    fn name_for(&self, node: &Node) -> Sym {
        match self.by_node {
            true => node.metadata.name,
            false => node.metadata.label(self.key).unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeScope {
    pub required_keys: Vec<Sym>,
    pub node_selector: Labels,
    pub affinity: Option<NodeSelector>,
    /// If given, the node's taints must be tolerated.
    pub tolerations: Option<Vec<Toleration>>,
}

impl NodeScope {
    fn includes(&self, node: &Node) -> bool {
        let labels = &node.metadata.labels;
        self.required_keys.iter().all(|&key| labels.contains(key))
            && labels.includes(&self.node_selector)
            && self
                .affinity
                .as_ref()
                .is_none_or(|selector| selector.matches(node))
            && self
                .tolerations
                .as_ref()
                .is_none_or(|tolerations| node.untolerated_taint(tolerations).is_none())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Membership {
    pub domain: u32,
    pub labelled: bool,
    pub in_scope: bool,
}

#[derive(Default)]
pub(super) struct Topology {
    numbers: FxHashMap<Sym, usize>,
    /// By node. Tallies share it, so a change gives the topology a copy of its own.
    pub members: Rc<Vec<Membership>>,
    /// By domain.
    pub nodes_in_scope: Vec<u32>,
    /// The domain that each node in scope has joined or left, oldest first.
    pub changed_domains: Vec<usize>,
}

impl Topology {
    pub fn new(cluster: &Cluster, domains: &Domains) -> Self {
        let mut topology = Self {
            members: Rc::new(vec![Membership::default(); cluster.node_slots()]),
            ..Self::default()
        };
        (cluster.nodes()).for_each(|info| topology.put(domains, info.id, Some(&info.node)));
        topology.changed_domains = Vec::new();
        topology
    }

    pub fn put(&mut self, domains: &Domains, id: NodeId, node: Option<&Node>) {
        let new = node.map_or(Membership::default(), |node| {
            let next = self.numbers.len();
            Membership {
                domain: *self.numbers.entry(domains.name_for(node)).or_insert(next) as u32,
                labelled: node.metadata.labels.contains(domains.key),
                in_scope: domains.scope.includes(node),
            }
        });
        self.nodes_in_scope.resize(self.numbers.len(), 0);
        if self.members.get(id.index()) == Some(&new) {
            return;
        }
        let members = Rc::make_mut(&mut self.members);
        members.resize(members.len().max(id.index() + 1), Membership::default());
        let old = std::mem::replace(&mut members[id.index()], new);
        for (member, step) in [(old, -1), (new, 1)] {
            if member.in_scope {
                let domain = member.domain as usize;
                self.nodes_in_scope[domain] = self.nodes_in_scope[domain].wrapping_add_signed(step);
                self.changed_domains.push(domain);
            }
        }
    }

    /// `node` may be a past state of a node. One whose domain is unknown has no pod left.
    pub fn domain_in_scope(&self, domains: &Domains, node: &Node) -> Option<usize> {
        let domain = self.numbers.get(&domains.name_for(node))?;
        domains.scope.includes(node).then_some(*domain)
    }
}
