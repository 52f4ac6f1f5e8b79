# Each section holds, by name, the part of a config that differs from the default.

whole:
  v1beta2: {apiVersion: kubescheduler.config.k8s.io/v1beta2, kind: KubeSchedulerConfiguration}
  v1beta3: {apiVersion: kubescheduler.config.k8s.io/v1beta3, kind: KubeSchedulerConfiguration}
  v1alpha1: {apiVersion: kubescheduler.config.k8s.io/v1alpha1, kind: KubeSchedulerConfiguration}
  core-group: {apiVersion: v1, kind: KubeSchedulerConfiguration}
  three-part-version: {apiVersion: a/b/c, kind: KubeSchedulerConfiguration}
  policy-kind: {apiVersion: kubescheduler.config.k8s.io/v1, kind: Policy}

# Whole files, whose refusals would quote the fields that the recorder adds to a config.
files:
  no-version: "kind: KubeSchedulerConfiguration\n"
  no-kind: "apiVersion: kubescheduler.config.k8s.io/v1\n"
  args-kind: "apiVersion: kubescheduler.config.k8s.io/v1\nkind: NodeAffinityArgs\n"
  json-key-twice: '{"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration", "parallelism": 2, "parallelism": 3}'
  json-whole-float: '{"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration", "parallelism": 2.0}'

