"""Short ways to write workloads, steps and cases for a whole cluster."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from typing import Any

from control_plane import Json
from generate import obj
from written.build import away_from, container, node, of_app, with_meta

Cases = Iterator[tuple[str, Json]]
API_VERSIONS = {"Job": "batch/v1", "ReplicationController": "v1"}


def pod_spec(cpu: str = "1", **spec: Any) -> Json:
    main = container(requests={"cpu": cpu} if cpu else None, image="app:1")
    return {"terminationGracePeriodSeconds": 1, "containers": [main]} | spec


def asking(requests: Json | None = None, limits: Json | None = None, **spec: Any) -> Json:
    return pod_spec(containers=[container("app", requests, limits, image="app:1")], **spec)


def bare(name: str, on: str = "", app: str = "", spec: Json | None = None) -> Json:
    found = obj("v1", "Pod", name, spec=(spec or pod_spec()) | ({"nodeName": on} if on else {}))
    return with_meta(found, labels={"app": app or name})


def workload(kind: str, name: str, count: int | None, pod: Json | None, **rest: Any) -> Json:
    template = {"metadata": {"labels": {"app": name}}, "spec": pod or pod_spec()}
    spec: Json = {} if count is None else {"parallelism" if kind == "Job" else "replicas": count}
    if kind == "Job":
        template["spec"] = {"restartPolicy": "Never"} | template["spec"]
    else:
        spec["selector"] = {"app": name} if kind == "ReplicationController" else of_app(name)
    spec |= {"template": template} | rest
    return obj(API_VERSIONS.get(kind, "apps/v1"), kind, name, spec=spec)


def deployment(name: str, replicas: int | None, pod: Json | None = None, **rest: Any) -> Json:
    return workload("Deployment", name, replicas, pod, **rest)


def stateful_set(name: str, replicas: int, pod: Json | None = None, **rest: Any) -> Json:
    return workload("StatefulSet", name, replicas, pod, **rest)


def daemon_set(name: str, pod: Json | None = None, **rest: Any) -> Json:
    return workload("DaemonSet", name, None, pod, **rest)


def job(name: str, parallelism: int, pod: Json | None = None, **rest: Any) -> Json:
    return workload("Job", name, parallelism, pod, **rest)


def edited(subject: Json, **container_fields: Any) -> Json:
    """The workload with these fields of its container replaced."""
    found = copy.deepcopy(subject)
    found["spec"]["template"]["spec"]["containers"][0].update(container_fields)
    return found


def rolling(**limits: Any) -> Json:
    return {"type": "RollingUpdate", "rollingUpdate": limits}


def claim_spec(of_class: str, size: str = "1Gi") -> Json:
    requests = {"requests": {"storage": size}}
    return {"accessModes": ["ReadWriteOnce"], "storageClassName": of_class, "resources": requests}


def claim_templates(of_class: str, size: str = "1Gi") -> list[Json]:
    return [{"metadata": {"name": "data"}, "spec": claim_spec(of_class, size)}]


def ephemeral(of_class: str, size: str = "1Gi") -> list[Json]:
    template = {"volumeClaimTemplate": {"spec": claim_spec(of_class, size)}}
    return [{"name": "scratch", "ephemeral": template}]


def budget(name: str, app: str = "", **spec: Any) -> Json:
    return obj(
        "policy/v1", "PodDisruptionBudget", name, spec={"selector": of_app(app or name)} | spec
    )


def quota(hard: Json, name: str = "team", **spec: Any) -> Json:
    return obj("v1", "ResourceQuota", name, spec={"hard": hard} | spec)


def limit_range(of_type: str = "Container", name: str = "bounds", **limits: Any) -> Json:
    return obj("v1", "LimitRange", name, spec={"limits": [{"type": of_type} | limits]})


def namespace(name: str, node_selector: str) -> Json:
    annotations = {"scheduler.alpha.kubernetes.io/node-selector": node_selector}
    return with_meta(obj("v1", "Namespace", name), annotations=annotations)


def tolerating(key: str, seconds: int | None = None) -> Json:
    limited = {} if seconds is None else {"effect": "NoExecute", "tolerationSeconds": seconds}
    return {"key": key, "operator": "Exists"} | limited


def reference(subject: Json) -> Json:
    kept = {k: v for k, v in subject["metadata"].items() if k in ("name", "namespace")}
    return {"apiVersion": subject["apiVersion"], "kind": subject["kind"], "metadata": kept}


def apply(subject: Json) -> Json:
    return {"apply": subject}


def patch(subject: Json, **spec: Any) -> Json:
    return {"patch": reference(subject) | {"spec": spec}}


def delete(subject: Json) -> Json:
    return {"delete": reference(subject)}


def drain(*nodes: str) -> Json:
    return {"drain": list(nodes)}


def set_taints(node: str, *taints: Json) -> Json:
    return patch(obj("v1", "Node", node), taints=list(taints))


def set_labels(node: str, labels: Json) -> Json:
    return {"patch": with_meta(obj("v1", "Node", node), labels=labels)}


def conditions(**statuses: str) -> list[Json]:
    return [{"type": kind, "status": s} for kind, s in ({"Ready": "True"} | statuses).items()]


def set_conditions(node: str, **statuses: str) -> Json:
    return {"patch": obj("v1", "Node", node, status={"conditions": conditions(**statuses)})}


def make_unready(pod: str) -> Json:
    return {"patch": obj("v1", "Pod", pod, status={"conditions": conditions(Ready="False")})}


def scenario(objects: Sequence[Json], setup: Sequence[Json], *changes: Json) -> Json:
    """An object among the steps is applied."""
    steps = [[apply(s) if "kind" in s else s for s in part] for part in (setup, changes)]
    return {"objects": list(objects), "setup": steps[0], "changes": steps[1]}


def two_nodes() -> list[Json]:
    """The first few pods prefer a, which is much the larger."""
    return [node("a", "16", "east"), node("b", "3", "west")]


def three_zones() -> list[Json]:
    return [node("a", "16", "east"), node("b", "7", "west"), node("c", "3", "north")]


def apart(app: str, cpu: str = "1", **spec: Any) -> Json:
    """A pod that shares no node with another of its app."""
    return pod_spec(cpu, affinity=away_from(app), **spec)


def fail_zone(zone: str) -> Json:
    return {"failZone": zone}
