"""The part of the `edges` family that is about volumes."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from generate import DRIVER, ZONE, obj
from written.build import (
    PRIORITY_CLASSES,
    STORAGE,
    bound_claim,
    bound_pair,
    capacity,
    claim,
    csi_node,
    driverless,
    mounts,
    node,
    owned,
    pod,
    probes,
    running,
    storage_class,
    terminating,
    three_nodes,
    tracked_class,
    volume,
    with_meta,
    with_status,
)

DEFAULT_CLASS = {"storageclass.kubernetes.io/is-default-class": "true"}


def using(*claims: str) -> Json:
    return pod(f"with-{'-'.join(claims)}", volumes=mounts(*claims))


def each_claim(objects: list[Json], *claims: Json) -> Json:
    return probes(
        [*three_nodes(), *objects, *claims], *(using(c["metadata"]["name"]) for c in claims)
    )


def inline_disks(minor: int) -> Iterator[tuple[str, Json]]:
    registered = [driverless(name) for name in "abc" if minor < 26]
    disks: dict[str, tuple[Json, Json]] = {
        "gcePersistentDisk": ({"pdName": "disk"}, {"pdName": "other"}),
        "awsElasticBlockStore": ({"volumeID": "vol-1"}, {"volumeID": "vol-2"}),
        "iscsi": (
            {"targetPortal": "192.0.2.1:3260", "iqn": "iqn.2025-01.com.example:disk", "lun": 0},
            {"lun": 1},
        ),
        "rbd": (
            {"monitors": ["192.0.2.1:6789", "192.0.2.2:6789"], "image": "disk"},
            {"monitors": ["192.0.2.3:6789"]},
        ),
    }
    for kind, (disk, change) in disks.items():
        variants = {"writer": disk, "reader": disk | {"readOnly": True}, "changed": disk | change}
        if kind == "rbd":
            variants |= {
                "one-monitor": disk | {"monitors": disk["monitors"][1:]},
                "pool-stated": disk | {"pool": "rbd"},
                "other-pool": disk | {"pool": "fast"},
            }
        pods = [
            pod(name, volumes=[{"name": "disk", kind: source}]) for name, source in variants.items()
        ]
        holders = [running(with_meta(held, name=f"on-{on}"), on) for held, on in zip(pods, "ab")]
        yield f"inline-{kind}", probes([*three_nodes(), *registered, *holders], *pods)
        yield (
            f"inline-{kind}-nowhere-else",
            probes([node("a"), *registered[:1], holders[0]], pods[0]),
        )


def claims() -> Iterator[tuple[str, Json]]:
    local = [storage_class("local")]
    leaving = terminating(with_meta(claim("leaving"), finalizers=["kubernetes.io/pvc-protection"]))
    yield (
        "claim-states",
        each_claim(
            [*local, volume("pv-named", "b")],
            with_status(bound_claim("lost", "pv-gone"), phase="Lost"),
            leaving,
            bound_claim("dangling", "pv-gone"),
            claim("half-bound", volumeName="pv-named"),
            claim("classless", None),
            claim("class-blank", ""),
            claim("class-absent", "gone"),
        ),
    )
    dynamic = storage_class(
        "fast",
        DRIVER,
        allowedTopologies=[{"matchLabelExpressions": [{"key": ZONE, "values": ["east"]}]}],
    )
    default = with_meta(dynamic, annotations=DEFAULT_CLASS)
    yield "default-class", each_claim([default], claim("classless", None), claim("class-blank", ""))
    yield (
        "class-by-annotation",
        each_claim(
            [dynamic],
            with_meta(
                claim("annotated", None),
                annotations={"volume.beta.kubernetes.io/storage-class": "fast"},
            ),
        ),
    )
    chosen = [
        with_meta(claim(f"on-{on}", "fast"), annotations={"volume.kubernetes.io/selected-node": on})
        for on in ("a", "c", "gone")
    ]
    yield "node-already-selected", each_claim([dynamic], *chosen)
    gold = with_meta(volume("pv-gold", "a"), labels={"tier": "gold"})
    yield (
        "volume-matching",
        each_claim(
            [
                *local,
                gold,
                volume("pv-block", "b", volumeMode="Block"),
                volume("pv-shared", "c", accessModes=["ReadWriteMany", "ReadOnlyMany"]),
            ],
            claim("gold", selector={"matchLabels": {"tier": "gold"}}),
            claim("silver", selector={"matchLabels": {"tier": "silver"}}),
            claim("block", volumeMode="Block"),
            claim("shared", accessModes=["ReadWriteMany"]),
            claim("oversize", size="11Gi"),
        ),
    )

    def reserved(name: str, on: str, size: str = "10Gi", **reference: str) -> Json:
        return volume(
            f"pv-{name}", on, size, claimRef={"namespace": "default", "name": name, **reference}
        )

    promised = [
        reserved("promised", "a"),
        reserved("outgrown", "a", "1Gi"),
        reserved("namesake", "b", uid="another"),
        volume("pv-free", "c"),
    ]
    yield (
        "volume-pre-bound",
        each_claim(
            [*local, *promised],
            claim("promised"),
            claim("outgrown"),
            claim("namesake"),
            claim("stranger"),
        ),
    )
    gone = terminating(
        with_meta(volume("pv-leaving", "c"), finalizers=["kubernetes.io/pv-protection"])
    )
    yield (
        "volume-unavailable",
        each_claim(
            [
                *local,
                with_status(volume("pv-released", "a"), phase="Released"),
                with_status(volume("pv-pending", "b"), phase="Pending"),
                gone,
            ],
            claim("data"),
        ),
    )
    yield (
        "claim-mounted-twice",
        probes(
            [*three_nodes(), *local, volume("pv-a", "a"), claim("one"), claim("two")],
            using("one", "one"),
            using("one", "two"),
        ),
    )
    yield (
        "capacity-limits",
        each_claim(
            [
                *tracked_class(),
                capacity("a", "100Gi", maximumVolumeSize="4Gi"),
                capacity("b", "1Gi", maximumVolumeSize="50Gi"),
                capacity("c", "100Gi", nodeTopology=None),
            ],
            claim("data", "fast"),
        ),
    )
    for name, labels in (
        ("beta", {"failure-domain.beta.kubernetes.io/zone": "west"}),
        ("region", {"topology.kubernetes.io/region": "north"}),
        ("malformed", {ZONE: "east____west"}),
    ):
        held, bound = bound_pair("data")
        yield (
            f"zone-label-{name}",
            each_claim([node("zoneless", "7"), with_meta(held, labels=labels)], bound),
        )


def ephemeral() -> Iterator[tuple[str, Json]]:
    template = {"spec": claim("", "fast")["spec"]}
    probe = pod(
        "probe", volumes=[{"name": "scratch", "ephemeral": {"volumeClaimTemplate": template}}]
    )
    cluster, made = [*three_nodes(), storage_class("fast", DRIVER)], claim("probe-scratch", "fast")
    yield "ephemeral-claim-missing", probes(cluster, probe)
    yield "ephemeral-claim-unowned", probes([*cluster, made], probe)
    yield (
        "ephemeral-claim-of-another",
        probes([*cluster, owned(made, "v1", "Pod", "another")], probe),
    )


def limits(minor: int) -> Iterator[tuple[str, Json]]:
    pairs = [*bound_pair("held"), *bound_pair("new")]
    holder = running(with_meta(using("held"), name="holder"), "a")
    inline = pod("inline", volumes=[{"name": "v", "csi": {"driver": DRIVER}}])
    yield (
        "attach-limit-shared-volume",
        probes([node("a"), csi_node("a", 1), *pairs, holder], using("held"), using("new"), inline),
    )
    attachment = obj(
        STORAGE,
        "VolumeAttachment",
        "stale",
        spec={"attacher": DRIVER, "nodeName": "a", "source": {"persistentVolumeName": "pv-held"}},
    )
    yield (
        "attach-limit-stale-attachment",
        probes([node("a"), csi_node("a", 1), *pairs, attachment], using("held"), using("new")),
    )
    if minor >= 29:
        sole = [
            *PRIORITY_CLASSES,
            *three_nodes(),
            *bound_pair("data", accessModes=["ReadWriteOncePod"]),
        ]
        user = running(pod("user", rank="mid", volumes=mounts("data")), "b")
        yield (
            "sole-use-claim-preempted",
            probes(
                [*sole, user],
                *(
                    pod(rank, rank=rank, volumes=mounts("data"))
                    for rank in ("low", "polite", "high")
                ),
            ),
        )


def cases(minor: int) -> Iterator[tuple[str, Json]]:
    yield from inline_disks(minor)
    yield from claims()
    yield from ephemeral()
    yield from limits(minor)
