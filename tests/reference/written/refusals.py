"""Objects that the API server refuses, and near misses that it accepts."""

from __future__ import annotations

from typing import Any

from cluster.build import (
    Cases,
    asking,
    bare,
    claim_templates,
    daemon_set,
    deployment,
    job,
    limit_range,
    namespace,
    pod_spec,
    quota,
    rolling,
    stateful_set,
)
from control_plane import Json
from generate import GPU, HOST, ZONE, obj, term
from written.build import (
    PREFERRED,
    PRIORITY_CLASSES,
    REQUIRED,
    away_from,
    claim,
    container,
    node,
    of_app,
    on_nodes,
    spread,
    taint,
    with_meta,
)

NO_BREAK_SPACE = "\u00a0"
SMART_QUOTED = "\u201cweb\u201d"
HUGE = "hugepages-2Mi"


def creating(subject: Json, *objects: Json) -> Json:
    return {"objects": list(objects), "object": subject}


def pod_with(spec: Json, *objects: Json) -> Json:
    return creating(bare("web", spec=spec), *objects)


def cpu(amount: str) -> Json:
    return {"cpu": amount}


def resources() -> Cases:
    for name, requests, limits in (
        ("request-above-limit", cpu("2"), cpu("1")),
        ("request-equals-limit", cpu("1000m"), cpu("1")),
        ("request-above-limit-respelled", cpu("1.5"), cpu("0.5")),
        ("memory-above-limit", {"memory": "1Gi"}, {"memory": "1G"}),
        ("memory-in-millibytes", {"memory": "1Gi"}, {"memory": "1024m"}),
        ("storage-above-limit", {"ephemeral-storage": "2048Mi"}, {"ephemeral-storage": "1Gi"}),
        ("zero-limit", cpu("1"), cpu("0")),
        ("gpu-no-limit", {GPU: "1"}, None),
        ("gpu-zero-no-limit", {GPU: "0"}, None),
        ("gpu-limit-only", None, {GPU: "1"}),
        ("gpu-below-limit", {GPU: "1"}, {GPU: "2"}),
        ("gpu-above-limit", {GPU: "2"}, {GPU: "1"}),
        ("gpu-fraction", None, {GPU: "0.5"}),
        ("gpu-fraction-no-limit", {GPU: "500m"}, None),
        ("gpu-whole-in-millis", None, {GPU: "2000m"}),
        ("gpu-unqualified", None, {"gpu": "1"}),
        ("capital-cpu", {"CPU": "1"}, None),
        ("native-domain-resource", {"kubernetes.io/widget": "0.5"}, None),
        ("hugepages-alone", None, {HUGE: "4Mi"}),
        ("hugepages-with-memory", None, {HUGE: "4Mi", "memory": "1Gi"}),
        ("hugepages-no-limit", {HUGE: "4Mi", "memory": "1Gi"}, None),
        ("hugepages-below-limit", {HUGE: "2Mi", "cpu": "1"}, {HUGE: "4Mi"}),
        ("hugepages-part-of-a-page", cpu("1"), {HUGE: "3Mi"}),
        ("negative-request", cpu("-1"), None),
        ("negative-limit", None, {"memory": "-1Gi"}),
        ("not-a-quantity", {"memory": "1GB"}, None),
    ):
        yield name, pod_with(asking(requests, limits))
    over = container("other", cpu("2"), cpu("1"))
    yield "init-above-limit", pod_with(pod_spec(initContainers=[over]))
    yield "second-container-above-limit", pod_with(pod_spec(containers=[container(), over]))
    for name, spec, whole in (
        ("above-limit", asking(), {"requests": cpu("2"), "limits": cpu("1")}),
        ("below-containers", asking(cpu("2")), {"requests": cpu("1")}),
        ("limit-below-container", asking(cpu("1"), cpu("3")), {"limits": cpu("2")}),
        ("limit-below-requests", asking(cpu("3")), {"limits": cpu("2")}),
        ("gpu", asking(), {"limits": {GPU: "1"}}),
        ("fits", asking(cpu("1")), {"requests": cpu("1"), "limits": cpu("2")}),
    ):
        yield f"pod-level-{name}", pod_with(spec | {"resources": whole})


