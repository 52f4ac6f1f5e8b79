"""A kube-scheduler that can be restarted, and what its log says about its attempts."""

from __future__ import annotations

import time
from contextlib import ExitStack
from dataclasses import dataclass

from control_plane import ControlPlane, Json
from generate_config import CONFIG_HEAD
from record_timeline import PREEMPTED, full_name
from scheduler_log import ATTEMPT, BOUND, ERROR, NO_FIT, NO_NODES

CONFIG = CONFIG_HEAD | {"podMaxBackoffSeconds": 1}


@dataclass
class Placement:
    pod: str
    # The totals of the nodes that passed the filters; empty if only one did.
    scores: list[int]

    def is_tied(self) -> bool:
        return self.scores.count(max(self.scores, default=0)) > 1


class Scheduler:
    def __init__(self, plane: ControlPlane) -> None:
        self.plane, self.stack = plane, ExitStack()
        self.open_attempts: dict[str, list[int]] = {}
        # By pod, the log message that ended its latest attempt since the scheduler started.
        self.endings: dict[str, str] = {}
        self.last_attempt = 0.0
        self.placements: list[Placement] = []
        self.preempted = False
        self.restart()

    def close(self) -> None:
        self.stack.close()

    def restart(self) -> None:
        self.stack.close()
        self.open_attempts, self.endings = {}, {}
        self.log = self.stack.enter_context(self.plane.scheduler(CONFIG))
        self.read_until("Handlers synced")

    def reset(self) -> None:
        self.read()
        self.open_attempts, self.endings, self.placements, self.preempted = {}, {}, [], False

    def read(self) -> None:
        for line in self.log.drain(0):
            self.note(line)

    def read_until(self, message: str, pod: str | None = None) -> None:
        def found(line: Json) -> bool:
            return line["msg"] == message and (pod is None or full_name(line["pod"]) == pod)

        for line in self.log.until(found):
            self.note(line)

    def note(self, line: Json) -> None:
        self.preempted |= line["msg"] == PREEMPTED
        if not isinstance(line.get("pod"), dict):
            return
        pod = full_name(line["pod"])
        if line["msg"] == ATTEMPT:
            self.open_attempts[pod] = []
        elif line["msg"] == "Calculated node's final score for pod":
            self.open_attempts.setdefault(pod, []).append(line["score"])
        elif line["msg"] in (BOUND, NO_FIT, NO_NODES, ERROR):
            scores = self.open_attempts.pop(pod, [])
            self.endings[pod] = line["msg"]
            if line["msg"] in (BOUND, NO_FIT):  # Errors are retried without end.
                self.last_attempt = time.time()
            if line["msg"] == BOUND:
                self.placements.append(Placement(pod, scores))
