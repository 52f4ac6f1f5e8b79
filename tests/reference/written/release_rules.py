"""A case for each rule that differs between releases and that the random families seldom meet.

The family is recorded on every release, which fixes where each rule begins and ends.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from control_plane import Json
from generate import DRIVER, HOST, ZONE, term
from written import named_cases
from written.build import (
    PRIORITY_CLASSES,
    REQUIRED,
    away_from,
    bound_pair,
    budget,
    config,
    container,
    create,
    csi_node,
    delete,
    mounts,
    node,
    of_app,
    on_nodes,
    on_port,
    patch,
    pod,
    probes,
    running,
    spread,
    stub,
    taint,
    three_nodes,
    timeline,
    with_meta,
)
from written.requeue_events import asking
from written.waiting import HOLDER, URL, relabel, single_cause_situations, situations

# Cases of other families, each with the first release on which it can be recorded.
BORROWED = {
    "config-edges": {
        "DynamicResources-at-multiPoint": 25,
        "DynamicResources-at-preBind": 25,
        "DynamicResources-at-preScore": 25,
        "DynamicResources-at-postBind": 25,
        "DynamicResources-empty": 25,
        "EBSLimits-at-filter": 25,
        "EBSLimits-at-multiPoint": 25,
    },
    "edges": {
        "attach-limit-stale-attachment": 25,
        "fields-absent-or-present": 25,
        "image-names": 25,
        "init-ports": 25,
        "resize-shrinking": 29,
        "sole-use-claim-preempted": 29,
    },
    "partial-profiles": {"VolumeRestrictions-without-preFilter": 25, "no-score-plain": 25},
    "requeue-events": {"cpu-holder-shrinks": 33, "taint-tolerated": 25},
    "timeline-preemption": {
        "own-node-has-terminating-pod": 25,
        "preemptor-deleted": 29,
        "victim-deleted": 29,
    },
    "timeline-sequences": {
        "extender-bind-fails": 25,
        "extender-bind-fails-though-ignorable": 25,
        "moving-start-interrupted": 29,
    },
}
SHORT_BACKOFF = config(podMaxBackoffSeconds=1)
FILTERING = [{"urlPrefix": URL, "filterVerb": "filter"}]
BROKEN_EXTENDER = stub(URL, filter={"error": "out of order"})


def named(name: str) -> Json:
    return on_nodes({"matchFields": [term("metadata.name", "In", name)]})


def configs() -> Iterator[tuple[str, Json]]:
    sorted_alone = {"queueSort": {"enabled": [{"name": "PrioritySort"}]}}
    shape = {"name": "VolumeBinding", "args": {"shape": [{"utilization": 0, "score": 0}]}}
    sorted_by = [
        {
            "schedulerName": name,
            "plugins": sorted_alone,
            "pluginConfig": [{"name": "PrioritySort", "args": {"by": name}}],
        }
        for name in "ab"
    ]
    for name, profiles in {
        "default-plugins": [{}],
        "queue-sort-args-differ": sorted_by,
        "queue-sorts-differ": [
            {"schedulerName": "a"},
            {"schedulerName": "b", "plugins": sorted_alone},
        ],
        "volume-shape": [{"pluginConfig": [shape]}],
    }.items():
        yield name, probes([], config=config(profiles=profiles))


def newer_fields() -> Iterator[tuple[str, Json]]:
    """An API server that does not know a field, or has its gate off, drops it."""
    peers = [
        with_meta(running(pod(f"web-{n}", "100m"), on), labels={"app": "web", "revision": "old"})
        for n, on in enumerate("aabc")
    ]

    def web(name: str, **spec: Any) -> Json:
        return with_meta(pod(name, **spec), labels={"app": "web", "revision": "new"})

    apart = {"labelSelector": of_app("web"), "topologyKey": HOST, "matchLabelKeys": ["revision"]}
    pods = [
        web("sidecar", initContainers=[container("side", {"cpu": "2"}, restartPolicy="Always")]),
        web("pod-level", resources={"requests": {"cpu": "5"}}),
        web("min-domains", topologySpreadConstraints=[spread("web", minDomains=3)]),
        web("spread-keys", topologySpreadConstraints=[spread("web", matchLabelKeys=["revision"])]),
        web("affinity-keys", affinity={"podAntiAffinity": {REQUIRED: [apart]}}),
    ]
    yield "newer-fields", probes([*three_nodes(), *peers], *pods) | {"dropsUnknownFields": True}
    # The pod's own revision fits only on the cordoned node; the one that it is given fits on a.
    keyed = spread("web", HOST, matchLabelKeys=["revision"])
    waiting = with_meta(
        pod("probe", topologySpreadConstraints=[keyed]), labels=peers[0]["metadata"]["labels"]
    )
    yield (
        "spread-keys-relabelled",
        timeline(
            [node("a"), node("b", unschedulable=True), *peers[:2], waiting],
            relabel(waiting, revision="new"),
            config=SHORT_BACKOFF,
        ),
    )


def narrowing() -> Iterator[tuple[str, Json]]:
    cluster = [*PRIORITY_CLASSES, *three_nodes(), running(pod("batch", "10", rank="low"), "c")]
    yield (
        "narrowed",
        probes(
            [*cluster, *bound_pair("data", "b")],
            pod("too-large", "5", rank="high", affinity=named("a")),
            pod("beside-its-volume", "7", rank="high", volumes=mounts("data")),
            pod("away-from-its-volume", rank="high", affinity=named("a"), volumes=mounts("data")),
        ),
    )


def preemption(minor: int) -> Iterator[tuple[str, Json]]:
    # Each node has one protected victim. Only on a is another victim more important than that one.
    victims = [
        running(pod("protected-low", "2", "web", "low"), "a"),
        running(pod("free-high", "2", rank="high"), "a"),
        running(pod("protected-mid", "4", "web", "mid"), "b"),
    ]
    cluster = [*PRIORITY_CLASSES, node("a"), node("b"), budget(of_app("web"), 0), *victims]
    yield "protected-victim-first", probes(cluster, pod("probe", "4", rank="top"))
    full = [*PRIORITY_CLASSES, node("a"), running(pod("batch", "4", rank="low"), "a")]
    unwatched = {"at": "0s", **relabel(PRIORITY_CLASSES[0], note="x")}
    preemptor = {"pod": pod("probe", rank="high"), "objects": full, "config": None}
    if minor >= 29:  # On 1.25 the answer is a race.
        yield "preemptor-and-no-event", asking(preemptor, unwatched)


def shared_port() -> Iterator[tuple[str, Json]]:
    """A node's ports are a set, so a port is free as soon as any one of its holders leaves."""

    def holder(name: str, rank: str, address: str = "") -> Json:
        ports = [{"containerPort": 80, "hostPort": 80, "hostIP": address}]
        return running(pod(name, rank=rank, containers=[container(ports=ports)]), "a")

    alone, seeker = [*PRIORITY_CLASSES, node("a")], pod("probe", "1", rank="high")
    seeker["spec"]["containers"] = [on_port(80)]
    stays, leaves = holder("stays", "top"), holder("leaves", "low", "0.0.0.0")
    yield "shared-port-preempted", probes([*alone, stays, leaves], seeker)
    yield (
        "shared-port-other-address",
        probes([*alone, stays, holder("leaves", "low", "127.0.0.2")], seeker),
    )
    for name, meanwhile in {
        "holder-deleted": relabel(node("a"), rack="r1"),
        "other-holder-updated": relabel(stays, tier="back"),
    }.items():
        yield (
            f"shared-port-{name}",
            timeline([*alone, stays, leaves], delete(leaves), meanwhile, create(seeker)),
        )


