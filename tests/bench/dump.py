"""Print a made-up cluster as `kubectl get ... -A -o json` or `-o yaml` would.

Nodes are in five pools and three zones. Pods belong to one DaemonSet and to Deployments of about
50 replicas, which want no more and no fewer. Of the pending pods, one in twenty is too big, one
in twenty lacks a toleration, one in twenty selects no node, one must preempt, and the rest fit.
Nodes grow when there are more than 30 pods to each. The same arguments give the same text.
"""

from __future__ import annotations

import argparse
import random
import sys
from collections.abc import Iterator
from itertools import cycle, islice

import dump_objects as objects
from control_plane import Json
from dump_objects import POOL, App, Pool
from generate import GPU, HOST, ZONE
from kubectl_text import FORMATS, Format

POOLS = [
    Pool("gpu", 0.02, cores=32, gibibytes=256, tainted=True, gpus=4),
    Pool("spot", 0.13, cores=16, gibibytes=64, tainted=True),
    Pool("memory", 0.15, cores=16, gibibytes=128),
    Pool("compute", 0.2, cores=32, gibibytes=64),
    Pool("general", 0.5, cores=16, gibibytes=64),
]
ROLES = ["api", "web", "worker", "cache", "search", "billing", "ingest", "auth"]
SMALL = {"cpu": "50m", "memory": "64Mi"}
MIN_NODES = 50
STUCK_ONE_IN = 20
SUFFIX_LETTERS = "bcdfghjklmnpqrstvwxz2456789"


def stuck_pods(pending: int) -> int:
    """How many of the pending pods no node can take."""
    return pending // STUCK_ONE_IN * 3


def only_on(pool: Pool) -> Json:
    toleration = {"effect": "NoSchedule", "key": "dedicated", "value": pool.name}
    tolerations = {"tolerations": [toleration | {"operator": "Equal"}]} if pool.tainted else {}
    return {"nodeSelector": {POOL: pool.name}} | tolerations


