"""Binding to hand-made volumes, provisioning, ephemeral claims and attachments."""

from __future__ import annotations

from typing import Any

from cluster.build import (
    Cases,
    bare,
    claim_templates,
    delete,
    deployment,
    drain,
    ephemeral,
    patch,
    pod_spec,
    scenario,
    stateful_set,
    three_zones,
    two_nodes,
)
from cluster.storage import DISK, EBS, LOCAL_PATH
from control_plane import Json
from written.build import claim, csi_node, mounts, node, of_app, storage_class, volume, with_meta

USER = bare("db", spec=pod_spec(volumes=mounts("data")))


def disk(on: str, size: str = "10Gi", **spec: Any) -> Json:
    """A hand-made volume on one node, so that the pod's node shows which one was bound."""
    typed = volume(f"on-{on}", on, size, {"local": {"path": "/data"}}, **spec)
    return {key: value for key, value in typed.items() if key != "status"}


def matching() -> Cases:
    many, both = ["ReadWriteMany"], ["ReadWriteOnce", "ReadWriteMany"]
    ours, theirs = ({"namespace": "default", "name": name} for name in ("data", "other"))
    labelled = with_meta(disk("c", "20Gi"), labels={"app": "db"})
    plain = claim("data")
    rows = (
        ("smallest-fit", [disk("a", "20Gi"), disk("b", "6Gi"), disk("c", "4Gi")], plain),
        ("too-small", [disk("b", "4Gi")], plain),
        ("selector", [disk("b"), labelled], claim("data", selector=of_app("db"))),
        (
            "access-mode",
            [disk("b"), disk("c", "20Gi", accessModes=both)],
            claim("data", accessModes=many),
        ),
        ("fewest-modes", [disk("b", "6Gi", accessModes=both), disk("c", "20Gi")], plain),
        ("volume-mode", [disk("b", volumeMode="Block"), disk("c", "20Gi")], plain),
        ("class", [disk("b", storageClassName="other"), disk("c", "20Gi")], plain),
        ("claim-ref", [disk("b"), disk("c", "20Gi", claimRef=ours)], plain),
        ("claim-ref-too-small", [disk("b"), disk("c", "1Gi", claimRef=ours)], plain),
        (
            "claim-ref-other-class",
            [disk("b"), disk("c", storageClassName="other", claimRef=ours)],
            plain,
        ),
        ("claim-ref-of-another", [disk("b", claimRef=theirs)], plain),
    )
    for mode, classes in (("immediate", []), ("waiting", [storage_class("local")])):
        for name, volumes, wanted in rows:
            objects = [*three_zones(), *classes, *volumes, wanted]
            yield f"static-{mode}-{name}", scenario(objects, [], USER)
    named = claim("data", volumeName="on-c")
    for name, target, wanted in (
        ("suits", disk("c", "20Gi"), named),
        ("too-small", disk("c", "1Gi"), named),
        ("other-class", disk("c", storageClassName="other"), named),
        ("other-access-mode", disk("c", accessModes=many), named),
        ("other-volume-mode", disk("c", volumeMode="Block"), named),
        ("other-labels", disk("c"), claim("data", volumeName="on-c", selector=of_app("db"))),
        ("reserved", disk("c", claimRef=theirs), named),
        ("reserved-for-it-and-small", disk("c", "1Gi", claimRef=ours), named),
        ("missing", disk("a"), named),
    ):
        yield f"volume-name-{name}", scenario([*three_zones(), disk("b"), target, wanted], [], USER)
    waiting = [*three_zones(), storage_class("local"), disk("c")]
    yield "volume-name-does-not-wait", scenario([*waiting, named], [], deployment("web", 1))
    yield "static-waiting-unused", scenario([*waiting, plain], [], deployment("web", 1))
    yield "static-arrives-later", scenario([*three_zones(), plain], [USER], disk("c"))
    yield (
        "static-one-for-two",
        scenario([*three_zones(), disk("c"), claim("zebra"), plain], [], USER),
    )
    classless = [*three_zones(), disk("c", storageClassName="")]
    default = with_meta(
        storage_class("disk", DISK),
        annotations={"storageclass.kubernetes.io/is-default-class": "true"},
    )
    yield "static-no-class", scenario([*classless, claim("data", None)], [], USER)
    yield (
        "static-no-class-with-default",
        scenario([default, *classless, claim("data", None)], [], USER),
    )
    yield (
        "static-empty-class-with-default",
        scenario([default, *classless, claim("data", "")], [], USER),
    )
    yield (
        "default-class-arrives-later",
        scenario([*three_zones(), claim("data", None)], [USER], default),
    )
    three = stateful_set("db", 3, volumeClaimTemplates=claim_templates("local"))
    yield (
        "static-for-statefulset",
        scenario([*three_zones(), disk("b"), disk("c", "5Gi")], [], three),
    )


def lifetimes() -> Cases:
    local = [*two_nodes(), storage_class("local"), disk("a"), disk("b")]
    scratch = pod_spec(volumes=ephemeral("local"))
    yield "drain-ephemeral-bare", scenario(local, [bare("web", spec=scratch)], drain("a"))
    yield "drain-ephemeral", scenario(local, [deployment("web", 1, scratch)], drain("a"))
    db = stateful_set("db", 1, scratch)
    yield "drain-ephemeral-statefulset", scenario(local, [db], drain("a"))
    again = delete(bare("db-0"))
    yield "ephemeral-volume-stays-released", scenario(local, [db], again, again)
    for name, driver in (("local-path", LOCAL_PATH), ("zonal-disk", DISK)):
        objects = [*two_nodes(), storage_class("made", driver)]
        db = stateful_set("db", 1, volumeClaimTemplates=claim_templates("made"))
        yield name, scenario(objects, [db], {"cordon": "a"}, again)
        yield f"{name}-drained", scenario([*objects, node("c", "2", "east")], [db], drain("a"))
        web = deployment("web", 1, pod_spec(volumes=ephemeral("made")))
        yield f"{name}-ephemeral", scenario(objects, [web], drain("a"))
    objects = [*two_nodes(), storage_class("made", DISK)]
    for policy in ("Retain", "Delete"):
        db = stateful_set(
            "db",
            1,
            volumeClaimTemplates=claim_templates("made"),
            persistentVolumeClaimRetentionPolicy={"whenScaled": policy},
        )
        steps = patch(db, replicas=0), {"cordon": "a"}, patch(db, replicas=1)
        yield f"claims-when-scaled-{policy.lower()}", scenario(objects, [db], *steps)


def limits() -> Cases:
    only = node("a", "8", "east")
    objects = [only, csi_node("a", 2, EBS), storage_class("gp2", "kubernetes.io/aws-ebs")]
    db = stateful_set("db", 3, volumeClaimTemplates=claim_templates("gp2"))
    yield "in-tree-class", scenario(objects, [], db)
    managed = {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
    objects = [
        with_meta(only, annotations=managed),
        csi_node("a", 1, DISK),
        storage_class("made", DISK),
    ]
    db = stateful_set("db", 1, volumeClaimTemplates=claim_templates("made"))
    yield "stale-attachment", scenario(objects, [db], delete(bare("db-0")))
    other = stateful_set("other", 1, volumeClaimTemplates=claim_templates("made"))
    yield "attachment-freed", scenario(objects, [db, other], patch(db, replicas=0))


def cases() -> Cases:
    for group in (matching, lifetimes, limits):
        yield from group()
