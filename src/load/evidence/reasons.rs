//! What each reason in a FailedScheduling message means, in the words of any release.

/// A default filter. Its reasons are told by a phrase, or by a predicate's name before 1.10.
pub(super) struct Filter {
    pub plugin: &'static str,
    /// Whether one node can be counted under several of its reasons.
    pub overlaps: bool,
    /// `POD` stands for the pod's name and namespace, and `NAMESPACE` for the namespace alone.
    command: &'static str,
    /// The phrases, divided by `|`, and their meaning.
    reasons: &'static [(&'static str, &'static str)],
}

const fn filter(
    plugin: &'static str,
    command: &'static str,
    reasons: &'static [(&'static str, &'static str)],
) -> Filter {
    let overlaps = matches!(plugin.as_bytes(), b"NodeResourcesFit" | b"VolumeBinding");
    Filter {
        plugin,
        overlaps,
        command,
        reasons,
    }
}

const THE_POD: &str = "kubectl get pod POD -o yaml";
const THE_NODES: &str = "kubectl describe nodes";
const OTHER_PODS: &str = "kubectl get pods -A -o yaml";
const VOLUMES: &str = "kubectl get pvc,pv,storageclasses,csinodes NAMESPACE -o yaml";

/// In the order in which the default profile runs them.
#[rustfmt::skip]
pub(super) const FILTERS: &[Filter] = &[
    filter("NodeUnschedulable", THE_NODES, &[
        ("were unschedulable|NodeUnschedulable", "They are cordoned, as a drain or an upgrade does."),
    ]),
    filter("NodeName", THE_POD, &[
        ("match the requested node name|match the requested hostname|HostName",
         "The pod names another node."),
    ]),
    filter("TaintToleration", THE_NODES, &[
        ("taint {node.kubernetes.io/not-ready|taint {node.kubernetes.io/unreachable|were not ready|\
          NodeNotReady|unknown conditions|unavailable network|NodeNetworkUnavailable",
         "They are not Ready: still starting, or out of touch. Mend the node, not the pod."),
        ("-pressure:|had memory pressure|had disk pressure|had pid pressure|out of disk|NodeUnder|\
          NodeOutOfDisk",
         "Their kubelet is short of memory, disk or process IDs, and takes no new pods."),
        ("taint {node-role.kubernetes.io/",
         "They are kept for the control plane or another role, which is usually as it should be."),
        ("taint|PodToleratesNodeTaints",
         "They have a taint that the pod does not tolerate. Only a node's first such taint counts."),
    ]),
    filter("NodeAffinity", THE_POD, &[
        ("scheduler-enforced node affinity",
         "The scheduler's profile rules them out, with its addedAffinity."),
        ("Pod's node affinity|match node selector|MatchNodeSelector",
         "They lack a label that the pod's nodeSelector or required node affinity asks for."),
        ("affinity terms conflict", "The pod's node affinity asks for two node names at once."),
    ]),
    filter("NodePorts", OTHER_PODS, &[
        ("free ports|PodFitsHostPorts",
         "Another pod there holds a host port that this one needs; in a rollout, often its old copy."),
    ]),
    filter("NodeResourcesFit", THE_NODES, &[
        ("Too many pods|Insufficient pods",
         "They run as many pods as their kubelet allows, whatever room is left."),
        ("Insufficient cpu|Insufficient memory|Insufficient ephemeral-storage",
         "The pod's request is more than the other pods' requests leave. Actual use plays no part."),
        ("Insufficient ",
         "They have none of this resource, or the other pods have requested too much of it."),
    ]),
    filter("VolumeRestrictions", VOLUMES, &[
        ("no available disk|NoDiskConflict", "Another pod there has the same disk mounted."),
        ("ReadWriteOncePod", "Another pod is using a claim that only one pod may use."),
    ]),
    filter("NodeVolumeLimits", VOLUMES, &[
        ("max volume count|MaxVolumeCount", "They have as many volumes attached as they can take."),
    ]),
    filter("VolumeBinding", VOLUMES, &[
        ("volume node affinity conflict|PersistentVolume's node affinity|NoVolumeNodeConflict",
         "The pod's volume exists already, in a zone or on a node that is not theirs."),
        ("available persistent volumes",
         "No free volume there suits a claim, and its StorageClass cannot make one there."),
        ("enough free storage", "The storage driver reports too little capacity there."),
        ("non-existent p|persistentvolume \"", "A claim is bound to a volume that does not exist."),
        ("unbound immediate|unbound PersistentVolumeClaims|PersistentVolumeClaim is not bound",
         "A claim is waiting for its provisioner or for a volume. The claim's events say why."),
        ("waiting for ephemeral volume", "The pod's own claim is about to be made. This soon passes."),
        ("PVC ", "A claim with the name of the pod's ephemeral volume belongs to something else."),
        ("persistentvolumeclaim \"",
         "A claim of the pod's is missing from its namespace, or is being deleted."),
    ]),
    filter("VolumeZone", VOLUMES, &[
        ("volume zone|NoVolumeZoneConflict", "The pod's volume is labelled with another zone."),
    ]),
    filter("PodTopologySpread", "kubectl get pods NAMESPACE -o wide --show-labels", &[
        ("missing required label", "They lack the label that a spread constraint has as its key."),
        ("topology spread",
         "One more pod there would be beyond maxSkew. The zone or node that has the fewest is \
          among those turned away for another reason."),
    ]),
    filter("InterPodAffinity", OTHER_PODS, &[
        ("existing pods anti-affinity|ExistingPodsAntiAffinity",
         "A pod that runs there, or in their zone, refuses to be near this one."),
        ("pod affinity/anti-affinity|MatchInterPodAffinity",
         "The pod's affinity or anti-affinity fails there. Older releases count these nodes twice."),
        ("pod anti-affinity|PodAntiAffinityRules",
         "The pod refuses to be near one that runs there, or in their zone; often its own replica."),
        ("pod affinity|PodAffinityRules", "The pod must be near another, which is not near them."),
    ]),
    filter("DynamicResources", "kubectl get resourceclaims,resourceslices,deviceclasses -A -o yaml", &[
        ("cannot allocate all claims|timed out trying to allocate|cannot fit resource",
         "They have too few free devices that meet the claims' selectors and constraints."),
        ("resourceclaim not available", "A claim has its devices already, on another node."),
        ("device class|resourceclaim|ResourceClaim|resource claim|resource pools",
         "A device class, claim or pool that the pod needs is missing, in use or invalid."),
    ]),
    filter("NodeDeclaredFeatures", THE_NODES, &[
        ("required features", "Their kubelet lacks a feature that the pod uses."),
    ]),
];

