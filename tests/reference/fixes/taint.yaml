# A Deployment, a bare Pod and a Job lack a toleration.
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a, topology.kubernetes.io/zone: east}
spec:
  taints:
  - {key: dedicated, value: batch, effect: NoSchedule}
  - {key: slow, effect: PreferNoSchedule}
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
      tolerations:
      - {key: other, operator: Exists}
---
apiVersion: v1
kind: Pod
metadata: {name: bare}
spec:
  containers:
  - {name: app, image: 'app:1'}
---
apiVersion: batch/v1
kind: Job
metadata: {name: report}
spec:
  template:
    spec:
      containers:
      - {name: app, image: 'app:1'}
      restartPolicy: Never
