"""Records every attempt while a scenario's events are played, one at a time.

Virtual time is not waited out. After each event the recorder waits for the scheduler to come to
rest, which gives the same order as long as events are a full backoff apart. Only a case with
`realTime` is played by the clock, for the sake of pods that wait at PreBind.
"""

from __future__ import annotations

import json
import time
from contextlib import nullcontext

from allocations import allocations
from claim_controller import await_claims, claim_controller, claim_states
from control_plane import ControlPlane, Json, Log, Refused
from extender_stand_in import StandIn
from scheduler_log import ATTEMPT, ENDINGS, ERROR, NO_NODES, outcome, scheduled_condition, started

PREEMPTED = "Preemptor Pod preempted victim Pod"
RESERVED = "reserved"
CLAIM_CONTROLLER_EVENT = "FailedResourceClaimCreation"
POP_GATE = "SchedulerPopFromBackoffQ"
QUIET_SECONDS = 0.35
DEFAULT_MAX_BACKOFF_SECONDS = 10
# The queue compares backoff times in whole seconds.
BACKOFF_WINDOW_SECONDS = 1


def full_name(metadata: Json) -> str:
    return f"{metadata.get('namespace', 'default')}/{metadata['name']}"


def is_pending(obj: Json) -> bool:
    return obj["kind"] == "Pod" and not obj["spec"].get("nodeName")


def is_tied(attempt: Json) -> bool:
    totals = sorted(score["total"] for score in attempt.get("scores", {}).values())
    return len(totals) > 1 and totals[-1] == totals[-2]


