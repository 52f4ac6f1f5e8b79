// What the editors complete and explain, by the key that a word stands under.

export type Words = Record<string, string>;

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

const points: Words = {
  multiPoint: "Enables or disables a plugin at every point that it implements.",
  preEnqueue: "Can keep a pod out of the queue.",
  queueSort: "Orders the queue. Exactly one plugin.",
  preFilter: "Runs once for each attempt, and prepares the filters.",
  filter: "Rejects nodes. The first rejection of a node is its verdict.",
  postFilter: "Runs when no node fits, as preemption does.",
  preScore: "Runs once if two nodes or more fit, and prepares the scorers.",
  score: "Ranks the nodes that fit, from 0 to 100 times the weight.",
  reserve: "Runs once a node is chosen.",
  permit: "Can delay or refuse the binding.",
  preBind: "Prepares the binding.",
  bind: "Binds the pod. At least one plugin.",
  postBind: "Runs after the binding.",
};
const pluginSet: Words = {
  enabled: "Plugins to add to the defaults.",
  disabled: "Default plugins to remove; * removes them all.",
};
const rules: Words = {
  [REQUIRED]: "Rules that filter.",
  [PREFERRED]: "Weighted rules that score.",
};
const percentageOfNodesToScore = "The search stops at this share of feasible nodes, 100 at least.";
const effect = "NoSchedule and NoExecute filter; PreferNoSchedule scores.";

/** The empty key is the top of a document. */
export const FIELDS: Record<string, Words> = {
  "": {
    profiles: "Each is a scheduler with its own name and plugins.",
    extenders: "HTTP services that filter, score or bind after the plugins.",
    percentageOfNodesToScore,
    podInitialBackoffSeconds: "The wait after a first failure. It doubles with each. Default 1.",
    podMaxBackoffSeconds: "The longest wait between attempts. Default 10.",
  },
  profiles: {
    schedulerName: "Pods choose this profile by spec.schedulerName.",
    plugins: "Changes to the default plugins, by extension point.",
    pluginConfig: "Arguments, by plugin name.",
    percentageOfNodesToScore,
  },
  plugins: points,
  ...Object.fromEntries(Object.keys(points).map((point) => [point, pluginSet])),
  enabled: {
    name: "A plugin.",
    weight: "Multiplies the score. If left out it is 1, not the default.",
  },
  disabled: { name: "A plugin, or * for all." },
  pluginConfig: { name: "A plugin.", args: "Its arguments." },
  args: {
    scoringStrategy: "NodeResourcesFit: how fullness becomes a score.",
    ignoredResources: "NodeResourcesFit: extended resources that need not fit.",
    resources: "NodeResourcesBalancedAllocation: the resources to balance.",
    addedAffinity: "NodeAffinity: applies to every pod of the profile.",
    defaultConstraints: "PodTopologySpread: for pods with no constraints of their own.",
    defaultingType: "PodTopologySpread: System, or List to use defaultConstraints.",
    hardPodAffinityWeight: "InterPodAffinity: the score for other pods' required affinity.",
    minCandidateNodesPercentage: "DefaultPreemption: the share of nodes to find as candidates.",
    bindTimeoutSeconds: "VolumeBinding: how long PreBind waits for volumes.",
  },
  scoringStrategy: {
    type: "LeastAllocated spreads, MostAllocated packs, RequestedToCapacityRatio follows a curve.",
    resources: "The resources to score, with their weights.",
    requestedToCapacityRatio: "A shape of points: utilization 0 to 100, score 0 to 10.",
  },
  spec: {
    nodeName: "A pod with a node is running; one without is pending.",
    schedulerName: "The profile that schedules the pod.",
    nodeSelector: "Labels that the node must have.",
    affinity: "Wishes about nodes and other pods.",
    tolerations: "The taints that the pod accepts.",
    topologySpreadConstraints: "Keeps matching pods even over zones or nodes.",
    priorityClassName: "Sets the pod's place in the queue, and whom it can preempt.",
    schedulingGates: "The pod is not tried until all are removed.",
    taints: "On a node: keeps away pods that do not tolerate them.",
    unschedulable: "On a node: cordons it.",
  },
  status: { allocatable: "On a node: what its pods may request in total." },
  resources: {
    requests: "What the scheduler counts.",
    limits: "Stands in for a request that is not set.",
  },
  affinity: {
    nodeAffinity: "Chooses nodes by their labels.",
    podAffinity: "Places the pod near other pods.",
    podAntiAffinity: "Keeps the pod away from other pods.",
  },
  nodeAffinity: rules,
  podAffinity: rules,
  podAntiAffinity: rules,
  taints: { key: "What a toleration names.", value: "Optional.", effect },
  tolerations: {
    key: "Empty, with Exists, for every taint.",
    operator: "Equal or Exists.",
    effect,
  },
  topologySpreadConstraints: {
    maxSkew: "How far a domain may be ahead of the emptiest.",
    topologyKey: "The node label whose values are the domains.",
    whenUnsatisfiable: "DoNotSchedule filters; ScheduleAnyway scores.",
    labelSelector: "The pods that count.",
    minDomains: "With fewer domains than this, the emptiest counts as 0.",
    nodeTaintsPolicy: "Honor leaves out nodes with untolerated taints. Default Ignore.",
    nodeAffinityPolicy: "Honor leaves out nodes that the pod does not select. Default Honor.",
  },
};

/** The lists whose entries' `name` is a plugin. */
export const PLUGIN_LISTS = ["enabled", "disabled", "pluginConfig"];
