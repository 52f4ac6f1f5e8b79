# A bare pod's own claim wants two devices on one bus.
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
kind: ResourceClaim
metadata: {name: gpus}
spec:
  devices:
    requests:
    - name: gpu
      exactly: {deviceClassName: gpu, count: 2}
    constraints:
    - matchAttribute: gpu.example.com/bus
    config:
    - opaque:
        driver: gpu.example.com
        parameters: {sharing: TimeSlicing}
---
apiVersion: v1
kind: Pod
metadata: {name: train}
spec:
  containers:
  - {name: app, image: 'app:1'}
  resourceClaims:
  - {name: gpus, resourceClaimName: gpus}
