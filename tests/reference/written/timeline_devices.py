"""Claims from their making to their release, and the changes that wake a pod that needs devices."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from written.build import (
    PRIORITY_CLASSES,
    config,
    create,
    delete,
    node,
    patch,
    pod,
    running,
    taint,
    timeline,
)
from written.devices import (
    allocated,
    device_claim,
    device_class,
    exactly,
    first_of,
    gpu,
    gpus,
    holder,
    of_model,
    template,
    user,
)
from written.extended_resources import GATE, SERVING, wanting
from written.waiting import relabel

Cases = Iterator[tuple[str, Json]]
CLASS, A, B = device_class(), node("a", "8"), node("b", "3")
ONE, TWO = template("one"), template("two", exactly(count=2))
OWN = device_claim("own")


def played(objects: list[Json], *events: Json) -> Json:
    case = timeline(objects, *events, config=config(podMaxBackoffSeconds=1))
    return {"claimController": True, **case}


def finish(subject: Json) -> Json:
    return patch(subject, status={"phase": "Succeeded"})


def templates() -> Cases:
    cluster, web = [CLASS, A, gpus("a", 3)], user("web", ONE)
    yield "template-at-start", played([*cluster, ONE, web])
    yield "template-pod-arrives", played([*cluster, ONE], create(web))
    yield "template-absent", played([*cluster, web])
    yield "template-arrives", played([*cluster, web], create(ONE))
    yield "template-deleted", played([*cluster, ONE, web], delete(ONE), create(user("late", ONE)))
    yield "two-templates", played([*cluster, ONE, TWO], create(user("web", TWO, ONE)))
    yield "template-and-claim", played([*cluster, ONE, OWN], create(user("web", ONE, OWN)))
    yield "waiting-pod-deleted", played([CLASS, A, ONE, web], delete(web))
    gated = user("web", ONE, schedulingGates=[{"name": "hold"}])
    yield "gated-pod", played([*cluster, ONE, gated])
    yield "gate-lifted", played([*cluster, ONE, gated], patch(web, spec={"schedulingGates": None}))


def rows() -> Cases:
    cluster = [CLASS, A, B, gpus("a", 2), gpus("b", 1, "l4")]
    yield "row", played([*cluster, ONE], *(create(user(f"web-{n}", ONE)) for n in range(4)))
    claims = [device_claim(f"claim-{n}") for n in range(4)]
    ranked = [
        user(f"web-{n}", claims[n], priorityClassName=rank)
        for n, rank in enumerate(("low", "top", "mid", "high"))
    ]
    yield "row-at-start", played([*PRIORITY_CLASSES, *cluster, *claims, *ranked])
    models = (exactly(model, selectors=of_model(model)) for model in ("a100", "l4"))
    either = template("either", first_of(*models))
    mixed = gpus("a", 0, devices=[gpu(0, "l4"), gpu(1), gpu(2, "t4")])
    arrivals = (create(user(f"web-{n}", either)) for n in range(3))
    yield "row-of-alternatives", played([CLASS, A, mixed, either], *arrivals)
    sharers = (create(user(f"web-{n}", OWN, cpu="3")) for n in range(3))
    yield "row-shares-a-claim", played([*cluster, OWN], *sharers)


def releases() -> Cases:
    cluster = [CLASS, A, gpus("a", 1), ONE, OWN]
    waiting = create(user("waiting", ONE))
    for source, first in (("template", user("first", ONE)), ("claim", user("first", OWN))):
        yield f"{source}-user-deleted", played([*cluster, first], waiting, delete(first))
        yield f"{source}-user-finishes", played([*cluster, first], waiting, finish(first))
    first, second = user("first", OWN), user("second", OWN)
    yield (
        "last-user-leaves",
        played([*cluster, first], create(second), waiting, delete(first), delete(second)),
    )
    yield "claim-used-again", played([*cluster, first], delete(first), waiting, create(second))
    yield (
        "claim-deleted-in-use",
        played([*cluster, first], delete(OWN), create(second), waiting, delete(first)),
    )
    held = holder("holder", "a", 0, priorityClassName="low", terminationGracePeriodSeconds=5)
    full = [*PRIORITY_CLASSES, *cluster, *held]
    yield "running-holder-deleted", played(full, waiting, delete(held[1]))
    yield "no-preemption", played(full, create(user("urgent", ONE, priorityClassName="high")))
    large = user("urgent", ONE, cpu="8", priorityClassName="high")
    yield "no-preemption-even-for-cpu", played(full, create(large))
    batch = running(pod("batch", "8", rank="low", terminationGracePeriodSeconds=5), "a")
    yield "preemption-for-cpu", played([*PRIORITY_CLASSES, *cluster, batch], create(large))
    stale = [CLASS, A, B, gpus("a", 1), gpus("b", 1), allocated(OWN, "b", 0)]
    yield "unused-allocation-freed", played(stale, create(user("web", OWN, cpu="4")))


def arrivals() -> Cases:
    web, published = user("web", OWN), gpus("a", 1)
    yield "slice-arrives", played([CLASS, A, OWN, web], create(published))
    yield "class-arrives", played([A, published, OWN, web], create(CLASS))
    yield "claim-arrives", played([CLASS, A, published, web], create(OWN))
    yield "node-arrives", played([CLASS, B, published, OWN, web], create(A))
    yield "all-arrive", played([A, web], create(OWN), create(CLASS), create(published))
    grown = patch(published, spec={"devices": [gpu(0), gpu(1)], "pool": {"generation": 2}})
    yield "slice-grows", played([CLASS, A, published, TWO, user("web", TWO)], grown)
    narrow = device_class(selectors=of_model("l4"))
    yield "class-widens", played([narrow, A, published, OWN, web], patch(CLASS, spec=CLASS["spec"]))


def wakeups() -> Cases:
    """Changes of which none makes room."""
    large, other = device_claim("large", exactly(count=5)), device_claim("other")
    bystander = running(pod("bystander"), "a")
    changes = [
        *(
            change
            for subject in (gpus("b", 1), device_class("other"), other, B)
            for change in (create(subject), relabel(subject, note="x"), delete(subject))
        ),
        relabel(large, note="x"),
        patch(A, status={"allocatable": {"cpu": "9"}}),
        patch(A, spec={"taints": [taint("slow", "PreferNoSchedule")]}),
        relabel(user("web"), note="x"),
        delete(bystander),
        delete(user("holder")),
    ]
    cluster = [A, gpus("a", 2), large, bystander, *holder("holder", "a", 0)]
    yield "wakeups-too-few", played([CLASS, *cluster, user("web", large)], *changes)
    yield "wakeups-no-class", played([*cluster, user("web", large)], *changes)


def extended() -> Cases:
    first, cluster = wanting("first", 2), [A, gpus("a", 3)]
    second = create(wanting("second", 2))
    for name, case in {
        "user-deleted": played([SERVING, *cluster, first], second, delete(first)),
        "user-finishes": played([SERVING, *cluster, first], second, finish(first)),
        "slice-arrives": played([SERVING, A, first], create(gpus("a", 3))),
        "class-arrives": played([*cluster, first], create(SERVING)),
    }.items():
        yield f"extended-{name}", {"featureGates": {GATE: True}, **case}


def cases(_minor: int) -> Cases:
    for group in (templates, rows, releases, arrivals, wakeups, extended):
        yield from group()