/// The index of the filter, and the meaning.
pub(super) fn look_up(reason: &str) -> Option<(usize, &'static str)> {
    FILTERS.iter().enumerate().find_map(|(index, filter)| {
        let mut reasons = filter.reasons.iter();
        let known = reasons.find(|it| it.0.split('|').any(|phrase| reason.contains(phrase)))?;
        Some((index, known.1))
    })
}

/// The command that shows what this plugin looked at. `pod` may have a namespace.
pub(crate) fn command_for(plugin: &str, pod: Option<&str>) -> String {
    let command = FILTERS
        .iter()
        .find(|it| it.plugin == plugin)
        .map_or(THE_POD, |it| it.command);
    with_names(command, pod)
}

pub(super) fn with_names(command: &str, pod: Option<&str>) -> String {
    let pod = pod.unwrap_or("NAME");
    let (namespace, name) = pod.split_once('/').unwrap_or(("NAMESPACE", pod));
    let [namespace, name] = [namespace, name].map(|it| shlex::try_quote(it).unwrap_or_default());
    let word = |word: &str| match word {
        "POD" => format!("{name} -n {namespace}"),
        "NAMESPACE" => format!("-n {namespace}"),
        _ => word.to_owned(),
    };
    Vec::from_iter(command.split(' ').map(word)).join(" ")
}

/// For a reason in the preemption half.
pub(super) fn of_preemption(reason: &str) -> &'static str {
    let meanings = [
        (
            "not helpful",
            "Evicting pods would not mend what is wrong there.",
        ),
        (
            "victims found",
            "Evicting might make room, but no pod there has a lower priority.",
        ),
        (
            "preemptionPolicy=Never",
            "The pod's PriorityClass does not let it evict others.",
        ),
        (
            "terminating pod",
            "It has evicted pods already, and is waiting for them to go.",
        ),
        (
            "no candidate node",
            "Victims were found, but an extender or a plugin turned them down.",
        ),
    ];
    match meanings.iter().find(|it| reason.contains(it.0)) {
        Some((_, meaning)) => meaning,
        None if look_up(reason).is_some() => {
            "This would still hold with every pod of a lower priority gone."
        }
        None => "A plugin or an extender said this while the scheduler looked for pods to evict.",
    }
}
