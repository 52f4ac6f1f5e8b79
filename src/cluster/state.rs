//! The one owner of the cluster's objects. A cycle borrows it, and that borrow is the snapshot.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::device_index::DeviceIndex;
use super::node_tree::{NodeTree, zone_key};
use super::pod_table::PodTable;
use super::tally::{Census, Tallies, Tally};
use super::{AffinityTerm, Domains, LabelTable, NodeId, NodeInfo, PodInfo};
use crate::api::{Key, Kind, Node, Object, Store, TaintEffect};
use crate::base::{SharedMap, Sym, sym};
use crate::features::Release;

#[derive(Clone, Debug, Default)]
pub struct ImageState {
    /// As the first node to hold the image reported it.
    pub size: i64,
    /// Each node that has the image, with how many nodes had it once that one had joined.
    pub nodes: FxHashMap<NodeId, usize>,
}

/// A copy shares its nodes and pods with the original, until one of the two changes them.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    pub release: Release,
    pub store: Store,
    /// Makes every plugin take its plain path, so that a test can show the answers are the same.
    pub(crate) fast_paths_off: bool,
    /// Empty unless their feature gates are on.
    pub(crate) device_taint_rules: Vec<crate::api::DeviceTaintRule>,
    /// Deleted nodes stay, with no pods, so that ids remain indexes.
    nodes: Vec<Rc<NodeInfo>>,
    node_ids: SharedMap<Sym, NodeId>,
    tree: NodeTree,
    /// Pending pods too. An assumed pod has its `nodeName`.
    pods: PodTable,
    /// Pods that are bound to a node that does not exist, by the name of that node.
    pods_of_missing_nodes: FxHashMap<Sym, Vec<Rc<PodInfo>>>,
    /// Nominated pods, by the name of the node that they are nominated for.
    nominated: FxHashMap<Sym, Vec<Rc<PodInfo>>>,
    /// A cache of each node with its nominated pods added, cleared when either changes.
    with_nominated: Vec<OnceCell<Option<Box<NodeInfo>>>>,
    images: SharedMap<Sym, Rc<ImageState>>,
    has_images: bool,
    /// How many placed pods name each claim, and hold each distinct affinity term.
    claim_users: SharedMap<Key, i32>,
    terms: Rc<IndexMap<AffinityTerm, i32, FxBuildHasher>>,
    revision: u64,
    tainted_nodes: i32,
    cordoned_nodes: i32,
    soft_taints: i32,
    tallies: RefCell<Tallies>,
    labels: RefCell<LabelTable>,
    pub(super) devices: DeviceIndex,
}

impl Cluster {
    pub fn new(release: Release) -> Self {
        Self {
            release,
            ..Self::default()
        }
    }

    /// Reserves memory for this many more nodes and pods.
    pub fn reserve(&mut self, nodes: usize, pods: usize) {
        self.nodes.reserve(nodes);
        self.node_ids.reserve(nodes);
        self.pods.reserve(pods);
    }

    /// The nodes in search order.
    pub fn order(&self) -> &[NodeId] {
        self.tree.order()
    }

    /// The node's index in [`Self::order`].
    pub(crate) fn place_in_order(&self, name: Sym) -> Option<usize> {
        Some(self.tree.places(self.nodes.len())[self.node_ids.get(name)?.index()] as usize)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &NodeInfo> {
        self.order().iter().map(|&id| self.node(id))
    }

    #[inline(always)]
    pub fn node(&self, id: NodeId) -> &NodeInfo {
        &self.nodes[id.index()]
    }

    /// Not inlined, since the loop is tighter on its own.
    #[inline(never)]
    pub fn append_nodes<'a>(&'a self, ids: &[NodeId], to: &mut Vec<&'a NodeInfo>) {
        let nodes = self.nodes.as_slice();
        to.extend(ids.iter().map(|id| &*nodes[id.index()]));
    }

    pub fn node_named(&self, name: Sym) -> Option<&NodeInfo> {
        self.node_ids.get(name).map(|&id| self.node(id))
    }

    /// One more than the largest [`NodeId::index`].
    pub fn node_slots(&self) -> usize {
        self.nodes.len()
    }

