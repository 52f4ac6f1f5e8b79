"""The objects of a generated dump, with the bulk that a live cluster gives them."""

from __future__ import annotations

import hashlib
import json
import uuid
from dataclasses import dataclass, field

from control_plane import Json
from generate import GPU, HOST, ZONE, obj
from kubectl_text import TIME, VERSION

POOL = "example.com/pool"
CREATED = "2025-03-01T08:00:00Z"
PRIORITIES = {"batch": -10, "standard": 1000, "critical": 100_000}
TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"


@dataclass(frozen=True)
class Pool:
    name: str
    share: float
    cores: int
    gibibytes: int
    tainted: bool = False
    gpus: int = 0


@dataclass
class App:
    """A workload. `rules` is the part of its pod spec that says where it may run."""

    name: str
    namespace: str
    requests: dict[str, str]
    priority: str = "standard"
    rules: Json = field(default_factory=dict)
    nodes: list[int] = field(default_factory=list)
    pending: int = 0
    kind: str = "ReplicaSet"

    @property
    def revision(self) -> str:
        return digest(self.name)[:10]

    @property
    def owner(self) -> str:
        return f"{self.name}-{self.revision}" if self.kind == "ReplicaSet" else self.name

    @property
    def labels(self) -> dict[str, str]:
        return {"app": self.name, "app.kubernetes.io/part-of": self.namespace}

    @property
    def revision_label(self) -> dict[str, str]:
        key = "pod-template-hash" if self.kind == "ReplicaSet" else "controller-revision-hash"
        return {key: self.revision}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def uid(kind: str, name: str) -> str:
    return str(uuid.UUID(digest(f"{kind}/{name}")[:32], version=4))


def stored(api: str, kind: str, name: str, meta: Json, **rest: object) -> Json:
    """An object with the metadata that the API server adds."""
    made = obj(api, kind, name, **rest)
    version = str(int(digest(name)[:7], 16))
    made["metadata"] |= {"uid": uid(kind, name), "resourceVersion": version}
    made["metadata"] |= {"creationTimestamp": CREATED} | meta
    return made


def owned_by(kind: str, name: str) -> Json:
    owner = {"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": uid(kind, name)}
    return {"ownerReferences": [owner | {"blockOwnerDeletion": True, "controller": True}]}


def image(app: str) -> str:
    return f"registry.example.com/{app}:1.{int(digest(app)[:1], 16)}.0"


def address(network: int, index: int) -> str:
    return f"10.{network + (index >> 16)}.{index >> 8 & 255}.{index & 255}"


def namespace(name: str) -> Json:
    meta = {"labels": {"kubernetes.io/metadata.name": name}}
    spec = {"finalizers": ["kubernetes"]}
    return stored("v1", "Namespace", name, meta, spec=spec, status={"phase": "Active"})


def priority_class(name: str) -> Json:
    rest = {"value": PRIORITIES[name], "preemptionPolicy": "PreemptLowerPriority"}
    return stored("scheduling.k8s.io/v1", "PriorityClass", name, {}, **rest)


