# Pods that never reach the queue.
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '20'}
---
apiVersion: v1
kind: Pod
metadata: {name: gated}
spec:
  containers:
  - {name: app, image: 'app:1'}
  schedulingGates:
  - {name: example.com/quota}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gated}
spec:
  replicas: 1
  selector:
    matchLabels: {app: gated}
  template:
    metadata:
      labels: {app: gated}
    spec:
      containers:
      - {name: app, image: 'app:1'}
      schedulingGates:
      - {name: example.com/quota}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: astray}
spec:
  replicas: 1
  selector:
    matchLabels: {app: astray}
  template:
    metadata:
      labels: {app: astray}
    spec:
      containers:
      - {name: app, image: 'app:1'}
      schedulerName: default-schedular
