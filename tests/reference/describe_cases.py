"""Small clusters for `record_forms.py`, with the detail that kubectl prints for a real one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from control_plane import RELEASES, Json
from generate import HOST, ZONE, obj, term
from written import build
from written.build import container, owned, with_meta, with_status

SINCE = "2025-01-01T00:00:00Z"
GPU = "nvidia.com/gpu"
CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
NAMESPACES = [obj("v1", "Namespace", name) for name in ("shop", "monitoring")]
HEALTHY = (
    ("MemoryPressure", "False", "KubeletHasSufficientMemory", "has sufficient memory available"),
    ("DiskPressure", "False", "KubeletHasNoDiskPressure", "has no disk pressure"),
    ("PIDPressure", "False", "KubeletHasSufficientPID", "has sufficient PID available"),
    ("Ready", "True", "KubeletReady", "is posting ready status"),
)


@dataclass
class Case:
    """`hidden` names what affects the pod's message and is not in the output of describe."""

    name: str
    objects: list[Json]
    pod: Json
    hidden: Sequence[str] = ()


def condition(kind: str, status: str, reason: str, message: str) -> Json:
    times = {"lastHeartbeatTime": SINCE, "lastTransitionTime": SINCE}
    return {"type": kind, "status": status, "reason": reason, "message": message} | times


def node(*args: Any, **rest: Any) -> Json:
    """As `build.node`, with what every kubelet reports.

    The capacity is above the allocatable, so that reading the wrong one changes the answer.
    """
    usual = {"ephemeral-storage": "47233297124", "hugepages-1Gi": "0", "hugepages-2Mi": "0"}
    platform = {"kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux"}
    plain = build.node(*args, **rest)
    found = with_meta(plain, labels=platform | plain["metadata"]["labels"])
    found = with_status(found, allocatable=usual | plain["status"]["allocatable"])
    installed = {"cpu": "16", "memory": "32863604Ki", "ephemeral-storage": "101430960Ki"}
    return with_status(
        with_meta(found, annotations={"node.alpha.kubernetes.io/ttl": "0"}),
        capacity=found["status"]["allocatable"] | installed,
        conditions=[condition(*row[:3], f"kubelet {row[3]}") for row in HEALTHY],
    )


def registered(subject: Json, index: int, release: str) -> Json:
    """A node with what its kubelet reports about the machine."""
    info = {
        "architecture": "amd64",
        "operatingSystem": "linux",
        "osImage": "Debian GNU/Linux 12 (bookworm)",
        "kernelVersion": "6.1.0-28-amd64",
        "containerRuntimeVersion": "containerd://1.7.24",
        "kubeletVersion": f"v{RELEASES[release]}",
        "kubeProxyVersion": f"v{RELEASES[release]}",
    }
    addresses = [
        {"type": "InternalIP", "address": f"192.0.2.{index + 10}"},
        {"type": "Hostname", "address": subject["metadata"]["name"]},
    ]
    spec = subject["spec"] | {"podCIDR": f"10.244.{index}.0/24"}
    return with_status(subject | {"spec": spec}, nodeInfo=info, addresses=addresses)


def taint(key: str, value: str = "", effect: str = "NoSchedule") -> Json:
    return {"key": key, "effect": effect} | ({"value": value} if value else {})


def cordoned(name: str) -> Json:
    return node(name, unschedulable=True, taints=[taint("node.kubernetes.io/unschedulable")])


def down(name: str, ready: str) -> Json:
    """A node that is not Ready, with the taints that the node lifecycle controller gives it."""
    key = "node.kubernetes.io/" + ("not-ready" if ready == "False" else "unreachable")
    found = node(name, taints=[taint(key), taint(key, effect="NoExecute")])
    if ready == "False":
        why = "container runtime network not ready: NetworkReady=false"
        failed = condition("Ready", ready, "KubeletNotReady", why)
        return with_status(found, conditions=[*found["status"]["conditions"][:-1], failed])
    silent = ("NodeStatusUnknown", "Kubelet stopped posting node status.")
    return with_status(found, conditions=[condition(row[0], ready, *silent) for row in HEALTHY])


