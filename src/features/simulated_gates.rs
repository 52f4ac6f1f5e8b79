//! What the feature gates that can change a result do here.

use super::Behaviour::{self, *};
use super::Release;

pub(super) struct SimulatedGate {
    pub name: &'static str,
    pub behaviour: Behaviour,
    /// Before this minor version the gate stood for something else, which is not simulated.
    since: u8,
    /// Before this one it is simulated as it works there, which is not quite right.
    pub exact_since: u8,
    about: &'static str,
}

const fn gate(
    name: &'static str,
    behaviour: Behaviour,
    (since, exact_since): (u8, u8),
    about: &'static str,
) -> SimulatedGate {
    SimulatedGate {
        name,
        behaviour,
        since,
        exact_since,
        about,
    }
}

/// For a gate that is the same on every release that has it.
const ALWAYS: (u8, u8) = (0, 0);

#[rustfmt::skip]
const SIMULATED: &[SimulatedGate] = &[
    gate("DynamicResourceAllocation", DynamicResources, (32, 32),
        "Pods get devices through ResourceClaims, from the DynamicResources plugin."),
    gate("DRAAdminAccess", DraAdminAccess, ALWAYS,
        "A request with adminAccess gets a device that is in use, and does not take it."),
    gate("DRAConsumableCapacity", DraConsumableCapacity, ALWAYS,
        "One device serves several claims, each with a share of its capacity."),
    gate("DRADeviceBindingConditions", DraBindingConditions, ALWAYS,
        "Binding waits until a device's binding conditions are true."),
    gate("DRADeviceTaintRules", DraDeviceTaintRules, ALWAYS,
        "DeviceTaintRule objects taint devices."),
    gate("DRADeviceTaints", DraDeviceTaints, ALWAYS,
        "A request must tolerate a device's taints."),
    gate("DRAExtendedResource", DraExtendedResource, ALWAYS,
        "A DeviceClass serves plain requests such as nvidia.com/gpu."),
    gate("DRAPartitionableDevices", DraPartitionableDevices, ALWAYS,
        "Devices draw on shared counters, as the partitions of a GPU do."),
    gate("DRAPrioritizedList", DraPrioritizedList, ALWAYS,
        "A request may list alternatives under firstAvailable."),
    gate("DRAResourceClaimDeviceStatus", DraDeviceStatus, ALWAYS,
        "Drivers report on a claim's devices, which binding conditions need."),
    gate("DRASchedulerFilterTimeout", DraFilterTimeout, ALWAYS,
        "The search for devices on one node ends after filterTimeout."),
    gate("InPlacePodLevelResourcesVerticalScaling", PodLevelResize, ALWAYS,
        "A pod whose spec.resources is being resized counts by the larger of spec and status."),
    gate("InPlacePodVerticalScaling", InPlaceResize, (0, 32),
        "A container that is being resized counts by the larger of spec and status."),
    gate("MatchLabelKeysInPodAffinity", AffinityLabelKeys, (0, 31),
        "Pod affinity terms may have matchLabelKeys and mismatchLabelKeys."),
    gate("MatchLabelKeysInPodTopologySpread", SpreadLabelKeys, (0, 29),
        "A spread constraint's matchLabelKeys narrow the pods that it counts."),
    gate("MatchLabelKeysInPodTopologySpreadSelectorMerge", SpreadKeysMergedOnCreate, ALWAYS,
        "Those keys are folded into the selector when the pod is created."),
    gate("NodeDeclaredFeatures", NodeDeclaredFeatures, ALWAYS,
        "A pod goes only to a node that declares the kubelet features that it needs."),
    gate("NodeInclusionPolicyInPodTopologySpread", SpreadInclusionPolicies, (29, 29),
        "A spread constraint may have a nodeAffinityPolicy and a nodeTaintsPolicy."),
    gate("NominatedNodeNameForExpectation", NominatesWhileBinding, ALWAYS,
        "A pod that waits to be bound is nominated for its node. On 1.34 an error keeps that."),
    gate("OpportunisticBatching", OpportunisticBatching, ALWAYS,
        "Like pods in a row may reuse scores. A profile that allows it gets a warning."),
    gate("PodLevelResources", PodLevelResources, (0, 33),
        "A pod's spec.resources takes the place of its containers' sum."),
    gate("PodTopologyLabelsAdmission", BindingCopiesTopologyLabels, ALWAYS,
        "Binding copies the node's zone and region labels to the pod."),
    gate("SchedulerPopFromBackoffQ", PopFromBackoff, ALWAYS,
        "An idle scheduler tries a rejected pod before its backoff ends."),
    gate("SchedulerQueueingHints", QueueingHints, (0, 32),
        "An event wakes a pod only if a plugin that rejected it finds the event relevant."),
    gate("SidecarContainers", Sidecars, ALWAYS,
        "An init container with restartPolicy Always runs beside the main containers."),
    gate("StorageCapacityScoring", VolumeCapacityScoring, ALWAYS,
        "VolumeBinding scores, and by default prefers the node with the most free storage."),
    gate("TaintTolerationComparisonOperators", TolerationComparisons, ALWAYS,
        "A toleration may compare a taint's value, with Gt or Lt."),
    gate("VolumeAttributesClass", VolumeAttributesClass, (0, 32),
        "A claim matches only a volume of the same attributes class."),
    gate("VolumeCapacityPriority", VolumeCapacityScoring, (0, 32),
        "VolumeBinding scores, and by default prefers the volume that fits most tightly."),
];

