"""Devices in each version of the API, with each gate off, and in states that chance does not make."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import DEVICE_VERSIONS, Json
from device_versions import in_version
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
    if release not in EARLY_GATES:
        yield from (*beta_versions(), *gates_off(), *common, *sharing())
        return
    for name, case in common:
        gates = dict.fromkeys(EARLY_GATES[release], True) | case.get("featureGates", {})
        objects = [in_version(each, DEVICE_VERSIONS[release][0]) for each in case["objects"]]
        yield name, case | {"featureGates": gates, "objects": objects}
