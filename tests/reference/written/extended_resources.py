"""Plain requests for an extended resource that a DeviceClass serves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from control_plane import Json
from generate_devices import GPUS
from written.build import PRIORITY_CLASSES, container, node, pod, probes, running
from written.devices import device_claim, device_class, entry, gpus, holder, of_model

RESOURCE = "example.com/gpu"
IMPLICIT = f"deviceclass.resource.kubernetes.io/{GPUS}"
GATE = "DRAExtendedResource"
SERVING = device_class(extendedResourceName=RESOURCE)


def part(name: str, counts: dict[str, int], **rest: Any) -> Json:
    return container(name, {"cpu": "500m"}, {k: str(n) for k, n in counts.items()}, **rest)


def wanting(name: str, count: int, resource: str = RESOURCE, **spec: Any) -> Json:
    return pod(name, containers=[part("app", {resource: count})], **spec)


def situations() -> Iterator[tuple[str, Json]]:
    published = [SERVING, node("a"), gpus("a", 4), node("bare", "6")]
    advertised = node("plugin", "11", room={RESOURCE: "2"})
    counts = [wanting(f"wants-{count}", count) for count in (5, 0, 1, 3)]
    yield "published", probes(published, *counts)
    yield "published-and-advertised", probes([*published, advertised], *counts)
    yield "both-on-one-node", probes([SERVING, advertised, gpus("plugin", 4)], *counts[2:])
    none_left = node("plugin", room={RESOURCE: "0"})
    yield "advertised-as-zero", probes([SERVING, none_left, gpus("plugin", 4)], counts[2])
    yield "partly-held", probes([*published, *holder("holder", "a", 0, 2)], *counts[:1:-1])
    yield (
        "other-names",
        probes(
            published,
            wanting("unserved", 1, "example.com/fpga"),
            wanting("implicit", 1, IMPLICIT),
        ),
    )
    one, two = {RESOURCE: 1}, {RESOURCE: 2}
    own = device_claim("own")
    yield (
        "containers",
        probes(
            [*published, own],
            pod("two", containers=[part("first", one), part("idle", {}), part("second", two)]),
            wanting("init", 2, initContainers=[part("init", two)]),
            wanting("large-init", 2, initContainers=[part("init", {RESOURCE: 3})]),
            wanting("sidecar", 1, initContainers=[part("side", one, restartPolicy="Always")]),
            wanting("with-claim", 2, resourceClaims=[entry(own)]),
        ),
    )
    small = device_class("small", extendedResourceName="example.com/l4", selectors=of_model("l4"))
    yield (
        "class-selects",
        probes(
            [*published, small, node("b", "3"), gpus("b", 1, "l4")],
            wanting("two-small", 2, "example.com/l4"),
            wanting("one-small", 1, "example.com/l4"),
        ),
    )
    urgent = wanting("urgent", 1, priorityClassName="high")
    held = [node("a"), gpus("a", 1), *holder("batch", "a", 0, priorityClassName="low")]
    yield "devices-held-by-lower", probes([*PRIORITY_CLASSES, SERVING, *held], urgent)
    taken = [advertised, running(wanting("batch", 2, priorityClassName="low"), "plugin")]
    yield "advertised-held-by-lower", probes([*PRIORITY_CLASSES, SERVING, *taken], urgent)
    busy = [node("a"), gpus("a", 1), running(pod("batch", "4", rank="low"), "a")]
    yield "cpu-held-by-lower", probes([*PRIORITY_CLASSES, SERVING, *busy], urgent)


def cases(_minor: int) -> Iterator[tuple[str, Json]]:
    for name, case in situations():
        yield name, {"featureGates": {GATE: True}, **case}
        if name.startswith("published"):
            yield f"{name}-gate-off", case
