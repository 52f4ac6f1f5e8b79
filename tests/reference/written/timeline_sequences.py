"""Pods in a row, each seeing the earlier ones: gates, profiles, sampling, volumes and binding."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from generate import DRIVER, HOST, ZONE
from written.build import (
    PREFERRED,
    PRIORITY_CLASSES,
    away_from,
    bound_pair,
    capacity,
    claim,
    config,
    container,
    create,
    csi_node,
    delete,
    mounts,
    near,
    node,
    of_app,
    on_nodes,
    on_port,
    owned,
    patch,
    pod,
    running,
    spread,
    storage_class,
    stub,
    three_nodes,
    timeline,
    tracked_class,
    volume,
    with_meta,
)

URL = "http://binder.kube-system"
PACKING: Json = {
    "pluginConfig": [
        {"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}
    ],
    # At equal weights BalancedAllocation cancels it out, and the nodes tie.
    "plugins": {"score": {"enabled": [{"name": "NodeResourcesFit", "weight": 5}]}},
}
ALL_OFF = {"disabled": [{"name": "*"}]}


def row(count: int, like: Json) -> list[Json]:
    return [create(with_meta(like, name=f"pod-{n}")) for n in range(count)]


def gates() -> Iterator[tuple[str, Json]]:
    nodes, both = three_nodes(), [{"name": "example.com/quota"}, {"name": "example.com/review"}]
    held, big = pod("held", schedulingGates=both), pod("held", "20", schedulingGates=both)
    release = patch(held, spec={"schedulingGates": None})
    yield "gate-stays", timeline(nodes, create(held), create(node("d", "32")))
    yield "gates-removed", timeline(nodes, create(held), release)
    yield (
        "gates-removed-singly",
        timeline([*nodes, held], patch(held, spec={"schedulingGates": both[1:]}), release),
    )
    yield "gates-removed-no-room", timeline(nodes, create(big), release, create(node("d", "32")))
    yield (
        "gated-narrowed",
        timeline(nodes, create(held), patch(held, spec={"nodeSelector": {ZONE: "east"}}), release),
    )
    yield (
        "gated-holds-no-room",
        timeline(
            nodes,
            create(pod("held", "10", schedulingGates=both)),
            create(pod("free", "10")),
            release,
        ),
    )
    yield "gated-deleted", timeline(nodes, create(held), delete(held))
    yield (
        "gates-plugin-off",
        timeline(
            nodes, create(held), config=config(profiles=[{"plugins": {"preEnqueue": ALL_OFF}}])
        ),
    )


def profiles() -> Iterator[tuple[str, Json]]:
    nodes, packer = three_nodes(), {"schedulerName": "packer", **PACKING}
    both = config(profiles=[{"schedulerName": "default-scheduler"}, packer])
    arrivals = [
        create(pod(f"pod-{n}", "1500m", schedulerName=name))
        for n, name in enumerate(
            ["packer", "default-scheduler", "packer", "absent", "packer", "default-scheduler"]
        )
    ]
    yield "two-profiles", timeline(nodes, *arrivals, config=both)
    yield "no-default-profile", timeline(nodes, *arrivals[:3], config=config(profiles=[packer]))
    yield "unknown-scheduler", timeline(nodes, arrivals[3], create(node("d")))
    ranked = [
        pod(f"pod-{n}", "3", rank=rank, schedulerName=name)
        for n, (rank, name) in enumerate(
            [
                ("low", "packer"),
                ("high", "default-scheduler"),
                ("mid", "packer"),
                ("high", "packer"),
            ]
        )
    ]
    yield "one-queue-for-both", timeline([*PRIORITY_CLASSES, *nodes, *ranked], config=both)
    for name, off in (
        ("no-scorer", ["preScore", "score"]),
        ("no-score-point", ["score"]),
        ("no-filter-or-scorer", ["filter", "preScore", "score"]),
    ):
        bare = config(parallelism=1, profiles=[{"plugins": dict.fromkeys(off, ALL_OFF)}])
        yield name, timeline(nodes, *row(8, pod("", "3")), config=bare)
    scored_outside = config(
        parallelism=1,
        profiles=[{"plugins": {"score": ALL_OFF}}],
        extenders=[{"urlPrefix": URL, "prioritizeVerb": "prioritize", "weight": 2}],
    )
    yield (
        "only-an-extender-scores",
        timeline(
            [*nodes, stub(URL, prioritize={"a": 9, "b": 5})],
            *row(4, pod("", "3")),
            config=scored_outside,
        ),
    )
    filtered_outside = config(
        parallelism=1,
        profiles=[{"plugins": {"score": ALL_OFF}}],
        extenders=[{"urlPrefix": URL, "filterVerb": "filter"}],
    )
    yield (
        "no-scorer-but-an-extender-filters",
        timeline(
            [*nodes, stub(URL, filter={"failedNodes": {"a": "no slot", "c": "no slot"}})],
            *row(3, pod("", "3")),
            config=filtered_outside,
        ),
    )


def many_nodes(count: int) -> list[Json]:
    """Every twelfth node is large and unlike the others, so that each sample has one winner."""
    return [
        node(
            f"node-{n:03}",
            f"{400_000 // (96 - n // 12 * 7 % 18 * 5)}m" if n % 12 == 5 else "4",
            f"zone-{n % 7 % 3}",
            {"disk": "hdd" if n % 5 == 0 else "ssd"},
        )
        for n in range(count)
    ]


def moving_start() -> Iterator[tuple[str, Json]]:
    plain, picky, huge = pod("", "4"), pod("", "4", nodeSelector={"disk": "ssd"}), pod("huge", "99")
    serial = config(parallelism=1)
    yield "moving-start", timeline(many_nodes(130), *row(5, plain), config=serial)
    yield "moving-start-filtered", timeline(many_nodes(170), *row(5, picky), config=serial)
    yield (
        "moving-start-percentage",
        timeline(
            many_nodes(210),
            *row(4, picky),
            config=config(parallelism=1, percentageOfNodesToScore=55),
        ),
    )
    named = on_nodes(
        {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["node-002"]}]}
    )
    first, second, third, fourth = row(4, plain)
    yield (
        "moving-start-interrupted",
        timeline(
            many_nodes(130),
            first,
            create(huge),
            second,
            create(pod("pinned", affinity=named)),
            third,
            delete(huge),
            create(node("node-new", "4", "zone-1")),
            fourth,
            config=serial,
        ),
    )
    shared = config(
        parallelism=1,
        percentageOfNodesToScore=10,
        profiles=[
            {"schedulerName": "default-scheduler"},
            {"schedulerName": "wide", "percentageOfNodesToScore": 80},
        ],
    )
    yield (
        "moving-start-two-profiles",
        timeline(
            many_nodes(150),
            first,
            create(pod("wide", "4", schedulerName="wide")),
            second,
            config=shared,
        ),
    )
    unfiltered = config(parallelism=1, profiles=[{"plugins": {"filter": ALL_OFF}}])
    yield "moving-start-no-filter", timeline(many_nodes(130), *row(3, plain), config=unfiltered)


def rows() -> Iterator[tuple[str, Json]]:
    nodes = three_nodes()
    liking = {
        "podAffinity": {
            PREFERRED: [
                {
                    "weight": 40,
                    "podAffinityTerm": {"labelSelector": of_app("web"), "topologyKey": HOST},
                }
            ]
        }
    }
    for name, count, like in (
        ("fill", 7, pod("", "2900m")),
        ("ports", 4, pod("", containers=[on_port(80)])),
        ("apart", 4, pod("", app="web", affinity=away_from("web"))),
        ("together", 4, pod("", "3", "web", affinity=near("web", ZONE))),
        ("liking", 5, pod("", "2500m", "web", affinity=liking)),
        ("spread", 6, pod("", "1300m", "web", topologySpreadConstraints=[spread("web")])),
        (
            "spread-softly",
            6,
            pod(
                "",
                "1300m",
                "web",
                topologySpreadConstraints=[spread("web", HOST, "ScheduleAnyway")],
            ),
        ),
    ):
        yield f"row-{name}", timeline(nodes, *row(count, like))
    yield (
        "row-packed",
        timeline(nodes, *row(6, pod("", "1700m")), config=config(profiles=[PACKING])),
    )
    first, second = pod("first", "8"), pod("second", "8")
    yield "placed-pod-deleted", timeline(nodes, create(first), create(second), delete(first))
    holder = running(pod("holder", "4", rank="top"), "a")
    for name, ranks in (("by-priority", ("low", "mid")), ("by-age", ("low", "low"))):
        waiting = [create(pod(n, "3", rank=rank)) for n, rank in zip(("older", "newer"), ranks)]
        yield (
            f"woken-{name}",
            timeline([*PRIORITY_CLASSES, node("a"), holder], *waiting, delete(holder)),
        )
    yield (
        "follower-before-leader",
        timeline(
            nodes, create(pod("follower", affinity=near("db"))), create(pod("leader", app="db"))
        ),
    )
    yield "no-nodes", timeline([], create(first))


def volumes() -> Iterator[tuple[str, Json]]:
    local = [*three_nodes(), storage_class("local")]
    names = ["one", "two", "three"]
    users = [create(pod(name, volumes=mounts(name))) for name in names]
    claims = [claim(name) for name in names]
    yield (
        "volume-taken",
        timeline([*local, *claims, volume("pv-a", "a"), volume("pv-c", "c")], *users),
    )
    sized = [claim("one"), claim("two", size="15Gi"), claim("three")]
    yield (
        "smallest-volume-taken",
        timeline([*local, *sized, volume("pv-big", "a", "20Gi"), volume("pv-small", "a")], *users),
    )
    yield (
        "volume-appears",
        timeline(
            [*local, *claims, volume("pv-a", "a")],
            *users[:2],
            create(volume("pv-b", "b")),
            patch(volume("pv-b"), status={"phase": "Available"}),
        ),
    )
    pairs = [part for name in names for part in bound_pair(name)]
    yield (
        "attach-limit-reached",
        timeline(
            [*local, *pairs, csi_node("a", 1), csi_node("b", 0), csi_node("c", 1)],
            *users,
            delete(pod("one")),
        ),
    )
    sole = bound_pair("one", accessModes=["ReadWriteOncePod"])
    yield (
        "sole-use-claim",
        timeline([*local, *sole], *row(2, pod("", volumes=mounts("one"))), delete(pod("pod-0"))),
    )
    fast = [claim(name, "fast", "8Gi") for name in names]
    yield (
        "capacity-is-not-counted-down",
        timeline([*three_nodes(), *tracked_class(), capacity("a", "10Gi"), *fast], *users),
    )
    template = {"spec": claim("", "fast")["spec"]}
    scratch = with_meta(
        pod("probe", volumes=[{"name": "scratch", "ephemeral": {"volumeClaimTemplate": template}}]),
        uid="uid-probe",
    )
    cluster = [*local, storage_class("fast", DRIVER)]
    unbound, (held, bound) = claim("probe-scratch", "fast"), bound_pair("probe-scratch", "b")
    for name, subject, uid in (
        ("owned", unbound, "uid-probe"),
        ("owned-and-bound", bound, "uid-probe"),
        ("of-an-earlier-pod", unbound, "uid-earlier"),
    ):
        # The claim needs the pod's UID, so the pod waits behind a gate until the claim exists.
        gated = scratch | {
            "spec": scratch["spec"] | {"schedulingGates": [{"name": "example.com/wait"}]}
        }
        made = create(owned(subject, "v1", "Pod", "probe", uid))
        yield (
            f"ephemeral-{name}",
            timeline(
                [*cluster, *([held] if subject is bound else [])],
                create(gated),
                made,
                patch(gated, spec={"schedulingGates": None}),
            ),
        )
    yield (
        "ephemeral-claim-comes-late",
        timeline(
            cluster, create(scratch), create(owned(unbound, "v1", "Pod", "probe", "uid-probe"))
        ),
    )


def binding() -> Iterator[tuple[str, Json]]:
    binder = {"urlPrefix": URL, "bindVerb": "bind"}
    managing = binder | {
        "managedResources": [{"name": "example.com/slot", "ignoredByScheduler": True}]
    }
    plain, slotted = (
        pod("plain"),
        pod(
            "slotted",
            containers=[container(requests={"cpu": "1"}, limits={"example.com/slot": "1"})],
        ),
    )
    for name, extender, error, arrivals in (
        ("succeeds", binder, "", [plain, slotted]),
        ("fails", binder, "the ledger is locked", [plain]),
        ("fails-though-ignorable", binder | {"ignorable": True}, "the ledger is locked", [plain]),
        ("fails-for-managed-pods", managing, "the ledger is locked", [plain, slotted]),
        ("succeeds-for-managed-pods", managing, "", [plain, slotted]),
    ):
        objects = [*three_nodes(), stub(URL, bind={"error": error})]
        yield (
            f"extender-bind-{name}",
            timeline(objects, *map(create, arrivals), config=config(extenders=[extender])),
        )
    broken = [*three_nodes(), stub(URL, filter={"error": "out of order"})]
    yield (
        "extender-filter-error",
        timeline(
            broken,
            create(plain),
            config=config(extenders=[{"urlPrefix": URL, "filterVerb": "filter"}]),
        ),
    )


def cases(_minor: int) -> Iterator[tuple[str, Json]]:
    for group in (gates, profiles, moving_start, rows, volumes, binding):
        yield from group()
