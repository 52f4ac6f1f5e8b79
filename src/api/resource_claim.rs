//! ResourceClaims and their templates: the devices that pods ask for, and those that they got.

use serde::{Deserialize, Serialize};

use super::devices::is_default;
use super::{
    Condition, DeviceId, DeviceSelector, DeviceTaint, NodeSelector, ObjectMeta, OwnerReference,
    Pod, ResourceList, SymMap, Timestamp,
};
use crate::base::{Sym, sym};
use crate::sym;

/// On a claim that was made from a template: the name of the pod's entry that it is for.
pub(crate) const POD_CLAIM_NAME: &str = "resource.kubernetes.io/pod-claim-name";
/// On a claim that the scheduler made for a pod's extended resources.
pub(crate) const EXTENDED_RESOURCE_CLAIM: &str = "resource.kubernetes.io/extended-resource-claim";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceClaim {
    pub metadata: ObjectMeta,
    pub spec: ResourceClaimSpec,
    pub status: ResourceClaimStatus,
    /// The devices that the scheduler holds for it between Reserve and PreBind.
    #[serde(skip)]
    pub(crate) in_flight: Option<Box<AllocationResult>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceClaimTemplate {
    pub metadata: ObjectMeta,
    pub spec: ResourceClaimTemplateSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceClaimTemplateSpec {
    pub spec: ResourceClaimSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceClaimSpec {
    pub devices: DeviceClaim,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceClaim {
    pub requests: Vec<DeviceRequest>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<DeviceConstraint>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "RequestOfAnyVersion", rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceRequest {
    pub name: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exactly: Option<ExactDeviceRequest>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub first_available: Vec<ExactDeviceRequest>,
}

/// A request's `exactly`, or one of its alternatives.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ExactDeviceRequest {
    /// Only an alternative has one.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub name: Sym,
    pub device_class_name: Sym,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub selectors: Vec<DeviceSelector>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub allocation_mode: Sym,
    #[serde(skip_serializing_if = "is_default")]
    pub count: i64,
    #[serde(skip_serializing_if = "is_default")]
    pub admin_access: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<DeviceToleration>,
    #[serde(skip_serializing_if = "is_default")]
    pub capacity: CapacityRequirements,
}

/// v1beta1 has the fields of `exactly` in the request itself.
#[derive(Default, Deserialize)]
#[serde(default, rename = "DeviceRequest", rename_all = "camelCase")]
struct RequestOfAnyVersion {
    name: Sym,
    exactly: Option<ExactDeviceRequest>,
    first_available: Vec<ExactDeviceRequest>,
    device_class_name: Sym,
    selectors: Vec<DeviceSelector>,
    allocation_mode: Sym,
    count: i64,
    admin_access: bool,
    tolerations: Vec<DeviceToleration>,
    capacity: CapacityRequirements,
}

impl From<RequestOfAnyVersion> for DeviceRequest {
    fn from(written: RequestOfAnyVersion) -> Self {
        let of_v1beta1 = (!written.device_class_name.is_empty()).then(|| ExactDeviceRequest {
            name: Sym::default(),
            device_class_name: written.device_class_name,
            selectors: written.selectors,
            allocation_mode: written.allocation_mode,
            count: written.count,
            admin_access: written.admin_access,
            tolerations: written.tolerations,
            capacity: written.capacity,
        });
        Self {
            name: written.name,
            exactly: written.exactly.or(of_v1beta1),
            first_available: written.first_available,
        }
    }
}

impl DeviceRequest {
    /// The ways to meet it, best first.
    pub(crate) fn alternatives(&self) -> &[ExactDeviceRequest] {
        match self.first_available.as_slice() {
            [] => self.exactly.as_slice(),
            several => several,
        }
    }

    /// As results and constraints name one of its alternatives: `gpu`, or `gpu/large`.
    pub(crate) fn name_of(&self, alternative: &ExactDeviceRequest) -> Sym {
        match self.first_available.is_empty() {
            true => self.name,
            false => sym(&format!("{}/{}", self.name, alternative.name)),
        }
    }
}

impl ExactDeviceRequest {
    pub(crate) fn wants_all(&self) -> bool {
        self.allocation_mode == "All"
    }

    pub(crate) fn has_known_mode(&self) -> bool {
        matches!(self.allocation_mode.as_str(), "" | "ExactCount" | "All")
    }

    /// Unless it wants all. The API server makes 0 into 1.
    pub(crate) fn exact_count(&self) -> u64 {
        self.count.max(1) as u64
    }

    pub(crate) fn tolerates(&self, taint: &DeviceTaint) -> bool {
        taint.effect == "None" || self.tolerations_of(taint).next().is_some()
    }

    pub(crate) fn tolerates_for_ever(&self, taint: &DeviceTaint) -> bool {
        (self.tolerations_of(taint)).any(|it| it.toleration_seconds.is_none())
    }

    fn tolerations_of(&self, taint: &DeviceTaint) -> impl Iterator<Item = &DeviceToleration> {
        let tolerates = |it: &&DeviceToleration| {
            (it.effect.is_empty() || it.effect == taint.effect)
                && (it.key.is_empty() || it.key == taint.key)
                && match it.operator.as_str() {
                    "" | "Equal" => it.value == taint.value,
                    other => other == "Exists",
                }
        };
        self.tolerations.iter().filter(tolerates)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceToleration {
    #[serde(skip_serializing_if = "str::is_empty")]
    pub key: Sym,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub operator: Sym,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub value: Sym,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub effect: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toleration_seconds: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CapacityRequirements {
    pub requests: ResourceList,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceConstraint {
    /// Empty for all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Sym>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub match_attribute: Sym,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub distinct_attribute: Sym,
}

impl DeviceConstraint {
    /// `alternative` is as [`DeviceRequest::name_of`] gives it.
    pub(crate) fn applies_to(&self, request: Sym, alternative: Sym) -> bool {
        let names = |name: &Sym| *name == request || *name == alternative;
        self.requests.is_empty() || self.requests.iter().any(names)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceClaimStatus {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocation: Option<AllocationResult>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reserved_for: Vec<ResourceClaimConsumer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub devices: Vec<AllocatedDeviceStatus>,
}

/// What a driver reports of one allocated device.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AllocatedDeviceStatus {
    pub driver: Sym,
    pub pool: Sym,
    pub device: Sym,
    pub conditions: Vec<Condition>,
}

impl AllocatedDeviceStatus {
    pub(crate) fn is_of(&self, result: &AllocatedDevice) -> bool {
        (self.driver, self.pool, self.device) == (result.driver, result.pool, result.device)
    }
}

/// How far the drivers are with the binding conditions of a claim's devices.
pub(crate) enum Readiness<'a> {
    Ready,
    Awaits(&'a AllocatedDevice),
    Failed(&'a Condition),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AllocationResult {
    pub devices: DeviceAllocationResult,
    /// `None` if the devices can be used from every node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_selector: Option<NodeSelector>,
    /// Only the timeout for binding conditions reads it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocation_timestamp: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceAllocationResult {
    pub results: Vec<AllocatedDevice>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AllocatedDevice {
    pub request: Sym,
    pub driver: Sym,
    pub pool: Sym,
    pub device: Sym,
    #[serde(skip_serializing_if = "is_default")]
    pub admin_access: bool,
    /// Set if the claim has only a share of the device.
    #[serde(rename = "shareID", skip_serializing_if = "str::is_empty")]
    pub share_id: Sym,
    #[serde(skip_serializing_if = "SymMap::is_empty")]
    pub consumed_capacity: ResourceList,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub binding_conditions: Vec<Sym>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub binding_failure_conditions: Vec<Sym>,
}

impl AllocatedDevice {
    pub(crate) fn id(&self) -> DeviceId {
        DeviceId {
            driver: self.driver,
            pool: self.pool,
            device: self.device,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceClaimConsumer {
    pub resource: Sym,
    pub name: Sym,
    pub uid: Sym,
}

impl ResourceClaimConsumer {
    pub(crate) fn of(pod: &Pod) -> Self {
        Self {
            resource: sym!("pods"),
            name: pod.metadata.name,
            uid: sym(&pod.metadata.uid),
        }
    }

    /// A pod that is written by hand has no UID, and is known by its name.
    pub(crate) fn is(&self, pod: &Pod) -> bool {
        let uid = pod.metadata.uid.as_str();
        self.resource == "pods"
            && self.name == pod.metadata.name
            && (uid.is_empty() || self.uid.is_empty() || self.uid == uid)
    }
}

impl ResourceClaim {
    /// A claim for `pod` alone, named as the API server names one from `PREFIX-`.
    pub(crate) fn generated(pod: &Pod, entry: &str, annotation: (&str, &str)) -> Self {
        const LONGEST_PREFIX: usize = 57;
        let length = (pod.metadata.name.len() + entry.len() + 2).max(LONGEST_PREFIX);
        let [pod_part, entry_part] = [pod.metadata.name.as_str(), entry]
            .map(|it| String::from_iter(it.chars().take(it.len() * LONGEST_PREFIX / length)));
        let prefix = format!("{pod_part}-{entry_part}-");
        let identity = vec![format!(
            "{}/{entry}/{}",
            pod.metadata.name, pod.metadata.uid
        )];
        let hash = super::hash_fields(1, identity) as usize;
        let letter = |place| b"bcdfghjklmnpqrstvwxz2456789"[hash / 27usize.pow(place) % 27];
        let suffix: String = (0..5).map(letter).map(char::from).collect();
        let owner = OwnerReference {
            api_version: sym!("v1"),
            kind: sym!("Pod"),
            name: pod.metadata.name,
            uid: sym(&pod.metadata.uid),
            controller: true,
        };
        let metadata = ObjectMeta {
            name: sym(&format!("{prefix}{suffix}")),
            generate_name: sym(&prefix),
            namespace: pod.metadata.namespace,
            annotations: SymMap::from_iter([(sym(annotation.0), annotation.1.to_owned())]),
            owner_references: vec![owner],
            ..ObjectMeta::default()
        };
        Self {
            metadata,
            ..Self::default()
        }
    }

    /// The devices that it has, or that the scheduler is about to give it.
    pub(crate) fn devices(&self) -> &[AllocatedDevice] {
        let allocation = self.status.allocation.as_ref();
        (allocation.or(self.in_flight.as_deref())).map_or(&[], |it| &it.devices.results)
    }

    pub(crate) fn has_binding_conditions(&self) -> bool {
        (self.devices().iter()).any(|it| !it.binding_conditions.is_empty())
    }

    /// Upstream's `isClaimReadyForBinding`: the first device that is not ready decides.
    pub(crate) fn readiness(&self) -> Readiness<'_> {
        for result in (self.devices().iter()).filter(|it| !it.binding_conditions.is_empty()) {
            let status = self.status.devices.iter().find(|it| it.is_of(result));
            let holding = |name: &Sym| {
                let mut conditions = status?.conditions.iter();
                conditions.find(|it| it.r#type == *name && it.status == "True")
            };
            if let Some(failure) = result.binding_failure_conditions.iter().find_map(holding) {
                return Readiness::Failed(failure);
            }
            if (result.binding_conditions.iter()).any(|it| holding(it).is_none()) {
                return Readiness::Awaits(result);
            }
        }
        Readiness::Ready
    }

    /// The name of the pod that it was made for.
    pub(crate) fn owning_pod(&self) -> Option<Sym> {
        let owner = self.metadata.controller().filter(|it| it.kind == "Pod");
        owner.map(|it| it.name)
    }

    pub(crate) fn is_owned_by(&self, pod: &Pod) -> bool {
        let uid = pod.metadata.uid.as_str();
        self.owning_pod() == Some(pod.metadata.name)
            && (self.metadata.controller()).is_some_and(|it| uid.is_empty() || it.uid == uid)
    }

    pub(crate) fn is_for_extended_resources(&self) -> bool {
        self.metadata.annotation(EXTENDED_RESOURCE_CLAIM.into()) == Some("true")
    }

    pub(crate) fn is_reserved_for(&self, pod: &Pod) -> bool {
        self.status.reserved_for.iter().any(|it| it.is(pod))
    }

    /// The claim once `pod` has ended. Its last user takes the allocation with it.
    pub(crate) fn released_by(&self, pod: &Pod) -> Self {
        let mut claim = self.clone();
        claim.status.reserved_for.retain(|it| !it.is(pod));
        if claim.status.reserved_for.is_empty() {
            claim.status = ResourceClaimStatus::default();
        }
        claim
    }
}
