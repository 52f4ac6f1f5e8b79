apiVersion: schedlab/v1
kind: Scenario
title: The order of a sidecar matters
description: >-
  Why does one pod fit and the other not, with the same three containers? A sidecar adds to
  each init container after it, so sidecar-first needs 300m and sidecar-last 200m, and the
  node has 250m. Try 500m for the node.
expect:
- {pod: default/sidecar-first, node: null}
- {pod: default/sidecar-last, node: a}
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: 250m, memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata: {name: sidecar-first}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m}
  initContainers:
  - name: proxy
    image: busybox
    resources:
      requests: {cpu: 100m}
    restartPolicy: Always
  - name: setup
    image: busybox
    resources:
      requests: {cpu: 200m}
---
apiVersion: v1
kind: Pod
metadata: {name: sidecar-last}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m}
  initContainers:
  - name: setup
    image: busybox
    resources:
      requests: {cpu: 200m}
  - name: proxy
    image: busybox
    resources:
      requests: {cpu: 100m}
    restartPolicy: Always
