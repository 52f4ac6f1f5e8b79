apiVersion: schedlab/v1
kind: Scenario
title: A curve that prefers half-full nodes
description: >-
  Why does web go to neither the emptiest node nor the fullest? RequestedToCapacityRatio reads
  the score off a curve, and this one peaks at 50%. Try utilization: 90 for the peak.
expect:
- {pod: default/web, node: half}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- pluginConfig:
  - name: NodeResourcesFit
    args:
      scoringStrategy:
        type: RequestedToCapacityRatio
        resources:
        - {name: cpu, weight: 1}
        requestedToCapacityRatio:
          shape:
          - {utilization: 0, score: 0}
          - {utilization: 50, score: 10}
          - {utilization: 100, score: 0}
---
apiVersion: v1
kind: Node
metadata:
  name: empty
  labels: {kubernetes.io/hostname: empty}
status:
  allocatable: {cpu: 10, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: half
  labels: {kubernetes.io/hostname: half}
status:
  allocatable: {cpu: 10, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: full
  labels: {kubernetes.io/hostname: full}
status:
  allocatable: {cpu: 10, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata: {name: small}
spec:
  nodeName: half
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 4, memory: 1Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: large}
spec:
  nodeName: full
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 8, memory: 1Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 1Gi}
