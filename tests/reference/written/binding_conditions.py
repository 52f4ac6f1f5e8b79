"""Devices that a driver must report ready before their pod is bound. Events play the driver."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from generate_devices import GPUS, NICS, cel
from written.build import create, delete, node, patch, timeline, with_meta, with_status
from written.device_edges import ONE, TWO, asking
from written.devices import allocated, device_claim, device_class, exactly, gpu, gpus, user

Cases = Iterator[tuple[str, Json]]
GATE = "DRADeviceBindingConditions"
CONDITIONS: Json = {
    "bindingConditions": ["Attached", "Healthy"],
    "bindingFailureConditions": ["Broken"],
}
LONG_AGO = "2025-01-01T00:00:00Z"
A, B = node("a", "8"), node("b", "3")
SLOW = gpus("a", 0, devices=[gpu(0, **CONDITIONS), gpu(1, **CONDITIONS)])
WEB = user("web", ONE)


def status_of(index: int, pool: str = "a", **conditions: bool) -> Json:
    said = {"reason": "Probed", "message": 'slot "3"', "lastTransitionTime": LONG_AGO}
    listed = [{"type": name, "status": str(holds)} | said for name, holds in conditions.items()]
    return {"driver": GPUS, "pool": pool, "device": f"gpu-{index}", "conditions": listed}


def ready(index: int, pool: str = "a") -> Json:
    return status_of(index, pool, Attached=True, Healthy=True)


def report(claim: Json, *statuses: Json) -> Json:
    return patch(claim, status={"devices": list(statuses)})


def played(objects: list[Json], *events: Json, **gates: bool) -> Json:
    case = timeline([device_class(), *objects], *events)
    return {"featureGates": {GATE: True} | gates, "realTime": True, **case}


def waits() -> Cases:
    cluster, done = [A, SLOW, ONE, WEB], report(ONE, ready(0))
    halfway = report(ONE, status_of(0, Attached=True, Healthy=False))
    yield "ready", played(cluster, done)
    yield "one-condition-of-two", played(cluster, halfway)
    yield "one-condition-and-then-both", played(cluster, halfway, done)
    pair = [A, SLOW, TWO, user("web", TWO)]
    yield "one-device-of-two", played(pair, report(TWO, ready(1)))
    yield "both-devices", played(pair, report(TWO, ready(1), ready(0)))
    broken = report(ONE, status_of(0, Attached=True, Healthy=True, Broken=True))
    yield "fails-and-is-allocated-again", played(cluster, broken, done)
    sharer = create(user("sharer", ONE))
    yield "shared-while-waiting", played(cluster, sharer, done)
    yield "shared-once-ready", played(cluster, done, sharer)
    rival = create(user("rival", TWO))
    yield "held-while-waiting", played([*cluster, TWO], rival, done)
    yield "pod-deleted", played([*cluster, TWO], halfway, delete(WEB), rival)
    late = played(cluster, halfway, done)
    late["events"][0]["at"], late["events"][1]["at"], late["until"] = "597s", "620s", 630
    yield "times-out", late

    remote = gpus("a", 0, nodeName=None, allNodes=True)
    for name, binds in (("binds-to-node", {"bindsToNode": True}), ("stays-remote", {})):
        remote = remote | {"spec": remote["spec"] | {"devices": [gpu(0) | CONDITIONS | binds]}}
        elsewhere = create(user("sharer", ONE, nodeSelector={"kubernetes.io/hostname": "b"}))
        yield name, played([A, B, remote, ONE, WEB], done, elsewhere)


def choices() -> Cases:
    at_hand = with_meta(gpus("a", 1, driver=NICS), name="at-hand")
    any_driver = device_class("any", selectors=cel("true"))
    either = device_claim("either", exactly(deviceClassName="any"))
    yield "other-pools-first", asking([A, SLOW, at_hand, any_driver], either, **{GATE: True})
    yield "gate-off", asking([A, SLOW], ONE, **{GATE: False})
    no_status = {GATE: True, "DRAResourceClaimDeviceStatus": False}
    yield "device-status-off", asking([A, SLOW], ONE, **no_status)

    def found(*statuses: Json, **allocation: str) -> Json:
        claim = allocated(ONE, "a", 0)
        claim["status"]["allocation"] |= allocation
        claim["status"]["allocation"]["devices"]["results"][0] |= CONDITIONS
        return asking([A, SLOW], with_status(claim, devices=list(statuses)), **{GATE: True})

    yield "found-ready", found(ready(0), allocationTimestamp=LONG_AGO)
    yield "found-failed", found(status_of(0, Broken=True))
    yield "found-timed-out", found(allocationTimestamp=LONG_AGO)


def cases(_minor: int) -> Cases:
    yield from (*choices(), *waits())
