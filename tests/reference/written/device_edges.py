"""Devices in each version of the API, with each gate off, and in states that chance does not make."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import DEVICE_VERSIONS, Json
from device_versions import in_version
from generate import ZONE, obj, term
from generate_devices import ATTRIBUTES, EARLY_GATES, GPUS, admin_namespace, cel, generate_devices
from written.build import node, probes, taint, three_nodes, with_meta
from written.devices import (
    allocated,
    device_claim,
    device_class,
    exactly,
    gpu,
    gpus,
    holder,
    of_model,
    user,
)

Cases = Iterator[tuple[str, Json]]
ALL = device_claim("all", exactly(allocationMode="All"))
ONE, TWO = device_claim("one"), device_claim("two", exactly(count=2))


def asking(objects: list[Json], *claims: Json, **gates: bool) -> Json:
    """A probe for each claim."""
    pods = (user(claim["metadata"]["name"], claim) for claim in claims)
    case = probes([device_class(), *objects, *claims], *pods)
    return {"featureGates": gates, **case} if gates else case


def beta_versions() -> Cases:
    for family, seeds in (("devices", (500, 501, 502)), ("gated-devices", (500, 501))):
        for seed in seeds:
            made = generate_devices(family, "1.34", seed)
            case = {key: value for key, value in made.items() if key not in ("id", "release")}
            for version in ("v1beta1", "v1beta2"):
                objects = [in_version(each, version) for each in case["objects"]]
                yield f"{version}-{family}-{seed}", case | {"objects": objects}


def admin_access(release: str) -> Cases:
    watchers = [
        device_claim("watch-one", exactly(adminAccess=True)),
        device_claim("watch-two", exactly(adminAccess=True, count=2)),
        device_claim("watch-all", exactly(adminAccess=True, allocationMode="All")),
    ]
    for name, on in (("on", True), ("off", False)):
        objects = [admin_namespace(release), node("a"), gpus("a", 2), *holder("holder", "a", 0)]
        case = asking(objects, *watchers, DRAAdminAccess=on)

        def moved(each: Json) -> Json:
            is_namespaced = each["kind"] in ("Pod", "ResourceClaim")
            return with_meta(each, namespace="lab") if is_namespaced else each

        case["objects"] = list(map(moved, case["objects"]))
        case["probes"] = [{"pod": moved(probe["pod"])} for probe in case["probes"]]
        yield f"admin-access-{name}", case


def gates_off() -> Cases:
    cluster = [*three_nodes(), gpus("a", 2), gpus("b", 1, "l4")]
    small = device_claim("small", exactly(selectors=of_model("l4")))
    many = device_claim("many", exactly(count=3))
    yield "prioritized-list-off", asking(cluster, many, TWO, small, DRAPrioritizedList=False)
    yield "devices-off", asking(cluster, many, TWO, DynamicResourceAllocation=False)
    tainted = gpus("a", 0, devices=[gpu(0, taints=[taint("hot")])])
    yield "taints-off", asking([node("a"), tainted], ONE)


def dropped_fields() -> Cases:
    """With their gates off, neither counters nor shares keep a request from its devices."""
    whole = {"counters": {"memory": {"value": "1"}}}
    parts = [gpu(n, consumesCounters=[{"counterSet": "card", **whole}]) for n in range(2)]
    card = gpus("a", 0, devices=parts, sharedCounters=[{"name": "card", **whole}])
    size = {"memory": {"value": "8"}}
    shared = gpus("a", 0, devices=[{**gpu(0, capacity=size), "allowMultipleAllocations": True}])
    shares = (exactly(name, capacity={"requests": {"memory": "4"}}) for name in "xy")
    halves = device_claim("halves", *shares)
    for name, on in (("on", True), ("off", False)):
        yield f"partitions-{name}", asking([node("a"), card], TWO, DRAPartitionableDevices=on)
        yield f"shares-{name}", asking([node("a"), shared], halves, DRAConsumableCapacity=on)


def per_device_nodes() -> Cases:
    east = {"nodeSelectorTerms": [{"matchExpressions": [term(ZONE, "In", "east")]}]}
    devices = [
        gpu(0, "local", nodeName="a"),
        gpu(1, "zonal", nodeSelector=east),
        gpu(2, "global", allNodes=True),
        gpu(3, "lost", nodeName="gone"),
    ]
    fabric = gpus("fabric", 0, devices=devices, nodeName=None, perDeviceNodeSelection=True)
    models = ("local", "zonal", "global", "lost")
    wanted = [device_claim(model, exactly(selectors=of_model(model))) for model in models]
    counts = [device_claim(f"count-{n}", exactly(count=n)) for n in (2, 3, 4)]
    case = asking([*three_nodes(), fabric], *wanted, *counts, ALL, DRAPartitionableDevices=True)
    yield "per-device-nodes", case


def taint_rules() -> Cases:
    def rule(name: str, selector: Json | None, effect: str = "NoSchedule") -> Json:
        spec = {"taint": taint(name, effect) | {"value": "yes"}}
        spec |= {} if selector is None else {"deviceSelector": selector}
        return obj("resource.k8s.io/v1alpha3", "DeviceTaintRule", name, spec=spec)

    mixed = gpus("a", 0, devices=[gpu(0, "l4"), gpu(1), gpu(2)])
    mixed["spec"]["devices"][1]["attributes"]["ecc"] = {"bool": True}
    small = device_class("small", selectors=of_model("l4"))
    cluster = [node("a", "8"), node("b", "3"), mixed, gpus("b", 2), small]
    patient = device_claim("patient", exactly(tolerations=[{"key": "hot", "value": "yes"}]))
    for name, rules in {
        "no-selector": [rule("hot", None)],
        "empty-selector": [rule("hot", {}, "NoExecute")],
        "driver": [rule("hot", {"driver": GPUS})],
        "other-driver": [rule("hot", {"driver": "other.example.com"})],
        "pool": [rule("hot", {"pool": "a"})],
        "device": [rule("hot", {"device": "gpu-0"})],
        "class": [rule("hot", {"deviceClassName": "small"})],
        "missing-class": [rule("hot", {"deviceClassName": "gone"})],
        "selectors": [rule("hot", {"pool": "a", "selectors": of_model("a100")})],
        "failing-selector": [rule("hot", {"selectors": cel(f"{ATTRIBUTES}.ecc")})],
        "two": [rule("hot", {"pool": "a"}), rule("old", {"device": "gpu-0"})],
    }.items():
        yield f"taint-rule-{name}", asking([*cluster, *rules], TWO, patient, DRADeviceTaints=True)


def pools() -> Cases:
    def part(name: str, generation: int, of: int, *indexes: int) -> Json:
        pool = {"name": "a", "generation": generation, "resourceSliceCount": of}
        return with_meta(gpus("a", 0, pool=pool, devices=list(map(gpu, indexes))), name=name)

    for name, slices in {
        "old-generation": [part("old", 1, 1, 0, 1), part("new", 2, 1, 5)],
        "incomplete": [part("first", 1, 2, 0, 1)],
        "repeated-device": [part("first", 1, 2, 0), part("second", 1, 2, 0)],
        "empty": [part("first", 1, 1)],
        "over-the-claim-limit": [part("first", 1, 1, *range(33))],
    }.items():
        yield f"pool-{name}", asking([node("a"), *slices], TWO, ALL, ONE)


def claims(release: str) -> Cases:
    cluster = [*three_nodes(), gpus("a", 2), gpus("b", 2)]
    empty: Json = device_claim("empty") | {"spec": {"devices": {}}}
    yield "no-requests", asking(cluster, empty)
    yield "allocated-and-unused", asking(cluster, allocated(ONE, "a", 1), TWO)
    yield "allocated-on-a-lost-node", asking(cluster, allocated(ONE, "gone", 0))
    if release == "1.34":  # Before it, two runs disagree.
        yield "named-twice", probes([device_class(), *cluster, ONE], user("twice", ONE, ONE))
    open_class: Json = device_class(GPUS) | {"spec": {}}
    yield "class-without-selectors", probes([open_class, *cluster, TWO], user("two", TWO))


def backtracking(release: str) -> Cases:
    """What the search fails to undo when it leaves a branch."""

    def of_index(test: str) -> list[Json]:
        return cel(f"{ATTRIBUTES}.index {test}")

    def then_all(name: str, first: str, rest: str) -> Json:
        one = exactly("one", selectors=of_index(first))
        return device_claim(name, one, exactly(allocationMode="All", selectors=of_index(rest)))

    wanted = then_all("first-taken", ">= 0", "== 0"), then_all("second-taken", ">= 1", "<= 1")
    yield "all-after-one", asking([node("a"), gpus("a", 3)], *wanted)
    if release == "1.32":
        return
    whole = {"counters": {"memory": {"value": "1"}}}
    uses = [{"counterSet": "card", **whole}]
    parts = [gpu(0, consumesCounters=uses, taints=[taint("hot")]), gpu(1, consumesCounters=uses)]
    card = gpus("a", 0, devices=parts, sharedCounters=[{"name": "card", **whole}])
    gates = {"DRAPartitionableDevices": True, "DRADeviceTaints": True}
    yield "tainted-partition", asking([node("a"), card], ONE, **gates)


def sharing() -> Cases:
    def memory(index: int, size: int, **rest: bool) -> Json:
        return {**gpu(index, capacity={"memory": {"value": str(size)}}), **rest}

    large = exactly(capacity={"requests": {"memory": "4"}})
    apart = [{"distinctAttribute": f"{GPUS}/model"}]
    wanted = (
        device_claim("large", large),
        device_claim("distinct", exactly(count=2), constraints=apart),
        TWO,
    )
    for name, devices in {
        "small-first": [memory(0, 2), memory(1, 8), memory(2, 8)],
        "large-first": [memory(0, 8), memory(1, 2), memory(2, 8)],
        "shared": [memory(index, 8, allowMultipleAllocations=True) for index in range(2)],
    }.items():
        objects = [node("a"), gpus("a", 0, devices=devices)]
        yield f"capacity-{name}", asking(objects, *wanted, DRAConsumableCapacity=True)


def cases(minor: int) -> Cases:
    release = f"1.{minor}"
    common = [*admin_access(release), *pools(), *claims(release), *backtracking(release)]
    if release != "1.32":
        common += [*per_device_nodes(), *taint_rules()]
    if release not in EARLY_GATES:
        yield from (*beta_versions(), *gates_off(), *common, *sharing(), *dropped_fields())
        return
    for name, case in common:
        gates = dict.fromkeys(EARLY_GATES[release], True) | case.get("featureGates", {})
        objects = [in_version(each, DEVICE_VERSIONS[release][0]) for each in case["objects"]]
        yield name, case | {"featureGates": gates, "objects": objects}
