apiVersion: schedlab/v1
kind: Scenario
title: Retrying after an extender says no
description: >-
  Is a pod that an extender rejected tried again when another pod leaves? Yes: the scheduler
  cannot know what an extender cares about, so any event wakes the pod. This stub refuses
  again. Open Timeline, then try the same taint on b: the deletion no longer wakes the pod.
events:
- at: 20s
  delete:
    apiVersion: v1
    kind: Pod
    metadata: {name: holder}
expect:
- {pod: default/waiting, node: null}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
extenders:
- {urlPrefix: 'http://licences', filterVerb: filter, nodeCacheCapable: true}
---
apiVersion: schedlab/v1
kind: ExtenderStub
urlPrefix: http://licences
filter:
  failedNodes: {b: no free licence}
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
spec:
  taints:
  - {key: dedicated, effect: NoSchedule}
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
kind: Pod
metadata: {name: holder}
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
metadata: {name: waiting}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 100m}
