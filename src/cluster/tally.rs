//! Counts of pods by topology domain, kept from one cycle to the next.
//!
//! Upstream recounts every pod for every incoming pod. Here a count is made once, and when it is
//! next wanted it catches up on the pods that came and went meanwhile.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::movements::{Movements, Topic};
use super::{AffinityTerm, Cluster, NodeId, PodInfo, PodMatcher};
use crate::api::{LabelSelector, Labels, Node, NodeSelector, Store, Toleration};
use crate::base::Sym;

/// Beyond this many tallies, all are dropped and made again on demand.
const CAPACITY: usize = 2048;

/// Which pods count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Census {
    /// Pods that all of these match.
    Matching(Vec<PodMatcher>),
    /// Pods that match and are not terminating, as PodTopologySpread counts them.
    Spreading(PodMatcher),
    /// Pods that have this term, once for each time that they have it.
    Holding(AffinityTerm),
}

impl Census {
    /// The index groups to count from. Any one of them holds every pod that counts.
    fn topics(&self) -> Vec<Topic> {
        let matchers = match self {
            Census::Matching(matchers) => matchers.as_slice(),
            Census::Spreading(matcher) => std::slice::from_ref(matcher),
            Census::Holding(term) => return vec![Topic::term(term)],
        };
        let selectors = matchers.iter().filter_map(|it| it.selector.as_ref());
        let labels = selectors.flat_map(LabelSelector::required_labels);
        labels
            .map(|(key, value)| Topic::label(key, value))
            .collect()
    }

    pub fn count(&self, info: &PodInfo, store: &Store) -> i32 {
        match self {
            Census::Matching(matchers) => matchers
                .iter()
                .all(|matcher| matcher.matches(&info.pod, store))
                .into(),
            Census::Spreading(matcher) => {
                (matcher.matches(&info.pod, store) && !info.pod.metadata.is_terminating()).into()
            }
            Census::Holding(term) => info.terms.iter().filter(|own| *own == term).count() as i32,
        }
    }
}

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

#[derive(Clone, Copy, Debug, Default)]
struct Membership {
    /// A node without the label is in the domain of the empty value, as in a Go map lookup.
    domain: u32,
    labelled: bool,
    in_scope: bool,
}

#[derive(Debug)]
struct Topology {
    members: Vec<Membership>,
    /// For each domain, whether any node in scope is in it.
    populated: Vec<bool>,
    populated_count: u32,
}