def node(name: str, index: int, pool: Pool, size: int, apps: list[str]) -> Json:
    """A node that is `size` times its pool's machine, and holds the images of `apps`."""
    zone = f"region-1{'abc'[index % 3]}"
    labels = {
        HOST: name,
        ZONE: zone,
        POOL: pool.name,
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/os": "linux",
        "node.kubernetes.io/instance-type": f"c{pool.cores}-m{pool.gibibytes}",
        "topology.kubernetes.io/region": "region-1",
    }
    annotations = {
        "node.alpha.kubernetes.io/ttl": "0",
        "volumes.kubernetes.io/controller-managed-attach-detach": "true",
    }
    cores, kibibytes = pool.cores * size, pool.gibibytes * size << 20
    capacity = {"cpu": str(cores), "memory": f"{kibibytes}Ki", "pods": str(110 * size)}
    capacity |= {"ephemeral-storage": "104845292Ki", "hugepages-1Gi": "0", "hugepages-2Mi": "0"}
    capacity |= {GPU: str(pool.gpus)} if pool.gpus else {}
    left = {"cpu": f"{cores * 1000 - 110}m", "memory": f"{kibibytes - 3_000_000}Ki"}
    spec: Json = {"providerID": f"example:///{zone}/i-{digest(name)[:17]}"}
    if pool.tainted:
        spec["taints"] = [{"effect": "NoSchedule", "key": "dedicated", "value": pool.name}]
    times = {"lastHeartbeatTime": CREATED, "lastTransitionTime": CREATED}
    status = {
        "addresses": [
            {"address": address(0, index), "type": "InternalIP"},
            {"address": name, "type": "Hostname"},
        ],
        "allocatable": capacity | left,
        "capacity": capacity,
        "conditions": [
            times | {"type": kind, "status": state, "reason": reason, "message": f"kubelet {text}"}
            for kind, state, reason, text in (
                ("MemoryPressure", "False", "KubeletHasSufficientMemory", "has sufficient memory"),
                ("DiskPressure", "False", "KubeletHasNoDiskPressure", "has no disk pressure"),
                ("PIDPressure", "False", "KubeletHasSufficientPID", "has sufficient PID available"),
                ("Ready", "True", "KubeletReady", "is posting ready status"),
            )
        ],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
        "images": [
            {
                "names": [f"registry.example.com/{app}@sha256:{digest(app)}", image(app)],
                "sizeBytes": 20_000_000 + int(digest(app)[:7], 16),
            }
            for app in apps[:50]  # The kubelet reports no more.
        ],
        "nodeInfo": {
            "architecture": "amd64",
            "bootID": uid("boot", name),
            "containerRuntimeVersion": "containerd://2.1.4",
            "kernelVersion": "6.12.40",
            "kubeProxyVersion": "",
            "kubeletVersion": "v1.34.3",
            "machineID": digest(name)[:32],
            "operatingSystem": "linux",
            "osImage": "Debian GNU/Linux 13",
            "systemUUID": uid("system", name),
        },
    }
    meta = {"annotations": annotations, "labels": labels}
    return stored("v1", "Node", name, meta, spec=spec, status=status)


def template(app: App) -> Json:
    def probe(path: str) -> Json:
        target = {"path": path, "port": "http", "scheme": "HTTP"}
        return {"failureThreshold": 3, "httpGet": target, "periodSeconds": 10, "timeoutSeconds": 1}

    own_name = {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.name"}}
    container = {
        "name": "app",
        "image": image(app.name),
        "imagePullPolicy": "IfNotPresent",
        "env": [
            {"name": "LOG_LEVEL", "value": "info"},
            {"name": "DATABASE_URL", "value": f"postgres://db.{app.namespace}.svc/{app.name}"},
            {"name": "POD_NAME", "valueFrom": own_name},
        ],
        "ports": [{"containerPort": 8080, "name": "http", "protocol": "TCP"}],
        "livenessProbe": probe("/healthz"),
        "readinessProbe": probe("/ready"),
        "resources": {
            "limits": {name: amount for name, amount in app.requests.items() if name != "cpu"},
            "requests": app.requests,
        },
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
        "volumeMounts": [{"mountPath": "/etc/app", "name": "config"}],
    }
    spec = {
        "containers": [container],
        "dnsPolicy": "ClusterFirst",
        "priorityClassName": app.priority,
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
        "volumes": [{"configMap": {"defaultMode": 420, "name": app.name}, "name": "config"}],
    }
    annotations = {"checksum/config": digest(image(app.name)), "prometheus.io/scrape": "true"}
    return {
        "metadata": {"annotations": annotations, "labels": app.labels},
        "spec": spec | app.rules,
    }


def pod(app: App, running: bool) -> Json:
    """A pod of `app`, with blanks for what differs between its pods."""
    made = template(app)
    spec, token = made["spec"], "kube-api-access-%(suffix)s"
    own_namespace = {"apiVersion": "v1", "fieldPath": "metadata.namespace"}
    sources = [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"items": [{"key": "ca.crt", "path": "ca.crt"}], "name": "kube-root-ca.crt"}},
        {"downwardAPI": {"items": [{"fieldRef": own_namespace, "path": "namespace"}]}},
    ]
    spec["volumes"].append({"name": token, "projected": {"defaultMode": 420, "sources": sources}})
    mount = {"mountPath": TOKEN_PATH, "name": token, "readOnly": True}
    spec["containers"][0]["volumeMounts"].append(mount)
    grace = {"effect": "NoExecute", "operator": "Exists", "tolerationSeconds": 300}
    lost = [grace | {"key": f"node.kubernetes.io/{key}"} for key in ("not-ready", "unreachable")]
    spec |= {
        "enableServiceLinks": True,
        "preemptionPolicy": "PreemptLowerPriority",
        "priority": PRIORITIES[app.priority],
        "serviceAccountName": "default",
        "tolerations": spec.get("tolerations", []) + lost,
    }
    if app.kind == "DaemonSet":
        own_node = {"key": "metadata.name", "operator": "In", "values": ["%(node)s"]}
        required = {"nodeSelectorTerms": [{"matchFields": [own_node]}]}
        spec["affinity"] = {
            "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}
        }
    status: Json = {"phase": "Pending", "qosClass": "Burstable"}
    if running:
        spec["nodeName"] = "%(node)s"
        status |= running_status(app)
    meta = made["metadata"] | owned_by(app.kind, app.owner)
    meta |= {
        "creationTimestamp": TIME,
        "generateName": f"{app.owner}-",
        "labels": app.labels | app.revision_label,
        "namespace": app.namespace,
        "resourceVersion": VERSION,
        "uid": "%(uid)s",
    }
    return stored("v1", "Pod", f"{app.owner}-%(suffix)s", meta, spec=spec, status=status)


