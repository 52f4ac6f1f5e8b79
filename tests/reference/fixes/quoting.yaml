# An empty label value, and keys with a slash. Neither may hold a quote or a space.
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a, disktype: nvme}
spec:
  taints:
  - {key: example.com/team, value: a.b_c-d, effect: NoSchedule}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '20'}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - {name: app, image: 'app:1'}
      nodeSelector: {example.com/spare: ''}
