"""Drains, and the status and effect of PodDisruptionBudgets."""

from __future__ import annotations

from cluster.build import (
    Cases,
    apart,
    bare,
    budget,
    daemon_set,
    delete,
    deployment,
    drain,
    edited,
    job,
    make_unready,
    patch,
    pod_spec,
    scenario,
    stateful_set,
    three_zones,
    two_nodes,
    workload,
)
from control_plane import Json
from written.build import PRIORITY_CLASSES, node, spread, with_status


def drains() -> Cases:
    nodes = three_zones()
    lone = [bare(f"db-{n}", n, "db", apart("db")) for n in "abc"]
    two_up = budget("db", minAvailable=2)
    yield "drain-blocked-by-budget-bare", scenario([*nodes, two_up, *lone], [], drain("a", "b"))
    for kind in ("Deployment", "StatefulSet"):
        db = workload(kind, "db", 3, apart("db"))
        name = f"drain-blocked-by-budget-{kind.lower()}"
        yield name, scenario([*nodes, two_up], [db], drain("a", "b"))
    db, guarded = deployment("db", 3, apart("db")), [*nodes, two_up]
    yield "drain-twice", scenario(guarded, [db], drain("a"), drain("b"))
    yield (
        "drain-freed-by-uncordon",
        scenario(guarded, [db], drain("a"), drain("b"), {"uncordon": "a"}),
    )
    yield (
        "drain-freed-by-new-node",
        scenario(guarded, [db], drain("a", "b"), node("d", "5", "east")),
    )
    honor = pod_spec(topologySpreadConstraints=[spread("web", nodeTaintsPolicy="Honor")])
    lone = [bare(f"web-{n}", n, "web", honor) for n in "ab"]
    yield "drain-honor-bare", scenario([*two_nodes(), *lone], [], drain("b"))
    yield "drain-honor", scenario(two_nodes(), [deployment("web", 2, honor)], drain("b"))
    ignore = pod_spec(topologySpreadConstraints=[spread("web")])
    yield "drain-ignore", scenario(two_nodes(), [deployment("web", 2, ignore)], drain("b"))
    one, one_up = deployment("web", 1), budget("web", minAvailable=1)
    alone = [*nodes, one_up]
    yield "drain-one-replica", scenario(alone, [one], drain("a"))
    yield "drain-freed-by-scaling", scenario(alone, [one], drain("a"), patch(one, replicas=2))
    yield "drain-freed-by-deleted-budget", scenario(alone, [one], drain("a"), delete(one_up))
    looser = budget("web", maxUnavailable=1)
    yield "drain-freed-by-applied-budget", scenario(nodes, [one_up, one], drain("a"), looser)
    later = [*alone, bare("beside", "a"), bare("later", "b")]
    yield "drain-stops-at-first-node", scenario(later, [one], drain("a", "b"))
    packed = [{"cordon": "b"}, deployment("web", 3), {"uncordon": "b"}]
    yield "drain-one-at-a-time", scenario([*two_nodes(), looser], packed, drain("a"))
    packed[1] = deployment("web", 5)
    yield "drain-runs-out-of-room", scenario([*two_nodes(), looser], packed, drain("a"))
    agent = daemon_set("agent", pod_spec("100m"))
    yield "drain-leaves-daemonset", scenario(two_nodes(), [agent, one], drain("a"))
    yield "drain-every-node", scenario(two_nodes(), [one], drain("a", "b"))
    yield "drain-job", scenario(two_nodes(), [job("batch", 1)], drain("a"))
    yield (
        "drain-job-no-retries",
        scenario(two_nodes(), [job("batch", 1, backoffLimit=0)], drain("a")),
    )
    rule = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}
    forgiving = job("batch", 1, backoffLimit=0, podFailurePolicy={"rules": [rule]})
    yield "drain-job-ignoring-disruption", scenario(two_nodes(), [forgiving], drain("a"))
    anywhere = deployment("web", 1, pod_spec(tolerations=[{"operator": "Exists"}]))
    yield "drain-tolerates-everything", scenario(two_nodes(), [anywhere], drain("a"))
    twice = [*nodes, looser, budget("also", "web", minAvailable=0), bare("later", "b")]
    yield "drain-two-budgets", scenario(twice, [one], drain("a", "b"))