def running_status(app: App) -> Json:
    container = {
        "containerID": "containerd://%(container)s",
        "image": image(app.name),
        "imageID": f"registry.example.com/{app.name}@sha256:{digest(app.name)}",
        "lastState": {},
        "name": "app",
        "ready": True,
        "restartCount": 0,
        "started": True,
        "state": {"running": {"startedAt": TIME}},
    }
    passed = [
        "PodReadyToStartContainers",
        "Initialized",
        "Ready",
        "ContainersReady",
        "PodScheduled",
    ]
    return {
        "conditions": [
            {"lastProbeTime": None, "lastTransitionTime": TIME, "status": "True", "type": kind}
            for kind in passed
        ],
        "containerStatuses": [container],
        "hostIP": "%(host_ip)s",
        "phase": "Running",
        "podIP": "%(ip)s",
        "podIPs": [{"ip": "%(ip)s"}],
        "startTime": TIME,
    }


def owners(app: App) -> list[Json]:
    """A DaemonSet, or a Deployment and its ReplicaSet, that want just the pods that there are."""
    meta = {"generation": 1, "labels": app.labels, "namespace": app.namespace}
    spec = {"selector": {"matchLabels": {"app": app.name}}, "template": template(app)}
    ready = len(app.nodes)
    if app.kind == "DaemonSet":
        status = {"desiredNumberScheduled": ready, "numberReady": ready}
        return [stored("apps/v1", "DaemonSet", app.name, meta, spec=spec, status=status)]
    replicas = {"replicas": ready + app.pending}
    status = replicas | {
        "availableReplicas": ready,
        "observedGeneration": 1,
        "readyReplicas": ready,
    }
    applied = json.dumps(obj("apps/v1", "Deployment", app.name, spec=spec), separators=(",", ":"))
    revision = {"deployment.kubernetes.io/revision": "1"}
    notes = revision | {"kubectl.kubernetes.io/last-applied-configuration": applied + "\n"}
    rolling = {"rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}}
    deployment = stored("apps/v1", "Deployment", app.name, meta, status=status)
    deployment["metadata"]["annotations"] = notes
    deployment["spec"] = spec | replicas | {"strategy": rolling | {"type": "RollingUpdate"}}
    labels = app.labels | app.revision_label
    revised = template(app)
    revised["metadata"]["labels"] = labels
    selector = {"matchLabels": {"app": app.name} | app.revision_label}
    replica_set = stored("apps/v1", "ReplicaSet", app.owner, meta, status=status)
    replica_set["metadata"] |= {"annotations": revision, "labels": labels}
    replica_set["metadata"] |= owned_by("Deployment", app.name)
    replica_set["spec"] = replicas | {"selector": selector, "template": revised}
    return [deployment, replica_set]


def service(app: App, index: int) -> Json:
    spec = {
        "clusterIP": address(96, index),
        "ports": [{"name": "http", "port": 80, "protocol": "TCP", "targetPort": "http"}],
        "selector": {"app": app.name},
        "sessionAffinity": "None",
        "type": "ClusterIP",
    }
    meta = {"labels": app.labels, "namespace": app.namespace}
    return stored("v1", "Service", app.name, meta, spec=spec, status={"loadBalancer": {}})


def budget(app: App) -> Json:
    healthy, expected = len(app.nodes), len(app.nodes) + app.pending
    spec = {"maxUnavailable": 1, "selector": {"matchLabels": {"app": app.name}}}
    status = {
        "currentHealthy": healthy,
        "desiredHealthy": expected - 1,
        "disruptionsAllowed": max(0, healthy - expected + 1),
        "expectedPods": expected,
        "observedGeneration": 1,
    }
    meta = {"generation": 1, "namespace": app.namespace}
    return stored("policy/v1", "PodDisruptionBudget", app.name, meta, spec=spec, status=status)
