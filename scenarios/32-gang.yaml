apiVersion: schedlab/v1
kind: Scenario
title: A gang waits at Permit
description: >-
  Why are train-1 and train-2 not bound at once, when they fit? Coscheduling holds them at Permit
  until all three of the gang have a node, and the third node arrives only at 20s. Open "What
  happened when?", then try a scheduleTimeoutSeconds of 15 to see the whole gang rejected first.
events:
- at: 20s
  create:
    apiVersion: v1
    kind: Node
    metadata:
      name: node-3
      labels: {kubernetes.io/hostname: node-3}
    status:
      allocatable: {cpu: 4, memory: 16Gi, pods: 110}
expect:
- {pod: default/train-1, node: [node-1, node-2]}
- {pod: default/train-2, node: [node-1, node-2]}
- {pod: default/train-3, node: node-3}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    multiPoint:
      enabled: [{name: Coscheduling}]
      disabled: [{name: PrioritySort}]
  pluginConfig:
  - name: Coscheduling
    # Keep waiting while at most half of the gang has no node.
    args: {podGroupRejectPercentage: 50}
---
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {name: train}
spec: {minMember: 3, scheduleTimeoutSeconds: 60}
---
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: {kubernetes.io/hostname: node-1}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: {kubernetes.io/hostname: node-2}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: train-1
  labels: {scheduling.x-k8s.io/pod-group: train}
spec:
  containers:
  - name: app
    image: nginx
    resources:
      requests: {cpu: 3}
---
apiVersion: v1
kind: Pod
metadata:
  name: train-2
  labels: {scheduling.x-k8s.io/pod-group: train}
spec:
  containers:
  - name: app
    image: nginx
    resources:
      requests: {cpu: 3}
---
apiVersion: v1
kind: Pod
metadata:
  name: train-3
  labels: {scheduling.x-k8s.io/pod-group: train}
spec:
  containers:
  - name: app
    image: nginx
    resources:
      requests: {cpu: 3}
