apiVersion: schedlab/v1
kind: Scenario
title: Score is never called
description: >-
  Why is no Score plugin called for plain? Only one node passes the filters, so there is nothing
  to choose and scoring is skipped. The pod tolerant has two nodes and is scored. Open "What was
  called?", then try removing the taint from b.
expect:
- {pod: default/plain, node: a}
- {pod: default/tolerant, node: b}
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
spec:
  taints:
  - {key: dedicated, effect: NoSchedule}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata: {name: plain}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 4Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: tolerant}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 4Gi}
  tolerations:
  - {operator: Exists}