def limit_ranges() -> Cases:
    default = limit_range(default=cpu("500m"))
    least, most = limit_range(min=cpu("200m")), limit_range(max=cpu("2"))
    ratio = limit_range(maxLimitRequestRatio=cpu("2"))
    pod_least, pod_most = limit_range("Pod", min=cpu("1")), limit_range("Pod", max=cpu("2"))
    pod_ratio = limit_range("Pod", maxLimitRequestRatio=cpu("2"))
    one = container("one", cpu("1"), cpu("1500m"))
    pair = pod_spec(containers=[one, one | {"name": "two"}])
    big = container("setup", limits=cpu("3"))
    for name, spec, bounds in (
        ("above-default", asking(cpu("1")), default),
        ("at-default", asking(cpu("500m")), default),
        ("init-above-default", asking(initContainers=[container("setup", cpu("1"))]), default),
        ("below-min", asking(cpu("100m")), least),
        ("limit-below-min", asking(None, cpu("100m")), least),
        ("min-is-the-default", asking(), least),
        ("above-max", asking(None, cpu("3")), most),
        ("at-max", asking(None, cpu("2000m")), most),
        ("request-above-max", asking(cpu("3")), most),
        ("init-above-max", asking(initContainers=[big]), most),
        ("memory-above-max", asking(None, {"memory": "2G"}), limit_range(max={"memory": "1Gi"})),
        ("gpu-above-max", asking(None, {GPU: "2"}), limit_range(max={GPU: "1"})),
        ("above-ratio", asking(cpu("300m"), cpu("1")), ratio),
        ("at-ratio", asking(cpu("500m"), cpu("1")), ratio),
        ("ratio-no-limit", asking(cpu("1")), ratio),
        ("ratio-no-request", asking(), ratio),
        ("pod-below-min", asking(cpu("500m")), pod_least),
        ("pod-min-no-request", asking(), pod_least),
        ("pod-above-max", pair, pod_most),
        ("pod-max-no-limit", asking(cpu("1")), pod_most),
        ("pod-max-one-limit", pod_spec(containers=[one, container("two", cpu("500m"))]), pod_most),
        ("pod-max-requests", pod_spec(containers=[one, container("two", cpu("2"))]), pod_most),
        ("pod-max-init", asking(None, cpu("1"), initContainers=[big]), pod_most),
        (
            "pod-max-sidecar",
            asking(None, cpu("1"), initContainers=[one | {"restartPolicy": "Always"}]),
            pod_most,
        ),
        ("pod-max-pod-level", asking(resources={"limits": cpu("3")}), pod_most),
        ("pod-above-ratio", asking(cpu("1"), cpu("3")), pod_ratio),
        ("two-containers-above-max", pair, limit_range(max=cpu("1"))),
        (
            "min-and-max",
            asking(cpu("100m"), cpu("3")),
            limit_range(min=cpu("200m"), max=cpu("2"), maxLimitRequestRatio=cpu("4")),
        ),
    ):
        yield f"limit-range-{name}", pod_with(spec, bounds)
    sizes = limit_range("PersistentVolumeClaim", min={"storage": "1Gi"}, max={"storage": "10Gi"})
    for name, size in (("below-min", "500Mi"), ("at-max", "10Gi"), ("above-max", "11Gi")):
        yield f"limit-range-claim-{name}", creating(claim("data", size=size), sizes)
    yield "limit-range-spares-templates", creating(deployment("web", 1, asking(cpu("3"))), most)


