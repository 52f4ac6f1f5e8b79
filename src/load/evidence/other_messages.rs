//! Messages that come up when a pod does not start, and that have no count of nodes.

pub(super) struct OtherMessage {
    pub phrase: &'static str,
    pub meaning: &'static str,
    pub command: &'static str,
    pub is_from_the_scheduler: bool,
}

const fn other(phrase: &'static str, meaning: &'static str, command: &'static str) -> OtherMessage {
    OtherMessage {
        phrase,
        meaning,
        command,
        is_from_the_scheduler: false,
    }
}

const fn own(phrase: &'static str, meaning: &'static str, command: &'static str) -> OtherMessage {
    OtherMessage {
        phrase,
        meaning,
        command,
        is_from_the_scheduler: true,
    }
}

const QUOTAS: &str = "kubectl describe quota NAMESPACE";
const AUTOSCALER: &str = "kubectl get configmap cluster-autoscaler-status -n kube-system -o yaml";
const KARPENTER: &str = "kubectl get nodepools,nodeclaims -o yaml";
const KARPENTER_FOUND_NO_NODE: &str = "This is from Karpenter, not the scheduler: no NodePool \
    could make a node for the pod, for the reason that it gives for each.";

#[rustfmt::skip]
pub(super) const OTHER_MESSAGES: &[OtherMessage] = &[
    other("exceeded quota: ",
        "This is no matter of scheduling: a ResourceQuota refused the pod before it existed, since \
         what is used and what is requested add up to more than is limited. A rollout needs room \
         for its surge pod too.", QUOTAS),
    other("failed quota: ",
        "This is no matter of scheduling: the namespace has a ResourceQuota, so every container \
         has to state the requests or limits that it names.", QUOTAS),
    other("pod didn't trigger scale-up",
        "This is from Cluster Autoscaler, not the scheduler: a new node would not help the pod. \
         Its counts are of node groups, not nodes.", AUTOSCALER),
    other("pod triggered scale-up",
        "This is from Cluster Autoscaler: it has asked for a node, and the pod waits until that \
         node is Ready.", AUTOSCALER),
    other("Pod should schedule on",
        "This is from Karpenter: it has asked for a node, and the scheduler will choose once that \
         node is Ready.", KARPENTER),
    other("Failed to schedule pod, ", KARPENTER_FOUND_NO_NODE, KARPENTER),
    other("incompatible with nodepool", KARPENTER_FOUND_NO_NODE, KARPENTER),
    own("no nodes available to schedule pods",
        "The scheduler knows of no node at all: none has joined, or every pool is at zero.",
        "kubectl get nodes"),
    own("Scheduling is blocked due to non-empty scheduling gates",
        "The pod has scheduling gates, and is not tried until whoever put them there removes them.",
        "kubectl get pod POD -o yaml"),
    own("running PreBind plugin \"VolumeBinding\"",
        "A node was chosen, but the pod's volumes were not made or bound in time. It is tried again.",
        "kubectl describe pvc NAMESPACE"),
];
