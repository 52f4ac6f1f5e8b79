//! The table of what differs between releases, with default feature gates.

/// Each row has a range of minor versions: `29..` is 1.29 and every later release, and `..29` is
/// every release before 1.29. A row's comment is also the text that users read.
macro_rules! behaviours {
    ($($(#[doc = $about:literal])+ $name:ident: $($from:literal)? .. $($until:literal)?,)*) => {
        /// One rule that some releases follow and others do not.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Behaviour { $($(#[doc = $about])+ $name),* }

        impl Behaviour {
            pub const ALL: &[Behaviour] = &[$(Behaviour::$name),*];

            pub(super) const fn is_default_in(self, minor: u8) -> bool {
                match self {
                    $(Behaviour::$name => matches!(minor, $($from)?..$($until)?)),*
                }
            }

            pub fn about(self) -> &'static str {
                match self { $(Behaviour::$name => concat!($($about),+).trim_start()),* }
            }
        }
    };
}

behaviours! {
    // The config
    /// Configs may be v1beta2 or v1beta3.
    BetaConfigVersions: ..29,
    /// Bug: overriding several multiPoint plugins at one point can load one of them twice.
    MultiPointLoadsTwice: ..29,
    /// A profile may set its own percentageOfNodesToScore.
    ProfileSampling: 29..,
    /// A config may set delayCacheUntilActive.
    DelayCacheUntilActive: 29..,
    /// InterPodAffinity takes ignorePreferredTermsOfExistingPods.
    IgnorePreferredTermsArg: 29..,
    /// Profiles with different queueSort sets are refused with "has to match for all profiles".
    QueueSortHasToMatch: ..30,
    /// Profiles with different queueSort sets are refused with "queueSort must be the same for all
    /// profiles".
    QueueSortNamesItself: 30..34,
    /// leaderElection.resourceLock must be "leases".
    LeasesOnly: 29..,
    /// Config refusals print values as JSON, and some are reworded.
    ValidationReworded: 34..,
    /// The gate for VolumeBinding's shape is StorageCapacityScoring, not VolumeCapacityPriority.
    StorageCapacityScoringGate: 33..,
    /// A config that lists an in-tree volume limit plugin at a point is refused.
    InTreeLimitsRefused: 31..,
    /// A feature gate is refused if one that it depends on is off.
    GateDependencies: 35..,
    /// NodeResourcesFit requires requestedToCapacityRatio for that type, and refuses it for any
    /// other.
    RatioOnlyWithItsType: 36..,
    /// A profile may list plugins at placementGenerate and placementScore.
    PlacementPoints: 36..,

    // Which plugins exist, and at which points
    /// The SelectorSpread plugin exists, for v1beta2 and v1beta3 configs.
    SelectorSpread: ..29,
    /// Pods may have schedulingGates, and the PreEnqueue point and SchedulingGates plugin exist.
    SchedulingGates: 29..,
    /// SchedulingGates is first among the default plugins, not last.
    GatesListedFirst: 30..,
    /// EBSLimits, GCEPDLimits and AzureDiskLimits are default plugins.
    InTreeLimitsByDefault: ..31,
    /// EBSLimits, GCEPDLimits, AzureDiskLimits and CinderLimits exist.
    InTreeLimits: ..32,
    /// DefaultPreemption implements PreEnqueue.
    PreemptionAtPreEnqueue: 32..,
    /// VolumeZone and the volume limit plugins implement PreFilter.
    VolumePreFilters: 29..,
    /// NodeResourcesFit and NodeResourcesBalancedAllocation implement PreScore.
    ResourcePreScores: 29..,
    /// VolumeBinding implements PreScore, and skips its Score.
    VolumeBindingPreScore: 30..,
    /// Pods get devices through ResourceClaims, and DynamicResources is a default plugin.
    DynamicResources: 34..,
    /// DynamicResources takes arguments.
    DynamicResourcesArgs: 34..,
    /// A config may enable DynamicResources, which does nothing until it is a default plugin.
    DynamicResourcesRegistered: 29..,
    /// DynamicResources implements PreBind.
    DynamicResourcesPreBind: 30..,
    /// DynamicResources, where it exists, implements PreScore and PostBind.
    DynamicResourcesPreScore: ..32,
    /// A config may enable NodeDeclaredFeatures.
    NodeDeclaredFeaturesRegistered: 35..,
    /// NodeDeclaredFeatures is a default plugin, and filters.
    NodeDeclaredFeatures: 36..,

    // Devices. These count only with `DynamicResources`.
    /// A device request may list alternatives under firstAvailable.
    DraPrioritizedList: 34..,
    /// A device request with adminAccess gets a device that is in use, and does not take it.
    DraAdminAccess: 34..,
    /// The search for devices on one node ends after filterTimeout.
    DraFilterTimeout: 34..,
    /// Drivers report on a claim's devices in its status.
    DraDeviceStatus: 33..,
    /// A DeviceClass serves plain requests for its extendedResourceName.
    DraExtendedResource: 36..,
    /// Devices may draw on shared counters, and may each name their nodes.
    DraPartitionableDevices: 36..,
    /// One device may serve several claims, each with a share of its capacity.
    DraConsumableCapacity: 36..,
    /// A device request must tolerate a device's taints.
    DraDeviceTaints: 36..,
    /// Where devices have taints, DeviceTaintRule objects add to them.
    DraDeviceTaintRules: ..35,
    /// A DeviceTaintRule may select devices by class and by CEL.
    DraTaintRulesHaveSelectors: ..35,
    /// Binding waits until a device's binding conditions are true.
    DraBindingConditions: 36..,
    /// The errors of binding conditions start with "device binding failed" or "device binding
    /// timeout".
    DraBindingErrorsReworded: 36..,
    /// DynamicResources knows the argument bindingTimeout.
    DraBindingTimeoutArg: 35..,
    /// DynamicResources scores with a weight of 2, and prefers the earlier alternatives of
    /// firstAvailable.
    DraScoresAlternatives: 35..,
    /// No device is allocated from a pool that lacks some of its slices.
    DraSkipsIncompletePools: 35..,
    /// An invalid pool of devices is passed over, and is no error.
    DraSkipsInvalidPools: 35..,
    /// Pools of devices are tried by driver and name, with those that have binding conditions last.
    DraSortsPools: 36..,
    /// A search for devices that times out is an error, not a rejection.
    DraTimeoutIsError: 36..,
    /// adminAccess needs a label on the claim's namespace.
    DraAdminAccessNeedsLabel: 33..,
    /// That label is resource.kubernetes.io/admin-access, not resource.k8s.io/admin-access.
    DraAdminLabelRenamed: 34..,
    /// A device with adminAccess is not given again to its claim, or to the pod's other requests.
    DraAdminAccessTakesDevice: 34..,
    /// A request for all devices needs at least one.
    DraAllNeedsADevice: 33..,
    /// When a request for all devices finds one in use, earlier requests try other devices.
    DraAllBacktracks: 33..,
    /// A request for all devices gives them back when the search leaves it.
    DraAllIsGivenBack: 34..,
    /// An alternative that asks for all devices does not turn into the first alternative after one.
    DraAllKeepsItsAlternative: 36..,
    /// A device that a taint or a constraint rules out still uses up its counters in that search.
    DraRejectedDeviceKeepsCounters: 34..,
    /// A device is allocated only if another device of its slice has capacity for the request too.
    DraRechecksWrongDevice: ..35,
    /// distinctAttribute compares values, and does not just ask for different devices.
    DraDistinctComparesValues: 35..,
    /// Shared counters are in slices of their own, and serve the whole pool.
    DraCountersSpanPool: 35..,
    /// A request's devices are tried in one order only, so it never gets one device twice.
    DraTriesEachSetOnce: 36..,
    /// Every DeviceClass serves the resource deviceclass.resource.kubernetes.io/NAME.
    DraImplicitResourceNames: 35..,
    /// Devices serve an extended resource exactly where a node's allocatable has none of it.
    DraServesZeroAllocatable: 35..,
    /// For extended resources, init containers use the devices of the containers after them.
    DraInitContainersReuseDevices: 35..,
    /// A DeviceClass that comes to serve an extended resource wakes the pods that lack it.
    DraClassWakesFit: 35..,
    /// Scoring by an extended resource counts the devices that serve it.
    DraServedResourcesAreScored: 35..,
    /// With DRAExtendedResource, a pod with no extended resource fits a node that lacks its other
    /// resources altogether, such as huge pages.
    DraFitSkipsUnlistedResources: ..35,

    // A pod's fields
    /// An init container with restartPolicy Always runs beside the main containers.
    Sidecars: 29..,
    /// A sidecar's host ports count as taken.
    SidecarPorts: 34..,
    /// A pod may have spec.resources.
    PodLevelResources: 34..,
    /// A container that is being resized counts by the larger of its spec and its status.
    InPlaceResize: 33..,
    /// A resize also goes by allocatedResources and covers sidecars, and a condition, not
    /// status.resize, says that it is infeasible.
    ResizeHasConditions: 33..,
    /// A pod whose spec.resources is being resized counts by the larger of its spec and its status.
    PodLevelResize: 36..,
    /// Spread constraints may have minDomains and node inclusion policies.
    SpreadRefinements: 29..,
    /// A spread constraint's nodeAffinityPolicy and nodeTaintsPolicy count.
    SpreadInclusionPolicies: 29..,
    /// Spread constraints may have matchLabelKeys.
    SpreadLabelKeys: 29..,
    /// The API server folds a spread constraint's matchLabelKeys into its selector.
    SpreadKeysMergedOnCreate: 34..,
    /// Pod affinity terms may have matchLabelKeys and mismatchLabelKeys.
    AffinityLabelKeys: 31..,
    /// A toleration may compare a taint's value, with Gt or Lt.
    TolerationComparisons: ..1,
    /// Binding copies the node's zone and region labels to the pod.
    BindingCopiesTopologyLabels: 35..,
    /// Where binding copies labels, they are those of topology.kubernetes.io, not topology.k8s.io.
    CopiedLabelsAreTheUsualOnes: 34..,

    // The scheduling and binding cycles
    /// PreFilter and PreScore may answer Skip.
    Skip: 29..,
    /// Every filter runs on every node, and the message counts all their reasons.
    AllFiltersRun: ..29,
    /// After a PreFilter's resolvable rejection the other PreFilters still run.
    PreFiltersRunOn: 30..,
    /// A PreFilter's rejection is counted for each node in the FailedScheduling message.
    PreFilterRejectionPerNode: ..29,
    /// Nodes that a PreFilter narrowed away are counted in the FailedScheduling message.
    NarrowedNodesInMessage: 32..,
    /// After a narrowed search, the next one's start wraps at the number of all nodes, not of the
    /// narrowed ones.
    StartWrapsAtAllNodes: 30..,
    /// If a PreFilter names a node that does not exist, the attempt ends in an error.
    MissingNamedNodeFails: ..30,
    /// With no Score plugin and no extender, the search stops at the first feasible node.
    StopsAtFirstFitWithoutScorers: 30..,
    /// Bug: after an extender that is not nodeCacheCapable, nodes are scored as if they held no
    /// pods.
    ExtenderHidesLoad: 33..,
    /// If an ignorable extender fails to bind, the Bind plugins are called.
    IgnorableBindFallsThrough: 30..,
    /// A failed binding's message starts with "binding rejected".
    BindErrorSaysRejected: ..29,
    /// A pod that waits at Permit or PreBind is nominated for its node.
    NominatesWhileBinding: 35..,
    /// An error, or a rejection in a profile with no PostFilter, always ends a pod's nomination.
    FailureAlwaysEndsNomination: 35..,
    /// The order in which nodes pass the filters decides a tie, not a random draw. This is not
    /// simulated, and a tie gets a note.
    TiesFollowFilterOrder: 35..,
    /// VolumeBinding and DynamicResources run side by side at PreBind. This is not simulated, and a
    /// pod that has work for both gets a warning.
    PreBindInParallel: 36..,
    /// Like pods in a row may reuse one pod's scores, unless the profile has default spread
    /// constraints. This is not simulated, and such a profile gets a warning.
    OpportunisticBatching: 35..,

    // Filters
    /// The rejection for a taint names its key and value.
    TaintNamedInMessage: ..34,
    /// A pod that asks for anything is rejected by a node that is overcommitted on any resource.
    ZeroRequestMustFit: ..29,
    /// A pod is rejected if any one of its node affinity terms names no node.
    OneConflictingTermRejects: ..29,
    /// A spread constraint with an empty selector counts no pods, not all of them.
    EmptySelectorSpreadsNothing: 29..,
    /// A pod with hostNetwork and a user namespace needs a node that declares support for that.
    HostNetworkUserNamespaceDeclared: 36..,

    // Scores
    /// ImageLocality counts the images of init containers.
    ImageLocalityCountsInitContainers: 30..,
    /// ImageLocality counts only the nodes that held an image when the scored node joined.
    ImageSpreadAtArrival: ..29,
    /// NodeResourcesBalancedAllocation does not score a pod that requests nothing.
    BalancedSkipsBestEffort: 33..,
    /// NodeAffinity skips its Score for a pod with no preferred terms.
    NodeAffinitySkipsScore: 30..,
    /// A running pod's sidecars add to its containers in NodeResourcesFit's score.
    SidecarsCountInNodeScore: 32..,
    /// Bug: when scoring, the incoming pod's cpu overhead is rounded up to cores and taken as
    /// millicores.
    OverheadInWholeCores: ..29,
    /// Bug: NodeResourcesFit scores the incoming pod without its spec.resources.
    FitScoreIgnoresPodLevel: 33..,
    /// NodeResourcesBalancedAllocation scores how the pod changes a node's balance, not the balance
    /// that results.
    BalancedScoresTheChange: 36..,
    /// ImageLocality counts the images of image volumes.
    ImageLocalityCountsVolumes: 36..,
    /// VolumeBinding scores by how full the pod's claims would make the storage.
    VolumeCapacityScoring: ..1,

    // Volumes
    /// A volume's node affinity is rejected with "didn't match PersistentVolume's node affinity".
    VolumeAffinityReworded: 33..,
    /// A ReadWriteOncePod claim serves one pod at a time.
    ReadWriteOncePod: 29..,
    /// A ReadWriteOncePod conflict is rejected with "unavailable due to PersistentVolumeClaim".
    ReadWriteOncePodReworded: 34..,
    /// NodeVolumeLimits also counts VolumeAttachment objects.
    CountsVolumeAttachments: 32..,
    /// VolumeBinding's PreFilter narrows the search to the nodes of bound local volumes.
    LocalVolumesNarrow: 29..31,
    /// A volume's beta zone label also matches a node's topology.kubernetes.io label.
    BetaZoneLabelTranslated: 29..,
    /// On a node with a CSINode, in-tree EBS, GCE and Azure disks count against the CSI driver,
    /// whatever it lists.
    MigrationTakenForGranted: 29..,
    /// On a node with a CSINode, in-tree Portworx volumes count against the CSI driver, whatever it
    /// lists.
    PortworxMigrationTakenForGranted: 36..,
    /// Volumes and claims may have a volumeAttributesClassName, and match only if theirs are equal.
    VolumeAttributesClass: 34..,

    // Preemption
    /// Preemption skips a node that is smaller than the pod's request.
    OversizedPodUnresolvable: 34..,
    /// A node's victims are compared by the most important of them, even if a budget protects
    /// another.
    VictimsSortedAgain: 31..,
    /// Preemption skips the nodes that a PreFilter narrowed away, even if that is all of them.
    NarrowedNodesUnresolvable: 30..,
    /// A terminating pod on the nominated node stops another preemption only if it was preempted
    /// itself.
    OnlyVictimsDelayPreemption: 29..,
    /// A pod that has preempted is tried again after its backoff, before its victims are gone.
    PreemptorIsRetried: 29..31,
    /// A victim that is terminating already is not deleted again, and gets no event.
    TerminatingVictimsLeftAlone: 35..,
    /// A victim that waits at Permit or PreBind is not deleted: its attempt ends in an error.
    AssumedVictimsBackOff: 36..,

    // The queue
    /// An event wakes a pod only if a plugin that rejected it finds the event relevant to that pod.
    QueueingHints: 32..,
    /// A pod that an extender rejected is retried on any event.
    ExtenderRejectionWakes: 30..,
    /// A pod that no plugin rejected backs off and is retried, instead of waiting for an event.
    ErrorsGoToBackoff: 29..,
    /// A change to a node's annotations is a cluster event.
    NodeAnnotationEvents: 30..,
    /// Most filters register for every update of a node, not only those that they read.
    AnyNodeUpdateWakes: ..32,
    /// NodeUnschedulable registers for every update of a node, not only for its taints.
    AnyNodeUpdateWakesForCordon: 30..32,
    /// A pod that lands on a node, or is relabelled there, wakes the pods that PodTopologySpread
    /// rejected.
    PlacedPodWakesSpreading: 31..,
    /// When the active queue is empty, a rejected pod is tried before its backoff ends.
    PopFromBackoff: 33..,
    /// Backoff grows with errors in a row or with rejections, not with all attempts.
    ErrorsBackOffApart: 34..,
    /// Raising a CSINode's limit wakes the pods that NodeVolumeLimits rejected.
    RaisedVolumeLimitWakes: 33..,
    /// Any change to a node's taints wakes the pods of a plugin that watches for new nodes but not
    /// for taints.
    TaintChangeStandsForArrival: 30..,
    /// When a pod's nomination ends, pods of its priority or lower hear of it as of a deleted pod.
    EndOfNominationWakes: 33..,
    /// InterPodAffinity wakes a pod for a relabelled node only if its domain changed for the
    /// better.
    AffinityHintComparesDomains: 33..,
    /// A nomination that ends because the pod is bound wakes no other pod.
    BindingEndsNominationQuietly: 35..,
    /// The hints of InterPodAffinity and PodTopologySpread take a nominated pod as placed.
    HintsCountNominatedPods: 36..,
    /// InterPodAffinity wakes a pod that is relabelled, or that a deleted pod's anti-affinity
    /// matched.
    AffinityHintLooksBothWays: 36..,

    // Admission plugins that are off by default, which a Scenario's `admission` turns on
    /// A pod that asks for an extended resource tolerates the taint of that name.
    ExtendedResourceToleration: ..1,
    /// A namespace's node selector is added to its pods.
    PodNodeSelector: ..1,
}
