// What the editors complete and explain. A shape has the name of the Rust struct that reads it.

/** Its help, and then the shape of its value or of each item, or else the values that it can have. */
export type Field = string | [help: string, inner: string | string[]];
export type Shape = Record<string, Field>;

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";
const BOOL = ["true", "false"];
const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
const POLICIES = ["Honor", "Ignore"];

/** Stands for the names of the plugins that the scenario has. */
export const PLUGIN_NAME = "PluginName";
/** Stands for the shape that is named after the plugin beside it. */
export const PLUGIN_ARGS = "PluginArgs";

const idle = (help: string) => `${help} It changes no placement.`;
const point = (help: string): Field => [help, "PluginSet"];
const resources = (help: string): Field => [help, "ResourceList"];
const percentageOfNodesToScore =
  "The search stops once this share of all nodes, and at least 100, is found to fit. 0 picks from 50% down to 5% by cluster size.";
const metadata: Field = ["The object's name and labels.", "ObjectMeta"];
const selectorTerm: Shape = {
  matchExpressions: ["Rules on labels. All must hold.", "Requirement"],
};

const config: Record<string, Shape> = {
  KubeSchedulerConfiguration: {
    apiVersion: ["Older releases also take beta versions.", ["kubescheduler.config.k8s.io/v1"]],
    kind: ["What this document is.", ["KubeSchedulerConfiguration"]],
    profiles: ["Each is a scheduler with its own name and plugins.", "KubeSchedulerProfile"],
    extenders: ["HTTP services that filter, score or bind after the plugins.", "Extender"],
    percentageOfNodesToScore,
    podInitialBackoffSeconds: "The wait after a first failure. It doubles with each. Default 1.",
    podMaxBackoffSeconds: "The longest backoff between attempts. Default 10.",
    parallelism: "How many workers filter and score. Default 16; schedlab acts as one.",
    leaderElection: [idle("Which replica is in charge."), "LeaderElectionConfiguration"],
    clientConnection: [idle("How to reach the API server."), "ClientConnectionConfiguration"],
    enableProfiling: [idle("Serves Go's profiler."), BOOL],
    enableContentionProfiling: [idle("Also profiles blocking."), BOOL],
    delayCacheUntilActive: [idle("A standby replica loads nothing until it leads."), BOOL],
    healthzBindAddress: "Only in v1beta2, where its port must be 0.",
    metricsBindAddress: "Only in v1beta2, where its port must be 0.",
  },
  LeaderElectionConfiguration: {
    leaderElect: ["Schedule only while holding the lock. Default true.", BOOL],
    leaseDuration: "How long the others wait for a silent leader. Default 15s.",
    renewDeadline: "How long the leader tries to renew before it steps down. Default 10s.",
    retryPeriod: "The wait between tries for the lock. Default 2s.",
    resourceLock: ["The kind of object that is the lock.", ["leases"]],
    resourceName: "The lock's name. A second scheduler needs its own.",
    resourceNamespace: "The lock's namespace. Default kube-system.",
  },
  ClientConnectionConfiguration: {
    kubeconfig: "The path of the credentials file.",
    acceptContentTypes: "The encodings that replies may have.",
    contentType: "The encoding of requests. Default protobuf.",
    qps: "Requests a second, in the long run. Default 50.",
    burst: "Requests that may be sent at once. Default 100.",
  },
  KubeSchedulerProfile: {
    schedulerName: "Pods choose this profile by spec.schedulerName.",
    plugins: ["Changes to the default plugins, by extension point.", "Plugins"],
    pluginConfig: ["Arguments, by plugin name.", "PluginConfig"],
    percentageOfNodesToScore,
  },
  Plugins: {
    multiPoint: point("Enables or disables a plugin at every point that it implements."),
    preEnqueue: point("Can keep a pod out of the queue."),
    queueSort: point("Orders the queue. Exactly one plugin."),
    preFilter: point("Runs once for each attempt, and prepares the filters."),
    filter: point("Rejects nodes. The first rejection of a node is its verdict."),
    postFilter: point("Runs when no node fits, as preemption does."),
    preScore: point("Runs once if two nodes or more fit, and prepares the scorers."),
    score: point("Ranks the nodes that fit, from 0 to 100 times the weight."),
    reserve: point("Runs once a node is chosen."),
    permit: point("Can delay or refuse the binding."),
    preBind: point("Prepares the binding."),
    bind: point("Binds the pod. At least one plugin."),
    postBind: point("Runs after the binding."),
  },
  PluginSet: {
    enabled: ["Plugins to add to the defaults.", "Plugin"],
    disabled: ["Default plugins to remove; * removes them all.", "Plugin"],
  },
  Plugin: {
    name: ["A plugin, or under disabled * for all.", PLUGIN_NAME],
    weight: "Multiplies the score. If left out it is 1, not the default.",
  },
  PluginConfig: {
    name: ["The plugin that takes these arguments.", PLUGIN_NAME],
    args: ["Its arguments. They do not enable it.", PLUGIN_ARGS],
  },
  Extender: {
    urlPrefix: "Its address. Here, the ExtenderStub with the same urlPrefix answers.",
    filterVerb: "The path that filters the nodes which passed the plugins. Empty for none.",
    preemptVerb: "The path that narrows preemption's candidates. Empty for none.",
    prioritizeVerb: "The path that scores nodes from 0 to 10. Empty for none.",
    weight: "Multiplies its score, which is also multiplied by 10.",
    bindVerb: "The path that binds, in place of the Bind plugins. One extender at most.",
    enableHTTPS: [idle("Uses TLS."), BOOL],
    tlsConfig: [idle("Certificates."), "ExtenderTLSConfig"],
    httpTimeout: "How long a call may take. Default 5s; a stub answers at once.",
    nodeCacheCapable: ["Exchanges node names, not whole nodes.", BOOL],
    managedResources: [
      "It hears only of pods that ask for one of these.",
      "ExtenderManagedResource",
    ],
    ignorable: ["If it fails, scheduling goes on without it.", BOOL],
  },
  ExtenderTLSConfig: {
    insecure: ["Accepts any certificate. Not together with a CA.", BOOL],
    serverName: "The name that its certificate must have, if not the URL's.",
    certFile: "The path of the client certificate.",
    keyFile: "The path of the client key.",
    caFile: "The path of the authorities to trust.",
    certData: "The client certificate, in base64.",
    keyData: "The client key, in base64. A link leaves it out.",
    caData: "The authorities to trust, in base64.",
  },
  ExtenderManagedResource: {
    name: "An extended resource, such as example.com/licence.",
    ignoredByScheduler: ["NodeResourcesFit does not check that it fits.", BOOL],
  },
};

