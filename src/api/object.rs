//! Any object, and a store of them by kind and name.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::*;
use crate::base::Sym;
use crate::yaml::{DecodeError, UnknownField, Value, decode};

/// The objects of one kind, in the order of their names. Copies share them until one is written to.
#[derive(Clone, Debug)]
pub struct Table<T>(Rc<BTreeMap<Key, Rc<T>>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Rc::default())
    }
}

impl<T> Table<T> {
    fn edit(&mut self) -> &mut BTreeMap<Key, Rc<T>> {
        Rc::make_mut(&mut self.0)
    }

    pub fn get(&self, namespace: Sym, name: Sym) -> Option<&Rc<T>> {
        self.0.get(&(namespace, name))
    }

    /// An object of a kind that is not namespaced.
    pub fn named(&self, name: Sym) -> Option<&Rc<T>> {
        self.get(crate::sym!(""), name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<T>> {
        self.0.values()
    }

    pub fn in_namespace(&self, namespace: Sym) -> impl Iterator<Item = &Rc<T>> {
        let from = self.0.range((namespace, crate::sym!(""))..);
        from.take_while(move |(key, _)| key.0 == namespace)
            .map(|(_, object)| object)
    }
}

macro_rules! kinds {
    ($($kind:ident: $type:ty, $group:literal, $namespaced:literal $(, $table:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($kind),* }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];

            pub fn name(self) -> &'static str {
                match self { $(Kind::$kind => stringify!($kind)),* }
            }

            /// The API group: `apiVersion` without the version.
            pub fn group(self) -> &'static str {
                match self { $(Kind::$kind => $group),* }
            }

            pub fn is_namespaced(self) -> bool {
                match self { $(Kind::$kind => $namespaced),* }
            }
        }

        #[derive(Clone, Debug, PartialEq)]
        pub enum Object { $($kind(Rc<$type>)),* }

        impl Object {
            pub fn decode(
                kind: Kind,
                value: &Value,
                report: fn(&str, &str) -> bool,
            ) -> Result<(Self, Vec<UnknownField>), DecodeError> {
                match kind {
                    $(Kind::$kind => decode(value, report)
                        .map(|(object, unknown)| (Self::$kind(Rc::new(object)), unknown))),*
                }
            }

            pub fn kind(&self) -> Kind {
                match self { $(Self::$kind(_) => Kind::$kind),* }
            }

            /// Whether they are one object in memory.
            pub(crate) fn ptr_eq(a: &Self, b: &Self) -> bool {
                match (a, b) {
                    $((Self::$kind(a), Self::$kind(b)) => Rc::ptr_eq(a, b),)*
                    _ => false,
                }
            }

            pub fn metadata(&self) -> &ObjectMeta {
                match self { $(Self::$kind(object) => &object.metadata),* }
            }

            pub fn metadata_mut(&mut self) -> &mut ObjectMeta {
                match self { $(Self::$kind(object) => &mut Rc::make_mut(object).metadata),* }
            }

            pub fn to_json(&self) -> serde_json::Value {
                match self { $(Self::$kind(it) => serde_json::to_value(it).unwrap_or_default()),* }
            }
        }

        /// Every object but pods and nodes, which the cluster keeps in forms of its own.
        #[derive(Clone, Debug, Default)]
        pub struct Store { $($(pub $table: Table<$type>,)?)* }

        impl Store {
            pub fn get(&self, kind: Kind, key: Key) -> Option<Object> {
                match kind {
                    $($(Kind::$kind => self.$table.0.get(&key).cloned().map(Object::$kind),)?)*
                    _ => None,
                }
            }

            pub fn insert(&mut self, object: Object) {
                match object {
                    $($(Object::$kind(it) => _ = self.$table.edit().insert(it.metadata.key(), it),)?)*
                    _ => {}
                }
            }

            pub fn remove(&mut self, kind: Kind, key: Key) {
                match kind {
                    $($(Kind::$kind => _ = self.$table.edit().remove(&key),)?)*
                    _ => {}
                }
            }
        }
    };
}

// Each kind is admitted after those above it, since admission may look them up. The released kinds
// keep their numbers, so a new one goes last.
kinds! {
    Namespace: Namespace, "", false, namespaces;
    PriorityClass: PriorityClass, "scheduling.k8s.io", false, priority_classes;
    RuntimeClass: RuntimeClass, "node.k8s.io", false, runtime_classes;
    LimitRange: LimitRange, "", true, limit_ranges;
    StorageClass: StorageClass, "storage.k8s.io", false, storage_classes;
    CSIDriver: CSIDriver, "storage.k8s.io", false, csi_drivers;
    CSINode: CSINode, "storage.k8s.io", false, csi_nodes;
    CSIStorageCapacity: CSIStorageCapacity, "storage.k8s.io", true, storage_capacities;
    VolumeAttachment: VolumeAttachment, "storage.k8s.io", false, volume_attachments;
    PersistentVolume: PersistentVolume, "", false, volumes;
    PersistentVolumeClaim: PersistentVolumeClaim, "", true, claims;
    Service: Service, "", true, services;
    ReplicationController: ReplicationController, "", true, replication_controllers;
    ReplicaSet: Workload, "apps", true, replica_sets;
    StatefulSet: Workload, "apps", true, stateful_sets;
    Deployment: Workload, "apps", true, deployments;
    DaemonSet: Workload, "apps", true, daemon_sets;
    Job: Workload, "batch", true, jobs;
    PodDisruptionBudget: PodDisruptionBudget, "policy", true, budgets;
    PodGroup: PodGroup, "scheduling.x-k8s.io", true, pod_groups;
    Node: Node, "", false;
    Pod: Pod, "", true;
    ResourceQuota: ResourceQuota, "", true, quotas;
    DeviceClass: DeviceClass, "resource.k8s.io", false, device_classes;
    ResourceSlice: ResourceSlice, "resource.k8s.io", false, resource_slices;
    ResourceClaim: ResourceClaim, "resource.k8s.io", true, resource_claims;
    ResourceClaimTemplate: ResourceClaimTemplate, "resource.k8s.io", true, claim_templates;
}

impl Kind {
    /// Such as `Deployment.apps`.
    pub(crate) fn qualified(self, name: &str) -> String {
        [name, self.group()]
            .join(".")
            .trim_end_matches('.')
            .to_owned()
    }

    /// As kubectl takes it, such as `deployments`.
    pub(crate) fn plural(self) -> String {
        match self.name().to_lowercase() {
            name if name.ends_with('s') => name + "es",
            name if name.ends_with("ty") => name.trim_end_matches('y').to_owned() + "ies",
            name => name + "s",
        }
    }

    /// As the API server names it, such as `deployments.apps`.
    pub(crate) fn resource(self) -> String {
        self.qualified(&self.plural())
    }

    /// A kind of another API group, such as Knative's `Service`, is not ours.
    pub fn parse(name: &str, api_version: Option<&str>) -> Option<Kind> {
        let group = api_version
            .and_then(|version| version.split_once('/'))
            .map(|(group, _)| group);
        let ours =
            |kind: &Kind| group.is_none_or(|group| group == kind.group() || !group.contains('.'));
        Kind::ALL
            .iter()
            .rev()
            .copied()
            .find(|kind| kind.name() == name)
            .filter(ours)
    }
}

impl Object {
    /// Such as "Pod default/web".
    pub fn title(&self) -> String {
        format!("{} {}", self.kind().name(), self.metadata().full_name())
    }

    pub fn node(&self) -> Option<&Rc<Node>> {
        match self {
            Self::Node(node) => Some(node),
            _ => None,
        }
    }
}
