"""Conditions, cordons, NoExecute taints, outages and deleted nodes."""

from __future__ import annotations

from cluster.build import (
    Cases,
    apart,
    bare,
    budget,
    claim_templates,
    conditions,
    daemon_set,
    delete,
    deployment,
    drain,
    fail_zone,
    job,
    patch,
    pod_spec,
    quota,
    scenario,
    set_conditions,
    set_taints,
    stateful_set,
    three_zones,
    tolerating,
    two_nodes,
)
from cluster.storage import DISK
from control_plane import Json
from written.build import node, spread, storage_class, taint, with_status

UNREACHABLE = "node.kubernetes.io/unreachable"
EVICTING = taint("maintenance", "NoExecute")


def node_conditions() -> Cases:
    before, after = (
        [deployment("old", 1), daemon_set("old-agent", pod_spec("100m"))],
        [
            deployment("new", 1),
            daemon_set("new-agent", pod_spec("100m")),
            deployment(
                "best-effort", 1, pod_spec("", nodeSelector={"kubernetes.io/hostname": "a"})
            ),
        ],
    )
    for name, statuses in (
        ("not-ready", {"Ready": "False"}),
        ("unknown", {"Ready": "Unknown"}),
        ("memory-pressure", {"MemoryPressure": "True"}),
        ("disk-pressure", {"DiskPressure": "True"}),
        ("pid-pressure", {"PIDPressure": "True"}),
        ("network-unavailable", {"NetworkUnavailable": "True"}),
    ):
        falls = set_conditions("a", **statuses)
        yield f"condition-{name}", scenario(two_nodes(), before, falls, *after)
        back = set_conditions("a")
        yield (
            f"condition-{name}-and-back",
            scenario(two_nodes(), [before[0], falls], back, after[0]),
        )
    odd = set_conditions("a", DiskPressure="Unknown", KernelDeadlock="True")
    yield "condition-without-taint", scenario(two_nodes(), [], odd, after[0])
    typed = [
        with_status(node("a", "16"), conditions=conditions(Ready="False")),
        with_status(node("b", "16"), conditions=conditions(DiskPressure="True")),
        node("c", "2"),
    ]
    yield "node-conditions", scenario(typed, [], bare("web"))
    stale = [taint(f"node.kubernetes.io/{key}") for key in ("disk-pressure", "unschedulable")]
    stale += [taint(UNREACHABLE), taint(UNREACHABLE, "NoExecute")]
    nodes = [node("a", "16", taints=stale), node("b", "2")]
    yield "taints-without-conditions", scenario(nodes, [], after[0])
    both_fall = [set_conditions(name, Ready="False") for name in "ab"]
    lasting = pod_spec(tolerations=[tolerating("node.kubernetes.io/not-ready", 5)])
    yield "all-not-ready", scenario(two_nodes(), [deployment("web", 2)], *reversed(both_fall))
    yield (
        "all-not-ready-in-turn",
        scenario(two_nodes(), [deployment("web", 1, lasting)], *both_fall),
    )
    down = [with_status(one, conditions=conditions(Ready="False")) for one in two_nodes()]
    yield "all-not-ready-from-the-start", scenario([*down, bare("lone", "a")], [], *after)
    one_zone = [node(name, cpu, "east") for name, cpu in zip("abcd", ("16", "2", "3", "4"))]
    most_fall = [set_conditions(name, Ready="False") for name in "bca"]
    yield "most-of-a-zone-not-ready", scenario(one_zone, [deployment("web", 1)], *most_fall)


def cordons() -> Cases:
    old, new = deployment("old", 1), deployment("new", 4)
    cordon, uncordon = {"cordon": "a"}, {"uncordon": "a"}
    yield "cordon", scenario(two_nodes(), [old], cordon, daemon_set("agent", pod_spec("")), new)
    yield "cordon-and-back", scenario(two_nodes(), [old, cordon, new], uncordon)
    tolerant = pod_spec(tolerations=[tolerating("node.kubernetes.io/unschedulable")])
    yield "cordon-tolerated", scenario(two_nodes(), [], cordon, deployment("web", 1, tolerant))
    typed = [node("a", "16", unschedulable=True), node("b", "3")]
    yield "cordon-typed", scenario(typed, [], new)
    yield (
        "cordon-then-taints-replaced",
        scenario(two_nodes(), [cordon], set_taints("a", taint("x")), new),
    )


