//! What differs between Kubernetes releases: one table of named behaviours.
//! Code asks for a behaviour by name, and never compares versions.

use std::fmt;

use crate::base::Diagnostic;

/// A release that has been recorded, by its minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    minor: u8,
    patch: u8,
}

impl Release {
    pub const ALL: [Release; 7] = [
        Release {
            minor: 25,
            patch: 3,
        },
        Release {
            minor: 29,
            patch: 4,
        },
        Release {
            minor: 30,
            patch: 3,
        },
        Release {
            minor: 31,
            patch: 4,
        },
        Release {
            minor: 32,
            patch: 3,
        },
        Release {
            minor: 33,
            patch: 4,
        },
        Release {
            minor: 34,
            patch: 3,
        },
    ];

    #[inline]
    pub fn has(self, behaviour: Behaviour) -> bool {
        behaviour.minors().contains(&self.minor)
    }

    /// A warning that a run has met one of this release's known bugs, with a release that lacks it.
    /// `is_bug` tells whether having the behaviour is the bug, or lacking it.
    pub fn known_bug(self, behaviour: Behaviour, is_bug: bool, what: &str) -> Diagnostic {
        let sound = Self::ALL
            .into_iter()
            .filter(|release| release.has(behaviour) != is_bug)
            .min_by_key(|release| release.minor.abs_diff(self.minor));
        let warning = Diagnostic::warning(format!(
            "this is a known bug in kube-scheduler {}: {what}",
            self.patch_version()
        ));
        sound.into_iter().fold(warning, |warning, sound| {
            warning.hint(format!(
                "Kubernetes {} does not have it",
                sound.patch_version()
            ))
        })
    }

    /// Such as "1.34.3": the exact release that was recorded.
    pub fn patch_version(self) -> String {
        format!("{self}.{}", self.patch)
    }

    /// What to tell someone who asked for a release that is not this one.
    pub fn stands_in_for(self, version: &str) -> String {
        format!(
            "Kubernetes {version} has not been recorded, so {} is used instead",
            self.patch_version()
        )
    }

    /// The recorded release that stands for a version such as `v1.27.3-eks-1`, and whether it has
    /// the same minor version.
    pub fn nearest(version: &str) -> Result<(Release, bool), String> {
        let minor = version
            .trim()
            .trim_start_matches('v')
            .strip_prefix("1.")
            .and_then(|rest| {
                rest.split(|c: char| !c.is_ascii_digit())
                    .next()?
                    .parse::<u8>()
                    .ok()
            });
        let minor = minor
            .ok_or_else(|| format!("{version:?} is not a Kubernetes release such as \"1.34\""))?;
        let release = Self::ALL
            .into_iter()
            .find(|release| release.minor >= minor)
            .unwrap_or_default();
        Ok((release, release.minor == minor))
    }
}

