# TCP and UDP share the number by which a strategic merge patch tells ports apart.
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '20'}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dns}
spec:
  replicas: 2
  selector:
    matchLabels: {app: dns}
  template:
    metadata:
      labels: {app: dns}
    spec:
      containers:
      - name: app
        image: app:1
        ports:
        - {containerPort: 53, protocol: TCP}
        - {containerPort: 53, protocol: UDP, hostPort: 53}