top:
  bare: {}
  string-for-int: {parallelism: "4"}
  bool-for-int: {parallelism: true}
  float-for-int: {parallelism: 1.5}
  list-for-int: {parallelism: [1]}
  object-for-int: {percentageOfNodesToScore: {value: 1}}
  int32-overflow: {parallelism: 2147483648}
  int32-most: {parallelism: 2147483647}
  int64-overflow: {podMaxBackoffSeconds: 9223372036854775808}
  string-for-int64: {podMaxBackoffSeconds: 10s}
  string-for-bool: {enableProfiling: "yes"}
  int-for-bool: {delayCacheUntilActive: 1}
  object-for-list: {profiles: {schedulerName: a}}
  string-for-list: {extenders: none}
  string-for-profile: {profiles: [a]}
  list-for-object: {leaderElection: []}
  two-wrong-types: {podMaxBackoffSeconds: x, parallelism: x}
  wrong-type-and-unknown: {colour: red, parallelism: x}
  unknown-and-invalid: {colour: red, parallelism: 0}
  nulls: {parallelism: null, profiles: null, extenders: null, percentageOfNodesToScore: null, podMaxBackoffSeconds: null}
  unknown-several: {zebra: 1, apple: 2, profiles: [{mango: 3, plugins: {score: {enable: []}}}]}
  unknown-null: {colour: null}
  unknown-metadata: {metadata: {name: mine}}
  wrong-case: {Parallelism: 4}
  wrong-case-profiles: {Profiles: [{SchedulerName: a}]}
  parallelism-zero: {parallelism: 0}
  percentage-negative: {percentageOfNodesToScore: -1}
  percentage-full: {percentageOfNodesToScore: 100}
  backoff-negative: {podInitialBackoffSeconds: -1, podMaxBackoffSeconds: -2}
  backoff-max-zero: {podMaxBackoffSeconds: 0}
  backoff-equal: {podInitialBackoffSeconds: 10}
  switches: {enableProfiling: false, enableContentionProfiling: true, delayCacheUntilActive: true}
  everything-invalid:
    parallelism: 0
    percentageOfNodesToScore: 200
    podInitialBackoffSeconds: 0
    podMaxBackoffSeconds: -1
    clientConnection: {burst: -1}
    leaderElection: {resourceLock: endpoints}
    profiles: [{schedulerName: "", percentageOfNodesToScore: -5, pluginConfig: [{name: InterPodAffinity, args: {hardPodAffinityWeight: -1}}]}]
    extenders: [{urlPrefix: "http://a", prioritizeVerb: p}]
  dropped-healthz: {healthzBindAddress: "127.0.0.1:10251"}
  dropped-metrics: {metricsBindAddress: "127.0.0.1:10251"}
  dropped-addresses-empty: {healthzBindAddress: "", metricsBindAddress: ""}
  dropped-algorithm-source: {algorithmSource: {provider: DefaultProvider}}
  dropped-alpha-fields: {schedulerName: a, disablePreemption: true, bindTimeoutSeconds: 5, hardPodAffinitySymmetricWeight: 1}
  election-on: {leaderElection: {leaderElect: true}}
  election-named: {leaderElection: {resourceName: mine, resourceNamespace: default, resourceLock: leases, leaseDuration: 1m30s}}
  election-old-lock: {leaderElection: {resourceLock: endpointsleases}}
  election-unknown-lock: {leaderElection: {resourceLock: padlock}}
  election-off-unchecked: {leaderElection: {leaderElect: false, resourceLock: padlock, leaseDuration: -1s}}
  election-short-lease: {leaderElection: {leaseDuration: 5s}}
  election-negative: {leaderElection: {leaseDuration: -1s, renewDeadline: -2m, retryPeriod: -1500ms}}
  election-zero: {leaderElection: {leaseDuration: 0s, renewDeadline: 0s, retryPeriod: 0s, resourceName: "", resourceLock: ""}}
  election-number-for-duration: {leaderElection: {leaseDuration: 15}}
  election-no-unit: {leaderElection: {leaseDuration: "15"}}
  election-bad-unit: {leaderElection: {leaseDuration: 1d}}
  election-not-a-duration: {leaderElection: {leaseDuration: soon}}
  election-string-for-bool: {leaderElection: {leaderElect: "false"}}
  election-unknown: {leaderElection: {leaderElect: false, lockObjectName: a, lockObjectNamespace: b}}
  connection-full: {clientConnection: {qps: 12.5, burst: 20, contentType: application/json, acceptContentTypes: application/json}}
  connection-negative-burst: {clientConnection: {burst: -1}}
  connection-negative-qps: {clientConnection: {qps: -1}}
  connection-string-for-float: {clientConnection: {qps: fast}}
  connection-float-for-int: {clientConnection: {burst: 1.5}}
  connection-unknown: {clientConnection: {timeout: 5s, QPS: 1}}
  profiles-empty: {profiles: []}
  profiles-null-entry: {profiles: [null]}
  profiles-second-unnamed: {profiles: [{schedulerName: a}, {}]}
  profiles-both-unnamed: {profiles: [{}, {}]}
  profiles-second-name-empty: {profiles: [{schedulerName: a}, {schedulerName: ""}]}
  profiles-three-alike: {profiles: [{schedulerName: a}, {schedulerName: a}, {schedulerName: a}]}
  profiles-second-invalid: {profiles: [{schedulerName: a}, {schedulerName: b, percentageOfNodesToScore: 101, pluginConfig: [{name: VolumeBinding, args: {bindTimeoutSeconds: -3}}]}]}
  sort-listed-in-second: {profiles: [{schedulerName: a}, {schedulerName: b, plugins: {queueSort: {enabled: [{name: PrioritySort}]}}}]}
  sort-listed-in-both: {profiles: [{schedulerName: a, plugins: &sort {queueSort: {enabled: [{name: PrioritySort}]}}}, {schedulerName: b, plugins: *sort}]}
  sort-weight-differs: {profiles: [{schedulerName: a, plugins: *sort}, {schedulerName: b, plugins: {queueSort: {enabled: [{name: PrioritySort, weight: 2}]}}}]}
  sort-empty-lists: {profiles: [{schedulerName: a}, {schedulerName: b, plugins: {queueSort: {enabled: [], disabled: []}}}]}
  sort-args-differ:
    profiles:
    - {schedulerName: a, plugins: *sort, pluginConfig: [{name: PrioritySort, args: {x: 1}}]}
    - {schedulerName: b, plugins: *sort, pluginConfig: [{name: PrioritySort, args: {x: 2}}]}
  sort-args-differ-unlisted:
    profiles:
    - {schedulerName: a, pluginConfig: [{name: PrioritySort, args: {x: 1}}]}
    - {schedulerName: b, pluginConfig: [{name: PrioritySort, args: {x: 2}}]}
  sort-off-in-second: {profiles: [{schedulerName: a}, {schedulerName: b, plugins: {multiPoint: {disabled: [{name: PrioritySort}]}}}]}
  ignored-replaces-args:
    extenders: &ignoring [{urlPrefix: "http://a", managedResources: [{name: example.com/a, ignoredByScheduler: true}]}]
    profiles: [{schedulerName: a, pluginConfig: [{name: NodeResourcesFit, args: {ignoredResources: [example.com/mine], ignoredResourceGroups: [example.org]}}]}, {schedulerName: b}]
  ignored-hides-bad-args:
    extenders: *ignoring
    profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {ignoredResources: ["not a name"]}}]}]
  ignored-without-fit:
    extenders: *ignoring
    profiles: [{plugins: {multiPoint: {disabled: [{name: NodeResourcesFit}]}}}]
  bind-extender-without-binder:
    extenders: [{urlPrefix: "http://a", bindVerb: bind}]
    profiles: [{plugins: {bind: {disabled: [{name: "*"}]}}}]

