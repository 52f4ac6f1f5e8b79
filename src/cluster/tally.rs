//! Counts of pods by topology domain, kept from one cycle to the next.
//!
//! Upstream recounts every pod for every incoming pod. Here a count is made once, and when it is
//! next wanted it catches up on the pods and nodes that came and went meanwhile.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::movements::{Movements, Topic};
use super::topology::{Domains, Membership, Topology};
use super::{AffinityTerm, Cluster, NodeId, PodInfo, PodMatcher};
use crate::api::{LabelSelector, Node, Store};

/// Beyond this many tallies, all are dropped and made again on demand.
const CAPACITY: usize = 2048;
const MIN_MOVEMENTS_KEPT: usize = 10_000;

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

#[derive(Clone, Debug)]
pub struct Tally {
    members: Rc<Vec<Membership>>,
    counts: Vec<i32>,
    /// For each domain, whether any node in scope is in it.
    populated: Vec<bool>,
    populated_count: u32,
    total: i32,
    /// How many populated domains have each count.
    histogram: BTreeMap<i32, u32>,
}

impl Tally {
    fn new(topology: &Topology) -> Self {
        let populated: Vec<_> = topology.nodes_in_scope.iter().map(|&it| it > 0).collect();
        let populated_count = populated.iter().filter(|&&any| any).count() as u32;
        Self {
            members: topology.members.clone(),
            counts: vec![0; populated.len()],
            populated,
            populated_count,
            total: 0,
            histogram: Some((0, populated_count))
                .into_iter()
                .filter(|it| it.1 > 0)
                .collect(),
        }
    }

    /// Takes in the nodes that have come, gone or changed since the first `seen` changes.
    fn follow(&mut self, topology: &Topology, seen: usize) {
        self.members = topology.members.clone();
        self.counts.resize(topology.nodes_in_scope.len(), 0);
        self.populated.resize(topology.nodes_in_scope.len(), false);
        for &domain in &topology.changed_domains[seen..] {
            let is_populated = topology.nodes_in_scope[domain] > 0;
            if std::mem::replace(&mut self.populated[domain], is_populated) != is_populated {
                let step = if is_populated { 1 } else { -1 };
                self.populated_count = self.populated_count.wrapping_add_signed(step);
                self.file_count(self.counts[domain], step);
            }
        }
    }

    fn add(&mut self, domain: usize, step: i32) {
        if self.populated[domain] {
            self.file_count(self.counts[domain], -1);
            self.file_count(self.counts[domain] + step, 1);
        }
        self.counts[domain] += step;
        self.total += step;
    }

    fn file_count(&mut self, count: i32, step: i32) {
        let domains = self.histogram.entry(count).or_default();
        *domains = domains.wrapping_add_signed(step);
        if *domains == 0 {
            self.histogram.remove(&count);
        }
    }

    /// The count in the node's domain, or `None` if the node lacks the label.
    #[inline(always)]
    pub fn at(&self, node: NodeId) -> Option<i32> {
        self.reader()(node)
    }

    /// `at`, for a loop over many nodes.
    #[inline(always)]
    pub fn reader(&self) -> impl Fn(NodeId) -> Option<i32> {
        let (members, counts) = (self.members.as_slice(), self.counts.as_slice());
        move |node| {
            let member = members[node.index()];
            member.labelled.then(|| counts[member.domain as usize])
        }
    }

    /// Whether pods on this node are counted.
    pub fn covers(&self, node: NodeId) -> bool {
        self.members[node.index()].in_scope
    }

    pub fn total(&self) -> i32 {
        self.total
    }

    /// How many domains have a node in scope.
    pub fn domains(&self) -> u32 {
        self.populated_count
    }

    /// How many different domains these nodes are in.
    pub fn domains_among(&self, nodes: impl Iterator<Item = NodeId>) -> usize {
        let (mut seen, mut found) = (vec![false; self.counts.len()], 0);
        for node in nodes {
            let domain = self.members[node.index()].domain as usize;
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

#[derive(Clone)]
struct Kept {
    tally: Rc<Tally>,
    /// Its index among the topologies.
    topology: usize,
    topic: Topic,
    /// How many of the topology's changes and of the topic's movements it has counted.
    seen_changes: usize,
    seen_movements: usize,
}

#[derive(Clone, Default)]
pub(super) struct Tallies {
    topologies: IndexMap<Rc<Domains>, Rc<Topology>, FxBuildHasher>,
    tallies: FxHashMap<Rc<(Census, Domains)>, Kept>,
    movements: Movements,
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

    /// A tally refers to its topology by index, so the two go together.
    fn drop_tallies(&mut self) {
        self.tallies.clear();
        self.topologies.clear();
    }

    /// Before the cluster is copied. The movements keep pods that have gone in memory, so they
    /// start anew once they outnumber the pods.
    pub fn tidy(&mut self, cluster: &Cluster) {
        if self.movements.noted > cluster.pod_count().max(MIN_MOVEMENTS_KEPT) {
            self.drop_tallies();
            self.movements.forget();
        }
        self.movements.make_the_indexes_of_copies(cluster);
    }

    pub fn note(&mut self, pod: &Rc<PodInfo>, node: &Rc<Node>, step: i32) {
        self.movements.note(pod, node, step);
    }

    /// `None` for a node that has gone. Its pods are noted apart.
    pub fn note_node(&mut self, id: NodeId, node: Option<&Node>) {
        for (domains, topology) in &mut self.topologies {
            if !topology.holds(domains, id, node) {
                Rc::make_mut(topology).put(domains, id, node);
            }
        }
    }

    pub fn get(&mut self, cluster: &Cluster, census: Census, domains: Domains) -> Rc<Tally> {
        let key = (census, domains);
        if let Some(kept) = self.tallies.get_mut(&key) {
            let topology = &self.topologies[kept.topology];
            return kept.catch_up(&key, topology, &mut self.movements, cluster);
        }
        if self.tallies.len() >= CAPACITY {
            self.drop_tallies();
        }
        let (census, domains) = &key;
        let entry = self.topologies.entry(Rc::new(domains.clone()));
        let index = entry.index();
        let topology = entry.or_insert_with(|| Rc::new(Topology::new(cluster, domains)));
        let topics = census.topics().into_iter();
        let shortest = topics.min_by_key(|&topic| self.movements.about(topic, cluster).len());
        let mut kept = Kept {
            tally: Rc::new(Tally::new(topology)),
            topology: index,
            topic: shortest.unwrap_or(Topic::EVERY_POD),
            seen_changes: topology.changed_domains.len(),
            seen_movements: 0,
        };
        let tally = kept.catch_up(&key, topology, &mut self.movements, cluster);
        self.tallies.insert(Rc::new(key), kept);
        tally
    }
}

impl Kept {
    fn catch_up(
        &mut self,
        (census, domains): &(Census, Domains),
        topology: &Topology,
        all: &mut Movements,
        cluster: &Cluster,
    ) -> Rc<Tally> {
        if !Rc::ptr_eq(&self.tally.members, &topology.members) {
            Rc::make_mut(&mut self.tally).follow(topology, self.seen_changes);
            self.seen_changes = topology.changed_domains.len();
        }
        let movements = all.about(self.topic, cluster);
        for it in movements.iter_from(self.seen_movements) {
            let step = it.step * census.count(&it.pod, &cluster.store);
            if step != 0
                && let Some(domain) = topology.domain_in_scope(domains, &it.node)
            {
                Rc::make_mut(&mut self.tally).add(domain, step);
            }
        }
        self.seen_movements = movements.len();
        self.tally.clone()
    }
}
