//! One workload's pods, kept so that counting them looks only at those that have changed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Order, Sym};

/// Pods are named as `namespace/name`.
#[derive(Clone, Default)]
pub(super) struct PodIndex {
    arrivals: FxHashMap<Sym, usize>,
    last_arrival: usize,
    /// Those that have not been seen to be available since they last changed.
    pub unsettled: FxHashSet<Sym>,
}

impl PodIndex {
    /// For a pod that is new or has changed.
    pub fn put(&mut self, name: Sym) {
        self.last_arrival += 1;
        self.arrivals.entry(name).or_insert(self.last_arrival);
        self.unsettled.insert(name);
    }

    pub fn remove(&mut self, name: Sym) {
        self.arrivals.remove(&name);
        self.unsettled.remove(&name);
    }

    pub fn unsettle_all(&mut self) {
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
