apiVersion: schedlab/v1
kind: Scenario
title: "Bug up to 1.29.4: a pod sleeps through its chance"
description: >-
  The licence is free from 20 s, so why does the pod wait five minutes more? A taint ruled out one
  node and an extender the other, and 1.25 wakes the pod only for events that matter to the taint.
  "What happened when?" shows the missed event. Try removing the taint's node.
kubernetes: "1.25"
events:
- at: 20s
  delete: {apiVersion: v1, kind: Pod, metadata: {name: holder}}
expect:
- {pod: default/waiting, node: licensed}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
extenders:
- {urlPrefix: "http://licences", filterVerb: filter, nodeCacheCapable: true}
---
apiVersion: schedlab/v1
kind: ExtenderStub
urlPrefix: http://licences
filter: |
  node.pods.exists(p, "licence" in p.metadata.labels) ? "no free licence" : ""
---
apiVersion: schedlab/v1
kind: Comparison
kubernetes: "1.30"
---
apiVersion: v1
kind: Node
metadata:
  name: dedicated
  labels: {kubernetes.io/hostname: dedicated}
spec:
  taints:
  - {key: dedicated, effect: NoSchedule}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: licensed
  labels: {kubernetes.io/hostname: licensed}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: holder
  labels: {licence: held}
spec:
  nodeName: licensed
  containers:
  - name: app
    image: nginx
    resources:
      requests: {cpu: 100m}
---
apiVersion: v1
kind: Pod
metadata:
  name: waiting
  labels: {licence: held}
spec:
  containers:
  - name: app
    image: nginx
    resources:
      requests: {cpu: 100m}
