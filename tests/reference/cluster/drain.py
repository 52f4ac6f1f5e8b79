"""A `kubectl drain` that runs in the background."""

from __future__ import annotations

import subprocess
from contextlib import ExitStack

from cluster.audit import TOO_MANY_REQUESTS, Eviction
from cluster.live import Cluster
from cluster.objects import full_name, is_terminating
from control_plane import Json, running

FLAGS = ("--ignore-daemonsets", "--delete-emptydir-data", "--force")


class Drain:
    def __init__(self, cluster: Cluster, nodes: list[str], stack: ExitStack) -> None:
        # Its own user name tells its requests from another drain's in the audit log.
        self.cluster, self.user = cluster, f"drain-{next(cluster.serials)}"
        command = cluster.kubectl_command("drain", *nodes, *FLAGS, f"--as={self.user}")
        self.process = stack.enter_context(running(command, subprocess.DEVNULL))

    def evictions(self) -> dict[str, Eviction]:
        return self.cluster.audit.evictions.get(self.user, {})

    def refused(self) -> dict[str, Eviction]:
        return {pod: e for pod, e in self.evictions().items() if e.code == TOO_MANY_REQUESTS}

    def is_at_rest(self) -> bool:
        """Whether it has exited, or can only go on being refused or waiting for a stuck pod."""
        if self.process.poll() is not None:
            return True
        mirror, refused = self.cluster.mirror, self.refused()
        staying = {full_name(pod) for pod in mirror.all("Pod") if not is_terminating(pod)}
        leaving = {full_name(pod) for pod in mirror.all("Pod") if is_terminating(pod)}
        if not refused:
            return bool(leaving & self.evictions().keys())
        changed = mirror.last_change("PodDisruptionBudget")
        return all(pod in staying and answer.at > changed for pod, answer in refused.items())

    def outcome(self) -> Json:
        budgets = {name for answer in self.refused().values() for name in answer.budgets}
        return {"finished": self.process.poll() == 0, "budgets": sorted(budgets)}
