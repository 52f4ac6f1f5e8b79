//! The pools of devices that reach one node. Upstream: `GatherPools`.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Cluster;
use super::device_index::DeviceIndex;
use crate::api::{Device, DeviceId, Node, Quantity, ResourceSlice};
use crate::base::{Order, Sym};
use crate::features::{Behaviour, Release};

#[derive(Debug, Default)]
pub(crate) struct NodeDevices {
    /// By driver and name, and those with binding conditions last. Before 1.36 upstream's order is
    /// random, and this is one that it can take.
    pub pools: Vec<DevicePool>,
    /// By pool, then by the name of the slice, then as the slice lists them.
    pub devices: Vec<PoolDevice>,
    pub counters: Vec<SharedCounter>,
}

#[derive(Debug)]
pub(crate) struct DevicePool {
    pub driver: Sym,
    pub name: Sym,
    /// Its part of [`NodeDevices::devices`]. Empty if the release passes over such a pool.
    pub devices: Range<usize>,
    /// It has not as many slices as `resourceSliceCount` says.
    pub is_incomplete: bool,
    /// Why it is invalid, in upstream's words.
    pub flaw: Option<String>,
}

#[derive(Debug)]
pub(crate) struct PoolDevice {
    pub id: DeviceId,
    pub slice: Rc<ResourceSlice>,
    /// Its place in the slice.
    pub index: usize,
    /// False for a device of such a slice that names other nodes.
    pub reaches_node: bool,
    /// How much it takes of each of [`NodeDevices::counters`] that it uses.
    pub consumes: Vec<(usize, Quantity)>,
    /// The counters of its slice or pool. If one is overdrawn, the device cannot be allocated.
    pub counters: Range<usize>,
}

impl PoolDevice {
    pub fn device(&self) -> &Device {
        &self.slice.spec.devices[self.index]
    }
}

#[derive(Debug)]
pub(crate) struct SharedCounter {
    pub set: Sym,
    pub name: Sym,
    pub total: Quantity,
    /// With the devices of other nodes.
    pub consumers: Vec<(DeviceId, Quantity)>,
}

type Slices<'a> = Vec<&'a Rc<ResourceSlice>>;

impl NodeDevices {
    pub(super) fn gather(index: &DeviceIndex, node: &Node, release: Release) -> Self {
        let has_partitions = release.has(Behaviour::DraPartitionableDevices);
        let mut slices: Slices = [node.metadata.name, Sym::default()]
            .into_iter()
            .flat_map(|name| index.slices_by_node.get(name))
            .filter(|it| it.spec.reaches(node))
            .filter(|it| has_partitions || !it.spec.per_device_node_selection)
            .collect();
        let pool_of = |slice: &ResourceSlice| (slice.spec.driver, slice.spec.pool.name);
        let goes_last =
            |it: &ResourceSlice| !release.has(Behaviour::DraSortsPools) && waits_for_binding(it);
        slices.order_by_key(|it| (pool_of(it), goes_last(it), it.metadata.name));
        let mut pools: Vec<Slices> = (slices.chunk_by(|a, b| pool_of(a) == pool_of(b)))
            .map(newest_generation)
            .collect();
        pools.order_by_key(|pool| pool.iter().any(|it| waits_for_binding(it)));
        let mut gathered = Self::default();
        for reaching in pools {
            let everywhere = index.slices_by_pool.get(pool_of(reaching[0]));
            match release.has(Behaviour::DraSkipsIncompletePools) {
                true => gathered.add_whole_pool(&reaching, everywhere, node, release),
                false => gathered.add_pool(&reaching, &reaching, node, release),
            }
        }
        gathered
    }

    /// A pool is complete if its slices are all there, whichever nodes they reach.
    fn add_whole_pool(
        &mut self,
        reaching: &Slices,
        everywhere: &[Rc<ResourceSlice>],
        node: &Node,
        release: Release,
    ) {
        let pool = &reaching[0].spec.pool;
        if reaching.len() as i64 == pool.resource_slice_count {
            return self.add_pool(reaching, reaching, node, release);
        }
        let whole = newest_generation(&Vec::from_iter(everywhere));
        if whole[0].spec.pool.generation == pool.generation {
            self.add_pool(reaching, &whole, node, release);
        }
    }