const args: Record<string, Shape> = {
  DefaultPreemptionArgs: {
    minCandidateNodesPercentage: "The share of nodes to find as candidates. Default 10.",
    minCandidateNodesAbsolute: "The least number of candidates to look for. Default 100.",
  },
  DynamicResourcesArgs: {
    filterTimeout: "How long the search for devices on one node may take. Not simulated.",
  },
  InterPodAffinityArgs: {
    hardPodAffinityWeight:
      "The score for each running pod whose required affinity matches this pod. 0 to 100; default 1.",
    ignorePreferredTermsOfExistingPods: [
      "Skips scoring for a pod that has no preferred pod affinity or anti-affinity itself.",
      BOOL,
    ],
  },
  NodeAffinityArgs: {
    addedAffinity: ["Applies to every pod of the profile, beside the pod's own.", "NodeAffinity"],
  },
  NodeResourcesBalancedAllocationArgs: {
    resources: ["The resources to keep equally full. Default cpu and memory.", "ResourceSpec"],
  },
  NodeResourcesFitArgs: {
    scoringStrategy: ["How fullness becomes a score.", "ScoringStrategy"],
    ignoredResources: "Extended resources that need not fit.",
    ignoredResourceGroups: "The same for all resources of a domain, such as example.com.",
  },
  ScoringStrategy: {
    type: [
      "LeastAllocated spreads, MostAllocated packs, RequestedToCapacityRatio follows a curve.",
      ["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"],
    ],
    resources: ["The resources to score. Default cpu and memory.", "ResourceSpec"],
    requestedToCapacityRatio: ["The curve, for that type.", "RequestedToCapacityRatioParam"],
  },
  RequestedToCapacityRatioParam: {
    shape: ["Points in rising utilization, joined by straight lines.", "UtilizationShapePoint"],
  },
  UtilizationShapePoint: {
    utilization: "How full, from 0 to 100.",
    score: "From 0 to 10. It is scaled to 100.",
  },
  ResourceSpec: {
    name: ["A resource, built in or extended.", ["cpu", "memory", "ephemeral-storage"]],
    weight: "Its share in the mean.",
  },
  PodTopologySpreadArgs: {
    defaultConstraints: [
      "For the pods of a Service or controller that have none. They take no labelSelector.",
      "TopologySpreadConstraint",
    ],
    defaultingType: [
      "System spreads softly over hosts and zones; List uses defaultConstraints.",
      ["System", "List"],
    ],
  },
  VolumeBindingArgs: {
    bindTimeoutSeconds: "How long PreBind waits for volumes. Default 600.",
    shape: ["Scores by storage use, behind a feature gate that is off.", "UtilizationShapePoint"],
  },
  CoschedulingArgs: {
    permitWaitingTimeSeconds: "How long a gang waits, unless its PodGroup says. Default 60.",
    podGroupBackoffSeconds: "How long a rejected gang is turned away. Default 0.",
    podGroupRejectPercentage:
      "A failure rejects the gang if more than this share of it has no node. Default 10.",
  },
  NodeResourcesAllocatableArgs: {
    mode: ["Least prefers small nodes, and Most large ones.", ["Least", "Most"]],
    resources: ["What counts as size. By default 1m of cpu equals 1Mi.", "ResourceSpec"],
  },
};

