//! Volumes, claims, storage classes and CSI objects.

use serde::{Deserialize, Serialize};

use super::{
    LabelSelector, NodeSelector, ObjectMeta, Pod, Quantity, ResourceList, ResourceRequirements,
};
use crate::base::{Sym, sym};
use crate::sym;

/// A volume in a pod's spec. Sources that scheduling ignores are not read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Volume {
    pub name: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub persistent_volume_claim: Option<ClaimSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ephemeral: Option<Box<EphemeralSource>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gce_persistent_disk: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aws_elastic_block_store: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub azure_disk: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cinder: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub portworx_volume: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub iscsi: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rbd: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub empty_dir: Option<EmptyDir>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_path: Option<HostPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<ImageVolume>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ImageVolume {
    pub reference: Sym,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EmptyDir {
    pub medium: Sym,
}

/// Only whether there is one matters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HostPath {}

impl Volume {
    /// Whether its data is lost with the node.
    pub(crate) fn is_local(&self) -> bool {
        self.host_path.is_some()
            || self
                .empty_dir
                .as_ref()
                .is_some_and(|it| it.medium != "Memory")
    }

    /// The claim that backs this volume. A generic ephemeral volume's is named after the pod.
    pub fn claim_name(&self, pod: &Pod) -> Option<Sym> {
        let generated = || sym(&format!("{}-{}", pod.metadata.name, self.name));
        self.persistent_volume_claim
            .as_ref()
            .map(|source| source.claim_name)
            .or(self.ephemeral.as_ref().map(|_| generated()))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSource {
    pub claim_name: Sym,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EphemeralSource {
    pub volume_claim_template: PersistentVolumeClaim,
}

/// The fields that identify a disk, for all the in-tree kinds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Disk {
    pub pd_name: Sym,
    #[serde(rename = "volumeID")]
    pub volume_id: Sym,
    pub disk_name: Sym,
    #[serde(rename = "diskURI")]
    pub disk_uri: Sym,
    pub iqn: Sym,
    pub monitors: Vec<Sym>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool: Option<Sym>,
    pub image: Sym,
    pub read_only: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PersistentVolumeClaim {
    pub metadata: ObjectMeta,
    pub spec: ClaimSpec,
    pub status: PhaseStatus,
}

pub fn bind_completed_annotation() -> Sym {
    sym!("pv.kubernetes.io/bind-completed")
}

pub fn selected_node_annotation() -> Sym {
    sym!("volume.kubernetes.io/selected-node")
}

/// The class annotation from before `storageClassName`, which still wins over it.
fn beta_class(metadata: &ObjectMeta) -> Option<Sym> {
    metadata
        .annotation(sym!("volume.beta.kubernetes.io/storage-class"))
        .map(sym)
}

impl PersistentVolumeClaim {
    /// `None` asks for the default class; the empty name asks for no class.
    pub fn class_name(&self) -> Option<Sym> {
        beta_class(&self.metadata).or(self.spec.storage_class_name)
    }

    pub fn is_bound(&self) -> bool {
        !self.spec.volume_name.is_empty()
            && self
                .metadata
                .annotations
                .contains(bind_completed_annotation())
    }

    pub fn bind_to(&mut self, volume: Sym) {
        (self.spec.volume_name, self.status.phase) = (volume, sym!("Bound"));
        self.metadata
            .annotations
            .insert(bind_completed_annotation(), "yes".to_owned());
    }

    /// A volume of this name whose `claimRef` is this claim binds it from the start. Any other
    /// waits for the volume controller.
    pub fn binding_volume_name(&self) -> String {
        format!("bound.{}.{}", self.metadata.namespace, self.metadata.name)
    }

    pub fn size(&self) -> Option<Quantity> {
        self.spec.resources.requests.get(sym!("storage")).copied()
    }

    /// A pod that was typed has no UID for an owner reference to name, so its name stands for it.
    pub fn is_owned_by(&self, pod: &Pod) -> bool {
        self.metadata
            .controller()
            .is_some_and(|owner| match pod.metadata.uid.as_str() {
                "" => owner.kind == "Pod" && owner.name == pod.metadata.name,
                uid => owner.uid == uid,
            })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSpec {
    pub access_modes: Vec<AccessMode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,
    pub resources: ResourceRequirements,
    pub volume_name: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_class_name: Option<Sym>,
    pub volume_mode: VolumeMode,
    pub volume_attributes_class_name: Sym,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PhaseStatus {
    pub phase: Sym,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AccessMode {
    ReadWriteOnce,
    ReadOnlyMany,
    ReadWriteMany,
    ReadWriteOncePod,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum VolumeMode {
    #[default]
    Filesystem,
    Block,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PersistentVolume {
    pub metadata: ObjectMeta,
    pub spec: PersistentVolumeSpec,
    pub status: PhaseStatus,
}

impl PersistentVolume {
    pub fn class_name(&self) -> Sym {
        beta_class(&self.metadata).unwrap_or(self.spec.storage_class_name)
    }

    pub fn size(&self) -> Quantity {
        self.spec
            .capacity
            .get(sym!("storage"))
            .copied()
            .unwrap_or_default()
    }

    pub fn is_reserved_for(&self, claim: &PersistentVolumeClaim) -> bool {
        self.spec.claim_ref.as_ref().is_some_and(|reference| {
            (reference.namespace, reference.name) == claim.metadata.key()
                && (reference.uid.is_empty() || reference.uid == claim.metadata.uid)
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PersistentVolumeSpec {
    pub capacity: ResourceList,
    pub access_modes: Vec<AccessMode>,
    pub storage_class_name: Sym,
    pub volume_mode: VolumeMode,
    pub volume_attributes_class_name: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim_ref: Option<ObjectReference>,
    pub node_affinity: VolumeNodeAffinity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub csi: Option<CsiSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gce_persistent_disk: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aws_elastic_block_store: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub azure_disk: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cinder: Option<Box<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub portworx_volume: Option<Box<Disk>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectReference {
    pub namespace: Sym,
    pub name: Sym,
    pub uid: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeNodeAffinity {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<NodeSelector>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiSource {
    pub driver: Sym,
    pub volume_handle: Sym,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StorageClass {
    pub metadata: ObjectMeta,
    pub provisioner: Sym,
    pub volume_binding_mode: BindingMode,
    pub allowed_topologies: Vec<TopologySelectorTerm>,
}

impl StorageClass {
    pub fn can_provision(&self) -> bool {
        !self.provisioner.is_empty() && self.provisioner != "kubernetes.io/no-provisioner"
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BindingMode {
    #[default]
    Immediate,
    WaitForFirstConsumer,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TopologySelectorTerm {
    pub match_label_expressions: Vec<TopologyRequirement>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TopologyRequirement {
    pub key: Sym,
    pub values: Vec<Sym>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CSINode {
    pub metadata: ObjectMeta,
    pub spec: CSINodeSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CSINodeSpec {
    pub drivers: Vec<CSINodeDriver>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CSINodeDriver {
    pub name: Sym,
    pub topology_keys: Vec<Sym>,
    pub allocatable: VolumeNodeResources,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeNodeResources {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CSIDriver {
    pub metadata: ObjectMeta,
    pub spec: CSIDriverSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CSIDriverSpec {
    pub storage_capacity: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CSIStorageCapacity {
    pub metadata: ObjectMeta,
    pub storage_class_name: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_topology: Option<LabelSelector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<Quantity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maximum_volume_size: Option<Quantity>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeAttachment {
    pub metadata: ObjectMeta,
    pub spec: VolumeAttachmentSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeAttachmentSpec {
    pub attacher: Sym,
    pub node_name: Sym,
    pub source: VolumeAttachmentSource,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeAttachmentSource {
    pub persistent_volume_name: Sym,
}
