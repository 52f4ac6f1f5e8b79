apiVersion: schedlab/v1
kind: Scenario
title: Disabling a score removed a filter
description: >-
  Why does web land on a tainted node that it does not tolerate? Disabling TaintToleration
  under multiPoint removes its filter as well as its score. Try score in place of multiPoint.
expect:
- {pod: default/web, node: batch-1}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    multiPoint:
      disabled:
      - name: TaintToleration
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
  allocatable: {cpu: 16, memory: 16Gi, pods: 110}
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
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 2, memory: 1Gi}
