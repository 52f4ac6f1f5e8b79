"""The facts about how a case ends."""

from __future__ import annotations

import re
from collections import Counter

from cluster.audit import Refusal
from cluster.live import Cluster
from cluster.objects import (
    WORKLOAD_KINDS,
    condition,
    controller_uid,
    full_name,
    has_generated_name,
    is_active,
    is_terminating,
    name_of,
    node_of,
    taints_of,
    uid_of,
)
from control_plane import Json
from generate import ZONE

BUDGET_KEYS = ("currentHealthy", "desiredHealthy", "disruptionsAllowed", "expectedPods")
REVISION = "controller-revision-hash"
SCALERS = {"replicaset-controller", "replication-controller", "job-controller"}


def tally(values: list[str]) -> dict[str, int]:
    return dict(sorted(Counter(values).items()))


def pending_message(pod: Json) -> str:
    message = str(condition(pod, "PodScheduled").get("message", ""))
    return message.replace(name_of(pod), "POD") if has_generated_name(pod) else message


def without_hash(template: Json) -> Json:
    labels = {k: v for k, v in template["metadata"]["labels"].items() if k != "pod-template-hash"}
    return template | {"metadata": template["metadata"] | {"labels": labels}}


class Ending:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.mirror = cluster, cluster.mirror
        self.ever = dict(self.mirror.ever)
        self.pods_ever = [obj for obj in self.ever.values() if obj["kind"] == "Pod"]

    def workload_of(self, obj: Json) -> str:
        while owner := self.ever.get(controller_uid(obj) or ""):
            obj = owner
        return f"{obj['kind']}/{full_name(obj)}"

    def refused_workload(self, refusal: Refusal) -> str | None:
        if refusal.obj["kind"] == "Pod":
            return self.workload_of(refusal.obj) if controller_uid(refusal.obj) else None
        for owner in self.mirror.all("StatefulSet"):
            for template in owner["spec"].get("volumeClaimTemplates", []):
                prefix = f"{owner['metadata']['namespace']}/{name_of(template)}-{name_of(owner)}"
                if full_name(refusal.obj).rpartition("-")[0] == prefix:
                    return self.workload_of(owner)
        return None

    def is_updated(self, pod: Json, workload: Json) -> bool:
        if workload["kind"] == "Deployment":
            template = self.ever[controller_uid(pod) or ""]["spec"]["template"]
            return without_hash(template) == without_hash(workload["spec"]["template"])
        if workload["kind"] == "StatefulSet":
            current = workload["status"]["updateRevision"]
        else:
            revisions = self.mirror.all("ControllerRevision")
            own = [r for r in revisions if controller_uid(r) == uid_of(workload)]
            current = max(own, key=lambda r: r["revision"])["metadata"]["labels"][REVISION]
        return bool(pod["metadata"]["labels"][REVISION] == current)

    def placed_by_tie(self) -> set[str]:
        """The workloads with a pod that a tie placed, or that was scored after one."""
        placements = self.cluster.scheduling.placements
        first = next((n for n, one in enumerate(placements) if one.is_tied()), len(placements))
        names = {one.pod for one in placements[first:] if one.scores}
        return {self.workload_of(pod) for pod in self.pods_ever if full_name(pod) in names}

    def workload_facts(self, key: str, workload: Json) -> Json:
        pods = [pod for pod in self.mirror.all("Pod") if self.workload_of(pod) == key]
        active = list(filter(is_active, pods))
        nodes = [node_of(pod) for pod in active if node_of(pod)]
        facts: Json = {
            "running": len(nodes),
            "terminating": sum(map(is_terminating, pods)),
            "pending": len(active) - len(nodes),
        }
        if key not in self.placed_by_tie():
            zones = {
                name_of(n): n["metadata"].get("labels", {}).get(ZONE)
                for n in self.mirror.all("Node")
            }
            facts["nodes"] = tally(nodes)
            facts["zones"] = tally([zones[node] for node in nodes if zones[node]])
        if workload["kind"] in ("Deployment", "StatefulSet", "DaemonSet"):
            facts["updated"] = sum(self.is_updated(pod, workload) for pod in active)
        facts["messages"] = sorted({pending_message(pod) for pod in active if not node_of(pod)})
        refusals = [r for r in self.cluster.audit.refusals if self.refused_workload(r) == key]
        facts["failedCreate"] = sorted(
            {re.sub(r'^(pods|Pod) "[^"]*"', r'\1 "POD"', refusal.message) for refusal in refusals}
        )
        if workload["kind"] == "DaemonSet":
            # Its controller takes nodes in a random order, which shows if it stops part of the way.
            is_stuck = facts["pending"] and facts["updated"] < len(active)
            if is_stuck or refusals:
                return {k: v for k, v in facts.items() if k not in ("nodes", "zones")}
        return facts

    def has_stable_name(self, claim: Json) -> bool:
        owner = self.ever.get(controller_uid(claim) or "")
        return not (owner and has_generated_name(owner))

    def facts(self) -> Json:
        candidates = self.mirror.all(*WORKLOAD_KINDS) + self.pods_ever
        topmost = {self.workload_of(obj): obj for obj in candidates if not controller_uid(obj)}
        return {
            "workloads": {key: self.workload_facts(key, topmost[key]) for key in sorted(topmost)},
            "budgets": {
                full_name(budget): {key: budget["status"][key] for key in BUDGET_KEYS}
                for budget in sorted(self.mirror.all("PodDisruptionBudget"), key=full_name)
            },
            "taints": {
                name_of(node): sorted(f"{t['key']}:{t['effect']}" for t in taints_of(node))
                for node in sorted(self.mirror.all("Node"), key=name_of)
            },
            "claims": {
                full_name(claim): claim["status"]["phase"]
                for claim in sorted(self.mirror.all("PersistentVolumeClaim"), key=full_name)
                if self.has_stable_name(claim)
            },
        } | self.device_facts()

    def device_facts(self) -> Json:
        if not self.mirror.all("DeviceClass"):
            return {}
        claims = self.mirror.all("ResourceClaim")
        allocated = sum("allocation" in claim["status"] for claim in claims)
        return {"resourceClaims": {"allocated": allocated, "pending": len(claims) - allocated}}

    def chance(self) -> set[str]:
        """The things that happened in this run in which the real programs choose at random."""
        audit, scheduling = self.cluster.audit, self.cluster.scheduling
        evictions = sum(map(len, audit.evictions.values()))
        evictions += audit.deleters.count("taint-eviction-controller")
        happened = {
            "tie": any(placement.is_tied() for placement in scheduling.placements),
            "preemption": scheduling.preempted,
            "scale-down": bool(SCALERS.intersection(audit.deleters)),
            "daemonset-order": "daemon-set-controller" in audit.deleters,
            "evictions": evictions > 1,
        }
        return {name for name, did in happened.items() if did}
