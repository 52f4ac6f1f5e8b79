"""The work that the cluster's state shows is still to come.

Each function yields a reason to wait and the time at which to stop waiting for it. Where the
controllers may rightly do nothing, that time is finite, so that no guess here decides an answer.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

from claim_controller import unfinished_claims
from cluster.live import BINDER_SYNC_SECONDS, QUOTA_SYNC_SECONDS, Cluster
from cluster.objects import (
    WORKLOAD_KINDS,
    condition,
    controller_uid,
    full_name,
    holds,
    is_active,
    is_terminating,
    name_of,
    node_of,
    taints_of,
    uid_of,
    waits_for_scheduler,
)
from control_plane import Json
from scheduler_log import ERROR, NO_FIT

Waits = Iterator[tuple[str, float]]

# How long a controller gets for what normally takes it a few milliseconds.
PATIENCE_SECONDS = 3
POD_GC_SECONDS = 20
JOB_BACKOFF_SECONDS = 10
READY_TAINTS = {
    "False": "node.kubernetes.io/not-ready",
    "Unknown": "node.kubernetes.io/unreachable",
}


def tolerates(toleration: Json, taint: Json) -> bool:
    return (
        toleration.get("effect", taint["effect"]) == taint["effect"]
        and toleration.get("key", taint["key"]) == taint["key"]
        and (
            toleration.get("operator") == "Exists" or toleration.get("value") == taint.get("value")
        )
    )


def seconds_to_eviction(pod: Json, node: Json) -> float:
    """The longest that the node's NoExecute taints could let the pod stay, if they may evict it."""
    limits = []
    for taint in taints_of(node):
        if taint["effect"] == "NoExecute":
            matches = [t for t in pod["spec"].get("tolerations", []) if tolerates(t, taint)]
            limits += [t["tolerationSeconds"] for t in matches if "tolerationSeconds" in t]
            limits += [] if matches else [0]
    return max(limits, default=-inf)


def of_nodes(cluster: Cluster) -> Waits:
    soon = cluster.mirror.last_change("Node") + PATIENCE_SECONDS
    for node in cluster.mirror.all("Node"):
        ready = condition(node, "Ready").get("status", "")
        if name_of(node) in cluster.kubelets.stopped and ready != "Unknown":
            yield f"{name_of(node)} is not yet missed", inf
        evicting = {t["key"] for t in taints_of(node) if t["effect"] == "NoExecute"}
        if evicting & set(READY_TAINTS.values()) != {READY_TAINTS.get(ready)} - {None}:
            yield f"the taints of {name_of(node)} lag", soon


def of_bound_pods(cluster: Cluster) -> Waits:
    mirror, working = cluster.mirror, cluster.kubelets.working_nodes()
    nodes = {name_of(node): node for node in mirror.all("Node")}
    changed = mirror.last_change("Node", "Pod")
    for pod in filter(node_of, mirror.all("Pod")):
        name, node = full_name(pod), nodes.get(node_of(pod))
        if node is None:
            yield f"{name} has lost its node", inf
        elif node_of(pod) in working and cluster.kubelets.has_work(pod):
            yield f"{name} starts or stops", inf
        elif not is_terminating(pod):
            due = changed + seconds_to_eviction(pod, node)
            yield f"a taint evicts {name}", due + PATIENCE_SECONDS
        elif any(t["key"] == "node.kubernetes.io/out-of-service" for t in taints_of(node)):
            yield f"{name} is collected", changed + POD_GC_SECONDS + PATIENCE_SECONDS
        elif mirror.all("ResourceQuota"):
            # It stops counting a second grace period after its deletion time.
            expiry = changed + 2 * pod["metadata"]["deletionGracePeriodSeconds"] + 1
            yield f"{name} counts for quota", expiry + QUOTA_SYNC_SECONDS


