"""Short ways to write objects and cases."""

from __future__ import annotations

from typing import Any

from control_plane import Json
from generate import DRIVER, HOST, ZONE, obj, term
from generate_config import CONFIG_HEAD

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
STORAGE = "storage.k8s.io/v1"
PRIORITY_CLASSES = [
    obj("scheduling.k8s.io/v1", "PriorityClass", name, value=value, preemptionPolicy=policy)
    for name, value, policy in (
        ("low", 10, "PreemptLowerPriority"),
        ("mid", 100, "PreemptLowerPriority"),
        ("high", 1000, "PreemptLowerPriority"),
        ("top", 5000, "PreemptLowerPriority"),
        ("polite", 2000, "Never"),
    )
]
# The longest backoff, so that no pod is still in it when the next event comes.
EVENT_GAP_SECONDS = 10


def with_meta(subject: Json, **metadata: Any) -> Json:
    return subject | {"metadata": subject["metadata"] | metadata}


def with_status(subject: Json, **status: Any) -> Json:
    return subject | {"status": subject.get("status", {}) | status}


def node(
    name: str,
    cpu: str = "4",
    zone: str = "",
    labels: Json | None = None,
    room: Json | None = None,
    **spec: Any,
) -> Json:
    allocatable = {"cpu": cpu, "memory": "8Gi", "pods": "110"} | (room or {})
    found = obj("v1", "Node", name, spec=spec, status={"allocatable": allocatable})
    return with_meta(found, labels={HOST: name} | ({ZONE: zone} if zone else {}) | (labels or {}))


def three_nodes() -> list[Json]:
    """They differ in size, so that their scores do."""
    return [node("a", "4", "east"), node("b", "6", "east"), node("c", "11", "west")]


def container(
    name: str = "app", requests: Json | None = None, limits: Json | None = None, **rest: Any
) -> Json:
    resources = {k: v for k, v in (("requests", requests), ("limits", limits)) if v}
    return {"name": name, "image": "busybox", "resources": resources, **rest}


def pod(name: str, cpu: str = "1", app: str = "", rank: str = "", **spec: Any) -> Json:
    usual: Json = {"containers": [container(requests={"cpu": cpu})]}
    found = obj(
        "v1", "Pod", name, spec=usual | ({"priorityClassName": rank} if rank else {}) | spec
    )
    return with_meta(found, labels={"app": app}) if app else found


def running(subject: Json, on: str, hour: int | None = 0) -> Json:
    started = {} if hour is None else {"startTime": f"2025-01-01T{hour:02}:00:00Z"}
    return with_status(
        subject | {"spec": subject["spec"] | {"nodeName": on}}, phase="Running", **started
    )


def terminating(subject: Json) -> Json:
    return with_meta(subject, deletionTimestamp="2025-01-02T00:00:00Z")


def owned(
    subject: Json, api: str, kind: str, name: str, uid: str = "1", controller: bool = True
) -> Json:
    owner = {"apiVersion": api, "kind": kind, "name": name, "uid": uid, "controller": controller}
    return with_meta(subject, ownerReferences=[owner])


def on_port(port: int, name: str = "app", **rest: Any) -> Json:
    return container(name, {"cpu": "1"}, ports=[{"containerPort": port, "hostPort": port}], **rest)


def of_app(app: str) -> Json:
    return {"matchLabels": {"app": app}}


def near(app: str, key: str = HOST) -> Json:
    return {"podAffinity": {REQUIRED: [{"labelSelector": of_app(app), "topologyKey": key}]}}


def away_from(app: str, key: str = HOST) -> Json:
    return {"podAntiAffinity": near(app, key)["podAffinity"]}


def on_nodes(*terms: Json) -> Json:
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": list(terms)}}}


def spread(app: str, key: str = ZONE, when: str = "DoNotSchedule", **rest: Any) -> Json:
    return {
        "maxSkew": 1,
        "topologyKey": key,
        "whenUnsatisfiable": when,
        "labelSelector": of_app(app),
        **rest,
    }


def taint(key: str, effect: str = "NoSchedule") -> Json:
    return {"key": key, "effect": effect}


def budget(selector: Json | None, allowed: int, **status: Any) -> Json:
    spec = {"minAvailable": 1} | ({} if selector is None else {"selector": selector})
    return obj(
        "policy/v1",
        "PodDisruptionBudget",
        "budget",
        spec=spec,
        status={"disruptionsAllowed": allowed, **status},
    )


