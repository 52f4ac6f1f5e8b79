apiVersion: schedlab/v1
kind: Scenario
title: The message hides a second reason
description: >-
  Why would tolerating the taint not get api scheduled? kube-scheduler reports only the first
  filter that a node fails, and batch-1 is also too small. The nearest miss is worker-2, which
  is 600m short. Try one of the changes under What to change.
expect:
- {pod: default/api, node: null}
---
apiVersion: v1
kind: Node
metadata:
  name: batch-1
  labels: {kubernetes.io/hostname: batch-1}
spec:
  taints:
  - {key: dedicated, value: batch, effect: NoSchedule}
status:
  allocatable: {cpu: 1, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  labels: {kubernetes.io/hostname: worker-1}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-2
  labels: {kubernetes.io/hostname: worker-2}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata: {name: cache}
spec:
  nodeName: worker-1
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 3500m, memory: 1Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: queue}
spec:
  nodeName: worker-2
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 2600m, memory: 1Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: api}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 2, memory: 1Gi}
