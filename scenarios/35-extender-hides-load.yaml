apiVersion: schedlab/v1
kind: Scenario
title: "Bug from 1.33: an extender hides the load"
description: >-
  Why does the pod go to the node that is nearly full? After an extender that is not
  nodeCacheCapable, every node is scored as if it were empty, and the larger one wins. Try adding
  nodeCacheCapable: true to the extender.
kubernetes: "1.33"
expect:
- {pod: default/web, node: busy}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
extenders:
- {urlPrefix: "http://noop", filterVerb: filter}
---
apiVersion: schedlab/v1
kind: ExtenderStub
urlPrefix: http://noop
---
apiVersion: schedlab/v1
kind: Comparison
kubernetes: "1.32"
---
apiVersion: v1
kind: Node
metadata:
  name: busy
  labels: {kubernetes.io/hostname: busy}
status:
  allocatable: {cpu: 8, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: idle
  labels: {kubernetes.io/hostname: idle}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: hog
spec:
  nodeName: busy
  containers:
  - name: app
    image: nginx
    resources:
      requests: {cpu: 7, memory: 14Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: app
    image: nginx
    resources:
      requests: {cpu: 500m, memory: 1Gi}
