# Two bare Pods could preempt. One has a class that forbids it.
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '20'}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: polite}
value: 10
preemptionPolicy: Never
---
apiVersion: v1
kind: Pod
metadata: {name: filler}
spec:
  containers:
  - name: app
    image: app:1
    resources:
      requests: {cpu: '4'}
  nodeName: a
---
apiVersion: v1
kind: Pod
metadata: {name: urgent}
spec:
  containers:
  - name: app
    image: app:1
    resources:
      requests: {cpu: '1'}
---
apiVersion: v1
kind: Pod
metadata: {name: patient}
spec:
  containers:
  - name: app
    image: app:1
    resources:
      requests: {cpu: '1'}
  priorityClassName: polite
