# Zorg's own: every kind of document, with its owner's words wherever a string can stand.
apiVersion: schedlab/v1
kind: Scenario
metadata: {name: zorg}
title: An outage at Zorg
description: Ask zorg's operators.
kubernetes: "1.34"
featureGates: {DRAPartitionableDevices: true}
events:
- at: 5s
  patch:
    kind: Deployment
    metadata: {name: zorg-web, namespace: zorg}
    spec: {template: {metadata: {labels: {zorg: zorg2}, annotations: {zorg: zorg}}}}
- {at: 1m, delete: {kind: Pod, metadata: {name: zorg-db-1, namespace: zorg}}}
expect:
- {pod: zorg/zorg-db-1, node: [zorg-w-0, zorg-w-1]}
- {workload: Deployment/zorg/zorg-web}
- {pod: zorg/zorg-gpu, node: ip-987-654.zorg.internal}
---
kind: ConfigMap
metadata: {name: zorg}
data:
  zorg.yaml: |
    apiVersion: kubescheduler.config.k8s.io/v1
    kind: KubeSchedulerConfiguration
    leaderElection: {leaseDuration: 20s, resourceName: zorg}
    extenders:
    - {urlPrefix: "https://zorg.example:9876/zorg", filterVerb: zorg, managedResources: [{name: zorg.io/zorg}]}
    profiles:
    - plugins: {multiPoint: {enabled: [{name: ZorgAge}]}}
      pluginConfig:
      - {name: ZorgAge, args: {zorgKey: zorg-age, zorgs: {zorg: [zorg]}}}
      - {name: NodeResourcesFit, args: {ignoredResources: [zorg.io/zorg]}}
---
kind: Comparison
seeds: 1
config: {profiles: [{schedulerName: default-scheduler}, {schedulerName: zorg}]}
---
kind: Plugin
name: ZorgAge
description: Zorg likes young nodes.
events: [Node/Add, {event: Pod/Delete, when: "old.metadata.name == 'zorg'"}]
filter: |
  // zorg
  cel.bind(zorg, node.metadata.labels, zorg.?zorgAccount.orValue("") != "987654321098") ? "" : "not for zorg"
score: int(node.metadata.labels[?args.zorgKey].orValue("0")) + size(args.zorgs.zorg)
---
kind: ExtenderStub
urlPrefix: https://zorg.example:9876/zorg
filter: {failedNodes: {zorg-w-1: zorg says no}}
prioritize: 'node.metadata.name.startsWith("zorg-w") ? 1 : 0'
---
{kind: WhatIf, drain: [zorg-spare], howManyMore: zorg/zorg-db-0}
---
kind: Apply
manifests:
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: zorg-nightly, namespace: zorg}
  spec: {jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: zorg, image: zorg}]}}}}}
---
{kind: EventMessage, pod: zorg/zorg, message: "0/3 nodes are available: 3 node(s) had untolerated taint {zorg: 9876}."}
---
{kind: ScoreLog, pod: zorg/zorg, chosen: zorg-w-0, nodes: [{name: zorg-w-0, scores: {ZorgAge: 5}}]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: zorg}
spec: {template: {metadata: {labels: {zorg: zorg}}, spec: {taints: [{key: zorg, effect: NoSchedule}]}}}
---
kind: NodeTemplate
metadata: {name: zorg-w, labels: {zorg-age: "40", zorg-rank: "7"}}
count: 2
zones: [zorg-east, zorg-west]
status: {allocatable: {cpu: 4, memory: 8Gi, pods: 20}}
---
kind: Node
metadata: {name: zorg-spare, labels: {zorgAccount: "987654321098"}, zorg: null}
status: {allocatable: {cpu: 4, memory: 8Gi, pods: 20}}
---
kind: Node
metadata:
  name: ip-987-654.zorg.internal
  uid: 9876-zorg-1
  labels: {node-role.kubernetes.io/zorg: "", node.kubernetes.io/instance-type: zorg.large, zorg-age: "3"}
spec: {taints: [{key: zorg.io/zorg, value: zorg, effect: NoSchedule}]}
status:
  allocatable: {cpu: 4, memory: 8Gi, pods: 20, zorg.io/zorg: 1, hugepages-2Mi: 2Mi}
  conditions: [{type: ZorgHealthy, status: "True", reason: Zorg, message: zorg}]
  images: [{names: ["987654321098.zorg.io/zorg/app:latest", "zorg@sha256:9876"], sizeBytes: 900000000}]
  nodeInfo: {kubeletVersion: v1.34.1-zorg.9876, architecture: zorg}
