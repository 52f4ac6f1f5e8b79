"""Small questions about Kubernetes objects."""

from __future__ import annotations

from datetime import UTC, datetime

from control_plane import Json

WORKLOAD_KINDS = (
    "CronJob",
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "ReplicaSet",
    "ReplicationController",
)


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def name_of(obj: Json) -> str:
    return str(obj["metadata"]["name"])


def uid_of(obj: Json) -> str:
    return str(obj["metadata"]["uid"])


def full_name(obj: Json) -> str:
    return f"{obj['metadata'].get('namespace', 'default')}/{name_of(obj)}"


def condition(obj: Json, kind: str) -> Json:
    """The condition of that type, or an empty one."""
    conditions: list[Json] = obj.get("status", {}).get("conditions", [])
    return next((one for one in conditions if one["type"] == kind), {})


def holds(obj: Json, kind: str) -> bool:
    return condition(obj, kind).get("status") == "True"


def controller_uid(obj: Json) -> str | None:
    owners = obj["metadata"].get("ownerReferences", [])
    return next((str(owner["uid"]) for owner in owners if owner.get("controller")), None)


def node_of(pod: Json) -> str:
    return str(pod["spec"].get("nodeName", ""))


def is_terminating(obj: Json) -> bool:
    return "deletionTimestamp" in obj["metadata"]


def is_active(pod: Json) -> bool:
    return not is_terminating(pod) and pod["status"]["phase"] not in ("Succeeded", "Failed")


def waits_for_scheduler(pod: Json) -> bool:
    spec = pod["spec"]
    is_held = spec.get("schedulingGates") or spec["schedulerName"] != "default-scheduler"
    return is_active(pod) and not node_of(pod) and not is_held


def has_generated_name(pod: Json) -> bool:
    ordinal = "statefulset.kubernetes.io/pod-name" in pod["metadata"].get("labels", {})
    return "generateName" in pod["metadata"] and not ordinal


def taints_of(node: Json) -> list[Json]:
    return list(node["spec"].get("taints", []))