def unhealthy_pods() -> Cases:
    nodes, db = three_zones(), stateful_set("db", 3, apart("db"))
    for name, spec in (
        ("budget-met", {"minAvailable": 2}),
        ("budget-missed", {"minAvailable": 3}),
        ("always-allow", {"minAvailable": 3, "unhealthyPodEvictionPolicy": "AlwaysAllow"}),
    ):
        objects = [*nodes, budget("db", "db", **spec)]
        yield f"drain-unready-{name}", scenario(objects, [db, make_unready("db-0")], drain("a"))
    one_down = [*nodes, budget("db", maxUnavailable=1)]
    yield "drain-beside-unready", scenario(one_down, [db, make_unready("db-1")], drain("a"))
    four = deployment("db", 4, apart("db"))
    yield "drain-beside-pending", scenario(one_down, [four], drain("a"))
    starting = with_status(bare("web", "a"), phase="Pending")
    objects = [*nodes, budget("web", minAvailable=1), starting]
    yield "drain-pod-still-starting", scenario(objects, [], drain("a"))
    only = [stateful_set("db", 1), make_unready("db-0")]
    yield "drain-unready-none-desired", scenario(one_down, only, drain("a"))


def statuses() -> Cases:
    nodes = three_zones()
    limits: dict[str, Json] = {
        "min-1": {"minAvailable": 1},
        "min-half": {"minAvailable": "50%"},
        "max-1": {"maxUnavailable": 1},
        "max-third": {"maxUnavailable": "34%"},
        "neither": {},
    }
    all_limits = [budget(name, "web", **spec) for name, spec in limits.items()]
    lone = [bare(f"web-{n}", n, "web") for n in "abc"]
    small = pod_spec("500m")
    yield "budgets-over-bare-pods", scenario([*nodes, *lone], [], *all_limits)
    yield "budgets-over-no-pods", scenario([*nodes, *all_limits], [deployment("other", 1)])
    mixed = [*nodes, *all_limits, lone[0]]
    yield "budgets-over-bare-and-owned", scenario(mixed, [], deployment("web", 3, small))
    for kind in (
        "Deployment",
        "StatefulSet",
        "ReplicaSet",
        "ReplicationController",
        "DaemonSet",
        "Job",
    ):
        subject = workload(kind, "web", None if kind == "DaemonSet" else 3, apart("web"))
        yield f"budgets-over-{kind.lower()}", scenario(nodes, [subject], *all_limits)
    web = deployment("web", 3, apart("web"))
    too_big = edited(web, resources={"requests": {"cpu": "99"}})
    yield "budgets-in-stuck-rollout", scenario([*nodes, *all_limits], [web], too_big)
    stalled = stateful_set("web", 5, apart("web"))
    yield "budgets-over-stalled-statefulset", scenario([*nodes, *all_limits], [], stalled)
    for name in ("min-1", "max-1"):
        guard = budget("web", "web", **limits[name])
        yield f"drain-bare-{name}", scenario([*nodes, *lone, guard], [], drain("a"))
        yield f"drain-job-{name}", scenario(nodes, [job("web", 2, apart("web")), guard], drain("a"))
    pair = [deployment("web", 2, small), stateful_set("db", 1)]
    for name, selector in (("empty", {}), ("no", None)):
        guard = budget("all", selector=selector, maxUnavailable=0)
        yield f"budget-{name}-selector", scenario([*nodes, guard], pair, drain("a"))


def preemption() -> Cases:
    objects = [*PRIORITY_CLASSES, *(node(name, "1") for name in "abc")]
    objects += [bare(f"web-{n}", n, "web", pod_spec(priorityClassName="low")) for n in "ab"]
    objects += [bare("other", "c", spec=pod_spec(priorityClassName="mid"))]
    urgent = bare("urgent", spec=pod_spec(priorityClassName="high"))
    yield "pdb-bare-pods", scenario([*objects, budget("web", maxUnavailable=1)], [], urgent)
    zeros = {"currentHealthy": 0, "desiredHealthy": 0, "disruptionsAllowed": 0, "expectedPods": 0}
    dry_run = with_status(budget("web", minAvailable=1), **zeros)
    yield "pdb-dry-run-status", scenario([*objects, dry_run], [], urgent)


def cases() -> Cases:
    for group in (drains, unhealthy_pods, statuses, preemption):
        yield from group()
