apiVersion: schedlab/v1
kind: Scenario
title: An 80 GB card is not 80Gi
description: >-
  Why do four idle 80 GB cards fail a selector for 80Gi? The driver publishes what is left after its own
  share, and the funnel shows the value that the selector read. Try asking for 79Gi.
expect:
- {pod: default/inference, node: null}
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
  - {name: gpu-0, capacity: {memory: {value: 81559Mi}}}
  - {name: gpu-1, capacity: {memory: {value: 81559Mi}}}
  - {name: gpu-2, capacity: {memory: {value: 81559Mi}}}
  - {name: gpu-3, capacity: {memory: {value: 81559Mi}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: large-gpu
spec:
  spec:
    devices:
      requests:
      - name: gpu
        exactly:
          deviceClassName: gpu
          selectors:
          - cel:
              expression: device.capacity["gpu.example.com"].memory.compareTo(quantity("80Gi")) >= 0
---
apiVersion: v1
kind: Pod
metadata:
  name: inference
spec:
  resourceClaims:
  - {name: devices, resourceClaimTemplateName: large-gpu}
  containers:
  - name: app
    image: inference
