apiVersion: schedlab/v1
kind: Scenario
title: MostAllocated does not pack
description: >-
  Why does web-2 go to an empty node although MostAllocated is set? The built-in spreading of
  a ReplicaSet's pods outvotes it. The pod bare has no owner, and does go to a node that is in
  use. Try disabling PodTopologySpread under score.
expect:
- {pod: default/web-2, node: [b, c]}
- {pod: default/bare, node: [a, b, c]}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- pluginConfig:
  - name: NodeResourcesFit
    args:
      scoringStrategy: {type: MostAllocated}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  replicas: 0
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - {name: app, image: busybox}
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a, topology.kubernetes.io/zone: z1}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Node
metadata:
  name: b
  labels: {kubernetes.io/hostname: b, topology.kubernetes.io/zone: z1}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Node
metadata:
  name: c
  labels: {kubernetes.io/hostname: c, topology.kubernetes.io/zone: z1}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  labels: {app: web}
  ownerReferences:
  - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: '1', controller: true}
spec:
  nodeName: a
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 200m, memory: 800Mi}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-2
  labels: {app: web}
  ownerReferences:
  - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: '1', controller: true}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 200m, memory: 800Mi}
---
apiVersion: v1
kind: Pod
metadata: {name: bare}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 200m, memory: 800Mi}
