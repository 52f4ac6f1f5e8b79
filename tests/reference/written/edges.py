"""Probes for corners of scheduling that the random families miss."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from control_plane import Json
from generate import GPU, HOST, ZONE, obj, term
from written import edges_of_volumes
from written.build import (
    PREFERRED,
    PRIORITY_CLASSES,
    REQUIRED,
    budget,
    config,
    container,
    node,
    of_app,
    on_nodes,
    on_port,
    owned,
    pod,
    probes,
    running,
    spread,
    taint,
    terminating,
    three_nodes,
    with_meta,
    with_status,
)

HUGE = "hugepages-2Mi"
SIDECAR: Json = {"restartPolicy": "Always"}


def asking(
    name: str, requests: Json | None = None, limits: Json | None = None, **spec: Any
) -> Json:
    return pod(name, containers=[container("app", requests, limits)], **spec)


def nodes_and_ports(minor: int) -> Iterator[tuple[str, Json]]:
    yield "no-nodes", probes([], pod("probe"))
    sizes = [
        pod("some"),
        asking("nothing"),
        asking("memory", {"memory": "1Gi"}),
        asking("zero", {"cpu": "0", GPU: "0"}, {GPU: "0"}),
    ]
    bare: Json = node("bare") | {"status": {}}
    by_capacity = node("by-capacity") | {"status": {"capacity": node("")["status"]["allocatable"]}}
    odd = [
        node("no-cpu", "0"),
        node("no-memory", room={"memory": "0"}),
        node("only-pods") | {"status": {"allocatable": {"pods": "5"}}},
    ]
    yield "node-without-status", probes([bare], *sizes)
    yield (
        "nodes-lacking-resources",
        probes([bare, by_capacity, *odd, node("no-pods", room={"pods": "0"})], *sizes),
    )
    yield (
        "node-overcommitted",
        probes(
            [*three_nodes(), running(asking("hog", {"cpu": "9", "memory": "20Gi"}), "a")], *sizes
        ),
    )
    yield (
        "pod-on-absent-node",
        probes(
            [*three_nodes(), running(pod("stray", app="web"), "gone")],
            pod("probe", app="web", topologySpreadConstraints=[spread("web")]),
        ),
    )
    not_ready = with_status(node("a"), conditions=[{"type": "Ready", "status": "False"}])
    yield (
        "node-not-ready-untainted",
        probes(
            [not_ready, node("b", taints=[taint("node.kubernetes.io/not-ready", "NoExecute")])],
            pod("probe"),
        ),
    )
    holders = [
        running(pod("init", initContainers=[on_port(80, "init")]), "a"),
        running(pod("main", containers=[on_port(80)]), "c"),
    ]
    seekers = [
        pod("by-main", containers=[on_port(80)]),
        pod("by-init", initContainers=[on_port(80, "init")]),
    ]
    seekers.append(
        pod(
            "by-sctp",
            containers=[
                container(ports=[{"containerPort": 80, "hostPort": 80, "protocol": "SCTP"}])
            ],
        )
    )
    seekers.append(
        pod(
            "by-ipv6-any",
            containers=[container(ports=[{"containerPort": 80, "hostPort": 80, "hostIP": "::"}])],
        )
    )
    if minor >= 29:
        holders.append(
            running(pod("sidecar", initContainers=[on_port(80, "side", **SIDECAR)]), "b")
        )
        seekers.append(pod("by-sidecar", initContainers=[on_port(80, "side", **SIDECAR)]))
        seekers.append(
            pod(
                "by-host-network-sidecar",
                hostNetwork=True,
                initContainers=[container("side", ports=[{"containerPort": 80}], **SIDECAR)],
            )
        )
    yield "init-ports", probes([*three_nodes(), *holders], *seekers)


def resources(minor: int) -> Iterator[tuple[str, Json]]:
    tiny = [
        node("a", room={"memory": "2"}),
        node("b", "1500u", room={"memory": "2500m"}),
        node("c", room={"memory": "10"}),
    ]
    fractions = [
        asking(f"memory-{n}", {"memory": m}) for n, m in enumerate(["100m", "1100m", "2001m"])
    ]
    halves = pod(
        "halves", containers=[container(n, {"memory": "400m", "cpu": "400u"}) for n in "xyz"]
    )
    yield (
        "fractions",
        probes(
            [*tiny, running(asking("speck", {"memory": "100m"}), "a")],
            *fractions,
            halves,
            asking("micro", {"cpu": "100u"}),
        ),
    )
    yield (
        "vast",
        probes(
            [node("a", "1e6", room={"memory": "4Ei"}), node("b", room={"memory": "1Pi"})],
            asking("large", {"memory": "1Ti"}),
            asking("larger", {"memory": "1Ei"}),
        ),
    )
    odd = [
        node("a", room={"kubernetes.io/batteries": "2", "attachable-volumes-x": "2"}),
        node("b", "6"),
    ]
    yield (
        "native-scalars",
        probes(
            odd,
            asking("prefixed", {"kubernetes.io/batteries": "1"}),
            asking(
                "many-short", {"cpu": "9", "memory": "9Gi", "ephemeral-storage": "1Gi"}, {GPU: "1"}
            ),
        ),
    )
    paged = [node("a", room={HUGE: "1Gi"}), node("b", "6", room={HUGE: "128Mi"}), node("c", "11")]
    both = {"cpu": "2", "memory": "2Gi"}
    if minor >= 34:
        half = {"cpu": "500m", "memory": "512Mi"}
        variants = [
            asking("limits-only", resources={"limits": both}),
            asking("limits-over-requests", half, resources={"limits": both}),
            asking("limits-over-limits", None, half, resources={"limits": both}),
            asking("limits-over-cpu-request", {"cpu": "500m"}, resources={"limits": both}),
            asking("cpu-only", half, resources={"requests": {"cpu": "3"}}),
            asking("memory-only", resources={"requests": {"memory": "3Gi"}}),
            asking("pages", resources={"limits": both | {HUGE: "256Mi"}}),
            asking("pages-in-container", None, half | {HUGE: "256Mi"}, resources={"limits": both}),
            asking("with-storage", {"ephemeral-storage": "1Gi"}, resources={"requests": both}),
            asking(
                "with-init",
                half,
                initContainers=[
                    container("side", half, **SIDECAR),
                    container("init", {"cpu": "1"}),
                ],
                resources={"limits": both},
            ),
        ]
        yield "pod-level", probes(paged, *variants)
        for variant in variants[:7]:
            yield (
                f"pod-level-resident-{variant['metadata']['name']}",
                probes([*paged, running(variant, "a")], pod("probe"), pod("large", "3")),
            )

    if minor >= 29:
        yield from resizes()


def resizes() -> Iterator[tuple[str, Json]]:
    def resized(
        on: str, wanted: str, actual: str | None, allocated: str | None, **status: Any
    ) -> Json:
        state: Json = {
            "name": "app",
            "image": "busybox",
            "imageID": "",
            "ready": True,
            "restartCount": 0,
        }
        state |= {"resources": {"requests": {"cpu": actual}}} if actual else {}
        state |= {"allocatedResources": {"cpu": allocated}} if allocated else {}
        return with_status(
            running(pod(f"on-{on}", wanted), on), containerStatuses=[state], **status
        )

    def pending(reason: str) -> Json:
        return {"conditions": [{"type": "PodResizePending", "status": "True", "reason": reason}]}

    for name, residents in (
        (
            "shrinking",
            [
                resized("a", "1", "3", "1"),
                resized("b", "1", "1", "3"),
                resized("c", "1", None, "3"),
            ],
        ),
        (
            "growing",
            [
                resized("a", "3", "1", "1", **pending("Deferred")),
                resized("b", "9", "1", "2", **pending("Infeasible")),
                resized("c", "9", "1", "1", resize="Infeasible"),
            ],
        ),
    ):
        yield (
            f"resize-{name}",
            probes([*three_nodes(), *residents], pod("probe", "500m"), pod("large", "3500m")),
        )


def selection(minor: int) -> Iterator[tuple[str, Json]]:
    def named(*names: str, operator: str = "In") -> Json:
        return {"matchFields": [term("metadata.name", operator, name) for name in names]}

    west = {"matchExpressions": [term(ZONE, "In", "west")]}
    selections: dict[str, list[Json]] = {
        "fields-conflict": [named("a", "b")],
        "fields-conflict-or-not": [named("a", "b"), named("c")],
        "fields-repeat": [named("a", "a")],
        "fields-two-terms": [named("a"), named("b")],
        "fields-absent-node": [named("gone")],
        "fields-absent-or-present": [named("gone"), named("b")],
        "fields-and-labels": [named("a") | west],
        "fields-or-labels": [named("a"), west],
        "fields-exclude": [named("a", "c", operator="NotIn")],
        "term-blank": [{}],
        "term-blank-or-not": [{"matchExpressions": []}, west],
        "compares-a-word": [{"matchExpressions": [term(ZONE, "Gt", "1")]}],
        "compares-with-a-word": [{"matchExpressions": [term(ZONE, "Gt", "one")]}],
    }
    for name, terms in selections.items():
        yield (
            name,
            probes(
                three_nodes(),
                pod("probe", affinity=on_nodes(*terms)),
                pod("large", "7", affinity=on_nodes(*terms)),
            ),
        )
    blank = {"nodeAffinity": {PREFERRED: [{"weight": 5, "preference": {}}]}}
    yield (
        "affinity-blank",
        probes(
            three_nodes(),
            pod("preference", affinity=blank),
            pod("nothing", affinity={"nodeAffinity": {}, "podAffinity": {}}, nodeSelector={}),
            pod("blank-value", nodeSelector={"disk": ""}),
        ),
    )
    # The API server refuses a pod with no terms, but a profile may have none.
    added = [{"name": "NodeAffinity", "args": {"addedAffinity": on_nodes()["nodeAffinity"]}}]
    yield (
        "added-affinity-no-terms",
        probes(three_nodes(), pod("probe"), config=config(profiles=[{"pluginConfig": added}])),
    )
    peers = [*three_nodes(), running(pod("web", app="web"), "a"), running(pod("plain"), "b")]
    selectors: dict[str, Json] = {"nil": {}, "empty": {"labelSelector": {}}}
    for name, selector in selectors.items():
        rule = {"topologyKey": HOST, **selector}
        pods = [
            pod(f"{kind}-hard".lower(), affinity={kind: {REQUIRED: [rule]}})
            for kind in ("podAffinity", "podAntiAffinity")
        ]
        pods += [
            pod(
                f"{kind}-soft".lower(),
                affinity={kind: {PREFERRED: [{"weight": 9, "podAffinityTerm": rule}]}},
            )
            for kind in ("podAffinity", "podAntiAffinity")
        ]
        pods += [
            pod(
                when.lower(),
                app="web",
                topologySpreadConstraints=[rule | {"maxSkew": 1, "whenUnsatisfiable": when}],
            )
            for when in ("DoNotSchedule", "ScheduleAnyway")
        ]
        yield f"selector-{name}", probes(peers, *pods)
        yield f"selector-{name}-on-resident", probes([*peers, running(pods[1], "c")], pod("probe"))
    blank_zone = [
        *three_nodes(),
        node("d", "7", labels={ZONE: ""}),
        node("e", "9"),
        running(pod("web", app="web"), "d"),
    ]
    yield (
        "topology-value-blank",
        probes(
            blank_zone,
            *(
                pod(when.lower(), app="web", topologySpreadConstraints=[spread("web", when=when)])
                for when in ("DoNotSchedule", "ScheduleAnyway")
            ),
        ),
    )


def images(minor: int) -> Iterator[tuple[str, Json]]:
    digest = "example.com/ml@sha256:" + "ab" * 32

    def holding(subject: Json, size: int, *names: str) -> Json:
        return with_status(subject, images=[{"names": list(names), "sizeBytes": size << 20}])

    a, b, c = three_nodes()
    nodes = [
        holding(a, 900, "example.com/ml:latest", digest),
        holding(b, 700, "example.com/ml", "example.com:5000/ml:latest"),
        holding(c, 500, "docker.io/library/nginx:latest", "example.com/ml:latest"),
    ]
    wanted = [
        "example.com/ml",
        "example.com/ml:latest",
        digest,
        digest.replace("@", ":latest@"),
        "example.com:5000/ml",
        "nginx",
        "docker.io/library/nginx",
    ]
    pods = [
        pod(f"image-{n}", containers=[container(image=image)]) for n, image in enumerate(wanted)
    ]
    pods.append(pod("twice", containers=[container(name, image=digest) for name in "xy"]))
    pods.append(pod("in-init", initContainers=[container("init", image=digest)]))
    yield "image-names", probes(nodes, *pods)
    if minor >= 31:
        yield (
            "image-volume",
            probes(
                nodes, pod("probe", volumes=[{"name": "model", "image": {"reference": digest}}])
            ),
        )


def owners(minor: int) -> Iterator[tuple[str, Json]]:
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container()]}}
    peers = [
        *three_nodes(),
        running(pod("web-0", app="web"), "a"),
        running(pod("web-1", app="web"), "c"),
        running(pod("web-2", app="web"), "c"),
    ]
    stateful = obj(
        "apps/v1",
        "StatefulSet",
        "web",
        spec={"serviceName": "web", "selector": of_app("web"), "template": template},
    )
    controller = obj(
        "v1", "ReplicationController", "web", spec={"selector": labels, "template": template}
    )
    implied = obj("v1", "ReplicationController", "web", spec={"template": template})
    for name, owner in (
        ("stateful-set", stateful),
        ("replication-controller", controller),
        ("selector-from-template", implied),
    ):
        api, kind = owner["apiVersion"], owner["kind"]
        yield (
            f"owner-{name}",
            probes(
                [*peers, owner],
                owned(pod("controlled", app="web"), api, kind, "web"),
                owned(pod("merely-owned", app="web"), api, kind, "web", controller=False),
                owned(pod("owner-absent", app="web"), api, kind, "gone"),
                owned(pod("other-version", app="web"), "example.com/v1", kind, "web"),
                owned(pod("labelled-otherwise", app="db"), api, kind, "web"),
            ),
        )
    services: dict[str, Json] = {"no-selector": {}, "selector": {"selector": labels}}
    for name, selector in services.items():
        service = obj("v1", "Service", "web", spec={"ports": [{"port": 80}], **selector})
        yield (
            f"service-{name}",
            probes([*peers, node("zoneless", "9"), service], pod("probe", app="web")),
        )


def admission(minor: int) -> Iterator[tuple[str, Json]]:
    scheduling = {
        "nodeSelector": {"sandbox": "yes"},
        "tolerations": [{"key": "sandbox", "operator": "Exists"}],
    }
    runtime = obj(
        "node.k8s.io/v1", "RuntimeClass", "sandbox", handler="kata", scheduling=scheduling
    )
    sandboxes = [
        node("d", "5", "east", {"sandbox": "yes"}, taints=[taint("sandbox")]),
        node("e", "7", "west", {"sandbox": "yes"}),
    ]
    yield (
        "runtime-class-scheduling",
        probes(
            [runtime, *three_nodes(), *sandboxes],
            pod("plain"),
            pod("sandboxed", runtimeClassName="sandbox"),
            pod("merged", runtimeClassName="sandbox", nodeSelector={ZONE: "east"}),
        ),
    )
    for policy in ("PreemptLowerPriority", "Never"):
        usual = obj(
            "scheduling.k8s.io/v1",
            "PriorityClass",
            "usual",
            value=50,
            globalDefault=True,
            preemptionPolicy=policy,
        )
        full = [
            usual,
            *PRIORITY_CLASSES,
            node("a"),
            running(pod("lowly", "2", rank="low"), "a"),
            running(pod("usual", "2"), "a"),
        ]
        yield (
            f"default-priority-{policy}",
            probes(
                full,
                pod("unranked", "2"),
                pod("unranked-large", "4"),
                pod("ranked", "4", rank="mid"),
            ),
        )
    yield (
        "built-in-priority",
        probes(
            [node("a"), running(pod("cluster", "4", rank="system-cluster-critical"), "a")],
            pod("probe", rank="system-node-critical"),
        ),
    )
    for name, limits in {
        "defaults": {
            "default": {"cpu": "3", "memory": "2Gi"},
            "defaultRequest": {"cpu": "500m", "memory": "1Gi"},
        },
        "default-only": {"default": {"cpu": "3"}},
        "max-only": {"max": {"cpu": "3", "memory": "3Gi"}},
        "min-only": {"min": {"cpu": "700m"}},
    }.items():
        # Admission remembers a namespace's ranges for a while, so each case has its own.
        namespace = f"limited-{name}"
        inside = [
            obj("v1", "LimitRange", "limits", spec={"limits": [{"type": "Container", **limits}]}),
            running(asking("resident"), "b"),
        ]
        pods = [
            asking("nothing"),
            asking("request", {"cpu": "1"}),
            asking("limit", None, {"cpu": "2"}),
            pod("init", initContainers=[container("init")]),
        ]
        objects = [
            obj("v1", "Namespace", namespace),
            *three_nodes(),
            *(with_meta(o, namespace=namespace) for o in inside),
        ]
        yield (
            f"limit-range-{name}",
            probes(
                objects, *(with_meta(p, namespace=namespace) for p in pods), asking("elsewhere")
            ),
        )


def preemption(minor: int) -> Iterator[tuple[str, Json]]:
    two, urgent = [*PRIORITY_CLASSES, node("a"), node("b")], pod("probe", "4", rank="high")
    web, other = (
        running(pod("web", "4", "web", "low"), "a"),
        running(pod("other", "4", "other", "mid"), "b"),
    )
    for name, guard in {
        "spent": budget(of_app("web"), 0),
        "counts-the-victim": budget(
            of_app("web"), 0, disruptedPods={"web": "2025-01-01T00:00:00Z"}
        ),
        "counts-another": budget(of_app("web"), 0, disruptedPods={"gone": "2025-01-01T00:00:00Z"}),
        "selector-empty": budget({}, 0),
        "selector-nil": budget(None, 0),
        "without-status": {k: v for k, v in budget(of_app("web"), 0).items() if k != "status"},
    }.items():
        yield f"budget-{name}", probes([*two, guard, web, other], urgent)
    unlabelled = running(pod("unlabelled", "4", rank="low"), "a")
    yield (
        "budget-and-unlabelled-victim",
        probes(
            [
                *two,
                budget({"matchExpressions": [term("app", "DoesNotExist")]}, 0),
                unlabelled,
                other,
            ],
            urgent,
        ),
    )
    yield (
        "budget-empty-and-unlabelled-rival",
        probes(
            [*two, budget({}, 0), web, running(pod("unlabelled", "4", rank="mid"), "b")], urgent
        ),
    )
    dated, undated = (
        running(pod("dated", "2", rank="low"), "a", 5),
        running(pod("undated", "2", rank="low"), "a", None),
    )
    yield (
        "victim-undated",
        probes([*PRIORITY_CLASSES, node("a"), undated, dated], pod("probe", "2", rank="high")),
    )
    yield (
        "victim-undated-on-other-node",
        probes([*two, dated, running(pod("undated", "2", rank="low"), "b", None)], urgent),
    )
    yield "victim-terminating", probes([*two, terminating(web), other], urgent)
    yield "victim-finished", probes([*two, with_status(web, phase="Failed"), other], urgent)
    crowded = [
        *PRIORITY_CLASSES,
        node("a", room={"pods": "2"}),
        dated,
        running(pod("newer", rank="low"), "a", 9),
    ]
    yield "victim-for-a-pod-slot", probes(crowded, asking("probe", rank="high"))
    yield (
        "preemption-off",
        probes(
            [*two, web, other],
            urgent,
            config=config(profiles=[{"plugins": {"postFilter": {"disabled": [{"name": "*"}]}}}]),
        ),
    )


def cases(minor: int) -> Iterator[tuple[str, Json]]:
    for group in (
        nodes_and_ports,
        resources,
        selection,
        images,
        owners,
        admission,
        preemption,
        edges_of_volumes.cases,
    ):
        yield from group(minor)
