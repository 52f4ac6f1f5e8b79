apiVersion: schedlab/v1
kind: Scenario
title: Spread or pack?
description: >-
  Why is there no room for the training job, with half the GPUs free? The default spreads the
  small pods over every node. Side B packs by GPU, and leaves whole nodes free. Try losing a zone:
  B still has room for the job.
events:
- at: 10s
  create:
    apiVersion: v1
    kind: Pod
    metadata: {name: training}
    spec:
      containers:
      - name: app
        image: trainer
        resources:
          limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 4}
expect:
- {pod: default/training, node: null}
---
apiVersion: schedlab/v1
kind: Comparison
config:
  profiles:
  - plugins:
      score:
        disabled: [{name: PodTopologySpread}]
    pluginConfig:
    - name: NodeResourcesFit
      args:
        scoringStrategy:
          type: MostAllocated
          resources: [{name: nvidia.com/gpu, weight: 1}]
---
apiVersion: schedlab/v1
kind: NodeTemplate
metadata: {name: gpu}
count: 6
zones: [east, west, north]
status:
  allocatable: {cpu: 32, memory: 128Gi, pods: 110, nvidia.com/gpu: 4}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: inference}
spec:
  replicas: 12
  selector:
    matchLabels: {app: inference}
  template:
    metadata:
      labels: {app: inference}
    spec:
      containers:
      - name: app
        image: server
        resources:
          limits: {cpu: 2, memory: 8Gi, nvidia.com/gpu: 1}