profile:
  unnamed: {}
  name-empty: {schedulerName: ""}
  name-null: {schedulerName: null}
  name-odd: {schedulerName: "My Scheduler!"}
  int-for-name: {schedulerName: 7}
  percentage: {percentageOfNodesToScore: 30}
  percentage-high: {percentageOfNodesToScore: 101}
  percentage-negative: {percentageOfNodesToScore: -1}
  percentage-string: {percentageOfNodesToScore: 50%}
  list-for-plugins: {plugins: [{name: NodeName}]}
  object-for-config: {pluginConfig: {name: NodeAffinity}}
  config-no-args: {pluginConfig: [{name: NodeResourcesFit}]}
  config-no-args-validated: {pluginConfig: [{name: InterPodAffinity}]}
  config-no-name: {pluginConfig: [{args: {a: 1}}]}
  config-null-entry: {pluginConfig: [null]}
  config-unknown-field: {pluginConfig: [{name: NodeAffinity, arguments: {}}]}
  config-repeated: {pluginConfig: [{name: InterPodAffinity, args: {}}, {name: InterPodAffinity, args: {hardPodAffinityWeight: 200}}]}
  config-repeated-unknown: {pluginConfig: [{name: Unheard, args: {}}, {name: Unheard, args: {}}]}
  config-two-invalid: {pluginConfig: [{name: VolumeBinding, args: {bindTimeoutSeconds: -1}}, {name: InterPodAffinity, args: {hardPodAffinityWeight: -1}}]}
  config-two-unknown-fields: {pluginConfig: [{name: VolumeBinding, args: {a: 1}}, {name: InterPodAffinity, args: {b: 1}}]}
  config-unknown-inside-and-out: {colour: red, pluginConfig: [{name: VolumeBinding, args: {a: 1}}]}
  config-unknown-then-wrong-type: {pluginConfig: [{name: VolumeBinding, args: {a: 1}}, {name: InterPodAffinity, args: {hardPodAffinityWeight: x}}]}
  config-named-after-kind: {pluginConfig: [{name: NodeResourcesFitArgs, args: {}}]}
  config-for-disabled: {plugins: {multiPoint: {disabled: [{name: InterPodAffinity}]}}, pluginConfig: [{name: InterPodAffinity, args: {hardPodAffinityWeight: 7}}]}
  config-invalid-for-disabled: {plugins: {multiPoint: {disabled: [{name: InterPodAffinity}]}}, pluginConfig: [{name: InterPodAffinity, args: {hardPodAffinityWeight: 700}}]}
  config-invalid-for-disabled-fit: {plugins: {multiPoint: {disabled: [{name: NodeResourcesFit}]}}, pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: Odd}}}]}

