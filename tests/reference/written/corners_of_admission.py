"""ResourceQuota, LimitRange and the admission plugins that are off by default."""

from __future__ import annotations

from cluster.build import (
    Cases,
    asking,
    bare,
    claim_templates,
    daemon_set,
    delete,
    deployment,
    drain,
    edited,
    ephemeral,
    job,
    limit_range,
    namespace,
    patch,
    pod_spec,
    quota,
    rolling,
    scenario,
    stateful_set,
    three_zones,
    two_nodes,
    workload,
)
from cluster.storage import DISK
from generate import GPU
from written.build import PRIORITY_CLASSES, node, storage_class, taint, with_meta


def quotas() -> Cases:
    nodes = [node("a", "16", "east", room={GPU: "8"}), node("b", "3", "west")]
    sized = asking({"cpu": "1", "memory": "1Gi"}, {"cpu": "2", "memory": "1536Mi", GPU: "1"})
    web = deployment("web", 4, sized)
    for name, hard in (
        ("pods", {"pods": "2"}),
        ("count-pods", {"count/pods": "3"}),
        ("cpu", {"cpu": "2500m"}),
        ("requests", {"requests.cpu": "2", "requests.memory": "2Gi"}),
        ("limits", {"limits.cpu": "7", "limits.memory": "4Gi"}),
        ("gpu", {f"requests.{GPU}": "1"}),
        ("gpu-limits", {f"limits.{GPU}": "1"}),
    ):
        yield f"quota-{name}", scenario([*nodes, quota(hard)], [], web)
    two = quota({"pods": "2"})
    for kind in ("StatefulSet", "DaemonSet", "Job", "ReplicaSet", "ReplicationController"):
        subject = workload(kind, "web", None if kind == "DaemonSet" else 3, None)
        yield f"quota-{kind.lower()}", scenario([*three_zones(), two], [subject])
    too_big = deployment("big", 2, pod_spec("99"))
    yield "quota-counts-pending", scenario([*nodes, two], [too_big], web)
    yield "quota-raised", scenario([*nodes, two], [web], quota({"pods": "3"}))
    yield "quota-deleted", scenario([*nodes, two], [web], delete(two))
    yield (
        "quota-freed-by-scaling",
        scenario([*nodes, two], [too_big, web], patch(too_big, replicas=1)),
    )
    yield (
        "quota-freed-by-deletion",
        scenario([*nodes, bare("lone", "b"), two], [web], delete(bare("lone"))),
    )
    pair = deployment("web", 2)
    yield "quota-full-drain", scenario([*nodes, two], [pair], drain("a"))
    yield "quota-lowered-drain", scenario([*nodes, two], [pair], quota({"pods": "1"}), drain("a"))
    newer = edited(pair, image="app:2")
    yield "quota-full-rollout", scenario([*nodes, two], [pair], newer)
    in_place = deployment("web", 2, strategy=rolling(maxSurge=1, maxUnavailable=1))
    yield (
        "quota-full-rollout-with-room",
        scenario([*nodes, two], [in_place], edited(in_place, image="app:2")),
    )
    others = bare("others", "a", spec=asking({"cpu": "500m"}, {"cpu": "5"}))
    render = deployment("render", 3, asking({"cpu": "500m"}, {"cpu": "3"}))
    release = patch(render, template={"metadata": {"annotations": {"release": "two"}}})
    yield (
        "quota-blocks-surge",
        scenario([*nodes, quota({"limits.cpu": "16"}), others], [render], release),
    )
    limits = quota({"limits.cpu": "3", "requests.memory": "8Gi"})
    yield "quota-must-specify", scenario([*nodes, limits], [], pair)
    defaults = limit_range(default={"cpu": "2", "memory": "1Gi"})
    yield "quota-specified-by-default", scenario([*nodes, limits], [pair], defaults)
    elsewhere = [namespace("team", ""), *nodes, with_meta(two, namespace="team")]
    yield "quota-of-another-namespace", scenario(elsewhere, [], web)
    both = [*nodes, quota({"pods": "3"}, "loose"), quota({"requests.cpu": "2"}, "tight")]
    yield "quota-two", scenario(both, [], web)
    made = [*nodes, storage_class("made", DISK)]
    db = stateful_set("db", 3, volumeClaimTemplates=claim_templates("made", "2Gi"))
    for name, hard in (
        ("storage", {"requests.storage": "5Gi"}),
        ("claims", {"persistentvolumeclaims": "1"}),
    ):
        yield f"quota-{name}", scenario([*made, quota(hard)], [], db)
    scratch = deployment("web", 2, pod_spec(volumes=ephemeral("made")))
    yield (
        "quota-ephemeral-claims",
        scenario([*made, quota({"persistentvolumeclaims": "1"})], [], scratch),
    )


