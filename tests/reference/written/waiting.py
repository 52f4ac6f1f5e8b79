"""Pods that fit nowhere, each for its own reason, and changes to the cluster around them."""

from __future__ import annotations

from typing import Any

from control_plane import Json
from generate import ZONE
from written.build import (
    away_from,
    bound_pair,
    capacity,
    claim,
    config,
    csi_node,
    mounts,
    near,
    node,
    on_port,
    patch,
    pod,
    running,
    spread,
    storage_class,
    stub,
    taint,
    tracked_class,
    with_meta,
)

URL = "http://licences.kube-system"
# Admission adds these, and a patch that replaces the list must keep them.
USUAL_TOLERATIONS = [
    {
        "key": f"node.kubernetes.io/{key}",
        "operator": "Exists",
        "effect": "NoExecute",
        "tolerationSeconds": 300,
    }
    for key in ("not-ready", "unreachable")
]
A, SPARE = node("a", zone="east"), node("spare", "100m", "west")
HOLDER = running(pod("holder", app="web", containers=[on_port(80)]), "a")
BYSTANDER = running(pod("bystander", "500m", "misc"), "a")


def probe(cpu: str = "1", **spec: Any) -> Json:
    return pod("probe", cpu, "web", tolerations=USUAL_TOLERATIONS, **spec)


def stuck(subject: Json, *extra: Json, main: Json = A, config: Json | None = None) -> Json:
    return {"pod": subject, "config": config, "objects": [main, SPARE, HOLDER, BYSTANDER, *extra]}


def situations() -> dict[str, Json]:
    """The spare node is too small, so NodeResourcesFit is among the rejecters of most."""
    user = probe(volumes=mounts("data"))
    held, bound = bound_pair("data")
    sharer = running(pod("sharer", "100m", volumes=mounts("data")), "a")
    other_user = running(pod("sharer", "100m", volumes=mounts("other")), "a")
    disk = [{"name": "disk", "gcePersistentDisk": {"pdName": "disk"}}]
    return {
        "cpu": stuck(probe("3")),
        "port": stuck(probe(containers=[on_port(80)])),
        "taint": stuck(probe(), main=node("a", zone="east", taints=[taint("closed")])),
        "cordon": stuck(probe(), main=node("a", zone="east", unschedulable=True)),
        "selector": stuck(probe(nodeSelector={"disk": "ssd"})),
        "affinity": stuck(probe(affinity=near("db"))),
        "anti-affinity": stuck(probe(affinity=away_from("web"))),
        "repelled": stuck(probe(), running(pod("sharer", "100m", affinity=away_from("web")), "a")),
        "spread": stuck(probe(topologySpreadConstraints=[spread("web")])),
        "extender": stuck(
            probe(),
            stub(URL, filter={"failedNodes": {"a": "no licence", "new": "no licence"}}),
            config=config(extenders=[{"urlPrefix": URL, "filterVerb": "filter"}]),
        ),
        "no-claim": stuck(user, storage_class("local")),
        "no-volume": stuck(user, storage_class("local"), claim("data")),
        "no-class": stuck(user, claim("data", "fast")),
        "no-capacity": stuck(user, *tracked_class(), capacity("a", "1Gi"), claim("data", "fast")),
        "volume-elsewhere": stuck(user, *bound_pair("data", "gone")),
        "volume-zone": stuck(user, with_meta(held, labels={ZONE: "north"}), bound),
        "attach-limit": stuck(
            user, held, bound, *bound_pair("other"), csi_node("a", 1), other_user
        ),
        "sole-use": stuck(user, *bound_pair("data", accessModes=["ReadWriteOncePod"]), sharer),
        "disk": stuck(probe(volumes=disk), running(pod("sharer", "100m", volumes=disk), "a")),
    }


def single_cause_situations() -> dict[str, Json]:
    """Without the spare node, so that no hint of NodeResourcesFit hides the plugin's own."""
    return {
        reason: situation | {"objects": [o for o in situation["objects"] if o is not SPARE]}
        for reason, situation in situations().items()
        if reason not in ("cpu", "spread", "extender")
    }


def relabel(subject: Json, **labels: str | None) -> Json:
    return patch(subject, {"labels": labels})


def resize(subject: Json, cpu: str) -> Json:
    """A merge patch replaces the list of containers, so it repeats the rest."""
    resized = subject["spec"]["containers"][0] | {"resources": {"requests": {"cpu": cpu}}}
    return patch(subject, spec={"containers": [resized]})


def tolerate(key: str) -> Json:
    return patch(
        probe(), spec={"tolerations": [*USUAL_TOLERATIONS, {"key": key, "operator": "Exists"}]}
    )
