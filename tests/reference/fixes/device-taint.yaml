# Both alternatives of a Deployment's claim need a device that is tainted.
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
  - {name: gpu-0, taints: [{key: hot, effect: NoSchedule}]}
  - {name: gpu-1}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpus}
spec:
  devices:
    requests:
    - name: gpu
      firstAvailable:
      - {name: many, deviceClassName: gpu, count: 4}
      - {name: few, deviceClassName: gpu, count: 2}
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
      - {name: gpus, resourceClaimName: gpus}
---
apiVersion: schedlab/v1
kind: Scenario
featureGates: {DRADeviceTaints: true}
