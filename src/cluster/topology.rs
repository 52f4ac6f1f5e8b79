//! The domains into which a label divides the nodes, kept up to date as nodes change.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Cluster, NodeId};
use crate::api::{Labels, Node, NodeSelector, NodeSelectorTerm, Toleration};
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

    /// `label` looks up the node's labels.
    #[inline(always)]
    fn membership(&self, node: &Node, label: impl Label, domain: usize) -> Membership {
        Membership {
            domain: domain as u32,
            labelled: label(self.key).is_some(),
            in_scope: self.scope.includes(node, label),
        }
    }

    /// A node without the label is in the domain of the empty value, as in a Go map lookup.
    #[inline(always)]
    fn name_for(&self, node: &Node, label: impl Label) -> Sym {
        match self.by_node {
            true => node.metadata.name,
            false => label(self.key).unwrap_or_default(),
        }
    }
}

trait Label: Fn(Sym) -> Option<Sym> + Copy {}

impl<T: Fn(Sym) -> Option<Sym> + Copy> Label for T {}

fn own_labels(node: &Node) -> impl Label {
    |key| node.metadata.label(key)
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
    fn label_keys(&self) -> impl Iterator<Item = Sym> {
        let terms = self.affinity.iter().flat_map(NodeSelector::terms);
        (self.required_keys.iter().copied())
            .chain(self.node_selector.iter().map(|(key, _)| key))
            .chain(terms.flat_map(NodeSelectorTerm::label_keys))
    }

    fn includes(&self, node: &Node, label: impl Label) -> bool {
        self.required_keys.iter().all(|&key| label(key).is_some())
            && (self.node_selector.iter()).all(|(key, &value)| label(key) == Some(value))
            && self
                .affinity
                .as_ref()
                .is_none_or(|selector| selector.matches_by(node, label))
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

#[derive(Clone, Default)]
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
        let table = cluster.label_table(domains.scope.label_keys().chain([domains.key]));
        let members = Rc::make_mut(&mut topology.members);
        for info in cluster.nodes() {
            let (label, next) = (|key| table.get(info, key), topology.numbers.len());
            let name = domains.name_for(&info.node, label);
            let domain = *topology.numbers.entry(name).or_insert(next);
            if domain == next {
                topology.nodes_in_scope.push(0);
            }
            let member = domains.membership(&info.node, label, domain);
            topology.nodes_in_scope[domain] += u32::from(member.in_scope);
            members[info.id.index()] = member;
        }
        topology
    }

    /// Whether [`Self::put`] would change nothing.
    pub fn holds(&self, domains: &Domains, id: NodeId, node: Option<&Node>) -> bool {
        let member = node.and_then(|node| {
            let domain = self
                .numbers
                .get(&domains.name_for(node, own_labels(node)))?;
            Some(domains.membership(node, own_labels(node), *domain))
        });
        member.is_some_and(|it| self.members.get(id.index()) == Some(&it))
    }

    pub fn put(&mut self, domains: &Domains, id: NodeId, node: Option<&Node>) {
        let new = node.map_or(Membership::default(), |node| {
            let next = self.numbers.len();
            let domain = self.numbers.entry(domains.name_for(node, own_labels(node)));
            domains.membership(node, own_labels(node), *domain.or_insert(next))
        });
        self.nodes_in_scope.resize(self.numbers.len(), 0);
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
        let domain = self
            .numbers
            .get(&domains.name_for(node, own_labels(node)))?;
        domains
            .scope
            .includes(node, own_labels(node))
            .then_some(*domain)
    }
}