const pods: Record<string, Shape> = {
  Pod: {
    metadata,
    spec: ["What the pod needs.", "PodSpec"],
    status: ["What the cluster says of it.", "PodStatus"],
  },
  Workload: { metadata, spec: ["The pods to make.", "WorkloadSpec"] },
  WorkloadSpec: {
    replicas: "How many pods there should be.",
    selector: ["The pods that it owns. Default spreading counts them.", "LabelSelector"],
    template: ["The pod to copy.", "Pod"],
  },
  ObjectMeta: {
    name: "Unique in its kind and namespace.",
    namespace: "Affinity and spreading count pods of the same namespace.",
    labels: "What selectors, affinity and topology keys look at.",
  },
  PodSpec: {
    nodeName: "A pod with a node is running; one without is pending.",
    schedulerName: "The profile that schedules the pod.",
    containers: ["Their requests add up.", "Container"],
    initContainers: ["They run one at a time, so only the largest counts.", "Container"],
    resources: ["Requests for the whole pod, on releases that have them.", "ResourceRequirements"],
    overhead: resources("Added to the requests. It comes from the RuntimeClass."),
    nodeSelector: "Labels that the node must have.",
    affinity: ["Wishes about nodes and other pods.", "Affinity"],
    tolerations: ["The taints that the pod accepts.", "Toleration"],
    topologySpreadConstraints: [
      "Keeps matching pods even over zones or nodes.",
      "TopologySpreadConstraint",
    ],
    volumes: ["A claim or a disk can tie the pod to some nodes.", "PodVolume"],
    hostNetwork: ["Makes each containerPort a hostPort.", BOOL],
    priority: "The value of its PriorityClass. Higher goes first, and can preempt lower.",
    priorityClassName: "Sets the pod's place in the queue, and whom it can preempt.",
    preemptionPolicy: ["Whether it may evict others.", ["PreemptLowerPriority", "Never"]],
    runtimeClassName: "That class can add overhead, a nodeSelector and tolerations.",
    schedulingGates: ["The pod is not tried until all are removed.", "Named"],
    resourceClaims: ["Devices. A pod with any is not simulated.", "Named"],
    terminationGracePeriodSeconds: "How long it keeps its room once evicted. Default 30.",
  },
  Named: { name: "Unique in this list." },
  Container: {
    name: "Unique in the pod.",
    image: "ImageLocality prefers the nodes that hold it.",
    resources: ["The room that it needs.", "ResourceRequirements"],
    ports: ["Only host ports matter to scheduling.", "ContainerPort"],
    restartPolicy: ["Makes an init container a sidecar, which adds to the rest.", ["Always"]],
  },
  ResourceRequirements: {
    requests: resources("What the scheduler counts."),
    limits: resources("Stands in for a request that is not set."),
  },
  ResourceList: {
    cpu: "Cores, such as 2 or 500m.",
    memory: "Bytes, such as 512Mi. 512m is half a byte.",
    "ephemeral-storage": "Bytes of the node's own disk.",
    pods: "On a node: how many pods it can hold.",
  },
  ContainerPort: {
    containerPort: "The port inside the pod.",
    hostPort: "One pod on a node can have it.",
    hostIP: "The node's address to take the port on. Default all.",
    protocol: ["Ports clash only within a protocol.", ["TCP", "UDP", "SCTP"]],
  },
  PodVolume: {
    name: "Unique in the pod.",
    persistentVolumeClaim: ["The node must reach the claim's volume.", "ClaimSource"],
    ephemeral: "A claim that is made for this pod.",
  },
  ClaimSource: { claimName: "A claim in the pod's namespace." },
  PodStatus: {
    phase: ["A finished pod holds no room.", ["Pending", "Running", "Succeeded", "Failed"]],
    conditions: "Such as Ready, or a resize that is pending.",
    nominatedNodeName: "Where preemption has made room. The pod tries it first.",
    startTime: "Among equal victims, preemption takes the youngest.",
    containerStatuses: ["What each container has during a resize.", "ContainerStatus"],
    initContainerStatuses: ["The same for sidecars.", "ContainerStatus"],
  },
  ContainerStatus: {
    name: "The container.",
    resources: ["What it is running with.", "ResourceRequirements"],
    allocatedResources: resources("What the kubelet has set aside for it."),
  },
  Toleration: {
    key: "Empty, with Exists, for every taint.",
    operator: ["Exists accepts any value. Default Equal.", ["Equal", "Exists"]],
    value: "The taint's value, with Equal.",
    effect: ["Empty for every effect.", EFFECTS],
  },
};