def pod(name: str, requests: Json | None = None, app: str = "", **spec: Any) -> Json:
    found = obj("v1", "Pod", name, spec={"containers": [container(requests=requests)]} | spec)
    return with_meta(found, namespace="shop", labels={"app": app or name.split("-")[0]})


def web(requests: Json | None = None, **spec: Any) -> Json:
    """A pod of a Deployment."""
    found = pod("web-7c9d8f6b54-x2kqp", requests or {"cpu": "500m", "memory": "256Mi"}, **spec)
    found = with_meta(found, labels={"app": "web", "pod-template-hash": "7c9d8f6b54"})
    return owned(found, "apps/v1", "ReplicaSet", "web-7c9d8f6b54")


def running(subject: Json, on: str, namespace: str = "shop") -> Json:
    def status(one: Json, runs: bool) -> Json:
        state = {"running": {"startedAt": SINCE}} if runs else {"terminated": {"exitCode": 0}}
        named = {"name": one["name"], "image": one["image"], "imageID": "", "restartCount": 0}
        return named | {"ready": True, "started": runs, "state": state}

    spec = subject["spec"]
    return with_status(
        with_meta(build.running(subject, on), namespace=namespace),
        conditions=[{"type": kind, "status": "True"} for kind in ("Initialized", "Ready")],
        containerStatuses=[status(one, True) for one in spec["containers"]],
        initContainerStatuses=[
            status(one, "restartPolicy" in one) for one in spec.get("initContainers", [])
        ],
    )


def busy(on: str, cpu: str, **spec: Any) -> Json:
    return running(pod(f"api-{on}", {"cpu": cpu, "memory": "1Gi"}, **spec), on)


def listening(*ports: tuple[int, str]) -> list[Json]:
    bound = [{"containerPort": n, "hostPort": n, "protocol": protocol} for n, protocol in ports]
    return [container(requests={"cpu": "100m"}, ports=[*bound, {"containerPort": 9090}])]


def resources() -> Iterator[Case]:
    finished = build.running(pod("report-28934", {"cpu": "3"}, restartPolicy="Never"), "c")
    yield Case(
        "cpu-and-memory",
        [
            *(node("a"), node("b", "3920m"), node("c", "8", room={"memory": "2Gi"})),
            *(busy("a", "3"), busy("b", "2500m"), busy("c", "4")),
            running(pod("kube-proxy-8zl4d"), "a", "kube-system"),
            running(pod("exporter-m4x7t", {"memory": "64Mi"}), "c", "monitoring"),
            with_status(finished, phase="Succeeded"),
        ],
        web({"cpu": "1500m", "memory": "1.5Gi"}),
    )
    # Node a lacks one byte, b one millicore, and c both.
    yield Case(
        "odd-quantities",
        [
            node("a", "2", room={"memory": "228999999"}),
            node("b", "1.749", room={"memory": "229M"}),
            node("c", "1500m", room={"memory": "0.2Gi"}),
            *(running(pod(f"cache-{n}", {"cpu": "0.25", "memory": "100M"}), n) for n in "abc"),
        ],
        web({"cpu": "1500m", "memory": "129e6"}),
    )
    trainer = pod("train-0", containers=[container(limits={GPU: "2", "cpu": "1"})])
    yield Case(
        "extended-resources",
        [node("a"), node("b", room={GPU: "2"}), node("c", room={GPU: "4", "example.com/fpga": "0"})]
        + [running(trainer, "b")],
        web(containers=[container(limits={GPU: "1", "example.com/fpga": "1"})]),
    )
    paged = container(limits={"hugepages-2Mi": "768Mi", "memory": "1Gi"})
    yield Case(
        "hugepages",
        [
            node("a"),
            node("b", room={"hugepages-2Mi": "1Gi"}),
            running(pod("db-0", containers=[paged]), "b"),
        ],
        web(containers=[container(limits={"hugepages-2Mi": "512Mi", "cpu": "1"})]),
    )
    yield Case(
        "ephemeral-storage",
        [node("a"), node("b", room={"ephemeral-storage": "10Gi"})]
        + [running(pod("build-0", {"ephemeral-storage": "30Gi"}), "a")],
        web({"ephemeral-storage": "20G"}),
    )
    yield Case(
        "pod-count",
        [node("a", room={"pods": "3"}), node("b", room={"pods": "1"}), busy("b", "3800m")]
        + [running(pod(f"idle-{n}"), "a") for n in range(3)],
        web(),
    )
    pressed = node("b", taints=[taint("node.kubernetes.io/memory-pressure")])
    yield Case(
        "no-requests", [node("a", room={"pods": "1"}), busy("a", "4"), pressed], pod("idle-0")
    )
    yield Case("overcommitted", [node("a", "2"), busy("a", "3")], web({"cpu": "1m"}))
    several = [
        container("app", {"cpu": "1", "memory": "1Gi"}, {"cpu": "2", "memory": "2Gi"}),
        container("proxy", limits={"cpu": "750m", "memory": "128Mi"}),
        container("logs"),
    ]
    yield Case(
        "several-containers",
        [node("a", "1700m"), node("b", room={"memory": "1100Mi"})],
        web(containers=several),
    )
    steps = [container("migrate", {"cpu": "3"}), container("warm", {"memory": "6Gi"})]
    yield Case(
        "init-containers",
        [node("a", "2"), node("b", "3", room={"memory": "6Gi"}), node("c", "5")]
        + [running(pod("cache-0", {"memory": "1Mi"}), "b"), busy("c", "1", initContainers=steps)],
        web(initContainers=steps),
    )


