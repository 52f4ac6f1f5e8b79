apiVersion: schedlab/v1
kind: Scenario
title: Requests that nobody set
description: >-
  Why does NodeResourcesFit give node1 92, when its requests work out at 94? For this score, a
  container with no request counts as 100m and 200Mi, so 630m is counted where 535m is
  requested. Try requests of cpu: 0 and memory: 0 on the init container of agent: that gives 93,
  and the last point goes to the memory request that proxy lacks.
expect:
- {pod: default/new, node: node1}
---
apiVersion: v1
kind: Node
metadata:
  name: node1
  labels: {kubernetes.io/hostname: node1}
status:
  allocatable: {cpu: 7910m, memory: 29077440Ki, pods: '110'}
---
apiVersion: v1
kind: Node
metadata:
  name: node2
  labels: {kubernetes.io/hostname: node2}
status:
  allocatable: {cpu: '2', memory: 4Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata: {name: proxy}
spec:
  nodeName: node1
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m}
---
apiVersion: v1
kind: Pod
metadata: {name: agent}
spec:
  nodeName: node1
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 5m, memory: 36M}
  initContainers:
  - {name: init, image: busybox}
---
apiVersion: v1
kind: Pod
metadata: {name: logs}
spec:
  nodeName: node1
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 230m, memory: '361860096'}
---
apiVersion: v1
kind: Pod
metadata: {name: new}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 200m, memory: 1Gi}
