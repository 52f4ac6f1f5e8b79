"""Seeded random clusters: a few nodes and workloads, and one to three changes.

Nodes differ in size and pods are large beside them, so that scores seldom tie.
"""

from __future__ import annotations

import copy
import json
import random
from collections.abc import Callable, Sequence
from typing import TypeVar

from cluster import build
from cluster.objects import name_of
from cluster.storage import DISK, LOCAL_PATH
from control_plane import Json
from generate import HOST, ZONE
from written.build import (
    PREFERRED,
    PRIORITY_CLASSES,
    away_from,
    claim,
    mounts,
    node,
    of_app,
    spread,
    storage_class,
    taint,
    volume,
)

T = TypeVar("T")

ZONES = ("east", "west", "north")
APPS = ("web", "db", "cache", "queue", "api", "search", "mail")
KIND_WEIGHTS = {
    "Deployment": 44,
    "StatefulSet": 28,
    "DaemonSet": 13,
    "Job": 7,
    "ReplicaSet": 5,
    "ReplicationController": 3,
}
ROLLING_KINDS = ("Deployment", "StatefulSet", "DaemonSet")
CLASSES = {
    "disk": storage_class("disk", DISK),
    "local-path": storage_class("local-path", LOCAL_PATH),
    "local": storage_class("local"),
    "manual": storage_class("manual", volumeBindingMode="Immediate"),
}
DEDICATED, MAINTENANCE = "dedicated", "maintenance"