plugins:
  null-set: {score: null, filter: {enabled: null, disabled: null}}
  unknown-point: {scoring: {}, unreserve: {}}
  wrong-case-point: {multipoint: {}, prefilter: {}}
  unknown-in-entry: {score: {enabled: [{name: ImageLocality, Weight: 2, args: {}}]}}
  list-for-set: {score: [{name: ImageLocality}]}
  string-for-entry: {score: {enabled: [ImageLocality]}}
  string-for-disabled: {score: {disabled: "*"}}
  null-entry: {score: {enabled: [null]}}
  no-name: {filter: {enabled: [{weight: 1}]}}
  weight-string: {score: {enabled: [{name: ImageLocality, weight: "2"}]}}
  weight-float: {score: {enabled: [{name: ImageLocality, weight: 0.5}]}}
  weight-negative: {score: {enabled: [{name: ImageLocality, weight: -3}]}}
  weight-negative-multi: {multiPoint: {enabled: [{name: TaintToleration, weight: -3}]}}
  weight-most: {score: {enabled: [{name: ImageLocality, weight: 2147483647}, {name: NodeAffinity, weight: 2147483647}]}}
  weight-overflow: {score: {enabled: [{name: ImageLocality, weight: 2147483648}]}}
  weight-on-filter: {filter: {enabled: [{name: NodeAffinity, weight: 9}]}}
  weight-on-disabled: {score: {disabled: [{name: NodeAffinity, weight: 9}]}}
  weight-twice: {score: {enabled: [{name: NodeAffinity}]}, multiPoint: {enabled: [{name: NodeAffinity, weight: 9}]}}
  star-enabled: {score: {enabled: [{name: "*"}]}}
  star-enabled-multi: {multiPoint: {enabled: [{name: "*"}]}}
  star-and-name-disabled: {score: {disabled: [{name: ImageLocality}, {name: "*"}], enabled: [{name: ImageLocality}]}}
  unknown-disabled: {score: {disabled: [{name: Unheard}]}, multiPoint: {disabled: [{name: Unheard}]}}
  disabled-twice: {multiPoint: {disabled: [{name: NodeName}, {name: NodeName}]}}
  multi-twice: {multiPoint: {enabled: [{name: ImageLocality, weight: 2}, {name: ImageLocality, weight: 5}]}}
  multi-twice-after-star: {multiPoint: {disabled: [{name: "*"}], enabled: [{name: PrioritySort}, {name: DefaultBinder}, {name: NodeName}, {name: NodeName}]}}
  multi-twice-overridden: {multiPoint: {enabled: [{name: ImageLocality, weight: 2}, {name: ImageLocality, weight: 5}]}, score: {enabled: [{name: ImageLocality, weight: 7}]}}
  multi-off-and-on: {multiPoint: {disabled: [{name: NodeAffinity}], enabled: [{name: NodeAffinity}]}}
  two-sorters: {queueSort: {enabled: [{name: PrioritySort}, {name: NodeName}]}}
  sorter-twice: {queueSort: {enabled: [{name: PrioritySort}, {name: PrioritySort}]}}
  binder-twice: {bind: {enabled: [{name: DefaultBinder}, {name: DefaultBinder}]}}
  errors-at-two-points: {score: {enabled: [{name: Unheard}]}, bind: {enabled: [{name: NodeName}]}, preEnqueue: {enabled: [{name: NodePorts}]}}
  preemption-at-pre-enqueue: {preEnqueue: {enabled: [{name: DefaultPreemption}]}}
  dynamic-resources-off: {multiPoint: {disabled: [{name: DynamicResources}]}}
  volume-binding-scores: {preScore: {enabled: [{name: VolumeBinding}]}, score: {enabled: [{name: VolumeBinding, weight: 4}]}}
  image-locality-at-pre-score: {preScore: {enabled: [{name: ImageLocality}]}}
  taints-at-pre-filter: {preFilter: {enabled: [{name: TaintToleration}]}}

