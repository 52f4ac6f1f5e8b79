//! The pods that came to nodes and left them, indexed by label and by affinity term, so that a
//! count of one workload reads that workload's pods and not the whole cluster's.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::{AffinityTerm, Cluster, PodInfo};
use crate::api::Node;
use crate::base::{SharedMap, SharedVec, Sym};

#[derive(Clone)]
pub struct Movement {
    pub pod: Rc<PodInfo>,
    /// As it was then. A change of its labels or taints moves its pods too.
    pub node: Rc<Node>,
    /// 1 for an arrival, and -1 for a departure.
    pub step: i32,
}

/// What an index groups pods by.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IndexedBy {
    Nothing,
    Label(Sym),
    Terms,
}

/// The key of one group in an index, such as the pods with one label. It is a hash, so the group
/// may hold other pods too.
#[derive(Clone, Copy)]
pub struct Topic(IndexedBy, u64);

impl Topic {
    pub const EVERY_POD: Self = Self(IndexedBy::Nothing, 0);

    pub fn label(key: Sym, value: Sym) -> Self {
        Self(IndexedBy::Label(key), value.precomputed_hash())
    }

    pub fn term(term: &AffinityTerm) -> Self {
        Self(IndexedBy::Terms, FxBuildHasher.hash_one(term))
    }
}

#[derive(Clone)]
struct Index {
    indexed_by: IndexedBy,
    by_topic: SharedMap<u64, SharedVec<Movement>>,
}

impl Index {
    fn note(&mut self, pod: &Rc<PodInfo>, node: &Rc<Node>, step: i32) {
        let mut file = |Topic(_, topic)| {
            let (pod, node) = (pod.clone(), node.clone());
            (self.by_topic.get_or_default(topic)).push(Movement { pod, node, step });
        };
        match self.indexed_by {
            IndexedBy::Nothing => file(Topic::EVERY_POD),
            IndexedBy::Label(key) => {
                if let Some(value) = pod.pod.metadata.label(key) {
                    file(Topic::label(key, value));
                }
            }
            IndexedBy::Terms => {
                let topics: Vec<_> = pod.terms.iter().map(Topic::term).collect();
                for (at, topic) in topics.iter().enumerate() {
                    if topics[..at].iter().all(|earlier| earlier.1 != topic.1) {
                        file(*topic);
                    }
                }
            }
        }
    }
}

/// An index is made when it is first asked for, starting from the pods then on nodes.
#[derive(Clone, Default)]
pub struct Movements {
    indexes: Vec<Index>,
    /// How many have been noted since the first index was made.
    pub noted: usize,
    /// The indexes that this or any copy of it has made.
    asked_for: Rc<RefCell<Vec<IndexedBy>>>,
    none: SharedVec<Movement>,
}

impl Movements {
    pub fn note(&mut self, pod: &Rc<PodInfo>, node: &Rc<Node>, step: i32) {
        self.noted += usize::from(!self.indexes.is_empty());
        for index in &mut self.indexes {
            index.note(pod, node, step);
        }
    }

    pub fn forget(&mut self) {
        (self.indexes, self.noted) = Default::default();
    }

    /// Or else each of a thousand copies would make them for itself.
    pub fn make_the_indexes_of_copies(&mut self, cluster: &Cluster) {
        let asked_for = self.asked_for.borrow().clone();
        (asked_for.into_iter()).for_each(|it| _ = self.index(it, cluster));
    }

    /// Oldest first. Later calls give the same list, with more at its end.
    pub fn about(&mut self, topic: Topic, cluster: &Cluster) -> &SharedVec<Movement> {
        let at = self.index(topic.0, cluster);
        self.indexes[at].by_topic.get(topic.1).unwrap_or(&self.none)
    }

    fn index(&mut self, indexed_by: IndexedBy, cluster: &Cluster) -> usize {
        let mut indexes = self.indexes.iter();
        if let Some(known) = indexes.position(|it| it.indexed_by == indexed_by) {
            return known;
        }
        let index = self.indexes.push_mut(Index {
            indexed_by,
            by_topic: SharedMap::default(),
        });
        for info in cluster.nodes() {
            (info.pods.iter()).for_each(|pod| index.note(pod, &info.node, 1));
        }
        let mut asked_for = self.asked_for.borrow_mut();
        if !asked_for.contains(&indexed_by) {
            asked_for.push(indexed_by);
        }
        self.indexes.len() - 1
    }
}