def no_execute() -> Cases:
    def web(*tolerations: Json) -> Json:
        return deployment("web", 2, pod_spec(tolerations=list(tolerations)))

    tainted, cleared = set_taints("a", EVICTING), set_taints("a")
    closed = set_taints("a", EVICTING, taint("maintenance"))
    briefly = tolerating("maintenance", 2)
    everyone = [stateful_set("db", 1), daemon_set("agent", pod_spec("100m"))]
    yield "noexecute", scenario([*two_nodes(), bare("lone", "a")], everyone, tainted)
    yield "noexecute-and-back", scenario(two_nodes(), [*everyone, tainted], cleared)
    yield "noexecute-tolerated", scenario(two_nodes(), [web(tolerating("maintenance"))], tainted)
    yield "noexecute-for-seconds", scenario(two_nodes(), [web(briefly)], closed)
    yield (
        "noexecute-zero-seconds",
        scenario(two_nodes(), [web(tolerating("maintenance", 0))], closed),
    )
    only_scheduling = tolerating("maintenance") | {"effect": "NoSchedule"}
    yield "noexecute-other-effect", scenario(two_nodes(), [web(only_scheduling)], tainted)
    forever = tolerating("maintenance") | {"effect": "NoExecute"}
    yield "noexecute-forever-first", scenario(two_nodes(), [web(forever, briefly)], closed)
    yield "noexecute-forever-second", scenario(two_nodes(), [web(briefly, forever)], closed)
    second = set_taints("a", EVICTING, taint("other", "NoExecute"))
    yield "noexecute-second-taint", scenario(two_nodes(), [web(forever), tainted], second)
    protected = [*two_nodes(), budget("web", minAvailable=2)]
    yield "noexecute-ignores-budget", scenario(protected, [web()], tainted)
    yield "noexecute-loop-stopped", scenario(two_nodes()[:1], [web(briefly)], closed)
    lone = bare("lone", spec=pod_spec(tolerations=[briefly]))
    yield "noexecute-bare-for-seconds", scenario(two_nodes(), [tainted], lone)
    yield "noexecute-job", scenario(two_nodes(), [job("batch", 1)], tainted)


def outages() -> Cases:
    east = fail_zone("east")
    for name, subject in (
        ("deployment", deployment("web", 2)),
        ("statefulset", stateful_set("web", 2)),
        ("job", job("web", 1)),
        ("job-replaced-when-failed", job("web", 1, podReplacementPolicy="Failed")),
        ("daemonset", daemon_set("web")),
        ("bare", bare("web")),
        ("tolerated", deployment("web", 2, pod_spec(tolerations=[tolerating(UNREACHABLE)]))),
    ):
        objects = [*two_nodes(), budget("web", minAvailable=1)]
        yield f"unreachable-{name}", scenario(objects, [subject], east)
    db, web = stateful_set("db", 1), deployment("web", 2)
    yield "stuck-terminating", scenario(two_nodes(), [db, east], patch(db, replicas=2))
    yield "unreachable-forced-out", scenario(two_nodes(), [db, east], delete(bare("db-0")))
    yield "unreachable-and-back", scenario(two_nodes(), [db, web, east], set_conditions("a"))
    yield "unreachable-drained", scenario(two_nodes(), [web], east, drain("a"))
    stays = deployment("web", 2, pod_spec(tolerations=[tolerating(UNREACHABLE)]))
    guarded = [*two_nodes(), budget("web", minAvailable=1)]
    yield "unreachable-drained-under-budget", scenario(guarded, [stays], east, drain("a"))
    yield (
        "unreachable-and-empty-drained",
        scenario(two_nodes(), [db], fail_zone("west"), drain("b")),
    )
    for name, hard in (("pods", {"pods": "2"}), ("count-pods", {"count/pods": "2"})):
        yield f"unreachable-quota-{name}", scenario([*two_nodes(), quota(hard)], [web], east)
    recreated = deployment("web", 1, strategy={"type": "Recreate"})
    newer = patch(recreated, template={"metadata": {"annotations": {"release": "two"}}})
    yield "unreachable-recreate", scenario(two_nodes(), [recreated], east, newer)
    agent = daemon_set("web")
    newer = patch(agent, template={"metadata": {"annotations": {"release": "two"}}})
    yield "unreachable-daemonset-rollout", scenario(three_zones(), [agent], east, newer)
    for name, policy in (("", {}), ("-honor", {"nodeTaintsPolicy": "Honor"})):
        even = pod_spec(topologySpreadConstraints=[spread("web", **policy)])
        north = fail_zone("north")
        yield f"lose-zone{name}", scenario(three_zones(), [deployment("web", 3, even)], north)
    yield (
        "lose-zone-anti-affinity",
        scenario(three_zones(), [deployment("web", 3, apart("web"))], east),
    )
    zonal = [*two_nodes(), storage_class("disk", DISK)]
    with_disk = stateful_set("db", 1, volumeClaimTemplates=claim_templates("disk"))
    yield "lose-zone-with-disk", scenario(zonal, [with_disk], east, delete(bare("db-0")))
    gone = taint("node.kubernetes.io/out-of-service", "NoExecute")
    marked = set_taints("a", taint(UNREACHABLE), taint(UNREACHABLE, "NoExecute"), gone)
    yield "out-of-service", scenario(two_nodes(), [db, east], marked)


def deleted_nodes() -> Cases:
    even = deployment("web", 3, pod_spec(topologySpreadConstraints=[spread("web")]))
    objects = [*three_zones(), bare("lone", "c"), budget("web", minAvailable=3)]
    yield (
        "node-deleted",
        scenario(objects, [even, daemon_set("agent", pod_spec(""))], delete(node("c"))),
    )
    steps = [stateful_set("db", 1), fail_zone("east")]
    yield "node-deleted-when-unreachable", scenario(two_nodes(), steps, delete(node("a")))


def cases() -> Cases:
    for group in (node_conditions, cordons, no_execute, outages, deleted_nodes):
        yield from group()
