"""Preemption played to its end, and nominated pods."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from generate import HOST
from written.build import (
    PRIORITY_CLASSES,
    away_from,
    bound_pair,
    config,
    create,
    delete,
    mounts,
    near,
    node,
    on_port,
    patch,
    pod,
    running,
    spread,
    stub,
    taint,
    terminating,
    three_nodes,
    timeline,
    with_meta,
    with_status,
)

URL = "http://slots.kube-system"


def resident(
    name: str,
    on: str,
    cpu: str,
    rank: str = "low",
    hour: int = 0,
    grace: int = 3600,
    **spec: object,
) -> Json:
    """By default it lingers as a victim until the scenario deletes it."""
    found = pod(name, cpu, name, rank, terminationGracePeriodSeconds=grace)
    found["spec"] |= spec
    return running(found, on, hour)


def arrival(name: str, cpu: str, rank: str, **spec: object) -> Json:
    """The Preempted event names its preemptor by UID."""
    found = with_meta(pod(name, cpu, name, rank), uid=f"uid-{name}")
    found["spec"] |= spec
    return found


def nominated(subject: Json, to: str) -> Json:
    return with_status(subject, nominatedNodeName=to)


def preemptions() -> Iterator[tuple[str, Json]]:
    alone = [*PRIORITY_CLASSES, node("a")]
    batch, urgent = resident("batch", "a", "3"), arrival("urgent", "3", "high")
    full = [*alone, batch]
    yield "victim-deleted", timeline(full, create(urgent), delete(batch))
    yield "victim-lingers", timeline(full, create(urgent))
    yield (
        "grace-runs-out",
        timeline([*alone, resident("batch", "a", "3", grace=25)], create(urgent), tail=40),
    )
    first, second = resident("first", "a", "2", hour=1), resident("second", "a", "2", hour=2)
    yield (
        "two-victims",
        timeline([*alone, first, second], create(urgent), delete(first), delete(second)),
    )
    staggered = [
        resident("first", "a", "2", hour=1, grace=15),
        resident("second", "a", "2", hour=2, grace=30),
    ]
    yield "two-grace-periods", timeline([*alone, *staggered], create(urgent), tail=40)
    yield (
        "one-reprieved",
        timeline([*alone, first, second], create(arrival("urgent", "2", "high")), delete(second)),
    )
    yield (
        "bystander-leaves",
        timeline([*alone, first, second], create(arrival("urgent", "2", "high")), delete(first)),
    )
    yield "room-elsewhere", timeline(full, create(urgent), create(node("b", "8")), delete(batch))
    yield (
        "useless-node-joins",
        timeline(full, create(urgent), create(node("b", "1")), delete(batch)),
    )
    yield (
        "nominated-node-tainted",
        timeline(
            full,
            create(urgent),
            patch(node("a"), spec={"taints": [taint("closed")]}),
            delete(batch),
        ),
    )
    yield (
        "preemptor-deleted",
        timeline(full, create(urgent), create(arrival("small", "1", "low")), delete(urgent)),
    )
    yield "never-preempts", timeline(full, create(arrival("urgent", "3", "polite")), delete(batch))
    yield (
        "victim-already-terminating",
        timeline([*alone, terminating(batch)], create(urgent), delete(batch)),
    )
    for rank in ("low", "mid", "high", "top"):
        yield (
            f"{rank}-rival-small",
            timeline(full, create(urgent), create(arrival("rival", "1", rank)), delete(batch)),
        )
        yield (
            f"{rank}-rival-big",
            timeline(full, create(urgent), create(arrival("rival", "3", rank)), delete(batch)),
        )
    other = resident("other", "b", "3", "mid")
    yield (
        "two-preemptors-two-nodes",
        timeline(
            [*full, node("b"), other],
            create(urgent),
            create(arrival("rival", "3", "high")),
            delete(other),
            delete(batch),
        ),
    )
    on_80 = [on_port(80)]
    for name, held, wanted, extra in (
        (
            "port",
            resident("batch", "a", "1", containers=on_80),
            arrival("urgent", "1", "high", containers=on_80),
            [],
        ),
        (
            "anti-affinity",
            resident("batch", "a", "1"),
            arrival("urgent", "1", "high", affinity=away_from("batch")),
            [],
        ),
        (
            "sole-use-claim",
            resident("batch", "a", "1", volumes=mounts("data")),
            arrival("urgent", "1", "high", volumes=mounts("data")),
            bound_pair("data", accessModes=["ReadWriteOncePod"]),
        ),
    ):
        yield f"for-{name}", timeline([*alone, *extra, held], create(wanted), delete(held))
    second_profile = config(
        profiles=[{"schedulerName": "default-scheduler"}, {"schedulerName": "packer"}]
    )
    yield (
        "by-second-profile",
        timeline(
            full,
            create(arrival("urgent", "3", "high", schedulerName="packer")),
            delete(batch),
            config=second_profile,
        ),
    )


def nominations() -> Iterator[tuple[str, Json]]:
    cluster = [*PRIORITY_CLASSES, *three_nodes()]
    # It can never be placed, and a pod that may not preempt keeps its nomination.
    stuck: Json = {"nodeSelector": {"disk": "none"}}
    waiter = nominated(arrival("waiter", "10", "polite", **stuck), "c")
    for rank in ("high", "polite", "top"):
        yield (
            f"held-against-{rank}",
            timeline([*cluster, waiter], create(arrival("probe", "2", rank))),
        )
        yield (
            f"only-node-held-against-{rank}",
            timeline([*cluster, waiter], create(arrival("probe", "8", rank)), delete(waiter)),
        )
    yield "held-room-not-scored", timeline([*cluster, waiter], create(arrival("probe", "1", "low")))
    light = nominated(arrival("waiter", "1", "polite", containers=[on_port(80)], **stuck), "c")
    for name, spec in (
        ("port", {"containers": [on_port(80)]}),
        ("anti-affinity", {"affinity": away_from("waiter")}),
        ("affinity", {"affinity": near("waiter")}),
    ):
        yield (
            f"nominee-and-{name}",
            timeline([*cluster, light], create(arrival("probe", "1", "low", **spec))),
        )
    peer = with_meta(
        arrival("probe", "1", "low", topologySpreadConstraints=[spread("waiter", HOST)]),
        labels={"app": "waiter"},
    )
    yield "nominee-and-spread", timeline([*cluster, light], create(peer))
    averse = nominated(arrival("waiter", "1", "polite", affinity=away_from("probe"), **stuck), "c")
    yield "nominee-repels", timeline([*cluster, averse], create(arrival("probe", "1", "low")))
    yield (
        "hopeless-nominee-cleared",
        timeline(
            [*cluster, nominated(arrival("waiter", "10", "high", **stuck), "c")],
            create(arrival("probe", "8", "low")),
        ),
    )
    yield (
        "other-schedulers-nominee",
        timeline(
            [*cluster, nominated(arrival("waiter", "10", "high", schedulerName="absent"), "c")],
            create(arrival("probe", "8", "low")),
        ),
    )
    for name, cpu, to in (
        ("fits", "1", "a"),
        ("too-small", "5", "a"),
        ("is-gone", "1", "gone"),
        ("nothing-fits", "20", "a"),
        ("is-gone-nothing-fits", "20", "gone"),
    ):
        yield f"own-node-{name}", timeline([*cluster, nominated(arrival("probe", cpu, "mid"), to)])
    refusing = stub(URL, filter={"failedNodes": {"a": "no slot"}})
    yield (
        "own-node-refused-by-extender",
        timeline(
            [*cluster, refusing, nominated(arrival("probe", "1", "mid"), "a")],
            config=config(extenders=[{"urlPrefix": URL, "filterVerb": "filter"}]),
        ),
    )
    leaving, probe = (
        terminating(resident("batch", "a", "3")),
        nominated(arrival("probe", "3", "high"), "a"),
    )
    preempted = {"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}
    for name, victim in (
        ("terminating", leaving),
        ("preempted", with_status(leaving, conditions=[preempted])),
    ):
        yield (
            f"own-node-has-{name}-pod",
            timeline([*PRIORITY_CLASSES, node("a"), victim, probe], delete(victim)),
        )


def cases(_minor: int) -> Iterator[tuple[str, Json]]:
    yield from preemptions()
    yield from nominations()
