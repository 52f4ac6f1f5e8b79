"""Plays one case against a cluster, letting it settle after each step."""

from __future__ import annotations

import json
import time
from contextlib import ExitStack
from itertools import groupby
from math import inf

from cluster.drain import Drain
from cluster.kubelets import registered
from cluster.live import Cluster
from cluster.mirror import belongs_to_case
from cluster.objects import (
    condition,
    controller_uid,
    name_of,
    uid_of,
    waits_for_scheduler,
)
from cluster.unfinished import of_statuses, unfinished
from control_plane import Json, Refused
from generate import ZONE

DUMPED = (
    "nodes,namespaces,priorityclasses,runtimeclasses,limitranges,storageclasses,csidrivers,"
    "csinodes,csistoragecapacities,volumeattachments,persistentvolumes,persistentvolumeclaims,"
    "services,replicationcontrollers,replicasets,statefulsets,deployments,daemonsets,jobs,"
    "poddisruptionbudgets,pods,resourcequotas,"
    "deviceclasses,resourceslices,resourceclaimtemplates,resourceclaims"
)
QUIET_SECONDS = 0.2
LOOK_SECONDS = 0.15
SETTLE_SECONDS = 100
# Admission sees objects through a cache, a moment after they are created.
ADMISSION_CACHE_SECONDS = 0.05


class Disturbed(Exception):
    """The run went wrong for a reason that is no part of the case."""


