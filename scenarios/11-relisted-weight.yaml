apiVersion: schedlab/v1
kind: Scenario
title: Listing a plugin lowers its weight
description: >-
  Why did enabling NodeAffinity make it weaker? A default plugin that is listed again with no
  weight falls to 1, and its default is 2. Open "What does the config enable?", then try adding
  weight: 2.
expect:
- {pod: default/web, node: a}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    multiPoint:
      enabled:
      - {name: NodeAffinity}
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a, disk: ssd}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Node
metadata:
  name: b
  labels: {kubernetes.io/hostname: b}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m}
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        preference:
          matchExpressions:
          - {key: disk, operator: Exists}