def tolerations() -> Cases:
    rows: dict[str, Json] = {
        "exists-with-value": {"key": "k", "operator": "Exists", "value": "v"},
        "no-key-equal": {"operator": "Equal", "value": "v"},
        "no-key-no-operator": {"effect": "NoSchedule"},
        "no-key-exists": {"operator": "Exists"},
        "key-alone": {"key": "k"},
        "unknown-operator": {"key": "k", "operator": "In", "value": "v"},
        "lowercase-operator": {"key": "k", "operator": "exists"},
        "unknown-effect": {"key": "k", "effect": "NoSchedul"},
        "seconds-on-noschedule": {"key": "k", "effect": "NoSchedule", "tolerationSeconds": 5},
        "seconds-with-no-effect": {"key": "k", "tolerationSeconds": 5},
        "negative-seconds": {"key": "k", "effect": "NoExecute", "tolerationSeconds": -1},
        "bad-key": {"key": "gpu=true", "operator": "Exists"},
        "bad-value": {"key": "k", "value": "true:NoSchedule"},
    }
    for name, toleration in rows.items():
        yield f"toleration-{name}", pod_with(pod_spec(tolerations=[toleration]))


def nodes() -> Cases:
    for name, taints in (
        ("no-effect", [{"key": "k"}]),
        ("unknown-effect", [taint("k", "noschedule")]),
        ("no-key", [taint("")]),
        ("bad-key", [taint("gpu=true")]),
        ("bad-value", [taint("k") | {"value": "a b"}]),
        ("twice", [taint("k"), taint("k") | {"value": "v"}]),
        ("two-effects", [taint("k"), taint("k", "NoExecute")]),
    ):
        yield f"taint-{name}", creating(node("a", taints=taints))
    yield "node-name-uppercase", creating(node("Node-A"))
    yield "node-name-dots", creating(node("ip-10-0-1-7.example.internal"))
    yield "node-label-value", creating(node("a", zone=f"east{NO_BREAK_SPACE}"))
    yield "node-negative-cpu", creating(node("a", "-1"))
    yield "node-fractional-gpu", creating(node("a", room={GPU: "0.5"}))


def names() -> Cases:
    plain = bare("web")
    for name, text in (
        ("uppercase", "Web"),
        ("underscore", "web_1"),
        ("no-break-space", f"web{NO_BREAK_SPACE}"),
        ("trailing-dash", "web-"),
        ("dots", "web.v1"),
        ("longest", "a" * 253),
        ("too-long", "a" * 254),
        ("empty", ""),
    ):
        yield f"name-{name}", creating(with_meta(plain, name=text))
    for kind, subject in (
        ("deployment", deployment("web", 1)),
        ("statefulset", stateful_set("web", 1)),
        ("daemonset", daemon_set("web")),
        ("job", job("web", 1)),
    ):
        for name, text in (("uppercase", "Web"), ("dots", "web.v1"), ("of-64", "a" * 64)):
            yield f"{kind}-name-{name}", creating(with_meta(subject, name=text))
    for name, text in (("uppercase", "Team"), ("dots", "team.a"), ("too-long", "a" * 64)):
        yield f"namespace-{name}", creating(obj("v1", "Namespace", text))
        yield f"container-name-{name}", pod_with(pod_spec(containers=[container(text)]))
    yield "in-missing-namespace", creating(with_meta(plain, namespace="absent"))
    yield "in-invalid-namespace", creating(with_meta(plain, namespace="Team_A"))
    yield "container-name-empty", pod_with(pod_spec(containers=[container("")]))
    yield "container-name-twice", pod_with(pod_spec(containers=[container(), container()]))
    yield "container-name-as-init", pod_with(pod_spec(initContainers=[container()]))
    yield "no-containers", pod_with(pod_spec(containers=[]))
    yield "no-image", pod_with(pod_spec(containers=[{"name": "app"}]))
    yield "bad-node-name", pod_with(pod_spec(nodeName="Node_A"))
    yield "missing-priority-class", pod_with(pod_spec(priorityClassName="absent"))
    yield "missing-runtime-class", pod_with(pod_spec(runtimeClassName="absent"))


