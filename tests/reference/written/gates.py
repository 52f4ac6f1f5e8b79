"""Each feature gate that changes a decision, both ways, on 1.32 and later.

A case is asked once with its gate against the default, and once with every gate here spelt out
at its default, which lets those cases share a control plane.
"""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from generate import HOST, ZONE
from written import named_cases
from written.build import (
    REQUIRED,
    bound_pair,
    capacity,
    claim,
    config,
    create,
    mounts,
    node,
    pod,
    probes,
    running,
    spread,
    storage_class,
    stub,
    taint,
    three_nodes,
    timeline,
    tracked_class,
    volume,
    with_meta,
)
from written.waiting import URL

Cases = dict[str, Json]

# By gate, its default on each release on which it can be set either way.
DEFAULTS = {
    "VolumeCapacityPriority": {32: False},
    "StorageCapacityScoring": {33: False, 34: False},
    "PodLevelResources": {32: False, 33: False, 34: True},
    "InPlacePodVerticalScaling": {32: False, 33: True, 34: True},
    "MatchLabelKeysInPodTopologySpread": {32: True, 33: True, 34: True},
    "MatchLabelKeysInPodTopologySpreadSelectorMerge": {34: True},
    "VolumeAttributesClass": {32: False, 33: False, 34: True},
    "SchedulerQueueingHints": {32: True, 33: True},
    "NominatedNodeNameForExpectation": {34: False},
    "SchedulerAsyncPreemption": {32: False, 33: True, 34: True},
    "DynamicResourceAllocation": {32: False, 33: False, 34: True},
    "DRASchedulerFilterTimeout": {34: True},
}
# These are set alone, both ways.
SET_ALONE = {
    "SidecarContainers": (32,),
    "MatchLabelKeysInPodAffinity": (32,),
    "NodeInclusionPolicyInPodTopologySpread": (32,),
    "SchedulerPopFromBackoffQ": (33, 34),
    "PodTopologyLabelsAdmission": (33, 34),
    "ClearingNominatedNodeNameAfterBinding": (34,),
}


def borrowed(family: str, *names: str) -> Cases:
    cases = dict(named_cases(family, 34))
    return {name: cases[name] for name in names}


def with_args(plugin: str, **args: object) -> Json:
    return config(profiles=[{"pluginConfig": [{"name": plugin, "args": args}]}])


def shape(*points: tuple[int, int]) -> Json:
    return with_args("VolumeBinding", shape=[{"utilization": u, "score": s} for u, s in points])


def capacity_scoring() -> Cases:
    sizes = {"a": "6Gi", "b": "17Gi", "c": "90Gi"}
    objects = [
        *three_nodes(),
        *tracked_class(),
        storage_class("local"),
        storage_class("untracked", "other.example.com"),
        *(volume(f"pv-{on}", on, size) for on, size in sizes.items()),
        *(capacity(on, size) for on, size in zip("cab", sizes.values())),
        *bound_pair("bound"),
        claim("static"),
        claim("dynamic", "fast"),
        claim("small", "fast", "1Gi"),
        claim("untracked", "untracked"),
    ]
    static, dynamic, *others = (
        pod("-".join(claims), volumes=mounts(*claims))
        for claims in (
            ["static"],
            ["dynamic"],
            ["dynamic", "small"],
            ["static", "dynamic"],
            ["untracked"],
            ["bound"],
        )
    )
    return {
        "default-args": probes([], config=config()),
        "shape-falls-back": probes([], config=shape((60, 1), (40, 2))),
        "shape-out-of-range": probes([], config=shape((0, 11), (101, 2))),
        "default-shape": probes(objects, pod("no-volumes"), static, dynamic, *others),
        "own-shape": probes(objects, static, dynamic, config=shape((10, 2), (50, 9), (90, 4))),
    }


def pod_level(minor: int) -> Cases:
    if minor >= 34:
        return borrowed("edges", "pod-level")
    # Earlier API servers refuse a pod that leaves out a resource which its containers request.
    large = {"cpu": "5", "memory": "3Gi"}
    pods = [
        pod("requests", resources={"requests": large}),
        pod("limits", resources={"limits": large}),
        pod("cpu-only", resources={"requests": {"cpu": "5"}}),
    ]
    resident = running(pod("resident", resources={"requests": large}), "c")
    return {"pod-level": probes([*three_nodes(), resident], *pods)}


def label_keys() -> Cases:
    def web(subject: Json, revision: str) -> Json:
        return with_meta(subject, labels={"app": "web", "revision": revision})

    def keyed(name: str, when: str, key: str = "revision") -> Json:
        constraint = spread("web", HOST, when, matchLabelKeys=[key])
        return web(pod(name, topologySpreadConstraints=[constraint]), "new")

    peers = [
        web(running(pod(f"web-{n}", "100m"), on), "new" if on == "a" else "old")
        for n, on in enumerate("abccc")
    ]
    pods = [
        keyed("required", "DoNotSchedule"),
        keyed("preferred", "ScheduleAnyway"),
        keyed("key-absent", "DoNotSchedule", "track"),
    ]
    return {
        "revisions": probes([*three_nodes(), *peers], *pods),
        **borrowed("release-rules", "spread-keys-relabelled"),
    }


def attribute_classes() -> Cases:
    objects = [
        *three_nodes(),
        storage_class("local"),
        volume("pv-a", "a", volumeAttributesClassName="gold"),
        volume("pv-b", "b"),
        claim("plain"),
        claim("gold", volumeAttributesClassName="gold"),
        claim("silver", volumeAttributesClassName="silver"),
    ]
    pods = (pod(name, volumes=mounts(name)) for name in ("silver", "gold", "plain"))
    return {"matching": probes(objects, *pods)}


