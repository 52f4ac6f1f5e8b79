apiVersion: schedlab/v1
kind: Scenario
title: "1.36 moves a pod: balance is scored anew"
description: >-
  Why does an upgrade to 1.36 send the cache to the other node? Until 1.35 BalancedAllocation prefers
  the node that ends most even. 1.36 prefers the one that the pod evens out most, and the cache wants
  the memory that lopsided has to spare. Try giving the encoder 24Gi.
kubernetes: "1.36"
expect:
- {pod: default/cache, node: lopsided}
---
apiVersion: schedlab/v1
kind: Comparison
kubernetes: "1.34"
---
apiVersion: v1
kind: Node
metadata:
  name: even
  labels: {kubernetes.io/hostname: even}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: lopsided
  labels: {kubernetes.io/hostname: lopsided}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  nodeName: even
  containers:
  - name: app
    image: web
    resources:
      requests: {cpu: 4, memory: 16Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: encoder
spec:
  nodeName: lopsided
  containers:
  - name: app
    image: encoder
    resources:
      requests: {cpu: 6, memory: 8Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: cache
spec:
  containers:
  - name: app
    image: cache
    resources:
      requests: {cpu: 500m, memory: 4Gi}
