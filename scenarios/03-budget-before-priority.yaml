apiVersion: schedlab/v1
kind: Scenario
title: Budgets come before priority
description: >-
  Why is a pod of priority 1000 evicted while less important ones stay? Preemption first
  avoids breaking a disruption budget, and only then looks at priority. Try
  disruptionsAllowed: 1 in the budget.
expect:
- {pod: default/urgent, node: a}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: zero}
value: 0
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: low}
value: 100
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: top}
value: 10000
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: guarded}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: guarded}
status: {disruptionsAllowed: 0}
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: '2', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Node
metadata:
  name: b
  labels: {kubernetes.io/hostname: b}
status:
  allocatable: {cpu: '2', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata: {name: important}
spec:
  nodeName: a
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: '1'}
  priorityClassName: high
status: {phase: Running, startTime: '2025-01-01T00:01:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: tiny
  labels: {app: guarded}
spec:
  nodeName: a
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: '1'}
  priorityClassName: zero
status: {phase: Running, startTime: '2025-01-01T00:02:00Z'}
---
apiVersion: v1
kind: Pod
metadata:
  name: minor
  labels: {app: guarded}
spec:
  nodeName: b
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: '2'}
  priorityClassName: low
status: {phase: Running, startTime: '2025-01-01T00:03:00Z'}
---
apiVersion: v1
kind: Pod
metadata: {name: urgent}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: '1'}
  priorityClassName: top