def taints() -> Iterator[Case]:
    yield Case(
        "taints",
        [
            node("a", labels={CONTROL_PLANE: ""}, taints=[taint(CONTROL_PLANE)]),
            node("b", taints=[taint("dedicated", "batch"), taint(GPU, "present")]),
            node(
                "c",
                taints=[taint("spot", "true", "PreferNoSchedule"), taint("old", "", "NoExecute")],
            ),
            node("d", "250m", taints=[taint("spot", "true", "PreferNoSchedule")]),
        ],
        web(),
    )
    yield Case(
        "cordons-and-not-ready",
        [cordoned("a"), node("b", unschedulable=True), down("c", "False"), down("d", "Unknown")],
        web(),
    )
    tolerations = [
        {"key": "equal", "operator": "Equal", "value": "yes", "effect": "NoSchedule"},
        {"key": "any-effect", "value": "yes"},
        {"key": "no-value", "effect": "NoSchedule"},
        {"key": "bare"},
        {"key": "exists", "operator": "Exists", "effect": "NoSchedule"},
        {"key": "exists-any-effect", "operator": "Exists"},
        {"key": "timed", "value": "yes", "effect": "NoExecute", "tolerationSeconds": 60},
        {"key": "soft", "operator": "Exists", "effect": "PreferNoSchedule"},
    ]
    tolerated = [
        taint("equal", "yes"),
        taint("any-effect", "yes", "NoExecute"),
        taint("no-value"),
        taint("bare", "", "NoExecute"),
        taint("exists", "whatever"),
        taint("exists-any-effect", "whatever", "NoExecute"),
        taint("timed", "yes", "NoExecute"),
    ]
    refused = [
        taint("equal", "no"),
        taint("bare", "set"),
        taint("exists", "", "NoExecute"),
        taint("soft"),
    ]
    yield Case(
        "tolerations",
        [node("a", "250m", taints=tolerated)]
        + [node(name, taints=[one]) for name, one in zip("bcde", refused)],
        web(tolerations=tolerations),
    )
    mixed = [cordoned("a"), node("b", taints=[taint("old", "yes", "NoExecute")])]
    yield Case("tolerates-all", mixed, web({"cpu": "5"}, tolerations=[{"operator": "Exists"}]))
    yield Case(
        "tolerates-one-effect",
        mixed,
        web({"cpu": "5"}, tolerations=[{"operator": "Exists", "effect": "NoSchedule"}]),
    )