    /// Changes whenever a pod or a node does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn has_tainted_nodes(&self) -> bool {
        self.tainted_nodes > 0
    }

    /// Whether any node has a PreferNoSchedule taint.
    pub fn has_soft_taints(&self) -> bool {
        self.soft_taints > 0
    }

    pub fn has_images(&self) -> bool {
        self.has_images
    }

    pub fn has_cordoned_nodes(&self) -> bool {
        self.cordoned_nodes > 0
    }

    pub fn pod(&self, name: Sym) -> Option<&Rc<PodInfo>> {
        self.pods.get(name)
    }

    pub fn pods(&self) -> impl Iterator<Item = &Rc<PodInfo>> {
        self.pods.iter()
    }

    pub(crate) fn pod_count(&self) -> usize {
        self.pods.len()
    }

    /// The pod's index in [`Self::pods`].
    pub(crate) fn place_of_pod(&self, name: Sym) -> Option<usize> {
        self.pods.place_of(name)
    }

    /// The pods that name a node that is not there.
    pub(crate) fn pods_of_missing_node(&self, node: Sym) -> &[Rc<PodInfo>] {
        self.pods_of_missing_nodes
            .get(&node)
            .map_or(&[], Vec::as_slice)
    }

    pub fn has_nominations(&self) -> bool {
        !self.nominated.is_empty()
    }

    pub fn nominated_for(&self, node: Sym) -> &[Rc<PodInfo>] {
        self.nominated.get(&node).map_or(&[], Vec::as_slice)
    }

    /// If pods are nominated for the node: the node with them added, and those pods.
    #[inline]
    pub(crate) fn node_with_nominated(&self, id: NodeId) -> Option<(&NodeInfo, &[Rc<PodInfo>])> {
        let node = self.nodes.get(id.index())?;
        let copy = self.with_nominated[id.index()].get_or_init(|| {
            let nominated = self.nominated.get(&node.name())?;
            let mut copy = Box::new(NodeInfo::clone(node));
            nominated.iter().for_each(|pod| copy.add_pod(pod.clone()));
            Some(copy)
        });
        let copy = copy.as_ref()?;
        Some((copy, &copy.pods[node.pods.len()..]))
    }

    pub fn label_table(&self, mut keys: impl Iterator<Item = Sym>) -> LabelTable {
        if self.fast_paths_off {
            return LabelTable::default();
        }
        self.labels.borrow_mut().select(&mut keys, self)
    }

    pub fn image(&self, name: Sym) -> Option<&ImageState> {
        self.images.get(name).map(Rc::as_ref)
    }

    pub fn is_claim_in_use(&self, claim: Key) -> bool {
        self.claim_users.get(claim).is_some_and(|&users| users > 0)
    }

    /// The distinct affinity terms of the pods on nodes.
    pub fn affinity_terms(&self) -> impl Iterator<Item = &AffinityTerm> {
        self.terms.keys()
    }

    /// How many of the pods in `census` are in each of `domains`.
    pub fn tally(&self, census: Census, domains: Domains) -> Rc<Tally> {
        if self.fast_paths_off {
            return Tallies::default().get(self, census, domains);
        }
        self.tallies.borrow_mut().get(self, census, domains)
    }

    /// Gets the tallies ready to be shared with a copy.
    pub(crate) fn tidy_tallies(&self) {
        self.tallies.borrow_mut().tidy(self);
    }

    pub fn get(&self, kind: Kind, key: Key) -> Option<Object> {
        match kind {
            Kind::Node => self
                .node_named(key.1)
                .map(|info| Object::Node(info.node.clone())),
            Kind::Pod => self
                .pod(pod_name(key))
                .map(|info| Object::Pod(info.pod.clone())),
            _ => self.store.get(kind, key),
        }
    }

    /// Adds the object, or replaces the one of its name.
    pub fn put(&mut self, object: Object) {
        match object {
            Object::Node(node) => self.put_node(node),
            Object::Pod(pod) => self.put_pod(Rc::new(PodInfo::new(pod, self.release))),
            other => {
                self.note_change_of(other.kind());
                self.unindex_devices(other.kind(), other.metadata().key());
                self.devices.note(&other, true);
                self.store.insert(other);
            }
        }
    }

    pub fn remove(&mut self, kind: Kind, key: Key) {
        self.note_change_of(kind);
        match kind {
            Kind::Node => self.remove_node(key.1),
            Kind::Pod => {
                if let Some(pod) = self.pods.remove(pod_name(key)) {
                    self.withdraw(&pod);
                }
            }
            _ => {
                self.unindex_devices(kind, key);
                self.store.remove(kind, key)
            }
        }
    }

    fn unindex_devices(&mut self, kind: Kind, key: Key) {
        if let Some(old) = self.store.get(kind, key) {
            self.devices.note(&old, false);
        }
    }

    pub fn put_pod(&mut self, pod: Rc<PodInfo>) {
        self.revision += 1;
        if let Some(old) = self.pods.insert(pod.clone()) {
            self.withdraw(&old);
        }
        self.place(pod);
    }

    fn node_mut(&mut self, id: NodeId) -> &mut NodeInfo {
        Rc::make_mut(&mut self.nodes[id.index()])
    }

    fn place(&mut self, pod: Rc<PodInfo>) {
        let (node, nominated) = (pod.pod.spec.node_name, pod.pod.status.nominated_node_name);
        self.clear_nominated_cache(if node.is_empty() { nominated } else { node });
        if let Some(&id) = self.node_ids.get(node) {
            self.index(&pod, id, 1);
            self.node_mut(id).add_pod(pod);
        } else if !node.is_empty() {
            self.pods_of_missing_nodes
                .entry(node)
                .or_default()
                .push(pod);
        } else if !nominated.is_empty() {
            self.nominated.entry(nominated).or_default().push(pod);
        }
    }

    fn withdraw(&mut self, pod: &Rc<PodInfo>) {
        let (node, nominated) = (pod.pod.spec.node_name, pod.pod.status.nominated_node_name);
        self.clear_nominated_cache(if node.is_empty() { nominated } else { node });
        if let Some(&id) = self.node_ids.get(node) {
            self.index(pod, id, -1);
            self.node_mut(id).remove_pod(pod.name);
            return;
        }
        let (lists, key) = if node.is_empty() {
            (&mut self.nominated, nominated)
        } else {
            (&mut self.pods_of_missing_nodes, node)
        };
        if let Some(list) = lists.get_mut(&key) {
            list.retain(|other| other.name != pod.name);
            if list.is_empty() {
                lists.remove(&key);
            }
        }
    }

    fn clear_nominated_cache(&mut self, node: Sym) {
        if !node.is_empty()
            && let Some(id) = self.node_ids.get(node)
        {
            self.with_nominated[id.index()].take();
        }
    }

    fn index(&mut self, pod: &Rc<PodInfo>, node: NodeId, step: i32) {
        let node = &self.nodes[node.index()].node;
        self.tallies.get_mut().note(pod, node, step);
        for claim in pod.claim_names() {
            *(self.claim_users).get_or_default((pod.pod.metadata.namespace, claim)) += step;
        }
        for term in &pod.terms {
            let terms = Rc::make_mut(&mut self.terms);
            match terms.get_mut(term) {
                Some(holders) if *holders + step == 0 => drop(terms.swap_remove(term)),
                Some(holders) => *holders += step,
                None => drop(terms.insert(term.clone(), step)),
            }
        }
    }

    fn note_change_of(&mut self, kind: Kind) {
        self.revision += 1;
        if matches!(kind, Kind::Node | Kind::Namespace) {
            self.devices.forget_nodes();
        }
        if kind == Kind::Namespace {
            self.tallies.get_mut().clear();
        }
    }

    fn note_labels_and_taints(&mut self, id: NodeId, node: Option<&Node>) {
        self.tallies.get_mut().note_node(id, node);
        self.labels.get_mut().note_node(id, node);
    }

    fn put_node(&mut self, node: Rc<Node>) {
        self.note_change_of(Kind::Node);
        let name = node.metadata.name;
        self.clear_nominated_cache(name);
        let Some(&id) = self.node_ids.get(name) else {
            let id = NodeId(self.nodes.len() as u32);
            self.node_ids.insert(name, id);
            self.tree.add(id, &node);
            self.note_labels_and_taints(id, Some(&node));
            self.nodes.push(Rc::new(NodeInfo::new(id, node)));
            self.with_nominated.push(OnceCell::new());
            self.index_node(id, 1);
            self.pods_of_missing_nodes
                .remove(&name)
                .into_iter()
                .flatten()
                .for_each(|pod| self.place(pod));
            return;
        };
        self.index_node(id, -1);
        let NodeInfo {
            node: old, pods, ..
        } = &*self.nodes[id.index()];
        if old.metadata.labels != node.metadata.labels || old.spec.taints != node.spec.taints {
            for pod in pods {
                self.tallies.get_mut().note(pod, old, -1);
                self.tallies.get_mut().note(pod, &node, 1);
            }
            self.note_labels_and_taints(id, Some(&node));
        }
        let old = Rc::make_mut(&mut self.nodes[id.index()]);
        if zone_key(&old.node) != zone_key(&node) {
            self.tree.remove(id, &old.node);
            self.tree.add(id, &node);
        }
        let used_ports = std::mem::take(&mut old.used_ports);
        *old = NodeInfo::new(id, node).with_pods(old.pods.drain(..));
        old.used_ports = used_ports;
        self.index_node(id, 1);
    }

    /// Its pods stay in the cluster, and count again if a node of that name returns.
    fn remove_node(&mut self, name: Sym) {
        self.clear_nominated_cache(name);
        let Some(id) = self.node_ids.remove(name) else {
            return;
        };
        self.index_node(id, -1);
        self.tree.remove(id, &self.nodes[id.index()].node);
        self.note_labels_and_taints(id, None);
        for pod in std::mem::take(&mut self.node_mut(id).pods) {
            self.index(&pod, id, -1);
            self.place(pod);
        }
    }

    fn index_node(&mut self, id: NodeId, step: i32) {
        let info = &self.nodes[id.index()];
        self.tainted_nodes += step * i32::from(info.tainted);
        self.cordoned_nodes += step * i32::from(info.unschedulable);
        for taint in &info.node.spec.taints {
            self.soft_taints += step * i32::from(taint.effect == TaintEffect::PreferNoSchedule);
        }
        for image in &info.node.status.images {
            for &name in &image.names {
                self.has_images = true;
                let state = Rc::make_mut(self.images.get_or_default(name));
                if step < 0 {
                    state.nodes.remove(&id);
                    continue;
                }
                if state.nodes.is_empty() {
                    state.size = image.size_bytes;
                }
                let holders = state.nodes.len() + 1;
                state.nodes.entry(id).or_insert(holders);
            }
        }
    }
}

fn pod_name((namespace, name): Key) -> Sym {
    sym(&[&namespace, "/", &name].concat())
}