def labels() -> Cases:
    for name, key, value in (
        ("value-no-break-space", "app", f"web{NO_BREAK_SPACE}"),
        ("value-smart-quotes", "app", SMART_QUOTED),
        ("value-zero-width-space", "app", "web\u200b"),
        ("value-slash", "app", "team/web"),
        ("value-too-long", "app", "a" * 64),
        ("value-longest", "app", "A_." + "a" * 60),
        ("value-empty", "app", ""),
        ("key-no-break-space", f"{NO_BREAK_SPACE}app", "web"),
        ("key-too-long", "a" * 64, "web"),
        ("key-two-slashes", "example.com/team/app", "web"),
        ("key-uppercase-prefix", "Example.com/app", "web"),
        ("key-empty-prefix", "/app", "web"),
        ("key-empty-name", "example.com/", "web"),
    ):
        yield f"label-{name}", creating(with_meta(bare("web"), labels={key: value}))
    for name, key, value in (
        ("value-smart-quotes", "pool", SMART_QUOTED),
        ("value-no-break-space", "pool", f"{NO_BREAK_SPACE}batch"),
        ("key-space", "node pool", "batch"),
    ):
        yield f"node-selector-{name}", pod_with(pod_spec(nodeSelector={key: value}))


def placement() -> Cases:
    def matching(*terms: Json) -> Json:
        return on_nodes({"matchExpressions": list(terms)})

    def preferring(weight: int, value: str = "a") -> Json:
        preference = {"matchExpressions": [term("pool", "In", value)]}
        return {"nodeAffinity": {PREFERRED: [{"weight": weight, "preference": preference}]}}

    def avoiding(selector: Json, **rest: Any) -> Json:
        terms = [{"labelSelector": selector, "topologyKey": HOST} | rest]
        return {"podAntiAffinity": {REQUIRED: terms}}

    def expressing(one: Json) -> Json:
        return avoiding({"matchExpressions": [one]})

    soft = {"weight": 0, "podAffinityTerm": {"labelSelector": of_app("web"), "topologyKey": HOST}}
    for name, affinity in (
        ("node-no-terms", on_nodes()),
        ("node-empty-term", on_nodes({})),
        ("node-bad-operator", matching(term("pool", "Equals", "a"))),
        ("node-in-no-values", matching(term("pool", "In"))),
        ("node-exists-with-values", matching(term("pool", "Exists", "a"))),
        ("node-gt-two-values", matching(term("cores", "Gt", "1", "2"))),
        ("node-gt-not-a-number", matching(term("cores", "Gt", "many"))),
        ("node-bad-key", matching(term("node pool", "Exists"))),
        ("node-bad-value", matching(term("pool", "In", SMART_QUOTED))),
        ("node-bad-field", on_nodes({"matchFields": [term("spec.name", "In", "a")]})),
        (
            "node-field-two-values",
            on_nodes({"matchFields": [term("metadata.name", "In", "a", "b")]}),
        ),
        ("node-weight-0", preferring(0)),
        ("node-weight-100", preferring(100)),
        ("node-weight-101", preferring(101)),
        ("node-preferred-bad-value", preferring(1, "a b")),
        ("pod-empty-topology-key", away_from("web", "")),
        ("pod-bad-topology-key", away_from("web", "a zone")),
        ("pod-bad-operator", expressing(term("app", "Gt", "1"))),
        ("pod-in-no-values", expressing(term("app", "In"))),
        ("pod-exists-with-values", expressing(term("app", "Exists", "web"))),
        ("pod-bad-value", avoiding(of_app(SMART_QUOTED))),
        ("pod-bad-namespace", avoiding(of_app("web"), namespaces=["Team"])),
        ("pod-weight-0", {"podAffinity": {PREFERRED: [soft]}}),
    ):
        yield f"affinity-{name}", pod_with(pod_spec(affinity=affinity))
    for name, constraints in (
        ("max-skew-0", [spread("web", maxSkew=0)]),
        ("empty-topology-key", [spread("web", "")]),
        ("odd-topology-key", [spread("web", "a zone")]),
        ("bad-action", [spread("web", when="Never")]),
        ("no-action", [{"maxSkew": 1, "topologyKey": ZONE}]),
        ("twice", [spread("web"), spread("db")]),
        ("hard-and-soft", [spread("web"), spread("web", when="ScheduleAnyway")]),
        ("min-domains-0", [spread("web", minDomains=0)]),
        ("min-domains-soft", [spread("web", when="ScheduleAnyway", minDomains=2)]),
        ("bad-policy", [spread("web", nodeTaintsPolicy="Honour")]),
        ("bad-selector", [spread("web", labelSelector={"matchExpressions": [term("app", "In")]})]),
        ("key-in-selector", [spread("web", matchLabelKeys=["app"])]),
    ):
        yield f"spread-{name}", pod_with(pod_spec(topologySpreadConstraints=constraints))