extenders:
  empty-entry: [{}]
  full: [{urlPrefix: "http://a", filterVerb: f, prioritizeVerb: p, preemptVerb: e, bindVerb: b, weight: 3, httpTimeout: 1m, nodeCacheCapable: true, ignorable: true}]
  https: [{urlPrefix: "https://a", enableHTTPS: true, tlsConfig: {insecure: true, serverName: a}}]
  https-wrong-case: [{urlPrefix: "https://a", enableHttps: true}]
  tls-unknown: [{urlPrefix: "https://a", tlsConfig: {verify: false}}]
  tls-not-base64: [{urlPrefix: "https://a", tlsConfig: {caData: "not base64"}}]
  tls-insecure-with-ca: [{urlPrefix: "https://a", tlsConfig: {insecure: true, caData: YWJj}}]
  weight-negative: [{urlPrefix: "http://a", prioritizeVerb: p, weight: -1}]
  weight-negative-unused: [{urlPrefix: "http://a", filterVerb: f, weight: -1}]
  weight-string: [{urlPrefix: "http://a", weight: "1"}]
  int-for-url: [{urlPrefix: 80}]
  timeout-number: [{urlPrefix: "http://a", httpTimeout: 30000000000}]
  timeout-no-unit: [{urlPrefix: "http://a", httpTimeout: "30"}]
  timeout-negative: [{urlPrefix: "http://a", httpTimeout: -1s}]
  timeout-blank: [{urlPrefix: "http://a", httpTimeout: ""}]
  timeout-null: [{urlPrefix: "http://a", httpTimeout: null}]
  same-url: [{urlPrefix: "http://a"}, {urlPrefix: "http://a"}]
  three-binders: [{urlPrefix: "http://a", bindVerb: b}, {urlPrefix: "http://b", bindVerb: b}, {urlPrefix: "http://c", bindVerb: b}]
  resource-twice: [{urlPrefix: "http://a", managedResources: [{name: example.com/a}, {name: example.com/a}]}]
  resource-shared: [{urlPrefix: "http://a", managedResources: [{name: example.com/a}]}, {urlPrefix: "http://b", managedResources: [{name: example.com/a}]}]
  resource-unnamed: [{urlPrefix: "http://a", managedResources: [{}]}]
  resource-malformed: [{urlPrefix: "http://a", managedResources: [{name: "example.com/a b"}, {name: a/b/c}]}]
  resource-native: [{urlPrefix: "http://a", managedResources: [{name: kubernetes.io/a}, {name: requests.example.com/a}, {name: hugepages-2Mi}]}]
  resource-string: [{urlPrefix: "http://a", managedResources: [example.com/a]}]
  ignored:
  - {urlPrefix: "http://a", ignorable: true, managedResources: [{name: example.com/z, ignoredByScheduler: true}, {name: example.com/kept}]}
  - {urlPrefix: "http://b", managedResources: [{name: example.com/b, ignoredByScheduler: true}]}

