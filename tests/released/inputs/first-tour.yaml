apiVersion: schedlab/v1
kind: Scenario
title: A first tour
description: >-
  Why does web-1 go to a slow disk when it prefers an SSD? The config triples the weight of
  free room, which outvotes the preference. Try weight 1 for NodeResourcesFit, then pick
  analytics to see why it is Pending.
expect:
- {pod: default/web-1, node: east-1}
- {pod: default/web-2, node: west-1}
- {pod: default/analytics, node: null}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
  plugins:
    multiPoint:
      enabled:
      - name: NodeAffinity
        weight: 1
      disabled:
      - name: ImageLocality
    score:
      enabled:
      # Favour nodes with room to spare.
      - name: NodeResourcesFit
        weight: 3
---
apiVersion: v1
kind: Node
metadata:
  name: east-1
  labels:
    kubernetes.io/hostname: east-1
    topology.kubernetes.io/zone: east
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: east-2
  labels:
    kubernetes.io/hostname: east-2
    topology.kubernetes.io/zone: east
    disk: ssd
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: west-1
  labels:
    kubernetes.io/hostname: west-1
    topology.kubernetes.io/zone: west
    disk: ssd
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: west-2
  labels:
    kubernetes.io/hostname: west-2
    topology.kubernetes.io/zone: west
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: west-3
  labels:
    kubernetes.io/hostname: west-3
    topology.kubernetes.io/zone: west
status:
  allocatable: {cpu: 2, memory: 8Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels:
    kubernetes.io/hostname: gpu-1
    topology.kubernetes.io/zone: east
spec:
  taints:
  - {key: gpu, effect: NoSchedule}
status:
  allocatable: {cpu: 16, memory: 64Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata: {name: db}
spec:
  nodeName: east-2
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 2, memory: 8Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: search}
spec:
  nodeName: west-1
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 3, memory: 14Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-0
  labels: {app: web}
spec:
  nodeName: west-2
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 2Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: queue}
spec:
  nodeName: west-3
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1500m, memory: 2Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  labels: {app: web}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 2Gi}
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        preference:
          matchExpressions:
          - {key: disk, operator: In, values: [ssd]}
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {app: web}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-2
  labels: {app: web}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 2Gi}
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        preference:
          matchExpressions:
          - {key: disk, operator: In, values: [ssd]}
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {app: web}
---
apiVersion: v1
kind: Pod
metadata: {name: analytics}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 10, memory: 24Gi}