def templates() -> Cases:
    over, other = asking(cpu("2"), cpu("1")), of_app("other")
    bad_toleration = [{"key": "k", "operator": "Exists", "value": "v"}]
    many = over | {
        "nodeSelector": {"pool": "a b"},
        "tolerations": bad_toleration,
        "affinity": away_from("web", ""),
        "topologySpreadConstraints": [spread("web", maxSkew=0)],
    }
    yield "several-errors", creating(with_meta(bare("Web", app="a b", spec=many)))
    for name, subject in (
        ("deployment-several-errors", deployment("web", -1, many)),
        ("deployment-above-limit", deployment("web", 1, over)),
        ("statefulset-above-limit", stateful_set("web", 1, over)),
        ("daemonset-above-limit", daemon_set("web", over)),
        ("job-above-limit", job("web", 1, over)),
        ("deployment-gpu-no-limit", deployment("web", 1, asking({GPU: "1"}))),
        ("deployment-gpu-fraction", deployment("web", 1, asking(None, {GPU: "0.5"}))),
        ("daemonset-bad-toleration", daemon_set("web", pod_spec(tolerations=bad_toleration))),
        ("deployment-other-selector", deployment("web", 1, selector=other)),
        ("statefulset-other-selector", stateful_set("web", 1, selector=other)),
        ("daemonset-other-selector", daemon_set("web", selector=other)),
        ("deployment-empty-selector", deployment("web", 1, selector={})),
        ("deployment-no-selector", deployment("web", 1, selector=None)),
        ("deployment-bad-label", with_meta(deployment(SMART_QUOTED, 1), name="web")),
        ("deployment-restart-never", deployment("web", 1, pod_spec(restartPolicy="Never"))),
        (
            "deployment-cannot-roll",
            deployment("web", 1, strategy=rolling(maxSurge=0, maxUnavailable=0)),
        ),
        ("deployment-missing-class", deployment("web", 1, pod_spec(priorityClassName="absent"))),
        (
            "statefulset-with-claims",
            stateful_set("web", 1, volumeClaimTemplates=claim_templates("a")),
        ),
        ("job-restart-always", job("web", 1, pod_spec(restartPolicy="Always"))),
        ("job-restart-unset", job("web", 1, pod_spec(restartPolicy=None))),
        ("job-restart-on-failure", job("web", 1, pod_spec(restartPolicy="OnFailure"))),
    ):
        yield name, creating(subject)


