# No node has the label, and a new template does not replace a Pending pod.
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '20'}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  selector:
    matchLabels: {app: db}
  serviceName: db
  template:
    metadata:
      labels: {app: db}
    spec:
      containers:
      - {name: app, image: 'app:1'}
      nodeSelector: {example.com/tier: storage}