class Cluster:
    """Which pods run where. Small enough to hold, unlike the text."""

    def __init__(self, nodes: int, pods: int, pending: int, seed: int) -> None:
        self.random = random.Random(seed)
        self.size = max(1, -(-pods // (nodes * 30)))
        self.pools = [pool for pool in POOLS for _ in range(int(nodes * pool.share))]
        self.pools += POOLS[-1:] * (nodes - len(self.pools))
        self.names = [f"{pool.name}-{index:05}" for index, pool in enumerate(self.pools)]
        self.teams = [f"team-{index}" for index in range(1 + pods // 1500)]
        self.apps: list[App] = []
        self.add_agents()
        self.add_stuck(pending)
        fitting = pending - sum(app.pending for app in self.apps)
        running = pods - pending - sum(len(app.nodes) for app in self.apps)
        if running < len(POOLS) * 2:
            raise SystemExit(f"--pods must be at least {pods - running + len(POOLS) * 2}")
        deployments = self.add_deployments(running)
        # An app that keeps to one pod a node might have no node left.
        growing = [app for app in deployments if "affinity" not in app.rules] or deployments
        for app in self.random.choices(growing, k=fitting):
            app.pending += 1

    def members(self, pool: Pool) -> list[int]:
        return [index for index, its in enumerate(self.pools) if its is pool]

    def add_agents(self) -> None:
        everywhere = {"tolerations": [{"operator": "Exists"}]}
        agent = App("node-agent", "kube-system", SMALL, "critical", everywhere, kind="DaemonSet")
        agent.nodes = list(range(len(self.names)))
        # Every GPU is taken, so that a pod which wants one must preempt.
        trainer = App("trainer", "research", SMALL | {GPU: "1"}, "batch", only_on(POOLS[0]))
        trainer.nodes = self.members(POOLS[0]) * POOLS[0].gpus
        self.apps += [agent, trainer]

    def add_stuck(self, pending: int) -> None:
        if pending:
            rules = only_on(POOLS[0])
            wants = SMALL | {GPU: "1"}
            self.apps.append(App("preemptor", "research", wants, "critical", rules, pending=1))
        causes: list[tuple[str, dict[str, str], Json]] = [
            ("too-big", SMALL | {"cpu": str(64 * self.size)}, {}),
            ("untolerated", SMALL, {"nodeSelector": {POOL: "spot"}}),
            ("unmatched", SMALL, {"nodeSelector": {POOL: "arm"}}),
        ]
        if each := pending // STUCK_ONE_IN:
            for name, requests, rules in causes:
                self.apps.append(App(name, "research", requests, rules=rules, pending=each))

    def add_deployments(self, pods: int) -> list[App]:
        """Pods are dealt to a pool's nodes in turn, which spreads them and overfills none."""
        first, nodes_left = len(self.apps), len(self.names) - len(self.members(POOLS[0]))
        for pool in POOLS[1:]:
            members = self.members(pool)
            left = pods * len(members) // nodes_left
            pods, nodes_left = pods - left, nodes_left - len(members)
            turns = cycle(members)
            while left:
                replicas = min(left, self.random.choice([2, 3, 6, 12, 24, 40, 60, 100, 200]))
                left -= replicas
                app = self.deployment(pool, may_repel=replicas <= len(members))
                app.nodes = list(islice(turns, replicas))
                self.apps.append(app)
        return self.apps[first:]

    def deployment(self, pool: Pool, may_repel: bool) -> App:
        one = self.random.choice
        name = f"{one(ROLES)}-{len(self.apps)}"
        requests = {"cpu": f"{one([50, 100, 250, 400])}m", "memory": f"{one([128, 256, 900])}Mi"}
        rules = {} if pool is POOLS[-1] else only_on(pool)
        peers = {"labelSelector": {"matchLabels": {"app": name}}}
        apart = peers | {"topologyKey": HOST}
        chance = self.random.random()
        if chance < 0.2:
            policy = one(["DoNotSchedule", "ScheduleAnyway"])
            spread = peers | {"maxSkew": 2, "topologyKey": ZONE, "whenUnsatisfiable": policy}
            rules["topologySpreadConstraints"] = [spread]
        elif chance < 0.3:
            terms = [{"podAffinityTerm": apart, "weight": 100}]
            preferred = {"preferredDuringSchedulingIgnoredDuringExecution": terms}
            rules["affinity"] = {"podAntiAffinity": preferred}
        elif chance < 0.35 and may_repel:
            required = {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}
            rules["affinity"] = {"podAntiAffinity": required}
        priority = "batch" if pool.tainted else "standard"
        return App(name, one(self.teams), requests, priority, rules)

    def items(self, form: Format) -> Iterator[str]:
        apps = sorted(self.apps, key=lambda app: (app.namespace, app.name))
        held: list[dict[str, None]] = [{} for _ in self.names]
        for app in apps:
            for index in app.nodes:
                held[index][app.name] = None
        for index, (name, pool) in enumerate(zip(self.names, self.pools)):
            yield form.item(objects.node(name, index, pool, self.size, list(held[index])))
        for name in sorted({"default", *(app.namespace for app in apps)}):
            yield form.item(objects.namespace(name))
        yield from self.pods(apps, form)
        yield from (form.item(objects.service(app, index)) for index, app in enumerate(apps))
        owners = [owner for app in apps for owner in objects.owners(app)]
        yield from map(form.item, sorted(owners, key=lambda owner: owner["kind"]))
        yield from (form.item(objects.budget(app)) for app in apps[::5])
        yield from (form.item(objects.priority_class(name)) for name in objects.PRIORITIES)

    def pods(self, apps: list[App], form: Format) -> Iterator[str]:
        """Each app's pod is printed once and then filled in, which is what makes this fast."""
        serial = 0
        for app in apps:
            for running, nodes in ((True, app.nodes), (False, [0] * app.pending)):
                text = form.item(objects.pod(app, running)) if nodes else ""
                for node in nodes:
                    serial += 1
                    yield text % self.blanks(serial, node)

    def blanks(self, serial: int, node: int) -> dict[str, object]:
        noise = self.random.randbytes(48).hex()
        # A multiplier with no factor in common with 27 scrambles the serials without a clash.
        code, second = serial * 7_654_321, self.random.randrange(86_400)
        return {
            "container": noise[32:],
            "host_ip": objects.address(0, node),
            "ip": objects.address(128, serial),
            "node": self.names[node],
            "suffix": "".join(SUFFIX_LETTERS[code // 27**place % 27] for place in range(5)),
            "time": f"2025-03-02T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}Z",
            "uid": f"{noise[:8]}-{noise[8:12]}-4{noise[13:16]}-a{noise[17:20]}-{noise[20:32]}",
            "version": 1_000_000 + serial,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--pods", type=int, default=150_000, help="the pending ones included")
    parser.add_argument("--pending", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--output", choices=list(FORMATS), default="json")
    args = parser.parse_args()
    if args.nodes < MIN_NODES:
        parser.error(f"--nodes must be at least {MIN_NODES}, for every pool to have one")
    form = FORMATS[args.output]
    form.write(Cluster(args.nodes, args.pods, args.pending, args.seed).items(form), sys.stdout)


if __name__ == "__main__":
    main()
