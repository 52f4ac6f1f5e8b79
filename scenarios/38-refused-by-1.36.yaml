apiVersion: schedlab/v1
kind: Scenario
title: A config that 1.36 refuses
description: >-
  Why would this scheduler not start after an upgrade to 1.36? The type is MostAllocated, so the shape
  under it has never counted. Until 1.35 it is ignored, and 1.36, which is side B, refuses it. Try the
  type RequestedToCapacityRatio, which both accept.
kubernetes: "1.34"
expect:
- {pod: default/web, node: busy}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    score:
      enabled:
      - {name: NodeResourcesFit, weight: 5}
  pluginConfig:
  - name: NodeResourcesFit
    args:
      scoringStrategy:
        type: MostAllocated
        requestedToCapacityRatio:
          shape:
          - {utilization: 0, score: 0}
          - {utilization: 50, score: 10}
          - {utilization: 100, score: 0}
---
apiVersion: schedlab/v1
kind: Comparison
kubernetes: "1.36"
---
apiVersion: v1
kind: Node
metadata:
  name: busy
  labels: {kubernetes.io/hostname: busy}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: quiet
  labels: {kubernetes.io/hostname: quiet}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: db
spec:
  nodeName: busy
  containers:
  - name: app
    image: db
    resources:
      requests: {cpu: 6, memory: 24Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: batch
spec:
  nodeName: quiet
  containers:
  - name: app
    image: batch
    resources:
      requests: {cpu: 3, memory: 12Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: app
    image: web
    resources:
      requests: {cpu: 1, memory: 4Gi}
