//! The pods that wait for an event. Replicas answer an event alike, so one is asked for all.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::QueuedPod;
use crate::base::Sym;
use crate::cluster::PodInfo;

/// Their queueing hints read a pod's name only to see whether the event is about it.
const BLIND_TO_NAMES: [&str; 9] = [
    "InterPodAffinity",
    "NodeAffinity",
    "NodeName",
    "NodePorts",
    "NodeResourcesFit",
    "NodeUnschedulable",
    "PodTopologySpread",
    "SchedulingGates",
    "TaintToleration",
];

/// Equal for pods that any event about another object wakes, or leaves asleep, for one reason.
#[derive(Clone)]
struct Likeness {
    info: Rc<PodInfo>,
    plugins: Vec<Sym>,
}

impl Likeness {
    fn of(pod: &QueuedPod) -> Self {
        let (info, plugins) = (pod.entry.info.clone(), pod.waits_on().to_vec());
        Self { info, plugins }
    }

    fn name_if_it_counts(&self) -> Option<Sym> {
        let is_blind = |plugin: &Sym| BLIND_TO_NAMES.contains(&plugin.as_str());
        (!self.plugins.iter().all(is_blind)).then_some(self.info.name)
    }

    fn traits(&self) -> impl Hash + Eq {
        let (metadata, spec) = (&self.info.pod.metadata, &self.info.pod.spec);
        let owners = &metadata.owner_references;
        let selected_by = (metadata.namespace, &metadata.labels, owners);
        (self.name_if_it_counts(), &self.plugins, selected_by, spec)
    }
}

impl Hash for Likeness {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.traits().hash(state);
    }
}

impl PartialEq for Likeness {
    fn eq(&self, other: &Self) -> bool {
        self.traits() == other.traits() && self.info.requests == other.info.requests
    }
}

impl Eq for Likeness {}

/// Gated pods too. A pod's key is the number of its arrival, which orders the timestamps as well.
#[derive(Clone, Default)]
pub(super) struct Unschedulable {
    pub pods: BTreeMap<u64, Box<QueuedPod>>,
    alike: IndexMap<Likeness, BTreeSet<u64>, FxBuildHasher>,
}

impl Unschedulable {
    pub fn insert(&mut self, pod: Box<QueuedPod>) {
        let arrival = pod.entry.timestamp.1;
        let group = self.alike.entry(Likeness::of(&pod)).or_default();
        group.insert(arrival);
        self.pods.insert(arrival, pod);
    }

    pub fn remove(&mut self, arrival: u64) -> Option<Box<QueuedPod>> {
        let pod = self.pods.remove(&arrival)?;
        let (index, _, group) = self.alike.get_full_mut(&Likeness::of(&pod))?;
        group.remove(&arrival);
        if group.is_empty() {
            self.alike.swap_remove_index(index);
        }
        Some(pod)
    }

    /// The first pod of each group, with the keys of all of its pods.
    pub fn groups(&self) -> impl Iterator<Item = (&QueuedPod, &BTreeSet<u64>)> {
        (self.alike.values()).filter_map(|keys| Some((&**self.pods.get(keys.first()?)?, keys)))
    }
}