def scopes() -> Cases:
    everyone = [
        deployment("idle", 2, pod_spec("")),
        job("timed", 2, pod_spec(activeDeadlineSeconds=3600)),
        deployment("urgent", 2, pod_spec(priorityClassName="high")),
    ]
    objects = [*two_nodes(), *PRIORITY_CLASSES]
    for scope in ("BestEffort", "NotBestEffort", "Terminating", "NotTerminating"):
        scoped = quota({"pods": "1"}, scopes=[scope])
        yield f"quota-scope-{scope.lower()}", scenario([*objects, scoped], [], *everyone)
    for operator, values in (("In", ["high"]), ("NotIn", ["high"]), ("Exists", [])):
        match = {"scopeName": "PriorityClass", "operator": operator, "values": values}
        scoped = quota({"pods": "1"}, scopeSelector={"matchExpressions": [match]})
        yield f"quota-class-{operator.lower()}", scenario([*objects, scoped], [], *everyone)


def limit_ranges() -> Cases:
    nodes, web = two_nodes(), deployment("web", 2)
    low = limit_range(default={"cpu": "500m"})
    yield "limit-range-default-below-request", scenario([*nodes, low], [], web)
    yield "limit-range-then-drain", scenario(nodes, [web], low, drain("a"))
    yield "limit-range-deleted", scenario([*nodes, low], [web], delete(low))
    mended = edited(web, resources={"limits": {"cpu": "1"}})
    yield "limit-range-mended-by-apply", scenario([*nodes, low], [web], mended)
    most = limit_range(max={"cpu": "2"})
    larger = edited(web, resources={"limits": {"cpu": "3"}})
    yield "limit-range-blocks-rollout", scenario([*nodes, most], [web], larger)
    db, agent = stateful_set("db", 2), daemon_set("agent")
    for name, subject in (("statefulset", db), ("daemonset", agent)):
        larger = edited(subject, resources={"limits": {"cpu": "3"}})
        yield f"limit-range-breaks-{name}", scenario([*nodes, most], [subject], larger)
    large = limit_range(defaultRequest={"cpu": "7"})
    yield (
        "limit-range-default-request",
        scenario([*nodes, large], [], deployment("web", 3, pod_spec(""))),
    )
    sizes = limit_range("PersistentVolumeClaim", max={"storage": "1Gi"})
    db = stateful_set("db", 1, volumeClaimTemplates=claim_templates("made", "2Gi"))
    yield "limit-range-claim", scenario([*nodes, storage_class("made", DISK), sizes], [], db)
    ranked = deployment("web", 1, pod_spec(priorityClassName="high"))
    yield "missing-priority-class", scenario(nodes, [], ranked)
    yield "priority-class-arrives", scenario(nodes, [ranked], PRIORITY_CLASSES[2])


def plugins() -> Cases:
    gpu = node("gpu", room={GPU: "4"}, taints=[taint(GPU) | {"value": "present"}])
    train = deployment("train", 2, asking(None, {GPU: "1"}))
    agent = daemon_set("agent", asking(None, {GPU: "1"}))
    tolerating = scenario([gpu], [train], patch(train, replicas=3), deployment("web", 1), agent)
    yield "gpu-toleration-off", tolerating
    yield "gpu-toleration", {"admission": ["ExtendedResourceToleration"]} | tolerating
    pools = [
        namespace("team", "pool=team"),
        node("big", "32"),
        node("small", "2", labels={"pool": "team"}),
    ]

    web, other, agent = (
        with_meta(subject, namespace="team")
        for subject in (
            deployment("web", 1),
            deployment("other", 1, pod_spec(nodeSelector={"pool": "other"})),
            daemon_set("agent", pod_spec("")),
        )
    )
    selecting = scenario(pools, [web], patch(web, replicas=3), other, agent)
    yield "namespace-node-selector-off", selecting
    yield "namespace-node-selector", {"admission": ["PodNodeSelector"]} | selecting


def cases() -> Cases:
    for group in (quotas, scopes, limit_ranges, plugins):
        yield from group()