const affinity: Record<string, Shape> = {
  Affinity: {
    nodeAffinity: ["Chooses nodes by their labels.", "NodeAffinity"],
    podAffinity: ["Places the pod near other pods.", "PodAffinity"],
    podAntiAffinity: ["Keeps the pod away from other pods.", "PodAffinity"],
  },
  NodeAffinity: {
    [REQUIRED]: ["Rules that filter.", "NodeSelector"],
    [PREFERRED]: ["Weighted rules that score.", "PreferredSchedulingTerm"],
  },
  NodeSelector: { nodeSelectorTerms: ["A node must match one of them.", "NodeSelectorTerm"] },
  NodeSelectorTerm: {
    ...selectorTerm,
    matchFields: ["Rules on metadata.name.", "Requirement"],
  },
  PreferredSchedulingTerm: {
    weight: "1 to 100. It counts only against the pod's other terms.",
    preference: ["The nodes that earn the weight.", "NodeSelectorTerm"],
  },
  LabelSelector: { matchLabels: "Labels that must all be there.", ...selectorTerm },
  Requirement: {
    key: "The label to look at.",
    operator: [
      "NotIn also matches if the label is absent. Gt and Lt are for nodes only.",
      ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"],
    ],
    values: "A list. Empty for Exists and DoesNotExist.",
  },
  PodAffinity: {
    [REQUIRED]: ["Terms that filter. All must hold.", "PodAffinityTerm"],
    [PREFERRED]: ["Weighted terms that score.", "WeightedPodAffinityTerm"],
  },
  WeightedPodAffinityTerm: {
    weight: "1 to 100, for each matching pod in the node's domain.",
    podAffinityTerm: ["The pods and the domain.", "PodAffinityTerm"],
  },
  PodAffinityTerm: {
    labelSelector: ["The other pods. Without it, none match.", "LabelSelector"],
    topologyKey: "Nodes with the same value of this label count as one place.",
    namespaces: "Where the other pods are. Default the pod's own.",
    namespaceSelector: ["More namespaces, by label; {} is all.", "LabelSelector"],
    matchLabelKeys: "The other pods must share this pod's values of these labels.",
    mismatchLabelKeys: "The other pods must differ from this pod in these labels.",
  },
  TopologySpreadConstraint: {
    maxSkew: "How far a domain may be ahead of the emptiest.",
    topologyKey: "The node label whose values are the domains.",
    whenUnsatisfiable: [
      "DoNotSchedule filters; ScheduleAnyway scores.",
      ["DoNotSchedule", "ScheduleAnyway"],
    ],
    labelSelector: ["The pods that count.", "LabelSelector"],
    matchLabelKeys: "Only pods that share this pod's values of these labels count.",
    minDomains: "With fewer domains than this, the emptiest counts as 0.",
    nodeTaintsPolicy: ["Honor leaves out nodes with untolerated taints. Default Ignore.", POLICIES],
    nodeAffinityPolicy: [
      "Honor leaves out nodes that the pod does not select. Default Honor.",
      POLICIES,
    ],
  },
};

