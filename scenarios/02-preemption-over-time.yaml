apiVersion: schedlab/v1
kind: Scenario
title: A preemption takes time
description: >-
  Why is checkout still Pending after it has evicted a pod? Its victim has 45 seconds to leave.
  Meanwhile node a is only nominated, and its free CPU is held, so filler, which arrives at 10s,
  cannot take it. Open "What happened when?", then try a shorter grace period for batch.
events:
- at: 10s
  create:
    apiVersion: v1
    kind: Pod
    metadata: {name: filler}
    spec:
      containers:
      - name: app
        image: busybox
        resources:
          requests: {cpu: 1}
expect:
- {pod: default/checkout, node: a}
- {pod: default/filler, node: null}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: low}
value: 10
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: medium}
value: 100
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels:
    kubernetes.io/hostname: a
    topology.kubernetes.io/zone: east
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: b
  labels:
    kubernetes.io/hostname: b
    topology.kubernetes.io/zone: west
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata: {name: batch}
spec:
  nodeName: a
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 3}
  priorityClassName: low
  terminationGracePeriodSeconds: 45
---
apiVersion: v1
kind: Pod
metadata: {name: reports}
spec:
  nodeName: b
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 4}
  priorityClassName: medium
---
apiVersion: v1
kind: Pod
metadata: {name: checkout}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 3500m}
  priorityClassName: high
