apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  labels:
    kubernetes.io/hostname: worker-1
    topology.kubernetes.io/zone: east
spec: {}
status:
  allocatable:
    cpu: '4'
    memory: 8Gi
    pods: '110'
---
apiVersion: v1
kind: Node
metadata:
  name: worker-2
  labels:
    kubernetes.io/hostname: worker-2
    topology.kubernetes.io/zone: east
    disk: ssd
spec: {}
status:
  allocatable:
    cpu: '8'
    memory: 8Gi
    pods: '110'
  images:
  - names:
    - shop/web:2.1
    sizeBytes: 600000000
---
apiVersion: v1
kind: Node
metadata:
  name: worker-3
  labels:
    kubernetes.io/hostname: worker-3
    topology.kubernetes.io/zone: west
    disk: ssd
spec: {}
status:
  allocatable:
    cpu: '6'
    memory: 16Gi
    pods: '110'
---
apiVersion: v1
kind: Node
metadata:
  name: worker-4
  labels:
    kubernetes.io/hostname: worker-4
    topology.kubernetes.io/zone: west
spec:
  taints:
  - key: spot
    effect: PreferNoSchedule
    value: 'true'
status:
  allocatable:
    cpu: '16'
    memory: 8Gi
    pods: '110'
---
apiVersion: v1
kind: Node
metadata:
  name: worker-5
  labels:
    kubernetes.io/hostname: worker-5
    topology.kubernetes.io/zone: north
spec:
  taints:
  - key: dedicated
    effect: NoSchedule
    value: batch
status:
  allocatable:
    cpu: '2'
    memory: 8Gi
    pods: '110'
---
apiVersion: v1
kind: Pod
metadata:
  name: api-0
  namespace: shop
  labels:
    app: api
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests:
        cpu: '1'
        memory: 3Gi
  nodeName: worker-1
status:
  phase: Running
  startTime: '2025-01-01T00:00:00Z'
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: shop
  labels:
    app: db
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests:
        cpu: '3'
        memory: 2Gi
  nodeName: worker-2
status:
  phase: Running
  startTime: '2025-01-01T00:00:00Z'
---
apiVersion: v1
kind: Pod
metadata:
  name: web-0
  namespace: shop
  labels:
    app: web
spec:
  containers:
  - name: app
    image: shop/web:2.1
    resources:
      requests:
        cpu: '1'
        memory: 1Gi
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        preference:
          matchExpressions:
          - key: disk
            operator: In
            values:
            - ssd
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        app: web
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  namespace: shop
  labels:
    app: web
spec:
  containers:
  - name: app
    image: shop/web:2.1
    resources:
      requests:
        cpu: '1'
        memory: 1Gi
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        preference:
          matchExpressions:
          - key: disk
            operator: In
            values:
            - ssd
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        app: web
---
apiVersion: v1
kind: Pod
metadata:
  name: batch-0
  namespace: shop
  labels:
    app: batch
spec:
  containers:
  - name: app
    image: busybox
    resources: {}
