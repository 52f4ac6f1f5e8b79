apiVersion: schedlab/v1
kind: Scenario
seed: 3
events:
- at: 1m
  patch:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec: {template: {metadata: {annotations: {restarted: once}}}}
- at: 5m
  patch: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 3}}
---
apiVersion: schedlab/v1
kind: Comparison
kubernetes: "1.32"
seeds: 2
---
apiVersion: schedlab/v1
kind: NodeTemplate
metadata: {name: worker}
count: 3
zones: [east, west]
status: {allocatable: {cpu: 4, memory: 8Gi, pods: 110}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {example.com/team: shop}}
    spec: {containers: [{name: app, image: web, resources: {requests: {cpu: 1}}}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: app, image: db, resources: {requests: {cpu: 1}}}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: app, image: agent}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: report}
spec:
  template:
    spec: {containers: [{name: app, image: report, resources: {requests: {cpu: 9}}}]}
