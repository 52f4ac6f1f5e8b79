# The template of a Deployment's claim misspells the model.
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '20'}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu}
spec: {}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: a}
spec:
  driver: gpu.example.com
  nodeName: a
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  devices:
  - {name: gpu-0, attributes: {model: {string: A100}, bus: {int: 0}}}
  - {name: gpu-1, attributes: {model: {string: A100}, bus: {int: 1}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpus}
spec:
  spec:
    devices:
      requests:
      - name: gpu
        exactly:
          deviceClassName: gpu
          selectors:
          - cel: {expression: 'device.attributes["gpu.example.com"].model == "a100"'}
      config:
      - opaque:
          driver: gpu.example.com
          parameters: {sharing: TimeSlicing}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: train}
spec:
  replicas: 1
  selector:
    matchLabels: {app: train}
  template:
    metadata:
      labels: {app: train}
    spec:
      containers:
      - {name: app, image: 'app:1'}
      resourceClaims:
      - {name: gpus, resourceClaimTemplateName: gpus}
