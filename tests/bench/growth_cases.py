"""Scenarios in any size, whose cost should grow as the size does."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
ROOM = {"allocatable": {"cpu": 16, "memory": "64Gi", "pods": 110}}


@dataclass(frozen=True)
class Case:
    documents: Callable[[int], list[Json]]
    small: int
    verb: str = "run"
    separator: str = "---\n"

    def text(self, size: int) -> str:
        return "".join(f"{self.separator}{json.dumps(it)}\n" for it in self.documents(size))


def named(api: str, kind: str, name: str, /, **fields: object) -> Json:
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name}, **fields}


def nodes(count: int) -> Json:
    pool = named("schedlab/v1", "NodeTemplate", "n", count=count, zones=list("abc"), status=ROOM)
    pool["metadata"]["labels"] = {"pool": "general"}
    return pool


def pod_spec(cpu: str = "100m", **fields: object) -> Json:
    app = {"name": "app", "image": "app", "resources": {"requests": {"cpu": cpu}}}
    return {"containers": [app], **fields}


def workload(kind: str, name: str, spec: Json, **fields: object) -> Json:
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": spec}
    own = {"selector": {"matchLabels": labels}, "template": template, **fields}
    return named("apps/v1", kind, name, spec=own)


def one_a_second(operations: list[Json]) -> Json:
    events = [{"at": f"{second}s", **it} for second, it in enumerate(operations, 60)]
    return {"apiVersion": "schedlab/v1", "kind": "Scenario", "events": events}


def restart(kind: str, name: str) -> Json:
    template = {"metadata": {"annotations": {"restarted": "once"}}}
    return one_a_second([{"patch": named("apps/v1", kind, name, spec={"template": template})}])


def local_volumes(count: int) -> list[Json]:
    """200 pods with a claim each, on N nodes with four local volumes each."""
    local = named("storage.k8s.io/v1", "StorageClass", "local")
    local["provisioner"] = "kubernetes.io/no-provisioner"
    local["volumeBindingMode"] = "WaitForFirstConsumer"
    shared = {"storageClassName": "local", "accessModes": ["ReadWriteOnce"]}
    documents = [nodes(count), local]
    for index in range(4 * count):
        host = {"key": HOST, "operator": "In", "values": [f"n-{index % count}"]}
        spec = shared | {
            "capacity": {"storage": "10Gi"},
            "local": {"path": "/disk"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [host]}]}},
        }
        volume = named("v1", "PersistentVolume", f"v{index}", spec=spec)
        documents.append(volume | {"status": {"phase": "Available"}})
    for index in range(200):
        wanted = shared | {"resources": {"requests": {"storage": "1Gi"}}}
        data = {"name": "data", "persistentVolumeClaim": {"claimName": f"c{index}"}}
        documents.append(named("v1", "PersistentVolumeClaim", f"c{index}", spec=wanted))
        documents.append(named("v1", "Pod", f"p{index}", spec=pod_spec(volumes=[data])))
    return documents


def waiting_on_affinity(count: int) -> list[Json]:
    """N pods wait for one that never comes, while N others are bound."""
    term = {"labelSelector": {"matchLabels": {"app": "absent"}}, "topologyKey": HOST}
    affinity = {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    return [
        nodes(100),
        workload("Deployment", "a", pod_spec(affinity=affinity), replicas=count),
        workload("Deployment", "b", pod_spec("1m"), replicas=count),
    ]


def unschedulable(count: int) -> list[Json]:
    """N pods fit on no node."""
    return [nodes(100), workload("Deployment", "a", pod_spec("99"), replicas=count)]


def ordered_start(count: int) -> list[Json]:
    """A StatefulSet starts N pods, one at a time."""
    return [nodes(500), workload("StatefulSet", "a", pod_spec(), replicas=count)]


def ordered_rollout(count: int) -> list[Json]:
    """A StatefulSet of N pods is restarted."""
    fields = {"replicas": count, "podManagementPolicy": "Parallel"}
    replicas = workload("StatefulSet", "a", pod_spec(), **fields)
    return [nodes(500), replicas, restart("StatefulSet", "a")]


def daemon_rollout(count: int) -> list[Json]:
    """A DaemonSet on N nodes is restarted."""
    return [nodes(count), workload("DaemonSet", "a", pod_spec()), restart("DaemonSet", "a")]


def nodes_join(count: int) -> list[Json]:
    """N nodes join, and each gets the pods of eight DaemonSets."""

    def node(name: str) -> Json:
        metadata = {"name": name, "labels": {HOST: name, ZONE: "a"}}
        return named("v1", "Node", name, metadata=metadata, status=ROOM)

    return [
        nodes(10),
        *(workload("DaemonSet", f"d{index}", pod_spec()) for index in range(8)),
        one_a_second([{"create": node(f"x{index}")} for index in range(count)]),
    ]


def nodes_leave(count: int) -> list[Json]:
    """N / 2 of 3,000 nodes are deleted under a Deployment of 3 N pods."""
    gone = [{"delete": named("v1", "Node", f"n-{index}")} for index in range(count // 2)]
    replicas = workload("Deployment", "a", pod_spec(), replicas=3 * count)
    return [nodes(3000), replicas, one_a_second(gone)]


def json_lines(count: int) -> list[Json]:
    """N running pods are read, as one JSON value a line."""
    specs = (pod_spec(nodeName=f"n-{index % 1000}") for index in range(count))
    return [nodes(1000), *(named("v1", "Pod", f"p{at}", spec=it) for at, it in enumerate(specs))]


def mass_preemption(count: int) -> list[Json]:
    """N pods arrive at 500 full nodes, and each preempts one."""
    urgent = workload("Deployment", "b", pod_spec("1600m", priority=9), replicas=count)
    full = workload("Deployment", "a", pod_spec("1600m"), replicas=5000)
    return [nodes(500), full, one_a_second([{"create": urgent}])]


def working_cluster(count: int) -> list[Json]:
    """N nodes, half full, with two DaemonSets and N / 5 Deployments of 40 pods.

    One Deployment in five has a PodDisruptionBudget.
    """
    documents = [nodes(count), *(workload("DaemonSet", it, pod_spec()) for it in ("d0", "d1"))]
    for index in range(count // 5):
        name, spec = f"a{index}", pod_spec("1")
        documents.append(workload("Deployment", name, spec, replicas=40))
        documents[-1]["metadata"]["namespace"] = f"team-{index // 10}"
        if index % 5 == 0:
            rule = {"maxUnavailable": 1, "selector": {"matchLabels": {"app": name}}}
            documents.append(named("policy/v1", "PodDisruptionBudget", name, spec=rule))
            documents[-1]["metadata"]["namespace"] = f"team-{index // 10}"
    return documents


CASES = {
    "local-volumes": Case(local_volumes, 500),
    "waiting-on-affinity": Case(waiting_on_affinity, 500),
    "unschedulable": Case(unschedulable, 2000),
    "ordered-start": Case(ordered_start, 500),
    "ordered-rollout": Case(ordered_rollout, 500),
    "daemon-rollout": Case(daemon_rollout, 500),
    "nodes-join": Case(nodes_join, 300),
    "nodes-leave": Case(nodes_leave, 300),
    "json-lines": Case(json_lines, 10_000, separator=""),
    "mass-preemption": Case(mass_preemption, 500),
    "roll": Case(working_cluster, 500, verb="maintain"),
    "capacity": Case(working_cluster, 500, verb="capacity"),
}