def of_pending_pods(cluster: Cluster) -> Waits:
    scheduling = cluster.scheduling
    soon = cluster.mirror.last_change("Pod") + PATIENCE_SECONDS
    for pod in filter(waits_for_scheduler, cluster.mirror.all("Pod")):
        name = full_name(pod)
        ending = scheduling.endings.get(name)
        if name in scheduling.open_attempts or not ending or not condition(pod, "PodScheduled"):
            yield f"{name} is being scheduled", inf
        elif ending != NO_FIT or pod["status"].get("nominatedNodeName"):
            yield f"{name} {'is retried' if ending == ERROR else 'gets its node'}", soon


def of_statuses(cluster: Cluster) -> Waits:
    mirror = cluster.mirror
    for obj in mirror.all(*WORKLOAD_KINDS, "PodDisruptionBudget"):
        observed = obj["status"].get("observedGeneration") == obj["metadata"]["generation"]
        if not observed and obj["kind"] not in ("Job", "CronJob"):
            yield f"{full_name(obj)} is not observed", mirror.last_change() + PATIENCE_SECONDS
    for quota in mirror.all("ResourceQuota"):
        if quota["status"].get("hard") != quota["spec"].get("hard"):
            yield f"{full_name(quota)} is not counted", inf
    for volume in mirror.all("PersistentVolume"):
        if volume["status"]["phase"] == "Pending":
            yield f"{name_of(volume)} is not yet available", inf


def of_claims(cluster: Cluster) -> Waits:
    mirror = cluster.mirror
    changed = mirror.last_change("PersistentVolume", "PersistentVolumeClaim")
    is_free = any(v["status"]["phase"] == "Available" for v in mirror.all("PersistentVolume"))
    for claim in mirror.all("PersistentVolumeClaim"):
        if is_free and claim["status"]["phase"] == "Pending":
            yield f"{full_name(claim)} may be bound", changed + 2 * BINDER_SYNC_SECONDS
        owner = controller_uid(claim)
        if owner and owner not in map(uid_of, mirror.all("Pod", "StatefulSet")):
            yield f"{full_name(claim)} is collected", mirror.last_change() + PATIENCE_SECONDS
    if mirror.changed["VolumeAttachment"]:
        yield "volumes are detached", mirror.last_change("VolumeAttachment") + PATIENCE_SECONDS


def of_device_claims(cluster: Cluster) -> Waits:
    stored = map(cluster.mirror.all, ("Pod", "ResourceClaim", "ResourceClaimTemplate"))
    for reason in unfinished_claims(*stored):
        yield reason, inf


def of_jobs(cluster: Cluster) -> Waits:
    mirror = cluster.mirror
    soon = mirror.last_change("Job", "Pod") + PATIENCE_SECONDS
    refused = {controller_uid(refusal.obj) for refusal in cluster.audit.refusals}
    for job in mirror.all("Job"):
        spec, status, name = job["spec"], job["status"], full_name(job)
        pods = [p for p in mirror.all("Pod") if controller_uid(p) == uid_of(job) and is_active(p)]
        ready = sum(holds(pod, "Ready") for pod in pods)
        if (status.get("active", 0), status.get("ready")) != (len(pods), ready):
            yield f"the status of {name} lags", soon
        wanted = min(spec["parallelism"], spec.get("completions", inf))
        if spec["suspend"] or holds(job, "Failed") or holds(job, "FailureTarget"):
            wanted = 0
        if len(pods) != wanted:
            # Pods that a podFailurePolicy ignores count for the backoff too.
            made = [p for p in list(mirror.ever.values()) if controller_uid(p) == uid_of(job)]
            failures = 0 if uid_of(job) in refused else len(made) - len(pods)
            backoff = JOB_BACKOFF_SECONDS * 2 ** (failures - 1) if failures else 0
            yield f"{name} lacks pods", soon + backoff
    for cron_job in mirror.all("CronJob"):
        if not cron_job["spec"]["suspend"] and not cron_job["status"].get("active"):
            yield f"{full_name(cron_job)} has not run", inf


def unfinished(cluster: Cluster) -> Waits:
    for waits in (of_nodes, of_bound_pods, of_pending_pods, of_statuses, of_claims, of_jobs):
        yield from waits(cluster)
    yield from of_device_claims(cluster)
