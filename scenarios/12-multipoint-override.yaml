apiVersion: schedlab/v1
kind: Scenario
title: Overriding multiPoint at Score
description: >-
  What happens to default scorers that are listed again under score? Each is loaded once, with its
  new weight, and moves ahead of the inherited ones. Open "What does the config enable?", then try
  another order for the three.
expect:
- {pod: default/web, node: b}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    score:
      enabled:
      - {name: NodeResourcesFit, weight: 2}
      - {name: ImageLocality, weight: 2}
      - {name: PodTopologySpread, weight: 3}
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Node
metadata:
  name: b
  labels: {kubernetes.io/hostname: b}
status:
  allocatable: {cpu: '8', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 500m, memory: 1Gi}