impl Topology {
    fn new(cluster: &Cluster, domains: &Domains) -> Self {
        let mut ids = FxHashMap::default();
        let (mut members, mut populated) = (
            vec![Membership::default(); cluster.node_slots()],
            Vec::new(),
        );
        for info in cluster.nodes() {
            let value = info.label(domains.key);
            let name = if domains.by_node {
                info.name()
            } else {
                value.unwrap_or(crate::sym!(""))
            };
            let domain = *ids.entry(name).or_insert_with(|| {
                populated.push(false);
                populated.len() as u32 - 1
            });
            let in_scope = domains.scope.includes(&info.node);
            populated[domain as usize] |= in_scope;
            members[info.id.index()] = Membership {
                domain,
                labelled: value.is_some(),
                in_scope,
            };
        }
        let populated_count = populated.iter().filter(|&&any| any).count() as u32;
        Self {
            members,
            populated,
            populated_count,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tally {
    topology: Rc<Topology>,
    counts: Vec<i32>,
    total: i32,
    /// How many populated domains have each count.
    histogram: BTreeMap<i32, u32>,
}

impl Tally {
    fn new(topology: Rc<Topology>) -> Self {
        let histogram = Some((0, topology.populated_count))
            .into_iter()
            .filter(|&(_, domains)| domains > 0)
            .collect();
        Self {
            counts: vec![0; topology.populated.len()],
            total: 0,
            histogram,
            topology,
        }
    }

    fn add(&mut self, node: NodeId, step: i32) {
        let member = self.topology.members[node.index()];
        if step == 0 || !member.in_scope {
            return;
        }
        let count = &mut self.counts[member.domain as usize];
        match self.histogram.get_mut(count) {
            Some(domains) if *domains > 1 => *domains -= 1,
            _ => drop(self.histogram.remove(count)),
        }
        *count += step;
        *self.histogram.entry(*count).or_default() += 1;
        self.total += step;
    }

    /// The count in the node's domain, or `None` if the node lacks the label.
    #[inline(always)]
    pub fn at(&self, node: NodeId) -> Option<i32> {
        self.reader()(node)
    }

    /// `at`, for a loop over many nodes.
    #[inline(always)]
    pub fn reader(&self) -> impl Fn(NodeId) -> Option<i32> {
        let (members, counts) = (self.topology.members.as_slice(), self.counts.as_slice());
        move |node| {
            let member = members[node.index()];
            member.labelled.then(|| counts[member.domain as usize])
        }
    }

    /// Whether pods on this node are counted.
    pub fn covers(&self, node: NodeId) -> bool {
        self.topology.members[node.index()].in_scope
    }

    pub fn total(&self) -> i32 {
        self.total
    }

    /// How many domains have a node in scope.
    pub fn domains(&self) -> u32 {
        self.topology.populated_count
    }

    /// How many different domains these nodes are in.
    pub fn domains_among(&self, nodes: impl Iterator<Item = NodeId>) -> usize {
        let (mut seen, mut found) = (vec![false; self.counts.len()], 0);
        for node in nodes {
            let domain = self.topology.members[node.index()].domain as usize;
            found += usize::from(!std::mem::replace(&mut seen[domain], true));
            if found == seen.len() {
                break;
            }
        }
        found
    }

    /// The lowest count of any domain.
    pub fn minimum(&self) -> Option<i32> {
        self.histogram.first_key_value().map(|(&count, _)| count)
    }

    /// The lowest count if the domain of `node`, which is in scope, had `step` more pods.
    pub fn minimum_after(&self, node: NodeId, step: i32) -> Option<i32> {
        let own = self.at(node)?;
        let others = self
            .histogram
            .iter()
            .find(|&(&count, &domains)| count != own || domains > 1);
        Some(others.map_or(own + step, |(&count, _)| count.min(own + step)))
    }
}

struct Kept {
    tally: Rc<Tally>,
    topic: Topic,
    /// How many of the topic's movements it has counted.
    seen: usize,
}

#[derive(Default)]
pub(super) struct Tallies {
    topologies: FxHashMap<Domains, Rc<Topology>>,
    tallies: FxHashMap<(Census, Domains), Kept>,
    movements: Movements,
}

/// They are only a cache, so a copy of the cluster makes its own as it needs them.
impl Clone for Tallies {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for Tallies {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} tallies", self.tallies.len())
    }
}

impl Tallies {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn note(&mut self, pod: &Rc<PodInfo>, node: NodeId, step: i32) {
        self.movements.note(pod, node, step);
    }

    pub fn get(&mut self, cluster: &Cluster, census: Census, domains: Domains) -> Rc<Tally> {
        let key = (census, domains);
        if let Some(kept) = self.tallies.get_mut(&key) {
            return kept.catch_up(&key.0, &mut self.movements, cluster);
        }
        if self.tallies.len() >= CAPACITY {
            self.tallies.clear();
            self.topologies.clear();
        }
        let (census, domains) = &key;
        let topology = self
            .topologies
            .entry(domains.clone())
            .or_insert_with(|| Rc::new(Topology::new(cluster, domains)));
        let topics = census.topics().into_iter();
        let shortest = topics.min_by_key(|&topic| self.movements.about(topic, cluster).len());
        let mut kept = Kept {
            tally: Rc::new(Tally::new(topology.clone())),
            topic: shortest.unwrap_or(Topic::EVERY_POD),
            seen: 0,
        };
        let tally = kept.catch_up(census, &mut self.movements, cluster);
        self.tallies.insert(key, kept);
        tally
    }
}

impl Kept {
    fn catch_up(&mut self, census: &Census, all: &mut Movements, cluster: &Cluster) -> Rc<Tally> {
        let movements = all.about(self.topic, cluster);
        for it in &movements[self.seen..] {
            let step = it.step * census.count(&it.pod, &cluster.store);
            Rc::make_mut(&mut self.tally).add(it.node, step);
        }
        self.seen = movements.len();
        self.tally.clone()
    }
}
