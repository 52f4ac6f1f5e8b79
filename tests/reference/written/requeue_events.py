"""A waiting pod and one change that may well help it."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from generate import DRIVER, ZONE
from written.build import (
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
    tracked_class,
    volume,
)
from written.waiting import (
    BYSTANDER,
    HOLDER,
    SPARE,
    A,
    probe,
    relabel,
    resize,
    single_cause_situations,
    situations,
    tolerate,
)


def remedies() -> dict[str, dict[str, Json]]:
    sharer, data = pod("sharer"), claim("data")
    joins = create(node("new", zone="west"))
    return {
        "cpu": {
            "holder-shrinks": resize(HOLDER, "100m"),
            "probe-shrinks": resize(probe(), "1"),
            "holder-finishes": patch(HOLDER, status={"phase": "Succeeded"}),
            "node-deleted": delete(SPARE),
        },
        "port": {
            "holder-deleted": delete(HOLDER),
            "bystander-deleted": delete(BYSTANDER),
            "node-joins": joins,
        },
        "taint": {
            "tolerated": tolerate("closed"),
            "another-tolerated": tolerate("other"),
            "lifted": patch(A, spec={"taints": None}),
        },
        "cordon": {
            "lifted": patch(A, spec={"unschedulable": None}),
            "tolerated": tolerate("node.kubernetes.io/unschedulable"),
            "node-joins": joins,
        },
        "affinity": {
            "peer-arrives": create(running(pod("db", app="db"), "a")),
            "peer-relabelled": relabel(BYSTANDER, app="db"),
            "probe-relabelled": relabel(probe(), app="db"),
        },
        "anti-affinity": {
            "holder-deleted": delete(HOLDER),
            "holder-relabelled": relabel(HOLDER, app="old"),
            "peer-arrives": create(running(pod("peer", "100m", "web"), "a")),
        },
        "repelled": {
            "repeller-deleted": delete(sharer),
            "probe-relabelled": relabel(probe(), app="other"),
        },
        "spread": {
            "peer-arrives": create(running(pod("peer", "10m", "web"), "spare")),
            "holder-deleted": delete(HOLDER),
            "holder-relabelled": relabel(HOLDER, app="old"),
            "probe-relabelled": relabel(probe(), app="other"),
            "node-deleted": delete(SPARE),
            "zone-changes": patch(SPARE, {"labels": {ZONE: "east"}}),
        },
        "no-claim": {"claim-appears": create(data), "other-claim-appears": create(claim("other"))},
        "no-volume": {
            "volume-appears": create(volume("pv-a", "a")),
            "useless-volume-appears": create(volume("pv-a", "gone", "1Gi")),
            "claim-deleted": delete(data),
        },
        "no-class": {
            "class-appears": create(storage_class("fast", DRIVER)),
            "claim-bound": patch(
                data,
                {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}},
                spec={"volumeName": "pv-data"},
            ),
        },
        "no-capacity": {
            "grows": patch(capacity("a", ""), capacity="50Gi"),
            "appears": create(capacity("spare", "50Gi")),
            "untracked": patch(tracked_class()[1], spec={"storageCapacity": False}),
            "driver-deleted": delete(tracked_class()[1]),
        },
        "volume-elsewhere": {"node-joins": create(node("gone"))},
        "volume-zone": {
            "volume-relabelled": patch(volume("pv-data"), {"labels": {ZONE: "east"}}),
            "node-relabelled": patch(A, {"labels": {ZONE: "north"}}),
        },
        "attach-limit": {
            "user-deleted": delete(sharer),
            "csi-node-deleted": delete(csi_node("a", 1)),
            "csi-node-appears": create(csi_node("spare", 5)),
            "driver-removed": patch(csi_node("a", 1), spec={"drivers": []}),
        },
        "sole-use": {"user-deleted": delete(sharer), "bystander-deleted": delete(BYSTANDER)},
        "disk": {"user-deleted": delete(sharer)},
    }


def asking(situation: Json, event: Json) -> Json:
    asked = {"pod": situation["pod"], "event": {"at": "20s", **event}}
    return {"config": situation["config"], "objects": situation["objects"], "probes": [asked]}


def cases(_minor: int) -> Iterator[tuple[str, Json]]:
    alone = single_cause_situations()
    for reason, events in remedies().items():
        for name, event in events.items():
            yield f"{reason}-{name}", asking(situations()[reason], event)
            wakes_fit = event.get("delete", {}).get("kind") == "Pod" or any(
                subject["kind"] == "Node" for subject in event.values()
            )
            if wakes_fit and reason in alone:
                yield f"{reason}-{name}-alone", asking(alone[reason], event)