def nominations() -> Cases:
    too_large = pod("too-large", "20") | {"status": {"nominatedNodeName": "a"}}
    waiting = pod("waiting") | {"status": {"nominatedNodeName": "a"}}

    def failing(verb: str) -> Json:
        broken = stub(URL, **{verb: {"error": "out of order"}})
        extenders = [{"urlPrefix": URL, f"{verb}Verb": verb}]
        return timeline([*three_nodes(), broken, waiting], config=config(extenders=extenders))

    return {
        "nominated-and-filter-fails": failing("filter"),
        "nominated-and-bind-fails": failing("bind"),
        "nominated-and-too-large": timeline([*three_nodes(), too_large]),
        **borrowed("timeline-preemption", "nominated-node-tainted", "room-elsewhere"),
    }


def inclusion_policies() -> Cases:
    peers = [running(pod(f"web-{on}", "100m", "web"), on) for on in "ab"]
    nodes = [*three_nodes()[:2], node("c", zone="west", taints=[taint("closed")])]
    honours_taints = [spread("web", nodeTaintsPolicy="Honor")]
    ignores_affinity = [spread("web", nodeAffinityPolicy="Ignore")]
    pods = (
        pod("taints", app="web", topologySpreadConstraints=honours_taints),
        pod(
            "affinity",
            app="web",
            topologySpreadConstraints=ignores_affinity,
            nodeSelector={ZONE: "east"},
        ),
    )
    return {"policies": probes([*nodes, *peers], *pods)}


def topology_labels() -> Cases:
    """Each pod can only join a pod that has the label of its name."""
    keys = {"host": HOST} | {
        f"{domain}-{level}": f"topology.{domain}.io/{level}"
        for domain in ("k8s", "kubernetes")
        for level in ("zone", "region")
    }
    only = node("a", labels=dict.fromkeys(keys.values(), "a"))

    def seeker(name: str, key: str) -> Json:
        beside = {"labelSelector": {"matchLabels": {key: "a"}}, "topologyKey": HOST}
        return create(pod(name, "100m", affinity={"podAffinity": {REQUIRED: [beside]}}))

    seekers = (seeker(name, key) for name, key in keys.items())
    return {
        "copied": timeline([only, pod("first")], *seekers, config=config(podMaxBackoffSeconds=1))
    }


def device_configs() -> Cases:
    enabled = {"multiPoint": {"enabled": [{"name": "DynamicResources"}]}}
    return {
        "default-plugins": probes([], config=config()),
        "plugin-enabled": probes([], config=config(profiles=[{"plugins": enabled}])),
        "empty-args": probes([], config=with_args("DynamicResources")),
        **{
            f"timeout-{name}": probes([], config=with_args("DynamicResources", filterTimeout=value))
            for name, value in (("set", "90s"), ("zero", "0s"), ("negative", "-1s"))
        },
    }


def cases_by_gate(minor: int) -> dict[str, Cases]:
    resizes = borrowed("edges", "resize-shrinking", "resize-growing")
    return {
        "VolumeCapacityPriority": capacity_scoring(),
        "StorageCapacityScoring": capacity_scoring(),
        "PodLevelResources": pod_level(minor),
        "InPlacePodVerticalScaling": resizes,
        "MatchLabelKeysInPodTopologySpread": label_keys(),
        "MatchLabelKeysInPodTopologySpreadSelectorMerge": label_keys(),
        "VolumeAttributesClass": attribute_classes(),
        "SchedulerQueueingHints": borrowed(
            "requeue-events",
            "port-bystander-deleted-alone",
            "taint-tolerated",
            "taint-another-tolerated",
            "affinity-probe-relabelled",
            "no-claim-other-claim-appears",
            *(["cpu-holder-shrinks"] if minor >= 33 else []),
        ),
        "NominatedNodeNameForExpectation": nominations(),
        "SchedulerAsyncPreemption": borrowed("timeline-preemption", "victim-deleted", "two-victims")
        | borrowed("release-rules", "preemptor-and-no-event"),
        "DynamicResourceAllocation": device_configs(),
        "DRASchedulerFilterTimeout": device_configs(),
        "SidecarContainers": borrowed("release-rules", "newer-fields"),
        "MatchLabelKeysInPodAffinity": borrowed("release-rules", "newer-fields"),
        "NodeInclusionPolicyInPodTopologySpread": inclusion_policies(),
        "SchedulerPopFromBackoffQ": borrowed("release-rules", "woken-in-backoff"),
        "PodTopologyLabelsAdmission": topology_labels(),
        "ClearingNominatedNodeNameAfterBinding": borrowed("timeline-preemption", "victim-deleted"),
    }


def cases(minor: int) -> Iterator[tuple[str, Json]]:
    usual = {gate: on[minor] for gate, on in DEFAULTS.items() if minor in on}
    by_gate = cases_by_gate(minor)
    asked: list[Json] = []
    for gate, default in usual.items():
        for name, case in by_gate[gate].items():
            sides = [(not default, {gate: not default})]
            is_refused = name == "own-shape"  # With the gate off, as the other shapes show.
            if case not in asked and not is_refused:
                sides.append((default, usual))
                asked.append(case)
            for on, gates in sides:
                yield f"{gate}-{'on' if on else 'off'}-{name}", {"featureGates": gates, **case}
    for gate in (gate for gate, minors in SET_ALONE.items() if minor in minors):
        for name, case in by_gate[gate].items():
            for side, on in (("on", True), ("off", False)):
                yield f"{gate}-{side}-{name}", {"featureGates": {gate: on}, **case}