def placement() -> Iterator[Case]:
    wanted = {"pool": "general", "kubernetes.io/os": "linux", "node-role.kubernetes.io/worker": ""}
    yield Case(
        "node-selector",
        [node("a", labels={"pool": "general"}), node("b", labels=wanted | {"pool": "batch"})]
        + [node("c", labels=wanted), busy("c", "3600m")],
        web(nodeSelector=wanted),
    )
    yield Case("selects-a-cordoned-node", [cordoned("a"), node("b")], web(nodeSelector={HOST: "a"}))
    by_expression = {
        "matchExpressions": [
            term("app", "In", "web", "api"),
            {"key": "canary", "operator": "DoesNotExist"},
        ]
    }
    constraints = [
        build.spread("web"),
        build.spread("web", HOST, "ScheduleAnyway", maxSkew=2, labelSelector=by_expression),
    ]
    yield Case(
        "spread-without-zones",
        [node("a"), node("b"), node("c", "250m", "east")],
        web(topologySpreadConstraints=constraints),
    )
    zones = [node("a", "4", "east"), node("b", "4", "west")]
    yield Case(
        "spread-skew",
        [*zones, busy("b", "3800m"), running(pod("web-7c9d8f6b54-9hw5n"), "a")],
        web(topologySpreadConstraints=constraints[:1]),
        ["labels of running pods"],
    )
    yield Case(
        "node-affinity",
        [*zones, busy("b", "3800m")],
        web(affinity=build.on_nodes({"matchExpressions": [term(ZONE, "In", "west")]})),
        ["nodeAffinity"],
    )
    pinned = build.on_nodes({"matchFields": [term("metadata.name", "In", "b")]})
    exporter = pod("exporter-m4x7t", {"cpu": "300m"}, affinity=pinned)
    yield Case(
        "daemon-pod",
        [*zones, busy("b", "3800m")],
        owned(exporter, "apps/v1", "DaemonSet", "exporter"),
        ["nodeAffinity"],
    )
    yield Case(
        "anti-affinity",
        [*zones, busy("a", "1"), busy("b", "1")],
        web(affinity=build.away_from("api")),
        ["podAntiAffinity", "labels of running pods"],
    )
    dns = listening((80, "TCP"), (53, "UDP"))
    yield Case(
        "host-ports-free",
        [node("a", "150m"), running(pod("dns-0", containers=listening((53, "TCP"))), "a")],
        web(containers=dns),
    )
    yield Case(
        "host-ports-taken",
        [*zones]
        + [running(pod("ingress-0", containers=listening((80, "TCP"))), "a")]
        + [running(pod("dns-0", containers=listening((53, "UDP"))), "b")],
        web(containers=dns, hostNetwork=True),
        ["hostPort of a running pod"],
    )
    yield Case("placed", [*zones, busy("a", "3800m")], web())


def priorities() -> Iterator[Case]:
    classes = build.PRIORITY_CLASSES
    yield Case(
        "priority-too-large",
        [*classes, node("a"), node("b", taints=[taint("dedicated", "batch")])],
        web({"cpu": "5"}, priorityClassName="high"),
    )
    yield Case(
        "priority-outranked",
        [*classes, node("a"), busy("a", "3800m", priorityClassName="top")],
        web(priorityClassName="high"),
        ["priority of running pods"],
    )
    yield Case(
        "priority-nominated",
        [*classes, node("a"), busy("a", "3800m", priorityClassName="low")],
        web(priorityClassName="high"),
        ["priority of running pods"],
    )


def in_shop(objects: list[Json]) -> list[Json]:
    """A bound volume and its claim, moved to the namespace of the pods."""
    volume, claim = objects
    volume["spec"]["claimRef"]["namespace"] = "shop"
    return [volume, with_meta(claim, namespace="shop")]