def storage_class(
    name: str, provisioner: str = "kubernetes.io/no-provisioner", **rest: Any
) -> Json:
    fields = {"provisioner": provisioner, "volumeBindingMode": "WaitForFirstConsumer"} | rest
    return obj(STORAGE, "StorageClass", name, **fields)


def claim(name: str, of_class: str | None = "local", size: str = "5Gi", **spec: Any) -> Json:
    usual: Json = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    usual |= {} if of_class is None else {"storageClassName": of_class}
    return obj("v1", "PersistentVolumeClaim", name, spec=usual | spec)


def bound_claim(name: str, to: str, **spec: Any) -> Json:
    found = with_status(claim(name, volumeName=to, **spec), phase="Bound")
    return with_meta(found, annotations={"pv.kubernetes.io/bind-completed": "yes"})


def volume(
    name: str, on: str = "", size: str = "10Gi", source: Json | None = None, **spec: Any
) -> Json:
    usual: Json = {
        "storageClassName": "local",
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": size},
    }
    usual |= source or {"csi": {"driver": DRIVER, "volumeHandle": name}}
    if on:
        usual["nodeAffinity"] = {
            "required": {"nodeSelectorTerms": [{"matchExpressions": [term(HOST, "In", on)]}]}
        }
    return obj("v1", "PersistentVolume", name, spec=usual | spec, status={"phase": "Available"})


def bound_pair(name: str, on: str = "", source: Json | None = None, **spec: Any) -> list[Json]:
    reference = {"namespace": "default", "name": name}
    held = volume(f"pv-{name}", on, source=source, claimRef=reference, **spec)
    return [with_status(held, phase="Bound"), bound_claim(name, f"pv-{name}", **spec)]


def mounts(*claims: str) -> list[Json]:
    return [
        {"name": f"v{n}", "persistentVolumeClaim": {"claimName": c}} for n, c in enumerate(claims)
    ]


def csi_node(name: str, count: int, driver: str = DRIVER) -> Json:
    drivers = [{"name": driver, "nodeID": name, "allocatable": {"count": count}}]
    return obj(STORAGE, "CSINode", name, spec={"drivers": drivers})


def driverless(name: str) -> Json:
    """1.25 crashes on an inline disk if the node has no CSINode at all."""
    return csi_node(name, 0) | {"spec": {"drivers": []}}


def tracked_class() -> list[Json]:
    """The class `fast`, whose driver publishes its capacity."""
    return [
        storage_class("fast", DRIVER),
        obj(STORAGE, "CSIDriver", DRIVER, spec={"storageCapacity": True}),
    ]


def capacity(name: str, size: str, **rest: Any) -> Json:
    fields = {
        "storageClassName": "fast",
        "capacity": size,
        "nodeTopology": {"matchLabels": {HOST: name}},
    }
    return obj(STORAGE, "CSIStorageCapacity", name, **fields | rest)


def stub(url: str, **answers: Any) -> Json:
    return {"apiVersion": "schedlab/v1", "kind": "ExtenderStub", "urlPrefix": url, **answers}


def config(**fields: Any) -> Json:
    return CONFIG_HEAD | fields


def create(subject: Json) -> Json:
    """Only a node is created with its status. For the rest that would be a second change."""
    kept = {k: v for k, v in subject.items() if k != "status" or subject["kind"] == "Node"}
    return {"create": kept}


def delete(subject: Json) -> Json:
    return {"delete": obj(subject["apiVersion"], subject["kind"], subject["metadata"]["name"])}


def patch(subject: Json, metadata: Json | None = None, **fields: Any) -> Json:
    return {"patch": with_meta(delete(subject)["delete"], **metadata or {}) | fields}


def probes(objects: list[Json], *pods: Json, config: Json | None = None) -> Json:
    return {"config": config, "objects": objects, "probes": [{"pod": one} for one in pods]}


def timeline(
    objects: list[Json], *events: Json, config: Json | None = None, tail: int = EVENT_GAP_SECONDS
) -> Json:
    timed = [{"at": f"{(n + 1) * EVENT_GAP_SECONDS}s", **event} for n, event in enumerate(events)]
    return {
        "config": config,
        "objects": objects,
        "events": timed,
        "until": len(events) * EVENT_GAP_SECONDS + tail,
    }
