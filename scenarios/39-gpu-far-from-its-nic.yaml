apiVersion: schedlab/v1
kind: Scenario
title: A free GPU, a free NIC, and no allocation
description: >-
  Why does training stay Pending on a node that has both devices free? They must share a PCIe
  root, and the notebook has taken the one GPU beside the NIC. "Who has the devices?" names the
  constraint. Try moving the NIC to pci1.
expect:
- {pod: default/notebook, node: a}
- {pod: default/training, node: null}
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a}
status:
  allocatable: {cpu: 32, memory: 256Gi, pods: 110}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: gpu
spec:
  selectors:
  - cel: {expression: 'device.driver == "gpu.example.com"'}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: nic
spec:
  selectors:
  - cel: {expression: 'device.driver == "nic.example.com"'}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata:
  name: a-gpu
spec:
  driver: gpu.example.com
  nodeName: a
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  devices:
  - {name: gpu-0, attributes: {resource.kubernetes.io/pcieRoot: {string: pci0}}}
  - {name: gpu-1, attributes: {resource.kubernetes.io/pcieRoot: {string: pci1}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata:
  name: a-nic
spec:
  driver: nic.example.com
  nodeName: a
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  devices:
  - {name: nic-0, attributes: {resource.kubernetes.io/pcieRoot: {string: pci0}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: one-gpu
spec:
  spec:
    devices:
      requests:
      - {name: gpu, exactly: {deviceClassName: gpu}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: gpu-and-nic
spec:
  spec:
    devices:
      requests:
      - {name: gpu, exactly: {deviceClassName: gpu}}
      - {name: nic, exactly: {deviceClassName: nic}}
      constraints:
      - matchAttribute: resource.kubernetes.io/pcieRoot
---
apiVersion: v1
kind: Pod
metadata:
  name: notebook
spec:
  resourceClaims:
  - {name: devices, resourceClaimTemplateName: one-gpu}
  containers:
  - name: app
    image: notebook
---
apiVersion: v1
kind: Pod
metadata:
  name: training
spec:
  resourceClaims:
  - {name: devices, resourceClaimTemplateName: gpu-and-nic}
  containers:
  - name: app
    image: training