def volumes() -> Iterator[Case]:
    account = [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "cluster-ca"}},
    ]
    sources = [
        *build.mounts("data"),
        {"name": "scratch", "emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}},
        {"name": "settings", "configMap": {"name": "web"}},
        {"name": "tls", "secret": {"secretName": "web-tls"}},
        {"name": "logs", "hostPath": {"path": "/var/log"}},
        {"name": "kube-api-access-5xv2k", "projected": {"sources": account}},
    ]
    mounts = [{"name": one["name"], "mountPath": f"/mnt/{one['name']}"} for one in sources]
    yield Case(
        "volumes-that-fit",
        [node("a"), busy("a", "3800m"), *in_shop(build.bound_pair("data"))],
        web(
            containers=[container(requests={"cpu": "1"}, volumeMounts=mounts)],
            volumes=sources,
            serviceAccountName="web",
        ),
    )
    yield Case(
        "volume-on-a-full-node",
        [node("a"), node("b"), busy("a", "3800m"), *in_shop(build.bound_pair("data", "a"))],
        web(volumes=build.mounts("data")),
        ["volume"],
    )


def awkward_text() -> Iterator[Case]:
    """Free text that looks like the fields around it."""
    decoy = "Name: decoy\nRequests:\n  cpu: 64\n\nTaints: decoy=yes:NoSchedule\nEvents: <none>\n"
    notes = {"example.com/notes": decoy, "example.com/long": "word " * 60, "example.com/empty": ""}
    wordy = container(
        requests={"cpu": "3", "memory": "1Gi"},
        command=["sh", "-c", f"cat <<END\n{decoy}END\n\texec serve"],
        args=["--cpu: 9", "Limits:"],
        env=[
            {"name": "cpu", "value": "32"},
            {"name": "BANNER", "value": decoy},
            {"name": "GREETING", "value": "grüß dich"},
            {"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
            {"name": "CORES", "valueFrom": {"resourceFieldRef": {"resource": "requests.cpu"}}},
        ],
        envFrom=[{"configMapRef": {"name": "web"}}],
        readinessProbe={"httpGet": {"path": "/ready", "port": 8080}},
        livenessProbe={"exec": {"command": ["sh", "-c", "true\nRequests:\n  memory: 1Ti"]}},
    )
    yield Case(
        "multi-line-text",
        [with_meta(node("a", "2"), annotations=notes), node("b", "2500m")],
        with_meta(web(containers=[wordy]), annotations=notes),
    )
    name = "ip-192-0-2-10.general-purpose-on-demand.eu-central-1.internal"
    key = "scheduling.platform-engineering.example.com/reserved-for-the-team-that-is-named"
    value = "payments-and-settlement-reconciliation-europe"
    long = "-".join(["settlement-reconciliation"] * 6)
    yield Case(
        "long-names",
        [node(name, labels={key: value}), node("b", taints=[taint(key, value)])]
        + [running(pod(f"{long}-0", {"cpu": "3800m"}), name, "monitoring")],
        pod(f"{long}-1", {"cpu": "1"}, nodeSelector={key: value}),
    )
    yield Case(
        "bare-nodes",
        [with_meta(build.node("a", "1"), labels={}), build.node("b", "0")],
        with_meta(pod("lone", {"cpu": "2"}), labels={}),
    )


def additions(minor: int) -> Iterator[Case]:
    """What adds to the containers' requests, and what differs between releases."""
    # Describe sorts taints, and before 1.34 the message names the first that is not tolerated.
    unsorted = node("a", taints=[taint("team", "search"), taint("dedicated", "batch")])
    yield Case("order-of-taints", [unsorted], web(), ["order of taints"] if minor < 34 else [])
    fixed = {"podFixed": {"cpu": "250m", "memory": "120Mi"}}
    sandbox = obj("node.k8s.io/v1", "RuntimeClass", "sandbox", handler="sandbox", overhead=fixed)
    yield Case(
        "overhead-of-a-running-pod",
        [sandbox, node("a"), busy("a", "3400m", runtimeClassName="sandbox")],
        web(),
    )
    yield Case(
        "overhead",
        [sandbox, node("a"), busy("a", "3400m")],
        web(runtimeClassName="sandbox"),
        ["overhead"],
    )
    if minor >= 29:
        mesh = [container("mesh", {"cpu": "400m"}, restartPolicy="Always")]
        yield Case(
            "sidecar-of-a-running-pod", [node("a"), busy("a", "3400m", initContainers=mesh)], web()
        )
        yield Case(
            "sidecar", [node("a"), busy("a", "3400m")], web(initContainers=mesh), ["sidecar"]
        )
        gates = [{"name": "example.com/quota"}, {"name": "example.com/approval"}]
        yield Case("gated", [node("a")], web(schedulingGates=gates), ["schedulingGates"])
    if minor >= 34:
        shared = {"requests": {"cpu": "3", "memory": "2Gi"}, "limits": {"memory": "4Gi"}}
        yield Case("pod-level-resources", [node("a"), busy("a", "2")], web(resources=shared))
        yield Case(
            "pod-level-resources-of-a-running-pod",
            [node("a"), busy("a", "1", resources=shared)],
            web({"cpu": "2"}),
            ["pod-level resources of a running pod"],
        )


def describe_cases(minor: int) -> Iterator[Case]:
    for family in (resources, taints, placement, priorities, volumes, awkward_text):
        yield from family()
    yield from additions(minor)


def scored_cluster() -> tuple[list[Json], list[Json]]:
    """Five nodes, and three pods that they score without a tie."""
    cached = [{"names": ["shop/web:2.1"], "sizeBytes": 600_000_000}]
    nodes = [
        build.node("worker-1", "4", "east"),
        with_status(build.node("worker-2", "8", "east", {"disk": "ssd"}), images=cached),
        build.node("worker-3", "6", "west", {"disk": "ssd"}, {"memory": "16Gi"}),
        build.node("worker-4", "16", "west", taints=[taint("spot", "true", "PreferNoSchedule")]),
        build.node("worker-5", "2", "north", taints=[taint("dedicated", "batch")]),
    ]
    prefers_ssd = {"weight": 50, "preference": {"matchExpressions": [term("disk", "In", "ssd")]}}

    def replica(name: str) -> Json:
        return pod(
            name,
            containers=[container(requests={"cpu": "1", "memory": "1Gi"}, image="shop/web:2.1")],
            affinity={"nodeAffinity": {build.PREFERRED: [prefers_ssd]}},
            topologySpreadConstraints=[build.spread("web", when="ScheduleAnyway")],
        )

    residents = [
        build.running(pod("api-0", {"cpu": "1", "memory": "3Gi"}), "worker-1"),
        build.running(pod("db-0", {"cpu": "3", "memory": "2Gi"}), "worker-2"),
    ]
    return [NAMESPACES[0], *nodes, *residents], [replica("web-0"), replica("web-1"), pod("batch-0")]


def short_of_cpu() -> Case:
    """The pod's claim and class are in order, but `cluster-info dump` holds neither."""
    pending = web({"cpu": "2"}, priorityClassName="high", volumes=build.mounts("data"))
    selector = {"matchLabels": pending["metadata"]["labels"]}
    template = {"metadata": {"labels": selector["matchLabels"]}, "spec": pending["spec"]}
    spec = {"replicas": 1, "selector": selector, "template": template}
    deployment = with_meta(
        obj("apps/v1", "Deployment", "web", spec=spec), namespace="shop", uid="2"
    )
    replicas = obj("apps/v1", "ReplicaSet", "web-7c9d8f6b54", spec=spec)
    replicas = with_meta(replicas, namespace="shop", uid="1")
    objects = [
        *NAMESPACES,
        *build.PRIORITY_CLASSES,
        *in_shop(build.bound_pair("data")),
        deployment,
        owned(replicas, "apps/v1", "Deployment", "web", uid="2"),
        *(node("a", "4", "east"), node("b", "4", "west")),
        *(busy("a", "3", priorityClassName="top"), busy("b", "2500m", priorityClassName="top")),
        running(pod("kube-proxy-8zl4d"), "a", "kube-system"),
    ]
    return Case("short-of-cpu", objects, pending)
