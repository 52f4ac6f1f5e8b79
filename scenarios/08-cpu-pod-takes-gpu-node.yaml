apiVersion: schedlab/v1
kind: Scenario
title: A CPU pod takes the GPU node
description: >-
  Why does a pod with no GPU go to the GPU node? MostAllocated picks the fuller node. The GPU
  weight plays no part, since a pod is not scored on an extended resource that it does not ask
  for. Try any other GPU weight: no score changes.
expect:
- {pod: default/web, node: gpu}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- pluginConfig:
  - name: NodeResourcesFit
    args:
      scoringStrategy:
        type: MostAllocated
        resources:
        - {name: cpu, weight: 1}
        - {name: memory, weight: 1}
        - {name: nvidia.com/gpu, weight: 10}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu
  labels: {kubernetes.io/hostname: gpu}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110', nvidia.com/gpu: '8'}
---
apiVersion: v1
kind: Node
metadata:
  name: plain
  labels: {kubernetes.io/hostname: plain}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata: {name: train}
spec:
  nodeName: gpu
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: '2', memory: 8Gi}
      limits: {nvidia.com/gpu: '1'}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1500m, memory: 1Gi}
