apiVersion: schedlab/v1
kind: Scenario
title: An empty node in a taken zone
description: >-
  Why is db-2 Pending when east-2 is empty? Its anti-affinity is by zone, and each zone
  already has a db pod. Try a third zone for east-2.
expect:
- {pod: default/db-2, node: null}
---
apiVersion: v1
kind: Node
metadata:
  name: east-1
  labels: {kubernetes.io/hostname: east-1, topology.kubernetes.io/zone: east}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: east-2
  labels: {kubernetes.io/hostname: east-2, topology.kubernetes.io/zone: east}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: west-1
  labels: {kubernetes.io/hostname: west-1, topology.kubernetes.io/zone: west}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, labels: {app: db}}
spec:
  nodeName: east-1
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 1Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: db-1, labels: {app: db}}
spec:
  nodeName: west-1
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 1Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: db-2, labels: {app: db}}
spec:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: topology.kubernetes.io/zone
        labelSelector:
          matchLabels: {app: db}
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 1Gi}
