"""Plugins and config versions that later releases dropped."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from generate import obj
from written.build import (
    bound_pair,
    claim,
    config,
    container,
    csi_node,
    driverless,
    mounts,
    node,
    of_app,
    owned,
    pod,
    probes,
    running,
    spread,
    storage_class,
    taint,
    terminating,
    three_nodes,
    with_meta,
)

# name: (volume source, its identifying field, the node's limit, the CSI driver that took over)
IN_TREE = {
    "aws-ebs": (
        "awsElasticBlockStore",
        "volumeID",
        "attachable-volumes-aws-ebs",
        "ebs.csi.aws.com",
    ),
    "gce-pd": ("gcePersistentDisk", "pdName", "attachable-volumes-gce-pd", "pd.csi.storage.gke.io"),
    "azure-disk": ("azureDisk", "diskName", "attachable-volumes-azure-disk", "disk.csi.azure.com"),
    "cinder": ("cinder", "volumeID", "attachable-volumes-cinder", "cinder.csi.openstack.org"),
}


def disk(kind: str, name: str) -> Json:
    source, field, _, _ = IN_TREE[kind]
    uri = f"/subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/disks/{name}"
    extra = {"diskURI": uri, "kind": "Managed"} if kind == "azure-disk" else {}
    return {source: {field: f"vol-{name}", **extra}}


def with_disks(name: str, kind: str, *disks: str) -> Json:
    return pod(name, volumes=[{"name": each, **disk(kind, each)} for each in disks])


def volume_limits(minor: int) -> Iterator[tuple[str, Json]]:
    for kind, (_, _, resource, driver) in IN_TREE.items():
        around = [
            running(with_disks("holder", kind, "held"), "a"),
            *bound_pair("bound", source=disk(kind, "bound")),
            storage_class("in-tree", f"kubernetes.io/{kind}"),
            claim("unbound", "in-tree"),
        ]
        pods = [
            with_disks("inline", kind, "new"),
            with_disks("same", kind, "held"),
            *(pod(name, volumes=mounts(name)) for name in ("bound", "unbound")),
        ]
        limited = node("a", room={resource: "1"})
        migrated = with_meta(
            csi_node("a", 1, driver),
            annotations={"storage.alpha.kubernetes.io/migrated-plugins": f"kubernetes.io/{kind}"},
        )
        yield f"{kind}-node-limit", probes([limited, driverless("a"), *around], *pods)
        yield f"{kind}-migrated", probes([node("a"), migrated, *around], *pods)
        yield (
            f"{kind}-migrated-node-limit",
            probes(
                [limited, migrated | {"spec": csi_node("a", 9, driver)["spec"]}, *around], *pods[:2]
            ),
        )
        counts = {"aws-ebs": (25, 26, 39, 40), "cinder": (256, 257)}.get(kind, (16, 17))
        many = [
            with_disks(f"disks-{count}", kind, *(f"d{n}" for n in range(count))) for count in counts
        ]
        nitro = node("b", "6", labels={"node.kubernetes.io/instance-type": "m5.large"})
        yield f"{kind}-default-limit", probes([node("a"), nitro, *map(driverless, "ab")], *many)
        if kind == "cinder" and minor < 26:
            enabled = config(
                profiles=[{"plugins": {"filter": {"enabled": [{"name": "CinderLimits"}]}}}]
            )
            yield (
                "cinder-enabled-node-limit",
                probes([limited, driverless("a"), *around], *pods, config=enabled),
            )
            yield (
                "cinder-enabled-default-limit",
                probes([node("a"), driverless("a")], *many, config=enabled),
            )


def beta_versions() -> Iterator[tuple[str, Json]]:
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container()]}}
    peers = [running(pod(f"web-{n}", "100m", "web"), on) for n, on in enumerate("aaabcd")]
    cluster = [
        *three_nodes(),
        node("d", "7"),
        node("e", "9", "north", taints=[taint("spot", "PreferNoSchedule")]),
        obj("apps/v1", "ReplicaSet", "web", spec={"selector": of_app("web"), "template": template}),
        obj("v1", "Service", "db", spec={"selector": {"app": "db"}, "ports": [{"port": 80}]}),
        *peers,
        terminating(running(pod("web-leaving", "100m", "web"), "c")),
        running(pod("db", "100m", "db"), "b"),
    ]
    replica = owned(pod("replica", app="web"), "apps/v1", "ReplicaSet", "web")
    constrained = pod(
        "constrained", app="db", topologySpreadConstraints=[spread("web", when="ScheduleAnyway")]
    )
    pods = [replica, pod("served", app="db"), pod("loner"), constrained, pod("huge", "99")]
    spreading = {"enabled": [{"name": "SelectorSpread", "weight": 2}]}
    for version in ("v1beta2", "v1beta3"):
        for name, plugins in (
            ("defaults", {}),
            ("selector-spread", {"preScore": spreading, "score": spreading}),
            ("selector-spread-multi-point", {"multiPoint": spreading}),
            ("selector-spread-without-pre-score", {"score": spreading}),
            (
                "reweighted",
                {
                    "score": {
                        "enabled": [{"name": "TaintToleration", "weight": 5}],
                        "disabled": [{"name": "ImageLocality"}],
                    }
                },
            ),
        ):
            beta = config(
                apiVersion=f"kubescheduler.config.k8s.io/{version}", profiles=[{"plugins": plugins}]
            )
            yield f"{version}-{name}", probes(cluster, *pods, config=beta)


def cases(minor: int) -> Iterator[tuple[str, Json]]:
    yield from volume_limits(minor)
    if minor < 26:
        yield from beta_versions()
