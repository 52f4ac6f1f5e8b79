apiVersion: schedlab/v1
kind: Scenario
title: "Bug in 1.25: new weights stop all scheduling"
description: >-
  Why does a config that only changes three weights leave every pod Pending? 1.25 loads the third
  plugin twice, so its score is weighted twice and leaves the allowed range. "What does the config
  enable?" shows the double entry. Try deleting one of the three lines.
kubernetes: "1.25"
expect:
- {pod: default/web, node: null}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    score:
      enabled:
      - {name: NodeResourcesFit, weight: 2}
      - {name: ImageLocality, weight: 2}
      - {name: PodTopologySpread, weight: 3}
---
apiVersion: schedlab/v1
kind: Comparison
kubernetes: "1.29"
---
apiVersion: v1
kind: Node
metadata:
  name: small
  labels: {kubernetes.io/hostname: small}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: large
  labels: {kubernetes.io/hostname: large}
status:
  allocatable: {cpu: 8, memory: 16Gi, pods: 110}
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