# Each plugin is also given null and {}.
args:
  Unheard: {fields: {a: 1, b: [x]}, string: text, typed: {apiVersion: kubescheduler.config.k8s.io/v1, kind: UnheardArgs}}
  NodeName: {fields: {a: 1}}
  TaintToleration: {list: [1]}
  DefaultPreemption:
    negative: {minCandidateNodesPercentage: -1, minCandidateNodesAbsolute: -1}
    both-zero: {minCandidateNodesPercentage: 0, minCandidateNodesAbsolute: 0}
    percentage-zero: {minCandidateNodesPercentage: 0}
    absolute-zero: {minCandidateNodesAbsolute: 0}
    float: {minCandidateNodesPercentage: 0.5}
  InterPodAffinity:
    negative: {hardPodAffinityWeight: -1}
    most: {hardPodAffinityWeight: 100}
    null-field: {hardPodAffinityWeight: null}
    string-for-int: {hardPodAffinityWeight: "1"}
    overflow: {hardPodAffinityWeight: 4294967296}
    string-for-bool: {ignorePreferredTermsOfExistingPods: "true"}
    list-for-args: [1]
    string-for-args: heavy
    int-for-args: 3
    unknown-several: {zebra: 1, apple: 2}
    wrong-case: {HardPodAffinityWeight: 2}
    typed: {apiVersion: kubescheduler.config.k8s.io/v1, kind: InterPodAffinityArgs, hardPodAffinityWeight: 2}
    kind-only: {kind: InterPodAffinityArgs}
    version-only: {apiVersion: kubescheduler.config.k8s.io/v1}
    other-kind: {kind: NodeAffinityArgs}
    other-kind-with-fields: {kind: NodeAffinityArgs, hardPodAffinityWeight: 2}
    unknown-kind: {kind: InterPodAffinity}
    int-for-kind: {kind: 1}
    beta-version: {apiVersion: kubescheduler.config.k8s.io/v1beta3, kind: InterPodAffinityArgs}
    core-version: {apiVersion: v1, kind: InterPodAffinityArgs}
  DynamicResources:
    timeout: {filterTimeout: 90s}
    timeout-zero: {filterTimeout: 0s}
    timeout-fraction: {filterTimeout: 0.25s}
    timeout-negative: {filterTimeout: -1s}
    timeout-number: {filterTimeout: 10}
    timeout-malformed: {filterTimeout: soon}
    unknown: {bindingTimeout: 1m}
  VolumeBinding:
    timeout-zero: {bindTimeoutSeconds: 0}
    timeout-string: {bindTimeoutSeconds: 10m}
    shape: {shape: [{utilization: 0, score: 0}, {utilization: 100, score: 10}]}
    shape-no-points: {shape: []}
    shape-and-timeout: {bindTimeoutSeconds: -1, shape: [{utilization: 200, score: 20}]}
  NodeResourcesBalancedAllocation:
    no-resources: {resources: []}
    weight-zero: {resources: [{name: cpu, weight: 0}]}
    weight-negative: {resources: [{name: cpu, weight: -1}]}
    unnamed: {resources: [{}]}
    repeated-and-heavy: {resources: [{name: cpu, weight: 3}, {name: cpu, weight: 2}]}
    strings: {resources: [cpu]}
  NodeResourcesFit:
    strategy-blank: {scoringStrategy: {}}
    strategy-null: {scoringStrategy: null}
    strategy-string: {scoringStrategy: MostAllocated}
    strategy-list: {scoringStrategy: [{type: MostAllocated}]}
    type-missing: {scoringStrategy: {resources: [{name: cpu}]}}
    type-int: {scoringStrategy: {type: 1}}
    type-wrong-case: {scoringStrategy: {type: mostAllocated}}
    no-resources: {scoringStrategy: {type: MostAllocated, resources: []}}
    resource-repeated: {scoringStrategy: {type: MostAllocated, resources: [{name: cpu}, {name: cpu, weight: 100}, {}]}}
    weights-invalid: {scoringStrategy: {type: MostAllocated, resources: [{name: cpu, weight: -1}, {name: memory, weight: 101}]}}
    weight-string: {scoringStrategy: {type: MostAllocated, resources: [{name: cpu, weight: "1"}]}}
    unknown-deep: {scoringStrategy: {type: MostAllocated, resources: [{name: cpu}, {name: memory, wieght: 1}]}}
    ratio-missing: {scoringStrategy: {type: RequestedToCapacityRatio}}
    ratio-blank: {scoringStrategy: {type: RequestedToCapacityRatio, requestedToCapacityRatio: {}}}
    ratio-unused: {scoringStrategy: {type: MostAllocated, requestedToCapacityRatio: {shape: [{utilization: 0, score: 1}]}}}
    ratio-unused-invalid: {scoringStrategy: {type: MostAllocated, requestedToCapacityRatio: {shape: []}}}
    shape-one-point: {scoringStrategy: {type: RequestedToCapacityRatio, requestedToCapacityRatio: {shape: [{}]}}}
    shape-unsorted: {scoringStrategy: {type: RequestedToCapacityRatio, requestedToCapacityRatio: {shape: [{utilization: 50}, {utilization: 50}, {utilization: 10}]}}}
    shape-out-of-range: {scoringStrategy: {type: RequestedToCapacityRatio, requestedToCapacityRatio: {shape: [{utilization: -1, score: 11}, {utilization: 101, score: -1}]}}}
    shape-float: {scoringStrategy: {type: RequestedToCapacityRatio, requestedToCapacityRatio: {shape: [{utilization: 0.5}]}}}
    ignored-valid: {ignoredResources: [cpu, example.com/a, example.com/a], ignoredResourceGroups: [example.com]}
    ignored-none: {ignoredResources: [], ignoredResourceGroups: []}
    ignored-blank: {ignoredResources: [""]}
    ignored-malformed: {ignoredResources: ["a b", a/b/c, /a, Example.com/a, example.com/]}
    ignored-long: {ignoredResources: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa]}
    ignored-string: {ignoredResources: cpu}
    ignored-int: {ignoredResources: [1]}
    group-malformed: {ignoredResourceGroups: ["-a", a/b/c]}
    everything-invalid: {ignoredResources: ["-"], ignoredResourceGroups: [a/b], scoringStrategy: {type: Odd, resources: [{name: cpu, weight: 200}]}}
  PodTopologySpread:
    list-alone: {defaultingType: List}
    system-no-constraints: {defaultingType: System, defaultConstraints: []}
    type-blank: {defaultingType: ""}
    constraint-blank: {defaultingType: List, defaultConstraints: [{}]}
    selector: {defaultingType: List, defaultConstraints: [{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]}
    repeated: {defaultingType: List, defaultConstraints: [&rack {maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}, *rack, *rack]}
    same-key: {defaultingType: List, defaultConstraints: [*rack, {maxSkew: 2, topologyKey: rack, whenUnsatisfiable: ScheduleAnyway}]}
    bad-key: {defaultingType: List, defaultConstraints: [{maxSkew: -1, topologyKey: "a rack", whenUnsatisfiable: Never}]}
    extras: {defaultingType: List, defaultConstraints: [{<<: *rack, minDomains: 3, nodeAffinityPolicy: Ignore, nodeTaintsPolicy: Honor, matchLabelKeys: [a]}]}
    extras-unchecked: {defaultingType: List, defaultConstraints: [{<<: *rack, minDomains: -3, nodeTaintsPolicy: Odd}]}
    unknown-deep: {defaultingType: List, defaultConstraints: [{<<: *rack, skew: 1}]}
    skew-string: {defaultingType: List, defaultConstraints: [{maxSkew: one}]}
  NodeAffinity:
    added-blank: {addedAffinity: {}}
    added-unknown: {addedAffinity: {nodeAffinity: {}}}
    required-blank: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}
    required-list: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: []}}
    no-terms: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}}
    term-blank: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}}
    bad-operator: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Equals, values: [b]}]}]}}}
    in-nothing: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}}}
    not-in-nothing: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: NotIn, values: []}]}]}}}
    exists-with-values: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists, values: [b]}]}]}}}
    greater-than-word: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: [b]}]}]}}}
    less-than-two: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Lt, values: ["1", "2"]}]}]}}}
    bad-key: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: "a b", operator: Exists}]}]}}}
    bad-value: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [ok, "b c"]}]}]}}}
    int-for-value: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: [1]}]}]}}}
    field-operator: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: Exists}]}]}}}
    field-two-values: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a, b]}]}]}}}
    field-other-key: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: spec.colour, operator: In, values: [a]}]}]}}}
    preferred-weights: {addedAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: -5, preference: {matchExpressions: [{key: a, operator: Exists}]}}, {weight: 500}]}}
    preferred-invalid: {addedAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: &odd {matchExpressions: [{key: a, operator: Odd}]}}]}}
    preferred-invalid-weightless: {addedAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 0, preference: *odd}]}}
    both-invalid: {addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}, *odd]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: *odd}]}}

