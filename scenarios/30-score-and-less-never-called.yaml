apiVersion: schedlab/v1
kind: Scenario
title: My plugin's Score and Less never run
description: >-
  Why is NodeAge's Filter called, but not its Score or its Less? With one feasible node there is
  nothing to score, and with one pod in the queue there is nothing to sort. Try deleting the two
  marked lines in Cluster, which gives Score a second node and Less a second pod.
expect:
- {pod: default/web, node: old}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: my-scheduler
  plugins:
    queueSort:
      enabled: [{name: NodeAge}]
      disabled: [{name: "*"}]
    preFilter:
      enabled: [{name: NodeAge}]
    filter:
      enabled: [{name: NodeAge}]
    preScore:
      enabled: [{name: NodeAge}]
    score:
      enabled: [{name: NodeAge}]
---
apiVersion: schedlab/v1
kind: Plugin
name: NodeAge
description: Lets emergencies jump the queue, and prefers young nodes.
queueSort: |
  "emergency" in a.metadata.labels && !("emergency" in b.metadata.labels)
preFilter: true
filter: true
preScore: true
score: max(0, 100 - int(node.metadata.labels["age-days"]))
---
apiVersion: v1
kind: Node
metadata:
  name: old
  labels: {kubernetes.io/hostname: old, age-days: "90"}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: young
  labels: {kubernetes.io/hostname: young, age-days: "3"}
spec:
  unschedulable: true # Delete this line, and Score has a choice.
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  schedulerName: my-scheduler
  containers:
  - name: app
    image: nginx
    resources:
      requests: {cpu: 500m}
---
apiVersion: v1
kind: Pod
metadata:
  name: alarm
  labels: {emergency: red}
spec:
  nodeName: old # Delete this line, and Less has a pair.
  schedulerName: my-scheduler
  containers:
  - name: app
    image: nginx
    resources:
      requests: {cpu: 500m}
