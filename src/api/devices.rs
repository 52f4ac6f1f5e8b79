//! DeviceClasses and ResourceSlices: the devices that drivers publish.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use super::{Node, NodeSelector, ObjectMeta, Quantity, SymMap};
use crate::base::Sym;

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceClass {
    pub metadata: ObjectMeta,
    pub spec: DeviceClassSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceClassSpec {
    pub selectors: Vec<DeviceSelector>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub extended_resource_name: Sym,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceSelector {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cel: Option<CelDeviceSelector>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CelDeviceSelector {
    pub expression: Sym,
}

impl DeviceSelector {
    pub(crate) fn expression(&self) -> Sym {
        self.cel
            .as_ref()
            .map(|it| it.expression)
            .unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceSlice {
    pub metadata: ObjectMeta,
    pub spec: ResourceSliceSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceSliceSpec {
    pub driver: Sym,
    pub pool: ResourcePool,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub node_name: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_selector: Option<NodeSelector>,
    #[serde(skip_serializing_if = "is_default")]
    pub all_nodes: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub per_device_node_selection: bool,
    #[serde(deserialize_with = "devices_of_any_version")]
    pub devices: Vec<Device>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shared_counters: Vec<CounterSet>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourcePool {
    pub name: Sym,
    pub generation: i64,
    pub resource_slice_count: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Device {
    pub name: Sym,
    #[serde(skip_serializing_if = "SymMap::is_empty")]
    pub attributes: SymMap<DeviceAttributeValue>,
    #[serde(skip_serializing_if = "SymMap::is_empty")]
    pub capacity: SymMap<DeviceCapacity>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub consumes_counters: Vec<CounterConsumption>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub node_name: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_selector: Option<NodeSelector>,
    #[serde(skip_serializing_if = "is_default")]
    pub all_nodes: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub taints: Vec<DeviceTaint>,
    #[serde(skip_serializing_if = "is_default")]
    pub binds_to_node: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub binding_conditions: Vec<Sym>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub binding_failure_conditions: Vec<Sym>,
    #[serde(skip_serializing_if = "is_default")]
    pub allow_multiple_allocations: bool,
    /// v1beta1 has all but the name in here. Empty once decoded.
    #[serde(skip_serializing)]
    basic: Option<Box<Device>>,
}

fn devices_of_any_version<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Device>, D::Error> {
    let in_v1 = |device: Device| match device.basic {
        Some(basic) => Device {
            name: device.name,
            basic: None,
            ..*basic
        },
        None => device,
    };
    Ok(Vec::deserialize(from)?.into_iter().map(in_v1).collect())
}

/// Exactly one field is set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceAttributeValue {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub int: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bool: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub string: Option<Sym>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Sym>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceCapacity {
    pub value: Quantity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_policy: Option<Box<CapacityRequestPolicy>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CapacityRequestPolicy {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Quantity>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub valid_values: Vec<Quantity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_range: Option<CapacityRange>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CapacityRange {
    pub min: Quantity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Quantity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Quantity>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CounterSet {
    pub name: Sym,
    pub counters: SymMap<Counter>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CounterConsumption {
    pub counter_set: Sym,
    pub counters: SymMap<Counter>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Counter {
    pub value: Quantity,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceTaint {
    pub key: Sym,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub value: Sym,
    pub effect: Sym,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct DeviceId {
    pub driver: Sym,
    pub pool: Sym,
    pub device: Sym,
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}/{}", self.driver, self.pool, self.device)
    }
}

/// The nodes from which a slice's devices, or one device, can be used.
#[derive(Clone, Copy)]
pub(crate) enum NodeSelection<'a> {
    Node(Sym),
    Selector(&'a NodeSelector),
    All,
    None,
}

impl<'a> NodeSelection<'a> {
    fn new(name: Sym, selector: Option<&'a NodeSelector>, all: bool) -> Self {
        match selector {
            _ if !name.is_empty() => Self::Node(name),
            _ if all => Self::All,
            Some(selector) => Self::Selector(selector),
            None => Self::None,
        }
    }

    pub fn matches(self, node: &Node) -> bool {
        match self {
            Self::Node(name) => name == node.metadata.name,
            Self::Selector(selector) => selector.matches(node),
            Self::All => true,
            Self::None => false,
        }
    }
}

impl ResourceSliceSpec {
    pub(crate) fn id_of(&self, device: &Device) -> DeviceId {
        DeviceId {
            driver: self.driver,
            pool: self.pool.name,
            device: device.name,
        }
    }

    fn nodes(&self) -> NodeSelection<'_> {
        NodeSelection::new(self.node_name, self.node_selector.as_ref(), self.all_nodes)
    }

    pub(crate) fn nodes_of<'a>(&'a self, device: &'a Device) -> NodeSelection<'a> {
        match self.per_device_node_selection {
            true => NodeSelection::new(
                device.node_name,
                device.node_selector.as_ref(),
                device.all_nodes,
            ),
            false => self.nodes(),
        }
    }

    pub(crate) fn reaches(&self, node: &Node) -> bool {
        match self.per_device_node_selection {
            true => (self.devices.iter()).any(|it| self.nodes_of(it).matches(node)),
            false => self.nodes().matches(node),
        }
    }
}
