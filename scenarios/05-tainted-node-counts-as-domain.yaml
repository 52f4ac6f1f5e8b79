apiVersion: schedlab/v1
kind: Scenario
title: A tainted node blocks spreading
description: >-
  Why is web-4 Pending when every worker has room? The tainted control-plane node counts as an
  empty domain, so a second replica on any worker would exceed maxSkew. web-5 sets
  nodeTaintsPolicy: Honor, which leaves that node out. Try the same on web-4.
expect:
- {pod: default/web-4, node: null}
- {pod: default/web-5, node: [a, b, c]}
---
apiVersion: v1
kind: Node
metadata:
  name: control
  labels: {kubernetes.io/hostname: control}
spec:
  taints:
  - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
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
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Node
metadata:
  name: c
  labels: {kubernetes.io/hostname: c}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-a
  labels: {app: web}
spec:
  nodeName: a
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-b
  labels: {app: web}
spec:
  nodeName: b
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-c
  labels: {app: web}
spec:
  nodeName: c
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-4
  labels: {app: web}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m}
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: DoNotSchedule
    labelSelector:
      matchLabels: {app: web}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-5
  labels: {app: web}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m}
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: DoNotSchedule
    labelSelector:
      matchLabels: {app: web}
    nodeTaintsPolicy: Honor
