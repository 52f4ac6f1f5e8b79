"""The time that kube-scheduler 1.34 spends in its algorithm, by its own metrics."""

from __future__ import annotations

import re
import time
from collections.abc import Callable

from control_plane import Api, ControlPlane, Json, free_port
from generate_config import CONFIG_HEAD

ALGORITHM = "scheduling_algorithm_duration_seconds"
POINT = "framework_extension_point_duration_seconds"
POST_FILTER = 'extension_point="PostFilter"'
PATIENCE_SECONDS = 1800


class Metrics:
    def __init__(self, text: str) -> None:
        self.samples = re.findall(r"^scheduler_(\w+)(\S*) (\S+)$", text, re.MULTILINE)

    def total(self, name: str, label: str = "") -> float:
        found = (value for its, labels, value in self.samples if its == name and label in labels)
        return sum(map(float, found))


def attempt_each(
    plane: ControlPlane, pending: int, qps: int, done: Callable[[], bool] = lambda: True
) -> Metrics:
    """Run a scheduler until `done`. The metrics are from when it had made `pending` attempts."""
    config = CONFIG_HEAD | {"clientConnection": {"qps": qps, "burst": max(qps, 50)}}
    server, metrics = Api(free_port(), ""), Metrics("")
    flags = [
        f"--secure-port={server.port}",
        "--authorization-always-allow-paths=/metrics",
        # Or a slow machine would try the first pods again, after five minutes.
        f"--pod-max-in-unschedulable-pods-duration={2 * PATIENCE_SECONDS}s",
    ]
    with plane.scheduler(config, verbosity=0, flags=flags):
        server.wait_for("/metrics")
        for _ in range(PATIENCE_SECONDS):
            time.sleep(1)
            if metrics.total(f"{ALGORITHM}_count") < pending:
                metrics = Metrics(server.text("GET", "/metrics"))
            elif done():
                attempts = metrics.total(f"{ALGORITHM}_count")
                if attempts > pending:
                    raise SystemExit(f"kube-scheduler made {attempts:.0f} attempts, not {pending}")
                return metrics
    raise TimeoutError("kube-scheduler did not finish")


def placing_seconds(plane: ControlPlane, pending: int) -> float:
    # At one request a second the bindings wait, so the API server leaves the cores alone.
    metrics = attempt_each(plane, pending, qps=1)
    if failed := metrics.total(f"{POINT}_count", POST_FILTER):
        raise SystemExit(f"kube-scheduler found no node for {failed:.0f} of {pending} pods")
    return metrics.total(f"{ALGORITHM}_sum")


def preempting_seconds(plane: ControlPlane, pending: int) -> float:
    """Let every pod preempt, and then remove the victims as their kubelets would."""

    def victims() -> list[Json]:
        plane.api.connection.close()  # The server drops one that has been idle for long.
        pods = plane.api.get("/api/v1/pods")["items"]
        return [pod | {"kind": "Pod"} for pod in pods if "deletionTimestamp" in pod["metadata"]]

    # No rate limit: the scheduling loop itself waits for each nomination to be written.
    metrics = attempt_each(plane, pending, qps=5000, done=lambda: len(victims()) >= pending)
    # schedulingCycle observes a failed attempt in a `defer`, so PostFilter is already in this.
    seconds = metrics.total(f"{ALGORITHM}_sum")
    post_filter = metrics.total(f"{POINT}_sum", POST_FILTER)
    if metrics.total(f"{POINT}_count", POST_FILTER) != pending or seconds < post_filter:
        raise SystemExit("the algorithm's metric does not hold one PostFilter for each pod")
    for victim in victims():
        plane.api.delete(victim)
    return seconds


def algorithm_seconds(objects: list[Json], pending: int, preempts: bool) -> float:
    with ControlPlane("1.34") as plane:
        plane.api.create_all(objects)
        first = preempting_seconds(plane, pending) if preempts else 0
        return first + placing_seconds(plane, pending)