/// These can change where a pod goes, or which pods there are, and only their defaults are here.
const NOT_SIMULATED: &str = "CSIMigrationAzureFile CSIMigrationPortworx CSIMigrationRBD \
    CSIMigrationvSphere ContainerRestartRules DRAControlPlaneController DRAListTypeAttributes \
    DRANodeAllocatableResources DRAWorkloadResourceClaims ElasticIndexedJob GangScheduling \
    GenericWorkload JobBackoffLimitPerIndex JobManagedBy JobPodFailurePolicy \
    JobPodReplacementPolicy LogarithmicScaleDown MaxUnavailableStatefulSet \
    MinDomainsInPodTopologySpread \
    NodeOutOfServiceVolumeDetach PDBUnhealthyPodEvictionPolicy PodDeletionCost \
    PodDisruptionConditions PodSchedulingReadiness ReadWriteOncePod \
    RestartAllContainersOnContainerExits RetroactiveDefaultStorageClass StatefulSetAutoDeletePVC \
    StatefulSetStartOrdinal TopologyAwareWorkloadScheduling VolumeLimitScaling \
    WorkloadAwarePreemption WorkloadWithJob";

pub(super) fn can_change_a_result(gate: &str) -> bool {
    SIMULATED.iter().any(|it| it.name == gate) || NOT_SIMULATED.split(' ').any(|it| it == gate)
}

/// A feature gate that can be set on a release, and that is simulated there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FeatureGate {
    pub name: &'static str,
    /// What turning it on changes.
    pub about: &'static str,
    pub is_on_by_default: bool,
}

impl Release {
    /// The gates that [`Self::with_gate`] can set either way.
    pub fn feature_gates(self) -> impl Iterator<Item = FeatureGate> {
        SIMULATED.iter().filter_map(move |gate| {
            let known = self.known_gate(gate.name).filter(|it| !it.is_locked())?;
            (self.minor >= gate.since).then_some(FeatureGate {
                name: gate.name,
                about: gate.about,
                is_on_by_default: known.default()?,
            })
        })
    }

    /// This release with a feature gate set. `None` if it has no such gate, if the gate is locked
    /// the other way, or if it is not simulated.
    pub fn with_gate(self, gate: &str, on: bool) -> Option<Self> {
        (self.known_gate(gate)).filter(|it| !it.is_locked() || it.default() == Some(on))?;
        Some(self.with(self.simulated_gate(gate)?.behaviour, on))
    }

    pub(super) fn simulated_gate(self, name: &str) -> Option<&'static SimulatedGate> {
        (SIMULATED.iter()).find(|gate| gate.name == name && self.minor >= gate.since)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_behaviour_has_the_default_of_its_gate() {
        for &release in Release::SIMULATED {
            for known in release.known_gates() {
                let gate = release.simulated_gate(known.name);
                let default = gate.map(|it| release.has(it.behaviour));
                assert_eq!(
                    default,
                    gate.and(known.default()),
                    "{} on {release}",
                    known.name
                );
            }
        }
    }

    #[test]
    fn every_gate_named_here_exists() {
        for name in (SIMULATED.iter().map(|it| it.name)).chain(NOT_SIMULATED.split(' ')) {
            let has_it = |release: &Release| release.known_gate(name).is_some();
            assert!(Release::SIMULATED.iter().any(has_it), "{name}");
        }
    }
}
