//! Which slices each node has, and which claims hold each device.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Cluster, NodeDevices, NodeInfo, PoolDevice};
use crate::api::{AllocatedDevice, DeviceId, Key, Object, Pod, ResourceClaim, ResourceSlice};
use crate::base::{SharedMap, Sym};
use crate::features::Behaviour;

/// Lists of objects by some key, each in the order of its names.
#[derive(Clone, Debug)]
pub(super) struct Groups<K, T>(SharedMap<K, Vec<Rc<T>>>);

impl<K, T> Default for Groups<K, T> {
    fn default() -> Self {
        Self(SharedMap::default())
    }
}

impl<K: Copy + Hash + Eq, T> Groups<K, T> {
    pub fn get(&self, key: K) -> &[Rc<T>] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    fn set(&mut self, key: K, object: &Rc<T>, is_member: bool, name: fn(&T) -> Key) {
        let group = self.0.get_or_default(key);
        match (
            group.binary_search_by_key(&name(object), |it| name(it)),
            is_member,
        ) {
            (Err(place), true) => group.insert(place, object.clone()),
            (Ok(place), false) => drop(group.remove(place)),
            _ => {}
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct DeviceIndex {
    /// Slices that name no node are under the empty name.
    pub slices_by_node: Groups<Sym, ResourceSlice>,
    /// By driver and pool.
    pub slices_by_pool: Groups<(Sym, Sym), ResourceSlice>,
    claims_by_device: Groups<DeviceId, ResourceClaim>,
    claims_by_owning_pod: Groups<Key, ResourceClaim>,
    /// By the node's index. Cleared when a node or a slice changes.
    of_nodes: RefCell<Vec<Option<Rc<NodeDevices>>>>,
    revision: u64,
    /// By node: the revision at which a claim last took or freed a device of its pools. A change
    /// that may concern any node is under the empty name.
    changed_at: FxHashMap<Sym, u64>,
}

impl DeviceIndex {
    /// Takes note that an object is now in the store, or no longer.
    pub fn note(&mut self, object: &Object, is_stored: bool) {
        match object {
            Object::ResourceSlice(slice) => {
                let (spec, name) = (&slice.spec, |it: &ResourceSlice| it.metadata.key());
                (self.slices_by_node).set(spec.node_name, slice, is_stored, name);
                (self.slices_by_pool).set((spec.driver, spec.pool.name), slice, is_stored, name);
                self.forget_nodes();
            }
            Object::DeviceClass(_) => self.note_change_on(Sym::default()),
            Object::ResourceClaim(claim) => {
                let name = |it: &ResourceClaim| it.metadata.key();
                for device in claim.devices().iter().filter(|it| !it.admin_access) {
                    (self.claims_by_device).set(device.id(), claim, is_stored, name);
                    let node = match self.slices_by_pool.get((device.driver, device.pool)) {
                        [first, rest @ ..]
                            if rest
                                .iter()
                                .all(|it| it.spec.node_name == first.spec.node_name) =>
                        {
                            first.spec.node_name
                        }
                        _ => Sym::default(),
                    };
                    self.note_change_on(node);
                }
                if let Some(pod) = claim.owning_pod() {
                    let pod = (claim.metadata.namespace, pod);
                    self.claims_by_owning_pod.set(pod, claim, is_stored, name);
                }
            }
            _ => {}
        }
    }

    pub fn forget_nodes(&mut self) {
        self.of_nodes.get_mut().clear();
        self.note_change_on(Sym::default());
    }

    fn note_change_on(&mut self, node: Sym) {
        self.revision += 1;
        self.changed_at.insert(node, self.revision);
    }
}

impl Cluster {
    /// The pools that reach the node, and their devices in the order in which they are tried.
    pub(crate) fn devices_of(&self, node: &NodeInfo) -> Rc<NodeDevices> {
        let gather = || Rc::new(NodeDevices::gather(&self.devices, &node.node, self.release));
        let index = node.id.index();
        // The node may be one that a what-if has made up.
        if index >= self.node_slots() || !Rc::ptr_eq(&self.node(node.id).node, &node.node) {
            return gather();
        }
        let mut known = self.devices.of_nodes.borrow_mut();
        known.resize(self.node_slots(), None);
        known[index].get_or_insert_with(gather).clone()
    }

    /// Changes whenever a search for devices on the node could come out otherwise.
    pub(crate) fn device_revision(&self, node: Sym) -> u64 {
        let changed_at = |name| self.devices.changed_at.get(&name).copied().unwrap_or(0);
        changed_at(node).max(changed_at(Sym::default()))
    }

    /// The slices whose `nodeName` is this.
    pub(crate) fn local_slices(&self, node: Sym) -> &[Rc<ResourceSlice>] {
        self.devices.slices_by_node.get(node)
    }

    /// The device as the newest slice of its pool lists it, apart from any node and its counters.
    pub(crate) fn published(&self, id: DeviceId) -> Option<PoolDevice> {
        let slices = self.devices.slices_by_pool.get((id.driver, id.pool)).iter();
        let listings = slices.filter_map(|slice| {
            Some(PoolDevice {
                index: (slice.spec.devices.iter()).position(|it| it.name == id.device)?,
                id,
                slice: slice.clone(),
                reaches_node: true,
                consumes: Vec::new(),
                counters: 0..0,
            })
        });
        listings.max_by_key(|it| it.slice.spec.pool.generation)
    }

    /// The claims that have the device, or a share of it. Admin access holds nothing.
    pub(crate) fn holders_of(&self, device: DeviceId) -> &[Rc<ResourceClaim>] {
        self.devices.claims_by_device.get(device)
    }

    /// What each of those claims has of it.
    pub(crate) fn uses_of(&self, device: DeviceId) -> impl Iterator<Item = &AllocatedDevice> {
        let results = self.holders_of(device).iter().flat_map(|it| it.devices());
        results.filter(move |it| it.id() == device && !it.admin_access)
    }

    /// Whether a claim has the whole device.
    pub(crate) fn is_device_taken(&self, device: DeviceId) -> bool {
        match self.release.has(Behaviour::DraConsumableCapacity) {
            true => self.uses_of(device).any(|it| it.share_id.is_empty()),
            false => !self.holders_of(device).is_empty(),
        }
    }

    /// The claims that were made for the pod, from its templates or for its extended resources.
    pub(crate) fn claims_owned_by(&self, pod: &Pod) -> impl Iterator<Item = &Rc<ResourceClaim>> {
        let of_name = self.devices.claims_by_owning_pod.get(pod.metadata.key());
        of_name.iter().filter(|it| it.is_owned_by(pod))
    }
}