class Player:
    def __init__(self, plane: ControlPlane, log: Log, case: Json, pending: list[Json]) -> None:
        self.api, self.log = plane.api, log
        self.has_controller = "claimController" in case
        self.is_in_real_time = "realTime" in case
        self.pops_from_backoff = plane.minor >= 33 and plane.gates.get(POP_GATE, True)
        config = case["config"] or {}
        self.max_backoff = config.get("podMaxBackoffSeconds", DEFAULT_MAX_BACKOFF_SECONDS)
        # The pods that were tried again after an error.
        self.retried: set[str] = set()
        self.pods: dict[str, Json] = {full_name(p["metadata"]): {"attempts": []} for p in pending}
        self.open_attempts: dict[str, list[Json]] = {}
        self.began: dict[str, int] = {}
        self.backoff_ends: dict[str, float] = {}
        # Victims that a kubelet would remove, each with the virtual second at which it would.
        self.leaving: dict[str, int] = {}
        self.victims: set[str] = set()
        self.now = 0

    def stored_pods(self) -> dict[str, Json]:
        items = self.api.get("/api/v1/pods")["items"]
        return {full_name(pod["metadata"]): pod | {"kind": "Pod"} for pod in items}

    def read(self, line: Json) -> None:
        if line["msg"] == PREEMPTED:
            victims = self.pods[full_name(line["preemptor"])].setdefault("newVictims", [])
            victims.append(full_name(line["victim"]))
        if not isinstance(line.get("pod"), dict):
            return
        name = full_name(line["pod"])
        if line["msg"] == ATTEMPT and "endsInError" in self.pods[name]:
            self.retried.add(name)
        elif line["msg"] == ATTEMPT:
            self.open_attempts[name] = []
            self.began[name] = self.now
        if name in self.open_attempts:
            self.open_attempts[name].append(line)
            if line["msg"] in ENDINGS:
                self.close_attempt(name, line)

    def close_attempt(self, name: str, last: Json) -> None:
        attempts = self.pods[name]["attempts"]
        answer = outcome(self.open_attempts.pop(name), {"metadata": last["pod"]})
        if is_tied(answer):
            raise Refused(f"{name} is placed by a tie")
        attempts.append({"after": self.began[name], **answer})
        if "evaluatedNodes" in answer:
            attempts[-1] |= allocations(self.api, {"kind": "Pod", "metadata": last["pod"]})
        self.backoff_ends.pop(name, None)
        if last["msg"] in (ERROR, NO_NODES) and not self.is_in_real_time:
            self.pods[name]["endsInError"] = True
        elif answer["node"] is None:
            backoff = min(2 ** (len(attempts) - 1), self.max_backoff)
            self.backoff_ends[name] = time.monotonic() + backoff + BACKOFF_WINDOW_SECONDS

    def settle(self) -> None:
        deadline = time.monotonic() + 30
        while True:
            if self.has_controller:
                await_claims(self.api)
            lines = self.log.drain(QUIET_SECONDS)
            for line in lines:
                self.read(line)
            if not self.open_attempts and not any("pod" in line for line in lines):
                break
            if time.monotonic() > deadline:
                raise TimeoutError("the scheduler does not come to rest")
        self.note_failures()

    def note_failures(self) -> None:
        """Complete the latest failed attempts with what only the API server shows."""
        stored = self.stored_pods()
        self.leaving = {name: at for name, at in self.leaving.items() if name in stored}
        for name, pod in self.pods.items():
            victims = sorted(pod.pop("newVictims", []))
            failed = [a for a in pod["attempts"] if a["node"] is None and "victims" not in a]
            if not failed:
                continue
            if victims and len(failed) > 1:
                raise Refused(f"no telling which attempt of {name} preempted")
            status = stored[name]["status"]
            for attempt in failed:
                attempt["victims"] = victims
                attempt["message"] = (
                    attempt["message"] or (scheduled_condition(status) or {})["message"]
                )
            if failed[-1] is pod["attempts"][-1]:
                failed[-1]["nominatedNode"] = status.get("nominatedNodeName")
            self.victims.update(victims)
            for victim in stored.keys() & victims:
                grace = stored[victim]["spec"]["terminationGracePeriodSeconds"]
                self.leaving.setdefault(victim, self.now + grace)

    def step(self, at: int, event: Json) -> None:
        # Pods woken together leave backoff in another order, and older releases sit it out.
        if len(self.backoff_ends) > 1 or not self.pops_from_backoff:
            while (left := max(self.backoff_ends.values(), default=0) - time.monotonic()) > 0:
                time.sleep(left)
                self.settle()
        self.now = at
        self.api.apply(event)
        self.settle()

    def remove_victims_due(self, before: int) -> None:
        while due := sorted((at, name) for name, at in self.leaving.items() if at < before):
            at, name = due[0]
            self.step(at, {"delete": self.stored_pods()[name]})

    def play(self, events: list[Json], until: int) -> None:
        self.settle()
        for event in events:
            at = int(event["at"].removesuffix("s"))
            self.remove_victims_due(at)
            self.step(at, event)
        self.remove_victims_due(until)

    def play_in_real_time(self, events: list[Json], until: int) -> None:
        start = time.monotonic()
        for event in [*events, {"at": f"{until}s"}]:
            at = int(event["at"].removesuffix("s"))
            while time.monotonic() < start + at:
                for line in self.log.drain(QUIET_SECONDS):
                    self.read(line)
            self.now = at
            self.api.apply(event)
        for name, lines in self.open_attempts.items():
            node = next(line["node"] for line in lines if line["msg"] == RESERVED)
            self.pods[name]["attempts"].append({"after": self.began[name], "node": node})

    def note_retries(self, seconds: int) -> None:
        """Whether each pod that ended in an error is tried again within `seconds` of the end."""
        for line in self.log.drain(seconds):
            self.read(line)
        for name, pod in self.pods.items():
            if "endsInError" in pod:
                pod["retried"] = name in self.retried

    def events_about(self, name: str) -> list[Json]:
        """Each distinct event once, oldest first: the API server merges some repeats."""
        items = self.api.get("/apis/events.k8s.io/v1/events")["items"]
        found: list[Json] = []
        for item in sorted(items, key=lambda item: item["eventTime"] or ""):
            event = {"type": item["type"], "reason": item["reason"], "message": item["note"]}
            is_own = item["reason"] != CLAIM_CONTROLLER_EVENT
            if is_own and full_name(item["regarding"]) == name and event not in found:
                found.append(event)
        return found

    def report(self) -> Json:
        stored, pods = self.stored_pods(), []
        for name, pod in self.pods.items():
            last = pod["attempts"][-1] if pod["attempts"] else {"node": None}
            entry = {"name": name, "node": last["node"], **pod}
            is_binding = last["node"] and "evaluatedNodes" not in last
            if name in stored and (self.is_in_real_time or not is_binding):
                entry["condition"] = scheduled_condition(stored[name]["status"])
                entry["events"] = self.events_about(name)
            pods.append(entry)
        victims = [{"name": n, "events": self.events_about(n)} for n in sorted(self.victims)]
        claims = {"claims": claim_states(self.api)} if self.has_controller else {}
        text = json.dumps({"pods": pods, "victims": victims, **claims})
        for alias, uid in self.api.real_uids.items():
            text = text.replace(uid, alias)
        answer: Json = json.loads(text)
        return answer


def record_timeline(plane: ControlPlane, case: Json) -> Json:
    objects = case["objects"]
    pending = [obj for obj in objects if is_pending(obj)]
    # A starting scheduler lists by name, and a scenario's order is the order written.
    for listed in (pending, [obj for obj in objects if obj["kind"] == "Node"]):
        names = [full_name(obj["metadata"]) for obj in listed]
        if names != sorted(names):
            raise Refused("nodes and pending pods must be written in the order of their names")
    pending += [e["create"] for e in case["events"] if "create" in e and is_pending(e["create"])]
    plane.api.clear()
    plane.api.text("DELETE", "/api/v1/namespaces/default/events")
    plane.api.create_all(objects)
    with (
        claim_controller(plane, objects) if "claimController" in case else nullcontext(),
        StandIn(case, plane.api) as extenders,
        plane.scheduler(extenders.config) as log,
    ):
        if plane.minor >= 29:
            log.until(lambda line: line["msg"] == "Handlers synced")
        else:  # It does not log that it has listed the cluster.
            started(log)
            time.sleep(0.5)
        player = Player(plane, log, case, pending)
        play = player.play_in_real_time if player.is_in_real_time else player.play
        play(case["events"], case["until"])
        if "retryWithin" in case:
            player.note_retries(case["retryWithin"])
        return extenders.with_own_urls(player.report())
