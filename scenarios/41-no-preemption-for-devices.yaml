apiVersion: schedlab/v1
kind: Scenario
title: Priority does not win a device
description: >-
  Why does an urgent pod wait while a notebook sits on one of its two GPUs? No pod is ever preempted for
  a claimed device, whatever its priority. Try a count of 1.
events:
- at: 10s
  create:
    apiVersion: v1
    kind: Pod
    metadata:
      name: urgent
    spec:
      priorityClassName: system-cluster-critical
      resourceClaims:
      - {name: devices, resourceClaimTemplateName: two-gpus}
      containers:
      - name: app
        image: urgent
expect:
- {pod: default/notebook, node: a}
- {pod: default/urgent, node: null}
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: 32, memory: 256Gi, pods: 110}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: gpu
spec:
  selectors:
  - cel: {expression: 'device.driver == "gpu.example.com"'}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata:
  name: a-gpu
spec:
  driver: gpu.example.com
  nodeName: a
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  devices:
  - {name: gpu-0}
  - {name: gpu-1}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: one-gpu
spec:
  spec:
    devices:
      requests:
      - {name: gpu, exactly: {deviceClassName: gpu}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: two-gpus
spec:
  spec:
    devices:
      requests:
      - {name: gpus, exactly: {deviceClassName: gpu, count: 2}}
---
apiVersion: v1
kind: Pod
metadata:
  name: notebook
spec:
  resourceClaims:
  - {name: devices, resourceClaimTemplateName: one-gpu}
  containers:
  - name: app
    image: notebook