const nodes: Record<string, Shape> = {
  Node: {
    metadata,
    spec: ["What keeps pods away.", "NodeSpec"],
    status: ["What the node has.", "NodeStatus"],
  },
  NodeSpec: {
    unschedulable: ["Cordons the node.", BOOL],
    taints: ["Keep away the pods that do not tolerate them.", "Taint"],
  },
  Taint: {
    key: "What a toleration names.",
    value: "Optional. A toleration with Equal must repeat it.",
    effect: ["NoSchedule and NoExecute filter; PreferNoSchedule scores.", EFFECTS],
  },
  NodeStatus: {
    allocatable: resources("What its pods may request in total."),
    capacity: resources("The whole machine. It counts only if there is no allocatable."),
    conditions: "The scheduler looks at the taints that follow from them, not at these.",
    images: ["The images that it holds, for ImageLocality.", "ContainerImage"],
    nodeInfo: ["The machine. The scheduler reads labels, not this.", "NodeSystemInfo"],
  },
  ContainerImage: {
    names: "The image's tags and digests.",
    sizeBytes: "A larger image scores more.",
  },
  NodeSystemInfo: {
    architecture: "Such as amd64. Pods select on kubernetes.io/arch.",
    kubeletVersion: "The kubelet's release, which may be older than the scheduler's.",
    operatingSystem: "Such as linux. Pods select on kubernetes.io/os.",
  },
};

const schedlab: Record<string, Shape> = {
  ScriptedPlugin: {
    name: "What a profile enables it by.",
    description: "Shown beside its name.",
    standIn: ["It only holds the place of a plugin that schedlab lacks.", BOOL],
    events: "What wakes a pod that it rejected, such as Node/Add. Default every event.",
    preEnqueue: "CEL over pod. False or a reason keeps it out of the queue.",
    queueSort: "CEL over the pods a and b: true if a goes first.",
    preFilter: "CEL over pod and nodes: a verdict, skip(), only(nodes) or a map for state.",
    filter: "CEL over pod, node and state: true, false, a reason or unresolvable(reason).",
    postFilter: "CEL over pod and nodes: a verdict or nominate(node, victims).",
    preScore: "CEL over pod and feasible: a verdict, skip() or a map for state.",
    score: "CEL over pod, node and state: a number, from 0 to 100 once normalised.",
    normalizeScore: "CEL over score and scores: the node's score from 0 to 100.",
    reserve: "CEL over pod and node: a verdict or a map for state.",
    permit: "CEL over pod and node: a verdict, wait(timeout) or allow(pods).",
    preBind: "CEL over pod and node: a verdict or a map for state.",
    bind: "CEL over pod and node: a verdict, or skip() for the next binder.",
    postBind: "CEL over pod and node. Its value is shown in Calls.",
  },
  ExtenderStub: {
    urlPrefix: "The extender that it answers for.",
    filter: "CEL over pod and node, or a map with failedNodes or an error.",
    prioritize: "CEL over pod and node, or a map of nodes to scores from 0 to 10.",
    preempt: "CEL over pod and node, or a map with dropNodes or an error.",
    bind: "CEL over pod and node, or a map with an error.",
  },
  Comparison: {
    kubernetes: "Side B's release. Default side A's.",
    config: ["Side B's config; {} is the default one.", "KubeSchedulerConfiguration"],
    seeds: "How many runs each side gets, from 1 to 50.",
  },
};

export const SHAPES: Record<string, Shape> = {
  ...config,
  ...args,
  ...pods,
  ...affinity,
  ...nodes,
  ...schedlab,
};

/** The shape of an object, by its `kind`. */
export const KINDS: Record<string, string> = {
  KubeSchedulerConfiguration: "KubeSchedulerConfiguration",
  Comparison: "Comparison",
  Plugin: "ScriptedPlugin",
  ExtenderStub: "ExtenderStub",
  Pod: "Pod",
  Node: "Node",
  NodeTemplate: "Node",
  Deployment: "Workload",
  ReplicaSet: "Workload",
  ReplicationController: "Workload",
  StatefulSet: "Workload",
  DaemonSet: "Workload",
  Job: "Workload",
};
