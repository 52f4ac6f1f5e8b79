# A value and a key that are near misses of the node's label.
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a, disktype: nvme}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '20'}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: value}
spec:
  replicas: 1
  selector:
    matchLabels: {app: value}
  template:
    metadata:
      labels: {app: value}
    spec:
      containers:
      - {name: app, image: 'app:1'}
      nodeSelector: {disktype: nvmee}
---
apiVersion: v1
kind: Pod
metadata: {name: key}
spec:
  containers:
  - {name: app, image: 'app:1'}
  nodeSelector: {disktyp: nvme}
