apiVersion: schedlab/v1
kind: Scenario
title: A large image outvotes spreading
description: >-
  Why do both replicas land on one node? It already holds their 5 GB image, and ImageLocality
  gives it more than spreading takes away. Try a sizeBytes of 500000000.
expect:
- {pod: default/web-2, node: a}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  replicas: 0
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - {name: app, image: busybox}
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a, topology.kubernetes.io/zone: z1}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
  images:
  - names: ['example.com/big:1']
    sizeBytes: 5000000000
---
apiVersion: v1
kind: Node
metadata:
  name: b
  labels: {kubernetes.io/hostname: b, topology.kubernetes.io/zone: z1}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Node
metadata:
  name: c
  labels: {kubernetes.io/hostname: c, topology.kubernetes.io/zone: z1}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Node
metadata:
  name: d
  labels: {kubernetes.io/hostname: d, topology.kubernetes.io/zone: z1}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  labels: {app: web}
  ownerReferences:
  - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: '1', controller: true}
spec:
  nodeName: a
  containers:
  - {name: app, image: 'example.com/big:1'}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-2
  labels: {app: web}
  ownerReferences:
  - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: '1', controller: true}
spec:
  containers:
  - {name: app, image: 'example.com/big:1'}