def quotas() -> Cases:
    held = bare("held", spec=asking({"cpu": "1500m", "memory": "1Gi"}, cpu("2")))
    both = {"cpu": "1", "memory": "1536Mi"}
    sidecar = container("proxy", cpu("600m"), restartPolicy="Always")
    for name, spec, hard in (
        ("pods", pod_spec(), {"pods": "1"}),
        ("count-pods", pod_spec(), {"count/pods": "1"}),
        ("cpu", pod_spec(), cpu("2")),
        ("requests-cpu", pod_spec(), {"requests.cpu": "2"}),
        ("exactly-full", pod_spec("500m"), {"requests.cpu": "2"}),
        ("limits-cpu", asking(None, cpu("1")), {"limits.cpu": "2500m"}),
        (
            "two-exceeded",
            asking(both),
            {"requests.cpu": "2", "requests.memory": "2Gi", "pods": "5"},
        ),
        ("gpu", asking(None, {GPU: "2"}), {f"requests.{GPU}": "1"}),
        ("gpu-not-asked", pod_spec(), {f"requests.{GPU}": "0"}),
        ("already-over-zero-asked", pod_spec("0"), {"requests.cpu": "1"}),
        ("must-specify", pod_spec(), {"limits.cpu": "9", "requests.memory": "9Gi"}),
        ("must-specify-init", pod_spec(initContainers=[container("setup")]), cpu("9")),
        ("must-specify-two", pod_spec(containers=[container("b"), container("a")]), cpu("9")),
        ("pod-level", asking(resources={"requests": cpu("1")}), cpu("2")),
        ("storage-not-required", pod_spec(), {"requests.ephemeral-storage": "1Gi"}),
        ("sidecar", pod_spec("500m", initContainers=[sidecar]), cpu("2")),
    ):
        yield f"quota-{name}", pod_with(spec, held, quota(hard))
    none = {"pods": "0"}
    default = limit_range(default=cpu("2"))
    yield "quota-on-default-limit", pod_with(asking(), default, quota({"limits.cpu": "1"}))
    yield "quota-after-validation", pod_with(asking(cpu("2"), cpu("1")), quota(none))
    yield "quota-spares-templates", creating(deployment("web", 1), quota(none))
    yield (
        "quota-on-deployments",
        creating(deployment("web", 1), quota({"count/deployments.apps": "0"})),
    )
    for scope in ("BestEffort", "NotBestEffort", "Terminating", "NotTerminating"):
        yield f"quota-scope-{scope.lower()}", pod_with(pod_spec(), quota(none, scopes=[scope]))
    of_high = {
        "matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]
    }
    for rank in ("high", "low"):
        scoped = quota(none, scopeSelector=of_high)
        yield (
            f"quota-class-{rank}",
            pod_with(pod_spec(priorityClassName=rank), *PRIORITY_CLASSES, scoped),
        )
    for name, hard in (
        ("storage", {"requests.storage": "4Gi"}),
        ("claims", {"persistentvolumeclaims": "0"}),
        ("class-storage", {"local.storageclass.storage.k8s.io/requests.storage": "4Gi"}),
        ("other-class", {"fast.storageclass.storage.k8s.io/requests.storage": "4Gi"}),
    ):
        yield f"quota-{name}", creating(claim("data"), quota(hard))


def node_selector_admission() -> Cases:
    team = namespace("team", "pool=team")
    for name, subject in (
        ("conflict", bare("web", spec=pod_spec(nodeSelector={"pool": "other"}))),
        ("same", bare("web", spec=pod_spec(nodeSelector={"pool": "team"}))),
        ("other-key", bare("web", spec=pod_spec(nodeSelector={"disk": "ssd"}))),
        ("template", deployment("web", 1, pod_spec(nodeSelector={"pool": "other"}))),
    ):
        case = creating(with_meta(subject, namespace="team"), team)
        yield f"pod-node-selector-{name}", {"admission": ["PodNodeSelector"]} | case
        if name == "conflict":
            yield "pod-node-selector-off", case


def cases(_minor: int) -> Cases:
    for group in (resources, limit_ranges, tolerations, nodes, names, labels, placement):
        yield from group()
    for group in (templates, quotas, node_selector_admission):
        yield from group()