class Player:
    def __init__(self, cluster: Cluster, stack: ExitStack) -> None:
        self.cluster, self.stack = cluster, stack
        self.api, self.mirror = cluster.api, cluster.mirror
        self.drains: list[Drain] = []
        # The nodes that the case itself makes unreachable.
        self.unreachable: set[str] = set()

    def create_objects(self, objects: list[Json]) -> None:
        for _, batch in groupby(objects, lambda obj: obj["kind"]):
            for obj in batch:
                self.create(obj)
            self.cluster.await_controllers()
            time.sleep(ADMISSION_CACHE_SECONDS)
            self.mirror.wait_for(lambda: not any(of_statuses(self.cluster)), "a status lags")

    def create(self, obj: Json) -> None:
        """As `kubectl create` does, this drops a status. Only a node's and a pod's are kept."""
        typed = registered(obj) if obj["kind"] == "Node" else obj
        with self.cluster.kubelets.lock:
            self.api.text("POST", self.api.path(obj, False) + "?fieldValidation=Strict", typed)
            if obj["kind"] == "Pod" and "status" in obj:
                self.set_pod_status(obj)
        self.note_readiness(obj)

    def set_pod_status(self, pod: Json) -> None:
        stored = self.api.text("PATCH", self.api.path(pod) + "/status", {"status": pod["status"]})
        self.cluster.kubelets.pinned.add(uid_of(json.loads(stored)))

    def note_readiness(self, obj: Json) -> None:
        if obj["kind"] == "Node" and (ready := condition(obj, "Ready")):
            self.cluster.kubelets.stopped.discard(name_of(obj))
            if ready["status"] == "Unknown":
                self.unreachable.add(name_of(obj))

    def patch(self, obj: Json) -> None:
        if obj["kind"] == "Pod" and "status" in obj:
            with self.cluster.kubelets.lock:
                self.set_pod_status(obj)
        elif obj["kind"] == "Node" and condition(obj, "Ready"):
            self.note_readiness(obj)
            self.api.patch(registered(obj))
        else:
            self.api.patch(obj)

    def fail_zone(self, zone: str) -> None:
        nodes = self.mirror.all("Node")
        names = {name_of(n) for n in nodes if n["metadata"]["labels"].get(ZONE) == zone}
        self.unreachable |= names
        self.cluster.kubelets.stopped |= names

    def play(self, step: Json) -> None:
        match step:
            case {"apply": obj}:
                typed = registered(obj) if obj["kind"] == "Node" else obj
                self.cluster.kubectl("apply", "-f", "-", text=json.dumps(typed))
            case {"patch": obj}:
                self.patch(obj)
            case {"delete": obj}:
                self.api.delete(obj)
            case {"cordon": node}:
                self.cluster.kubectl("cordon", node)
            case {"uncordon": node}:
                self.cluster.kubectl("uncordon", node)
            case {"drain": nodes}:
                self.drains.append(Drain(self.cluster, nodes, self.stack))
            case {"failZone": zone}:
                self.fail_zone(zone)
            case _:
                raise Refused(f"not a step: {step}")
        self.settle()

    def check_heartbeats(self) -> None:
        for node in self.mirror.all("Node"):
            missed = condition(node, "Ready").get("status") == "Unknown"
            if missed and name_of(node) not in self.unreachable:
                raise Disturbed(f"the lease of {name_of(node)} was renewed too late")

    def waiting_for(self, since: float) -> str | None:
        """Why the cluster is not yet at rest, if it is not."""
        self.check_heartbeats()
        self.cluster.audit.read()
        self.cluster.scheduling.read()
        active = max(since, self.mirror.last_change(), self.cluster.scheduling.last_attempt)
        waits = [*unfinished(self.cluster), ("objects keep changing", active + QUIET_SECONDS)]
        waits += [("a drain goes on", inf) for drain in self.drains if not drain.is_at_rest()]
        return next((reason for reason, until in waits if until > time.time()), None)

    def come_to_rest(self, deadline: float) -> None:
        """Wait until nothing is unfinished, and stays so once the programs have caught up."""
        since = time.time()
        while True:
            time.sleep(LOOK_SECONDS)
            version = self.mirror.version
            if not (reason := self.waiting_for(since)):
                self.cluster.await_controllers()
                self.cluster.await_scheduler()
                time.sleep(LOOK_SECONDS)
                self.cluster.await_controllers()
                if not (reason := self.waiting_for(since)) and version == self.mirror.version:
                    return
            if time.time() > deadline:
                raise Refused(f"it never settles: {reason}")

    def refused_owners(self) -> list[Json]:
        refused = [refusal.obj for refusal in self.cluster.audit.refusals]
        uids = {controller_uid(obj) for obj in refused}
        makers = self.mirror.all("ReplicaSet", "ReplicationController", "DaemonSet", "Job")
        # A refused claim does not name its StatefulSet.
        stateful = self.mirror.all("StatefulSet") if refused else []
        return [owner for owner in makers if uid_of(owner) in uids] + stateful

    def overlapping_budgets(self) -> list[Json]:
        """A change to a pod updates only one of its budgets, chosen at random."""
        budgets = self.mirror.all("PodDisruptionBudget")
        selectors = [budget["spec"].get("selector") for budget in budgets]
        return [budget for budget, s in zip(budgets, selectors) if selectors.count(s) > 1]

    def touch(self, objects: list[Json]) -> None:
        """Have their controllers look at these objects again, and leave no trace."""
        for obj in objects:
            for value in ("now", None):
                change = {"metadata": {"annotations": {"touched": value}}}
                self.api.text("PATCH", self.api.path(obj), change)

    def settle(self) -> None:
        """Come to rest, and cut short the backoff of controllers whose pods were refused.

        Afterwards the audit's refusals are those of the present state only.
        """
        deadline = time.time() + SETTLE_SECONDS
        self.come_to_rest(deadline)
        while owners := self.refused_owners():
            before = set(map(uid_of, self.mirror.all("Pod")))
            self.cluster.audit.refusals.clear()
            self.touch(owners)
            self.come_to_rest(deadline)
            if before == set(map(uid_of, self.mirror.all("Pod"))):
                break
        if budgets := self.overlapping_budgets():
            self.touch(budgets)
            self.come_to_rest(deadline)

    def retry_pending_pods(self) -> None:
        """Give every Pending pod an attempt against the final state."""
        while any(map(waits_for_scheduler, pods := self.mirror.all("Pod"))):
            placed = len(self.cluster.scheduling.placements)
            self.cluster.scheduling.restart()
            self.settle()
            same_pods = set(map(uid_of, pods)) == set(map(uid_of, self.mirror.all("Pod")))
            if same_pods and placed == len(self.cluster.scheduling.placements):
                return

    def dump(self) -> list[Json]:
        items = json.loads(self.cluster.kubectl("get", "-A", "-o", "json", DUMPED))["items"]
        return list(filter(belongs_to_case, items))