class Maker:
    def __init__(self, release: str, seed: int) -> None:
        self.random = random.Random(f"cluster/{release}/{seed}")
        self.unused_apps = self.random.sample(APPS, len(APPS))
        self.has_priorities, self.has_quota = self.odds(0.2), self.odds(0.25)
        self.has_limit_range = self.odds(0.18)
        self.nodes = self.make_nodes()
        self.storage: list[Json] = []
        self.budgets: list[Json] = []
        self.bare_pods = self.make_bare_pods() if self.odds(0.2) else []
        count = self.one([1, 2, 2, 3, 3, 4])
        self.workloads = [self.make_workload(count) for _ in range(count)]
        self.quota = self.make_quota() if self.has_quota else None
        self.changes: list[Json] = []
        self.cordoned: list[str] = []
        self.has_outage = False

    def odds(self, chance: float) -> bool:
        return self.random.random() < chance

    def one(self, options: Sequence[T]) -> T:
        return self.random.choice(options)

    def weighted(self, weights: dict[T, int]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def node_name(self) -> str:
        return name_of(self.one(self.nodes))

    def make_nodes(self) -> list[Json]:
        count, zones = self.one([3, 3, 4, 4, 5]), ZONES[: self.one([2, 3, 3])]
        cpus = self.random.sample(["2900m", "3700m", "4600m", "5900m", "7300m", "9400m"], count)
        memories = self.random.sample([7, 9, 12, 15, 19, 26], count)
        nodes = []
        for n, (cpu, memory) in enumerate(zip(cpus, memories)):
            pool = {"pool": "general" if n == 0 or self.odds(0.6) else "batch"}
            spec = {"taints": [taint(DEDICATED)]} if n and self.odds(0.08) else {}
            room = {"memory": f"{memory}Gi"}
            nodes.append(node(f"n{n + 1}", cpu, zones[n % len(zones)], pool, room, **spec))
        return nodes

    def make_bare_pods(self) -> list[Json]:
        size = {"cpu": "500m", "memory": "512Mi"}
        hosts = map(name_of, self.random.sample(self.nodes, self.one([1, 2, 3])))
        if self.odds(0.5):
            self.budgets.append(self.make_budget("lone", "lone", 2))
        return [build.bare(f"lone-{on}", on, "lone", build.asking(size, size)) for on in hosts]

    def resources(self, millis: int) -> Json:
        requests = {"cpu": f"{millis}m", "memory": f"{self.one([384, 700, 1100, 1700, 2300])}Mi"}
        if self.has_limit_range and self.odds(0.3):
            return {}
        if self.odds(0.75 if self.has_quota or self.has_limit_range else 0.2):
            return {"requests": requests, "limits": {"cpu": f"{millis * self.one([1, 2])}m"}}
        return {"requests": requests}

    def placement(self, app: str) -> Json:
        spec: Json = {}
        if self.odds(0.4):
            when = "DoNotSchedule" if self.odds(0.8) else "ScheduleAnyway"
            rule = spread(app, self.one([ZONE, ZONE, HOST]), when, maxSkew=self.one([1, 1, 1, 2]))
            if self.odds(0.35):
                rule["nodeTaintsPolicy"] = self.one(["Honor", "Honor", "Ignore"])
            if self.odds(0.15):
                rule["matchLabelKeys"] = ["pod-template-hash"]
            spec["topologySpreadConstraints"] = [rule]
        if self.odds(0.25):
            spec["affinity"] = away_from(app, self.one([HOST, HOST, HOST, ZONE]))
        elif self.odds(0.12):
            term = {"labelSelector": of_app(app), "topologyKey": HOST}
            soft = [{"weight": 50, "podAffinityTerm": term}]
            spec["affinity"] = {"podAntiAffinity": {PREFERRED: soft}}
        return spec

    def tolerations(self) -> list[Json]:
        chances = (
            (0.2, build.tolerating(DEDICATED)),
            (0.2, build.tolerating(MAINTENANCE, self.one([None, 2]))),
            (0.05, build.tolerating("node.kubernetes.io/unreachable") | {"effect": "NoExecute"}),
        )
        return [toleration for chance, toleration in chances if self.odds(chance)]

    def storage_class(self) -> str:
        """A class that exists, with hand-made volumes of distinct sizes if it provisions none."""
        name = self.weighted({"disk": 5, "local-path": 2, "local": 2, "manual": 2})
        if CLASSES[name] not in self.storage:
            self.storage.append(CLASSES[name])
            sizes = self.random.sample(range(1, 12), self.one([3, 4, 5]))
            for size in sizes if name in ("local", "manual") else []:
                on = self.node_name() if name == "local" or self.odds(0.6) else ""
                made = volume(f"{name}-{size}", on, f"{size}Gi", storageClassName=name)
                self.storage.append({k: v for k, v in made.items() if k != "status"})
        return name

    def make_pod(self, kind: str, app: str, millis: int) -> Json:
        spec = build.pod_spec() | ({} if kind == "DaemonSet" else self.placement(app))
        spec["containers"][0]["resources"] = self.resources(millis)
        if self.odds(0.15):
            spec["nodeSelector"] = {"pool": "general"}
        if tolerations := self.tolerations():
            spec["tolerations"] = tolerations
        if self.has_priorities and self.odds(0.75):
            spec["priorityClassName"] = self.one(["low", "mid", "high"])
        if kind != "DaemonSet" and self.odds(0.08):
            spec["volumes"] = build.ephemeral(self.storage_class(), "2Gi")
        elif kind == "Deployment" and not self.has_quota and self.odds(0.1):
            self.storage.append(claim(f"{app}-files", self.storage_class(), "2Gi"))
            spec["volumes"] = mounts(f"{app}-files")
        return spec

    def strategy(self, kind: str) -> Json:
        options: list[Json] = [{}]
        if kind == "Deployment":
            pairs = ((0, 1), (1, 0), (1, 1), (2, 0), ("50%", "50%"), ("100%", 0), (0, "34%"))
            strategies = [build.rolling(maxSurge=s, maxUnavailable=u) for s, u in pairs]
            options = [{}] * 5 + [{"strategy": s} for s in [*strategies, {"type": "Recreate"}]]
        elif kind in ROLLING_KINDS:
            strategies = [{"type": "OnDelete"}, {"type": "RollingUpdate"}]
            if kind == "StatefulSet":
                strategies += [build.rolling(partition=1)]
            else:
                strategies += [build.rolling(maxUnavailable=n) for n in (2, "50%")]
                strategies += [build.rolling(maxSurge=1, maxUnavailable=0)]
            options = [{}] * 4 + [{"updateStrategy": s} for s in strategies]
        return self.one(options)

    def make_workload(self, among: int) -> Json:
        kind, app = self.weighted(KIND_WEIGHTS), self.unused_apps.pop()
        counts = {"Job": [1, 1, 2], "StatefulSet": [1, 2, 3, 3]}.get(kind, [1, 2, 3, 3, 4, 5])
        count = None if kind == "DaemonSet" else self.one(counts)
        sizes = [1100, 1600, 2100, 2700] if among < 3 else [600, 900, 1300, 1900]
        millis = self.one(sizes if count else [300, 500, 900])
        rest = dict(self.strategy(kind))
        if kind == "StatefulSet" and self.odds(0.6):
            rest["volumeClaimTemplates"] = build.claim_templates(self.storage_class(), "2Gi")
        if kind == "StatefulSet" and self.odds(0.25):
            rest["podManagementPolicy"] = "Parallel"
        if kind == "Job" and self.odds(0.25):
            rest["suspend"] = True
        if self.odds(0.55 if kind not in ("DaemonSet", "Job") else 0.1):
            self.budgets.append(self.make_budget(app, app, count or 2))
            if self.odds(0.08):
                self.budgets.append(self.make_budget(f"{app}-too", app, count or 2))
        return build.workload(kind, app, count, self.make_pod(kind, app, millis), **rest)

    def make_budget(self, name: str, app: str, count: int) -> Json:
        least = [1, max(count - 1, 1), count, "50%", "67%", "100%"]
        most = [0, 1, 1, 1, 2, "25%", "50%"]
        key, values = self.one([("minAvailable", least), ("maxUnavailable", most)])
        spec = {key: self.one(values)}
        if self.odds(0.2):
            spec["unhealthyPodEvictionPolicy"] = self.one(["AlwaysAllow", "IfHealthyBudget"])
        return build.budget(name, app, **spec)

    def make_quota(self) -> Json:
        """About what the workloads need, and never less than the bare pods do."""
        pods, requested, limited = 0, 0, 0
        for one in self.workloads:
            count = one["spec"].get("replicas", one["spec"].get("parallelism", len(self.nodes)))
            resources = one["spec"]["template"]["spec"]["containers"][0]["resources"]
            request = resources.get("requests", {}).get("cpu", "700m")
            pods += count
            requested += count * int(request[:-1])
            limited += count * int(resources.get("limits", {}).get("cpu", request)[:-1])
        share, held = self.one([0.8, 1, 1, 1.15, 1.5]), len(self.bare_pods)
        limits = {
            "pods": str(held + max(1, round(pods * share))),
            "count/pods": str(held + max(1, round(pods * share))),
            "requests.cpu": f"{held * 500 + round(requested * share)}m",
            "limits.cpu": f"{held * 500 + round(limited * share)}m",
        }
        hard = {key: limits[key] for key in self.random.sample(list(limits), self.one([1, 1, 2]))}
        if self.storage and self.odds(0.5):
            hard |= self.one([{"requests.storage": "5Gi"}, {"persistentvolumeclaims": "3"}])
        return build.quota(hard)

    def make_limit_range(self) -> Json:
        limits: Json = {"defaultRequest": {"cpu": "700m", "memory": "900Mi"}}
        limits |= self.one(
            [
                {"default": {"cpu": "1500m"}},
                {"default": {"cpu": "3"}},
                {"max": {"cpu": "3"}},
                {"max": {"cpu": "4"}, "min": {"cpu": "400m"}},
            ]
        )
        return build.limit_range(**limits)

    def drain(self) -> Json | None:
        names = [name_of(n) for n in self.nodes if name_of(n) not in self.cordoned]
        chosen = self.random.sample(names, min(len(names), self.one([1, 1, 1, 2])))
        self.cordoned += chosen
        return build.drain(*chosen) if chosen else None

    def cordon(self) -> Json | None:
        self.cordoned.append(self.node_name())
        return {"cordon": self.cordoned[-1]}

    def uncordon(self) -> Json | None:
        return {"uncordon": self.cordoned.pop(0)} if self.cordoned else None

    def fail_zone(self) -> Json | None:
        if self.has_outage:
            return None
        self.has_outage = True
        return build.fail_zone(self.one(self.nodes)["metadata"]["labels"][ZONE])

    def set_condition(self) -> Json | None:
        if self.has_outage:
            return None
        self.has_outage = True
        statuses = [{"Ready": "False"}] * 2 + [{"DiskPressure": "True"}, {"MemoryPressure": "True"}]
        return build.set_conditions(self.node_name(), **self.one(statuses))

    def set_taints(self) -> Json | None:
        # The patch replaces the list, and would race with the controller that adds to it.
        if self.has_outage:
            return None
        # A NoExecute taint comes with its NoSchedule twin, or evicted pods could return for ever.
        evicting = [taint(MAINTENANCE, "NoExecute"), taint(MAINTENANCE)]
        taints = self.one([evicting, evicting, evicting, [taint(DEDICATED)]])
        return build.set_taints(self.node_name(), *taints)

    def relabel(self) -> Json | None:
        return build.set_labels(self.node_name(), {"pool": self.one(["batch", None])})

    def add_node(self) -> Json | None:
        if not self.changes:
            return None
        name, zone = f"new{len(self.changes)}", self.one(ZONES)
        self.nodes.append(node(name, "6600m", zone, {"pool": "general"}, {"memory": "17Gi"}))
        return build.apply(self.nodes[-1])

    def delete_node(self) -> Json | None:
        if self.changes:
            return None
        gone = self.nodes.pop(self.random.randrange(len(self.nodes)))
        self.has_outage = True
        return build.delete(gone)

    def delete_pod(self) -> Json | None:
        """Only a pod that is sure to exist."""
        names = [] if self.changes else [name_of(pod) for pod in self.bare_pods]
        if not (self.has_quota or self.has_limit_range):
            names += [f"{name_of(w)}-0" for w in self.workloads if w["kind"] == "StatefulSet"]
        return build.delete(build.bare(self.one(names))) if names else None

    def edit_template(self, spec: Json) -> None:
        main = spec["containers"][0]
        edit = self.weighted({"image": 5, "env": 2, "requests": 5, "selector": 2, "toleration": 1})
        if edit == "image":
            main["image"] += "1"
        elif edit == "env":
            main["env"] = [{"name": "RELEASE", "value": str(len(self.changes))}]
        elif edit == "requests":
            main["resources"] = self.resources(self.one([800, 2400, 3300, 4400, 6100, 12000]))
        elif edit == "selector" and not spec.pop("nodeSelector", None):
            spec["nodeSelector"] = {"pool": self.one(["general", "batch", "gpu"])}
        elif edit == "toleration" and not spec.pop("tolerations", None):
            spec["tolerations"] = [build.tolerating(DEDICATED)]

    def roll_out(self) -> Json | None:
        candidates = [w for w in self.workloads if w["kind"] in ROLLING_KINDS]
        if not candidates:
            return None
        subject = self.one(candidates)
        self.edit_template(subject["spec"]["template"]["spec"])
        if "replicas" in subject["spec"] and self.odds(0.12):
            subject["spec"]["replicas"] += 1
        return build.apply(subject)

    def scale(self) -> Json | None:
        subject = self.one(self.workloads)
        spec = subject["spec"]
        if subject["kind"] == "Job":
            spec["suspend"] = not spec.get("suspend")
            return build.patch(subject, suspend=spec["suspend"])
        if "replicas" not in spec:
            return None
        replicas = max(1, spec["replicas"] + self.one([-1, 1, 2, 3, 4]))
        if self.odds(0.5):
            return build.patch(subject, replicas=replicas)
        spec["replicas"] = replicas
        return build.apply(subject)

    def add_workload(self) -> Json | None:
        """Its volumes and budget join the objects that are there from the start."""
        self.workloads.append(self.make_workload(1))
        return build.apply(self.workloads[-1])

    def change_budget(self) -> Json | None:
        if not self.budgets or not self.cordoned:
            return None
        subject = self.one(self.budgets)
        if any(step == build.delete(subject) for step in self.changes) or self.odds(0.6):
            app = subject["spec"]["selector"]["matchLabels"]["app"]
            return build.apply(self.make_budget(name_of(subject), app, 2))
        return build.delete(subject)

    def change_quota(self) -> Json | None:
        return build.apply(self.make_quota()) if self.has_quota else None

    def make_changes(self) -> None:
        weights: dict[Callable[[], Json | None], int] = {
            self.drain: 50,
            self.roll_out: 45,
            self.fail_zone: 24,
            self.scale: 16,
            self.set_taints: 14,
            self.uncordon: 14,
            self.change_budget: 14,
            self.change_quota: 12,
            self.add_workload: 10,
            self.set_condition: 9,
            self.delete_pod: 8,
            self.cordon: 7,
            self.add_node: 7,
            self.relabel: 4,
            self.delete_node: 3,
        }
        count = self.one([1, 1, 2, 2, 3])
        while len(self.changes) < count:
            if step := self.weighted(weights)():
                self.changes.append(copy.deepcopy(step))

    def case(self) -> Json:
        nodes, setup = list(self.nodes), copy.deepcopy(self.workloads)
        self.make_changes()
        order = ("StorageClass", "PersistentVolume", "PersistentVolumeClaim")
        objects = nodes + (PRIORITY_CLASSES[:3] if self.has_priorities else [])
        objects += sorted(self.storage, key=lambda one: order.index(one["kind"])) + self.budgets
        objects += [self.quota] if self.quota else []
        objects += [self.make_limit_range()] if self.has_limit_range else []
        return build.scenario(objects + self.bare_pods, setup, *self.changes)


def generate_cluster(release: str, seed: int) -> Json:
    case = {"id": f"random-{release}-{seed}", "release": release} | Maker(release, seed).case()
    unshared: Json = json.loads(json.dumps(case))
    return unshared
