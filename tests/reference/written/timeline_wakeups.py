"""Each kind of waiting pod through the same changes, none of which makes room for it."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from generate import DRIVER, ZONE, obj
from written.build import (
    STORAGE,
    capacity,
    claim,
    create,
    csi_node,
    delete,
    node,
    patch,
    pod,
    running,
    storage_class,
    taint,
    timeline,
    volume,
)
from written.waiting import (
    BYSTANDER,
    A,
    probe,
    relabel,
    resize,
    single_cause_situations,
    situations,
    tolerate,
)


def pod_and_node_changes() -> list[Json]:
    new, peer = node("new", "200m", "west"), running(pod("peer", "10m", "web"), "a")
    unplaced = pod("unplaced", schedulerName="absent")
    return [
        create(new),
        relabel(new, rack="r1"),
        patch(new, {"labels": {ZONE: "south"}}),
        patch(new, spec={"taints": [taint("closed")]}),
        patch(new, spec={"taints": None}),
        patch(new, spec={"unschedulable": True}),
        patch(new, spec={"unschedulable": None}),
        patch(new, status={"allocatable": {"cpu": "300m"}}),
        delete(new),
        relabel(A, rack="r1"),
        patch(A, {"annotations": {"example.com/note": "x"}}),
        patch(A, status={"conditions": [{"type": "Ready", "status": "True"}]}),
        patch(A, status={"allocatable": {"memory": "9Gi"}}),
        create(peer),
        relabel(peer, app="old"),
        patch(peer, {"annotations": {"example.com/note": "x"}}),
        delete(peer),
        resize(BYSTANDER, "400m"),
        resize(BYSTANDER, "450m"),
        create(unplaced),
        delete(unplaced),
        relabel(probe(), tier="back"),
        patch(probe(), {"annotations": {"example.com/note": "x"}}),
        tolerate("other"),
        create(
            obj("v1", "Service", "web", spec={"selector": {"app": "web"}, "ports": [{"port": 80}]})
        ),
    ]


def changes_that_wake_fit() -> list[Json]:
    return [
        resize(BYSTANDER, "400m"),
        delete(BYSTANDER),
        relabel(A, rack="r1"),
        patch(A, status={"allocatable": {"cpu": "5"}}),
        create(node("new", "200m", "west")),
    ]


def storage_changes() -> list[Json]:
    driver = obj(STORAGE, "CSIDriver", "other.example.com", spec={"storageCapacity": True})
    late, immediate = (
        storage_class("late", DRIVER),
        storage_class("immediate", DRIVER, volumeBindingMode="Immediate"),
    )
    changed = [
        late,
        volume("pv-unrelated", "gone"),
        claim("unrelated"),
        csi_node("spare", 3),
        capacity("spare", "1Gi"),
        driver,
    ]
    return [
        create(immediate),
        *map(create, changed),
        *(relabel(subject, note="x") for subject in changed),
        patch(driver, spec={"storageCapacity": False}),
        *map(delete, changed),
    ]


def cases(_minor: int) -> Iterator[tuple[str, Json]]:
    for reason, situation in situations().items():
        objects, changes = [*situation["objects"], situation["pod"]], pod_and_node_changes()
        if reason == "extender":  # A pod is marked, then deleted, and each step may wake this one.
            changes = [c for c in changes if c.get("delete", {}).get("kind") != "Pod"]
        yield (
            f"{reason}-pods-and-nodes",
            timeline(objects, *changes, config=situation["config"]),
        )
        if "volumes" in situation["pod"]["spec"] or reason in ("cpu", "extender"):
            yield (
                f"{reason}-storage",
                timeline(objects, *storage_changes(), config=situation["config"]),
            )
    for reason, situation in single_cause_situations().items():
        objects = [*situation["objects"], situation["pod"]]
        yield f"{reason}-alone", timeline(objects, *changes_that_wake_fit())