# What only YAML text can say. It follows two lines that give apiVersion and kind.
text:
  key-twice: "parallelism: 2\nparallelism: 3\n"
  key-twice-deep: "profiles:\n- schedulerName: a\n  schedulerName: b\n"
  key-twice-in-args: "profiles:\n- pluginConfig:\n  - name: InterPodAffinity\n    args:\n      hardPodAffinityWeight: 2\n      hardPodAffinityWeight: 3\n"
  two-keys-twice: "parallelism: 2\nparallelism: 3\nprofiles: []\nprofiles: []\n"
  key-twice-and-unknown: "parallelism: 2\nparallelism: 3\ncolour: red\n"
  yes-for-bool: "enableProfiling: yes\nenableContentionProfiling: off\n"
  no-for-name: "profiles:\n- schedulerName: no\n"
  whole-float: "profiles:\n- plugins:\n    score:\n      enabled:\n      - {name: ImageLocality, weight: 2.0}\n      - {name: NodeAffinity, weight: 1e2}\n"
  other-bases: "profiles:\n- plugins:\n    score:\n      enabled:\n      - {name: ImageLocality, weight: 010}\n      - {name: NodeAffinity, weight: 0x10}\n      - {name: TaintToleration, weight: 1_0}\n"
  anchors: "profiles:\n- &first\n  schedulerName: a\n  plugins: {score: {disabled: [{name: ImageLocality}]}}\n- <<: *first\n  schedulerName: b\n"
  bare-star: "profiles:\n- plugins:\n    score:\n      disabled:\n      - name: *\n"
  tab: "profiles:\n\t- schedulerName: a\n"
  unclosed: "profiles: [{schedulerName: a\n"
  int-key: "1: one\n"
  unknown-several: "zebra: 1\nprofiles:\n- mango: 3\n  kiwi: 4\napple: 2\n"
  unknown-several-in-args: "profiles:\n- pluginConfig:\n  - name: InterPodAffinity\n    args: {zebra: 1, apple: 2}\n"
  two-wrong-types: "podMaxBackoffSeconds: x\nparallelism: x\n"
  anchor-without-override: "profiles:\n- schedulerName: a\n  <<: &shared\n    plugins: {score: {disabled: [{name: ImageLocality}]}}\n- schedulerName: b\n  <<: *shared\n"
