//! The pods that came to nodes and left them, indexed by label and by affinity term, so that a
//! count of one workload reads that workload's pods and not the whole cluster's.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{AffinityTerm, Cluster, PodInfo};
use crate::api::Node;
use crate::base::Sym;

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

struct Index {
    indexed_by: IndexedBy,
    by_topic: FxHashMap<u64, Vec<Movement>>,
}

impl Index {
    fn note(&mut self, pod: &Rc<PodInfo>, node: &Rc<Node>, step: i32) {
        let mut file = |Topic(_, topic)| {
            let (pod, node) = (pod.clone(), node.clone());
            (self.by_topic.entry(topic).or_default()).push(Movement { pod, node, step });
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
#[derive(Default)]
pub struct Movements(Vec<Index>);

impl Movements {
    pub fn note(&mut self, pod: &Rc<PodInfo>, node: &Rc<Node>, step: i32) {
        for index in &mut self.0 {
            index.note(pod, node, step);
        }
    }

    /// Oldest first. Later calls give the same list, with more at its end.
    pub fn about(&mut self, Topic(indexed_by, topic): Topic, cluster: &Cluster) -> &[Movement] {
        let known = self
            .0
            .iter()
            .position(|index| index.indexed_by == indexed_by);
        let at = known.unwrap_or_else(|| {
            let by_topic = FxHashMap::default();
            let index = self.0.push_mut(Index {
                indexed_by,
                by_topic,
            });
            for info in cluster.nodes() {
                info.pods
                    .iter()
                    .for_each(|pod| index.note(pod, &info.node, 1));
            }
            self.0.len() - 1
        });
        self.0[at].by_topic.get(&topic).map_or(&[], Vec::as_slice)
    }
}
