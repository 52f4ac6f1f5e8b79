//! One workload's pods, kept so that counting them looks only at those that have changed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Order, Sym};

/// Pods are named as `namespace/name`.
#[derive(Clone, Default)]
pub(super) struct PodIndex {
    arrivals: FxHashMap<Sym, usize>,
    last_arrival: usize,
    /// Those that have changed since they were counted, or that time may make available.
    pub unsettled: FxHashSet<Sym>,
    /// These stay unavailable until they change.
    pub pending: FxHashSet<Sym>,
    pub terminating: FxHashSet<Sym>,
}

impl PodIndex {
    /// For a pod that is new or has changed.
    pub fn put(&mut self, name: Sym) {
        self.last_arrival += 1;
        self.arrivals.entry(name).or_insert(self.last_arrival);
        self.uncount(name);
        self.unsettled.insert(name);
    }

    pub fn remove(&mut self, name: Sym) {
        self.arrivals.remove(&name);
        self.uncount(name);
    }

    fn uncount(&mut self, name: Sym) {
        for pods in [
            &mut self.unsettled,
            &mut self.pending,
            &mut self.terminating,
        ] {
            pods.remove(&name);
        }
    }

    pub fn unsettle_all(&mut self) {
        (self.pending, self.terminating) = Default::default();
        self.unsettled.extend(self.arrivals.keys());
    }

    pub fn len(&self) -> usize {
        self.arrivals.len()
    }

    /// Lower for an older pod, and `None` for one that is not the workload's.
    pub fn arrival(&self, name: Sym) -> Option<usize> {
        self.arrivals.get(&name).copied()
    }

    pub fn oldest_first(&self) -> Vec<Sym> {
        let mut pods = Vec::from_iter(self.arrivals.iter().map(|(&name, &at)| (at, name)));
        pods.order_by_key(|&(arrival, _)| arrival);
        pods.into_iter().map(|(_, name)| name).collect()
    }
}