---
{kind: Namespace, metadata: {name: zorg, annotations: {scheduler.alpha.kubernetes.io/node-selector: zorg=zorg}}}
---
{kind: PriorityClass, metadata: {name: zorg}, value: 10}
---
{kind: RuntimeClass, metadata: {name: zorg}, scheduling: {tolerations: [{key: zorg.io/zorg, value: zorg}]}}
---
{kind: LimitRange, metadata: {name: zorg, namespace: zorg}, spec: {limits: [{type: Container, defaultRequest: {cpu: 500m}}]}}
---
{kind: ResourceQuota, metadata: {name: zorg, namespace: zorg}, spec: {hard: {requests.cpu: 6, requests.zorg.io/zorg: 1}}}
---
kind: StorageClass
metadata: {name: zorg}
provisioner: csi.zorg.io
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [zorg-east, zorg-west]}]}]
---
{kind: CSIDriver, metadata: {name: csi.zorg.io}}
---
{kind: CSINode, metadata: {name: zorg-w-0}, spec: {drivers: [{name: csi.zorg.io, topologyKeys: [zorg]}]}}
---
{kind: CSIStorageCapacity, metadata: {name: zorg}, storageClassName: zorg, capacity: 1Ti, nodeTopology: {matchLabels: {zorg: zorg}}}
---
{kind: VolumeAttachment, metadata: {name: zorg}, spec: {attacher: csi.zorg.io, nodeName: zorg-w-0, source: {persistentVolumeName: zorg}}}
---
kind: PersistentVolume
metadata: {name: zorg}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: zorg
  csi: {driver: csi.zorg.io, volumeHandle: "arn:zorg:987654321098:vol-9876"}
  claimRef: {namespace: zorg, name: zorg-data-zorg-db-0}
---
kind: PersistentVolumeClaim
metadata: {name: zorg-data-zorg-db-0, namespace: zorg}
spec: {accessModes: [ReadWriteOnce], storageClassName: zorg, volumeName: zorg, resources: {requests: {storage: 1Gi}}}
---
{kind: Service, metadata: {name: zorg, namespace: zorg}, spec: {selector: {zorg: zorg1}}}
---
{kind: PodDisruptionBudget, metadata: {name: zorg, namespace: zorg}, spec: {maxUnavailable: 50%, selector: {matchLabels: {zorg: zorg1}}}}
---
{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: zorg}, spec: {minMember: 1}}
---
kind: StatefulSet
metadata: {name: zorg-db, namespace: zorg}
spec:
  replicas: 2
  selector: {matchLabels: {zorg-app: zorg-db}}
  template:
    metadata: {labels: {zorg-app: zorg-db}}
    spec:
      priorityClassName: zorg
      containers: [{name: zorg, image: zorg, ports: [{hostPort: 80, containerPort: 80, hostIP: 10.98.76.5}]}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: zorg-rank, operator: Gt, values: ["5"]}]}]
  volumeClaimTemplates:
  - metadata: {name: zorg-data}
    spec: {accessModes: [ReadWriteOnce], storageClassName: zorg, resources: {requests: {storage: 1Gi}}}
---
kind: Deployment
metadata: {name: zorg-web, namespace: zorg}
spec:
  replicas: 2
  selector: {matchLabels: {zorg-app: zorg-web}}
  template:
    metadata: {labels: {zorg-app: zorg-web, zorg: zorg1}}
    spec:
      runtimeClassName: zorg
      containers: [{name: zorg, image: 987654321098.zorg.io/zorg/app, env: [{name: ZORG, value: zorg}]}]
      volumes: [{name: zorg, iscsi: {iqn: iqn.zorg, readOnly: true}}, {name: zorg2, hostPath: {path: /zorg}}]
---
{kind: DeviceClass, metadata: {name: zorg}, spec: {selectors: [{cel: {expression: 'device.driver == "gpu.zorg.io"'}}]}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: zorg}
spec:
  driver: gpu.zorg.io
  nodeName: ip-987-654.zorg.internal
  pool: {name: zorg, generation: 1, resourceSliceCount: 1}
  devices:
  - name: zorg-9876
    attributes: {zorgModel: {string: Zorg Z9876}, zorg.io/zorgDriver: {version: 1.2.3-zorg}}
    capacity: {zorgMemory: {value: 80Gi}}
---
apiVersion: resource.k8s.io/v1alpha3
kind: DeviceTaintRule
metadata: {name: zorg}
spec: {deviceSelector: {driver: gpu.zorg.io, pool: zorg2}, taint: {key: zorg.io/zorg, value: zorg, effect: NoSchedule}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: zorg, namespace: zorg}
spec:
  spec:
    devices:
      requests:
      - name: zorg
        exactly:
          deviceClassName: zorg
          selectors:
          - cel:
              expression: >-
                device.attributes["gpu.zorg.io"].zorgModel.contains("Z9876") &&
                device.attributes["zorg.io"].zorgDriver.isGreaterThan(semver("1.2.0")) &&
                device.capacity["gpu.zorg.io"].zorgMemory.compareTo(quantity("40Gi")) > 0
---
kind: Pod
metadata:
  name: zorg-gpu
  namespace: zorg
  ownerReferences: [{apiVersion: zorg.io/v1, kind: ZorgJob, name: zorg, uid: zorg, controller: true}]
spec:
  runtimeClassName: zorg
  containers: [{name: zorg, image: zorg}]
  resourceClaims: [{name: zorg, resourceClaimTemplateName: zorg}]
status:
  conditions: [{type: PodScheduled, status: "False", message: '0/4 nodes are available: 4 Insufficient zorg.io/zorg.'}]
