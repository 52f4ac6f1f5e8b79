"""Records the first attempt of each probe, tried alone against a case's objects."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from allocations import allocations
from control_plane import ControlPlane, Json, Log
from extender_stand_in import StandIn
from scheduler_log import ATTEMPT, ENDINGS, about, outcome, scheduled_condition, started

DEALLOCATED = "deallocation of ResourceClaim completed"


@contextmanager
def loaded(plane: ControlPlane, objects: list[Json], config: Json | None) -> Iterator[Log]:
    """A cluster of `objects`, with a scheduler that has seen all of it, nodes in their order."""
    plane.api.clear()
    plane.api.create_all([obj for obj in objects if obj["kind"] not in ("Node", "Pod")])
    with plane.scheduler(config) as log:
        started(log)
        time.sleep(0.4)
        for obj in (obj for kind in ("Node", "Pod") for obj in objects if obj["kind"] == kind):
            plane.api.create(obj)
            if obj.get("status", {}).get("phase") not in ("Succeeded", "Failed"):
                log.until(lambda line: line["msg"].startswith("Add event for"))
        time.sleep(0.15)
        yield log


def terminating(plane: ControlPlane) -> set[str]:
    metas = (pod["metadata"] for pod in plane.api.get("/api/v1/pods")["items"])
    return {f"{m['namespace']}/{m['name']}" for m in metas if "deletionTimestamp" in m}


def retried_after(plane: ControlPlane, log: Log, probe: Json) -> bool:
    plane.api.apply(probe["event"])
    try:  # Longer than the first backoff plus the period at which that queue is flushed.
        log.until(lambda line: about(line, probe["pod"], ATTEMPT), 2.6)
    except TimeoutError:
        return False
    return True


def record_probe(plane: ControlPlane, log: Log, probe: Json) -> bool:
    """Fill in `probe["expected"]`. True if the cluster is as it was before."""
    pod, before = probe["pod"], terminating(plane)
    plane.api.create(pod)
    expected = probe["expected"] = outcome(log.until(lambda line: about(line, pod, *ENDINGS)), pod)
    if expected["node"] is None:
        time.sleep(0.1 if "preemption: " in (expected["message"] or "") else 0.6)
        status = plane.api.get(plane.api.path(pod))["status"]
        expected["message"] = expected["message"] or (scheduled_condition(status) or {})["message"]
        expected["nominatedNode"] = status.get("nominatedNodeName")
        expected["victims"] = sorted(terminating(plane) - before)
        if "event" in probe:
            expected["retried"] = retried_after(plane, log, probe)
        if "event" in probe or expected["nominatedNode"] or DEALLOCATED in expected["message"]:
            return False
    elif "evaluatedNodes" not in expected:
        return False
    elif allocated := allocations(plane.api, pod):
        expected |= allocated
        return False
    plane.api.delete(pod)
    kind = "scheduled" if expected["node"] else "unscheduled"
    log.until(lambda line: about(line, pod, f"Delete event for {kind} pod"))
    time.sleep(0.03)
    return True


def record_probes(plane: ControlPlane, case: Json) -> None:
    waiting = list(case["probes"])
    with StandIn(case, plane.api) as extenders:
        while waiting:
            with loaded(plane, case["objects"], extenders.config) as log:
                while waiting and record_probe(plane, log, waiting.pop(0)):
                    pass
    for probe in case["probes"]:
        probe["expected"] = extenders.with_own_urls(probe["expected"])
