# An init container and an app container both ask for too much.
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
      - name: app
        image: app:1
        resources:
          requests: {cpu: '6'}
      initContainers:
      - name: fetch
        image: app:1
        resources:
          requests: {cpu: 100m}
      - name: migrate
        image: app:1
        resources:
          requests: {cpu: '5'}