impl Default for Release {
    /// A scenario that names no release must give the same answer for ever, so this never moves.
    fn default() -> Self {
        Release {
            minor: 34,
            patch: 3,
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}

macro_rules! behaviours {
    ($($name:ident: $minors:expr, $about:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Behaviour { $(#[doc = $about] $name),* }

        impl Behaviour {
            pub const ALL: &[Behaviour] = &[$(Behaviour::$name),*];

            #[inline]
            fn minors(self) -> std::ops::RangeInclusive<u8> {
                match self { $(Behaviour::$name => $minors),* }
            }

            pub fn about(self) -> &'static str {
                match self { $(Behaviour::$name => $about),* }
            }
        }
    };
}

behaviours! {
    BetaConfigVersions: 25..=25, "Configs may be v1beta2 or v1beta3.";
    MultiPointLoadsTwice: 25..=25, "Bug: overriding several multiPoint plugins at one point can load one of them twice.";
    SelectorSpread: 25..=25, "The SelectorSpread plugin exists, for v1beta2 and v1beta3 configs.";
    ProfileSampling: 29..=34, "A profile may set its own percentageOfNodesToScore, and InterPodAffinity takes ignorePreferredTermsOfExistingPods.";
    QueueSortHasToMatch: 25..=29, "Profiles with different queueSort sets are refused with \"has to match for all profiles\".";
    QueueSortNamesItself: 30..=33, "Profiles with different queueSort sets are refused with \"queueSort must be the same for all profiles\".";
    LeasesOnly: 29..=34, "leaderElection.resourceLock must be \"leases\".";
    SchedulingGates: 29..=34, "Pods may have schedulingGates, and the PreEnqueue point and SchedulingGates plugin exist.";
    GatesListedFirst: 30..=34, "SchedulingGates is first among the default plugins, not last.";
    InTreeLimitsByDefault: 25..=30, "EBSLimits, GCEPDLimits and AzureDiskLimits are default plugins.";
    InTreeLimits: 25..=31, "EBSLimits, GCEPDLimits, AzureDiskLimits and CinderLimits exist.";
    PreemptionAtPreEnqueue: 32..=34, "DefaultPreemption implements PreEnqueue.";
    DynamicResources: 34..=34, "DynamicResources is a default plugin, and pods may have resourceClaims.";
    Skip: 29..=34, "PreFilter and PreScore may answer Skip, and more plugins implement them.";
    VolumeBindingPreScore: 30..=34, "VolumeBinding implements PreScore, and skips its Score.";
    Sidecars: 29..=34, "An init container with restartPolicy Always runs beside the main containers.";
    SidecarPorts: 33..=34, "A sidecar's host ports count as taken.";
    PodLevelResources: 34..=34, "A pod may have spec.resources.";
    InPlaceResize: 33..=34, "A container that is being resized counts by the larger of its spec and its status.";
    SpreadRefinements: 29..=34, "Spread constraints may have minDomains, matchLabelKeys and node inclusion policies.";
    SpreadKeysMergedOnCreate: 34..=34, "The API server folds a spread constraint's matchLabelKeys into its selector.";
    AffinityLabelKeys: 31..=34, "Pod affinity terms may have matchLabelKeys and mismatchLabelKeys.";
    ImageLocalityCountsInitContainers: 30..=34, "ImageLocality counts the images of init containers.";
    ImageSpreadAtArrival: 25..=25, "ImageLocality counts only the nodes that held an image when the scored node joined.";
    TaintNamedInMessage: 25..=33, "The rejection for a taint names its key and value.";
    OversizedPodUnresolvable: 34..=34, "Preemption skips a node that is smaller than the pod's request.";
    VictimsSortedAgain: 32..=34, "A node's victims are compared by the most important of them, even if a budget protects another.";
    BalancedSkipsBestEffort: 33..=34, "NodeResourcesBalancedAllocation does not score a pod that requests nothing.";
    NarrowedNodesInMessage: 33..=34, "Nodes that a PreFilter narrowed away are counted in the FailedScheduling message.";
    PreFiltersRunOn: 30..=34, "After a PreFilter's resolvable rejection the other PreFilters still run.";
    NarrowedNodesUnresolvable: 30..=34, "Preemption skips the nodes that a PreFilter narrowed away.";
    PreFilterRejectionPerNode: 25..=25, "A PreFilter's rejection is counted for each node in the FailedScheduling message.";
    StopsAtFirstFitWithoutScorers: 30..=34, "With no Score plugin and no extender, the search stops at the first feasible node.";
    ExtenderHidesLoad: 33..=34, "Bug: after an extender that is not nodeCacheCapable, nodes are scored as if they held no pods.";
    ExtenderRejectionWakes: 30..=34, "A pod that an extender rejected is retried on any event.";
    ErrorsGoToBackoff: 29..=34, "A pod that no plugin rejected backs off and is retried, instead of waiting for an event.";
    NodeAnnotationEvents: 30..=34, "A change to a node's annotations is a cluster event.";
    AnyNodeUpdateWakes: 25..=31, "Most filters register for every update of a node, not only those that they read.";
    PlacedPodWakesSpreading: 31..=34, "A pod that lands on a node, or is relabelled there, wakes the pods that PodTopologySpread rejected.";
    QueueingHints: 32..=34, "An event wakes a pod only if a plugin that rejected it finds the event relevant to that pod.";
    PopFromBackoff: 33..=34, "When the active queue is empty, a rejected pod is tried before its backoff ends.";
    ErrorsBackOffApart: 33..=34, "Backoff grows with errors in a row or with rejections, not with all attempts.";
    VolumeAffinityReworded: 33..=34, "A volume's node affinity is rejected with \"didn't match PersistentVolume's node affinity\".";
    ReadWriteOncePod: 29..=34, "A ReadWriteOncePod claim serves one pod at a time.";
    ReadWriteOncePodReworded: 34..=34, "A ReadWriteOncePod conflict is rejected with \"unavailable due to PersistentVolumeClaim\".";
    RaisedVolumeLimitWakes: 33..=34, "Raising a CSINode's limit wakes the pods that NodeVolumeLimits rejected.";
    CountsVolumeAttachments: 32..=34, "NodeVolumeLimits also counts VolumeAttachment objects.";
    LocalVolumesNarrow: 29..=30, "VolumeBinding's PreFilter narrows the search to the nodes of bound local volumes.";
    IgnorableBindFallsThrough: 30..=34, "If an ignorable extender fails to bind, the Bind plugins are called.";
    TaintChangeStandsForArrival: 29..=34, "Any change to a node's taints wakes the pods of a plugin that watches for new nodes but not for taints.";
    EndOfNominationWakes: 34..=34, "When a pod's nomination ends, pods of its priority or lower hear of it as of a deleted pod.";
    NodeAffinitySkipsScore: 30..=34, "NodeAffinity skips its Score for a pod with no preferred terms.";
    SidecarsCountInNodeScore: 32..=34, "A running pod's sidecars add to its containers in NodeResourcesFit's score.";
    AffinityHintComparesDomains: 33..=34, "InterPodAffinity wakes a pod for a relabelled node only if its domain changed for the better.";
    AllFiltersRun: 25..=25, "Every filter runs on every node, and the message counts all their reasons.";
    ZeroRequestMustFit: 25..=25, "A pod that asks for anything is rejected by a node that is overcommitted on any resource.";
    OneConflictingTermRejects: 25..=25, "A pod is rejected if any one of its node affinity terms names no node.";
    MissingNamedNodeFails: 25..=29, "If a PreFilter names a node that does not exist, the attempt ends in an error.";
    EmptySelectorSpreadsNothing: 29..=34, "A spread constraint with an empty selector counts no pods, not all of them.";
    BetaZoneLabelTranslated: 29..=34, "A volume's beta zone label also matches a node's topology.kubernetes.io label.";
    InTreeLimitsRefused: 31..=34, "A config that lists an in-tree volume limit plugin at a point is refused.";
    BindErrorSaysRejected: 25..=25, "A failed binding's message starts with \"binding rejected\".";
    OverheadInWholeCores: 25..=25, "Bug: when scoring, the incoming pod's cpu overhead is rounded up to cores and taken as millicores.";
    DynamicResourcesRegistered: 29..=34, "A config may enable DynamicResources, which does nothing until it is a default plugin.";
    DynamicResourcesPreBind: 30..=34, "DynamicResources implements PreBind.";
    DynamicResourcesPreScore: 29..=31, "DynamicResources implements PreScore and PostBind.";
    ValidationReworded: 34..=34, "Config refusals print values as JSON, and some are reworded.";
    StorageCapacityScoringGate: 33..=34, "The gate for VolumeBinding's shape is StorageCapacityScoring, not VolumeCapacityPriority.";
    MigrationTakenForGranted: 29..=34, "On a node with a CSINode, in-tree EBS, GCE and Azure disks count against the CSI driver, whatever it lists.";
}
