apiVersion: schedlab/v1
kind: Scenario
title: Now Score and Less run
description: >-
  What does it take for NodeAge's Score and Less to be called? A second node gives Score a choice,
  and a second pod gives Less a pair, so alarm goes first. Open Calls, then try making the score
  200 to see how kube-scheduler fails the attempt.
expect:
- {pod: default/alarm, node: young}
- {pod: default/web, node: young}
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
  schedulerName: my-scheduler
  containers:
  - name: app
    image: nginx
    resources:
      requests: {cpu: 500m}
