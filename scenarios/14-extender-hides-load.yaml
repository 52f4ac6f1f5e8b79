apiVersion: schedlab/v1
kind: Scenario
title: An extender hides the load
description: >-
  Why does a nearly full node score the same as an empty one? Since Kubernetes 1.33, nodes
  that come back from an extender without nodeCacheCapable are scored as if they held no pods,
  even if it passes them all. Try nodeCacheCapable: true on the extender.
expect:
- {pod: default/small, node: [busy, idle]}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
extenders:
- {urlPrefix: 'http://noop', filterVerb: filter}
---
apiVersion: schedlab/v1
kind: ExtenderStub
urlPrefix: http://noop
---
apiVersion: v1
kind: Node
metadata:
  name: busy
  labels: {kubernetes.io/hostname: busy}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Node
metadata:
  name: idle
  labels: {kubernetes.io/hostname: idle}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
---
apiVersion: v1
kind: Pod
metadata: {name: hog}
spec:
  nodeName: busy
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 3600m, memory: 14Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: small}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m, memory: 100Mi}
