apiVersion: schedlab/v1
kind: Scenario
title: The volume picks the node
description: >-
  Why does db-0 go to the small node, and db-1 nowhere? With WaitForFirstConsumer a node must
  have a volume that fits the claim. Only small has one of 50Gi or more, and once db-0 has it,
  it is gone. Try 100Gi for disk-on-large.
expect:
- {pod: default/db-0, node: small}
- {pod: default/db-1, node: null}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local}
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: Node
metadata:
  name: large
  labels:
    kubernetes.io/hostname: large
    topology.kubernetes.io/zone: east
status:
  allocatable: {cpu: 16, memory: 64Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: small
  labels:
    kubernetes.io/hostname: small
    topology.kubernetes.io/zone: west
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-on-large}
spec:
  storageClassName: local
  capacity: {storage: 20Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /mnt/disk}
  nodeAffinity:
    required:
      nodeSelectorTerms:
      - matchExpressions:
        - {key: kubernetes.io/hostname, operator: In, values: [large]}
status: {phase: Available}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-on-small}
spec:
  storageClassName: local
  capacity: {storage: 100Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /mnt/disk}
  nodeAffinity:
    required:
      nodeSelectorTerms:
      - matchExpressions:
        - {key: kubernetes.io/hostname, operator: In, values: [small]}
status: {phase: Available}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-0}
spec:
  storageClassName: local
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 50Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-1}
spec:
  storageClassName: local
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 50Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 2Gi}
  volumes:
  - name: data
    persistentVolumeClaim: {claimName: data-0}
---
apiVersion: v1
kind: Pod
metadata: {name: db-1}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 1, memory: 2Gi}
  volumes:
  - name: data
    persistentVolumeClaim: {claimName: data-1}