def wakeups() -> Iterator[tuple[str, Json]]:
    """Each pod is kept off a by another plugin. Node b would pass the queue's own check of a node,
    and is closed by InterPodAffinity, which watches few events."""
    closed = [taint("closed"), taint("node.kubernetes.io/unschedulable")]
    a = node("a", unschedulable=True, taints=closed[:1])
    b = node("b", "8", labels={"disk": "ssd"})
    tolerations = [{"key": each["key"], "operator": "Exists"} for each in closed]

    def waiting(name: str, cpu: str = "1", **spec: Any) -> Json:
        usual: Json = {"affinity": away_from("guard"), "tolerations": tolerations}
        return pod(name, cpu, **usual | spec)

    pods = [
        waiting("affinity", affinity={"podAffinity": away_from("db")["podAntiAffinity"]}),
        waiting("cordon", tolerations=tolerations[:1]),
        waiting("cpu", "6"),
        waiting("port", containers=[on_port(80)]),
        waiting("selector", nodeSelector={"disk": "ssd"}),
        waiting("spread", topologySpreadConstraints=[spread("web", ZONE)]),
        waiting("taint", tolerations=tolerations[1:]),
    ]
    peer = running(pod("peer", "10m", "web"), "b")
    yield (
        "wakeups",
        timeline(
            [a, b, HOLDER, running(pod("guard", app="guard"), "b"), *pods],
            patch(b, {"annotations": {"example.com/note": "x"}}),
            patch(b, status={"conditions": [{"type": "Ready", "status": "True"}]}),
            relabel(b, rack="r1"),
            patch(b, spec={"taints": [taint("spot", "PreferNoSchedule")]}),
            create(peer),
            relabel(peer, app="old"),
            config=SHORT_BACKOFF,
        ),
    )
    drivers = [
        *csi_node("a", 1)["spec"]["drivers"],
        *csi_node("a", 5, f"new.{DRIVER}")["spec"]["drivers"],
    ]
    yield (
        "volume-limit-raised",
        asking(
            single_cause_situations()["attach-limit"],
            patch(csi_node("a", 1), spec={"drivers": drivers}),
        ),
    )


def backoff() -> Iterator[tuple[str, Json]]:
    patient = config(podInitialBackoffSeconds=60, podMaxBackoffSeconds=60)
    yield "woken-in-backoff", asking(situations()["cpu"] | {"config": patient}, delete(HOLDER))
    failing = {
        "pod": pod("probe"),
        "objects": [node("a"), BROKEN_EXTENDER],
        "config": config(extenders=FILTERING),
    }
    yield "error-and-no-event", asking(failing, create(PRIORITY_CLASSES[0]))
    # Three rejections and then an error: the next backoff is the first, 1 s, or the fourth, 8 s.
    leavers = [running(pod(f"leaves-{n}"), "a") for n in range(3)]
    yield (
        "error-after-rejections",
        timeline(
            [node("a"), BROKEN_EXTENDER, *leavers, pod("probe", "4")],
            *map(delete, leavers),
            config=config(extenders=FILTERING),
            tail=4,
        )
        | {"retryWithin": 4},
    )


def cases(minor: int) -> Iterator[tuple[str, Json]]:
    for family, names in BORROWED.items():
        theirs = dict(named_cases(family, minor))
        yield from ((name, theirs[name]) for name, first in names.items() if minor >= first)
    yield from preemption(minor)
    for group in (configs, newer_fields, narrowing, shared_port, wakeups, backoff):
        yield from group()
