# The old pod holds the room that the surging one needs.
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '20'}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector:
    matchLabels: {app: agent}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {app: agent}
    spec:
      containers:
      - name: app
        image: app:1
        resources:
          requests: {cpu: '3'}
---
apiVersion: schedlab/v1
kind: Scenario
events:
- at: 1m
  patch:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      template:
        metadata:
          annotations: {release: two}