    fn add_pool(&mut self, reaching: &Slices, whole: &Slices, node: &Node, release: Release) {
        let first = &reaching[0].spec;
        let start = self.devices.len();
        let mut flaw = repeated_device(reaching);
        if release.has(Behaviour::DraCountersSpanPool) {
            let counters = self.add_counters(whole, &mut flaw);
            // A slice has either counters or devices.
            for slice in reaching
                .iter()
                .filter(|it| it.spec.shared_counters.is_empty())
            {
                self.add_devices(slice, &counters, node);
            }
        } else {
            for slice in reaching {
                let counters = self.add_counters(&[slice], &mut None);
                self.add_devices(slice, &counters, node);
            }
        }
        let is_incomplete = whole.len() as i64 != first.pool.resource_slice_count;
        let is_skipped = is_incomplete && release.has(Behaviour::DraSkipsIncompletePools);
        if is_skipped || flaw.is_some() && release.has(Behaviour::DraSkipsInvalidPools) {
            self.devices.truncate(start);
        }
        self.pools.push(DevicePool {
            driver: first.driver,
            name: first.pool.name,
            devices: start..self.devices.len(),
            is_incomplete,
            flaw: flaw.filter(|_| !is_skipped),
        });
    }

    fn add_counters(
        &mut self,
        slices: &[&Rc<ResourceSlice>],
        flaw: &mut Option<String>,
    ) -> CounterPlaces {
        let (start, mut sets) = (self.counters.len(), FxHashSet::default());
        let mut by_name = FxHashMap::default();
        for set in slices.iter().flat_map(|it| &it.spec.shared_counters) {
            if !sets.insert(set.name) {
                flaw.get_or_insert(format!("duplicate counter set name {}", set.name));
            }
            for (name, counter) in set.counters.iter() {
                by_name.insert((set.name, name), self.counters.len());
                self.counters.push(SharedCounter {
                    set: set.name,
                    name,
                    total: counter.value,
                    consumers: Vec::new(),
                });
            }
        }
        for slice in slices {
            for device in &slice.spec.devices {
                for (key @ (set, name), amount) in consumption(device) {
                    match by_name.get(&key) {
                        Some(&place) => (self.counters[place].consumers)
                            .push((slice.spec.id_of(device), amount)),
                        None if flaw.is_some() => {}
                        None if sets.contains(&set) => {
                            *flaw = Some(format!("counter {name} not found in counter set {set}"))
                        }
                        None => *flaw = Some(format!("counter set {set} not found")),
                    }
                }
            }
        }
        CounterPlaces {
            all: start..self.counters.len(),
            by_name,
        }
    }

    fn add_devices(&mut self, slice: &Rc<ResourceSlice>, counters: &CounterPlaces, node: &Node) {
        let spec = &slice.spec;
        for (index, device) in spec.devices.iter().enumerate() {
            let placed = |(key, amount)| Some((*counters.by_name.get(&key)?, amount));
            self.devices.push(PoolDevice {
                id: spec.id_of(device),
                slice: slice.clone(),
                index,
                reaches_node: !spec.per_device_node_selection
                    || spec.nodes_of(device).matches(node),
                consumes: consumption(device).filter_map(placed).collect(),
                counters: counters.all.clone(),
            });
        }
    }
}

/// Where the counters of one slice or pool are in [`NodeDevices::counters`].
struct CounterPlaces {
    all: Range<usize>,
    /// By the names of the set and the counter.
    by_name: FxHashMap<(Sym, Sym), usize>,
}

fn consumption(device: &Device) -> impl Iterator<Item = ((Sym, Sym), Quantity)> {
    device.consumes_counters.iter().flat_map(|it| {
        (it.counters.iter()).map(|(name, counter)| ((it.counter_set, name), counter.value))
    })
}

fn newest_generation<'a>(slices: &[&'a Rc<ResourceSlice>]) -> Slices<'a> {
    let newest = slices.iter().map(|it| it.spec.pool.generation).max();
    let is_newest = |it: &&Rc<ResourceSlice>| Some(it.spec.pool.generation) == newest;
    slices.iter().copied().filter(is_newest).collect()
}

fn waits_for_binding(slice: &ResourceSlice) -> bool {
    (slice.spec.devices.iter()).any(|it| !it.binding_conditions.is_empty())
}

fn repeated_device(slices: &Slices) -> Option<String> {
    let mut seen = FxHashSet::default();
    let mut devices = slices.iter().flat_map(|it| &it.spec.devices);
    let repeated = devices.find(|it| !seen.insert(it.name))?;
    Some(format!("duplicate device name {}", repeated.name))
}

impl SharedCounter {
    /// What the allocated devices leave of it.
    pub fn left_in(&self, cluster: &Cluster) -> Quantity {
        let allocated = (self.consumers.iter()).filter(|it| cluster.is_device_taken(it.0));
        allocated.fold(self.total, |left, it| left.saturating_sub(it.1))
    }
}
