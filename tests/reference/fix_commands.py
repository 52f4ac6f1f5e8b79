#!/usr/bin/env python3
"""Run the command of each fix that `schedlab triage` offers, in a real cluster.

A command passes if it exits with 0, leaves the objects as the fix's events say, keeps the fields
that schedlab does not read, and leaves no more pods Pending than the fix promises. The fixes are
asked for twice: for the scenario as typed, and for a dump of the cluster that it makes.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml

from cluster.ending import Ending
from cluster.live import Cluster
from cluster.objects import is_terminating, uid_of
from cluster.play import Player
from control_plane import Api, Json, Refused, kubectl

RELEASE = "1.34"
# A scenario that needs one of these says so, for schedlab's sake.
GATES = {"DRADeviceTaints": True}
SOURCES = ("typed", "dump")
# An event that writes a list or a whole object omits these. Any other field that it omits must go.
UNREAD = ("config", "env", "mountOptions", "restartPolicy")
ADDED_BY_ADMISSION = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")


def marked(value: Any) -> Any:
    """Gives every pod spec something for a careless command to lose, and a quick exit."""
    if isinstance(value, list):
        return list(map(marked, value))
    if not isinstance(value, dict):
        return value
    if "containers" not in value:
        return {key: marked(one) for key, one in value.items()}
    spec: Json = value | {"terminationGracePeriodSeconds": 1}
    spec["containers"] = [*value["containers"], {"name": "bystander", "image": "bystander:1"}]
    for field in spec.keys() & {"containers", "initContainers"}:
        spec[field] = [one | {"env": [{"name": "KEPT", "value": "it's"}]} for one in spec[field]]
    return spec


def merged(old: Any, patch: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(patch, dict)):
        return patch
    new = old | {key: merged(old.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in new.items() if value is not None}


def differences(place: str, typed: Any, said: Any, real: Any, whole: bool) -> Iterator[str]:
    """Where `real` is not `typed` changed by `said`, which is a merge patch unless `whole`."""
    if isinstance(said, dict):
        typed, real = typed or {}, real or {}
        for key in sorted((typed.keys() | said.keys()) - {"status"}):
            wanted = said.get(key, None if whole and key not in UNREAD else typed.get(key))
            yield from differences(f"{place}.{key}", typed.get(key), wanted, real.get(key), whole)
    elif isinstance(said, list):
        if place == "Pod.spec.tolerations":
            said, real = (
                [one for one in side or [] if one.get("key") not in ADDED_BY_ADMISSION]
                for side in (said, real)
            )
        if len(said) != len(real or []):
            yield f"{place} is {json.dumps(real)}, not {json.dumps(said)}"
            return
        olds = typed if typed and len(typed) == len(said) else [None] * len(said)
        for index, sides in enumerate(zip(olds, said, real or [])):
            yield from differences(f"{place}[{index}]", *sides, whole=True)
    elif real != said and (said or real is not None):  # The server omits most zero values.
        yield f"{place} is {json.dumps(real)}, not {json.dumps(said)}"


class Trial:
    """One scenario, set up afresh in the cluster."""

    def __init__(self, cluster: Cluster, stack: ExitStack, documents: list[Json]) -> None:
        cluster.clear()
        self.cluster, self.player = cluster, Player(cluster, stack)
        objects = [one for one in documents if one["apiVersion"] != "schedlab/v1"]
        self.typed = {Api.path(one): one for one in objects}
        self.player.create_objects(objects)
        self.player.settle()
        for event in (event for one in documents for event in one.get("events", [])):
            if "patch" not in event:
                raise Refused("a scenario's events must be patches")
            self.player.play(event)
            path = Api.path(event["patch"])
            self.typed[path] = merged(self.typed[path], event["patch"])

    def stored(self, obj: Json) -> Json | None:
        code, text = self.cluster.api.send("GET", Api.path(obj))
        return None if code == 404 else dict(json.loads(text))

    def shell(self, command: str) -> subprocess.CompletedProcess[str]:
        env = {
            "PATH": f"{kubectl(RELEASE).parent}:{os.defpath}",
            "HOME": str(self.cluster.dir),
            "KUBECONFIG": str(self.cluster.dir / "kubeconfig"),
        }
        words = ["sh", "-c", command]
        return subprocess.run(
            words, input="", capture_output=True, text=True, env=env, check=False, timeout=60
        )

    def pending(self, workload: str) -> int:
        self.player.retry_pending_pods()
        return int(Ending(self.cluster).facts()["workloads"].get(workload, {}).get("pending", 0))

    def faults(self, group: Json, fix: Json) -> Iterator[str]:
        doomed = [self.stored(event["delete"]) for event in fix["events"] if "delete" in event]
        done = self.shell(fix["command"])
        if done.returncode:
            yield f"exit status {done.returncode}: {done.stderr.strip()}"
            return
        self.player.settle()
        for old in filter(None, doomed):
            now = self.stored(old)
            if now and uid_of(now) == uid_of(old) and not is_terminating(now):
                yield f"{Api.path(old)} was not deleted"
        for event in fix["events"]:
            if said := event.get("create") or event.get("patch"):
                typed, real = self.typed.get(Api.path(said)), self.stored(said)
                if real:
                    yield from differences(said["kind"], typed, said, real, "create" in event)
                else:
                    yield f"{Api.path(said)} does not exist"
        promised = group["pods"] - fix["schedules"]
        if (pending := self.pending(group["workload"])) > promised:
            yield f"{pending} pods are Pending, not {promised}"


def offered(binary: Path, documents: list[Json]) -> dict[str, tuple[Json, Json]]:
    """By title, each fix that has a command, with its group of pods."""
    command = [str(binary.resolve()), "triage", "-o", "json", "-"]
    text = yaml.safe_dump_all(documents)
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"schedlab exited with {done.returncode}: {done.stderr}")
    return {
        f"{group['workload']}: {fix['label']}": (group, fix)
        for group in json.loads(done.stdout)["groups"]
        for fix in group["fixes"]
        if not fix["command"].startswith("#")
    }


def check(cluster: Cluster, binary: Path, path: Path, source: str) -> Iterator[bool]:
    """Tries each fix of one scenario, and tells whether it passed."""
    documents = marked(list(filter(None, yaml.safe_load_all(path.read_text()))))
    documents = [item for one in documents for item in one.get("items", [one])]
    header = [one for one in documents if "featureGates" in one]
    tried: set[str] = set()
    while True:
        with ExitStack() as stack:
            trial = Trial(cluster, stack, documents)
            # Generated names differ each time, so the fixes are asked for each time.
            fixes = offered(binary, trial.player.dump() + header if source == "dump" else documents)
            left = [title for title in fixes if title not in tried]
            if not left:
                print(f"FAIL {path.name} ({source}) has no fix to try", flush=True)
                yield False
                return
            group, fix = fixes[left[0]]
            faults = list(trial.faults(group, fix))
        print(f"{'FAIL' if faults else 'ok  '} {path.name} ({source}) {left[0]}", flush=True)
        for line in [fix["command"], *faults] if faults else []:
            print(f"       {line}", flush=True)
        yield not faults
        tried.add(left[0])
        if len(tried) >= len(fixes):
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the schedlab command")
    parser.add_argument("scenarios", type=Path, nargs="+", help="files of one scenario each")
    parser.add_argument("--only", choices=SOURCES, help="ask for the fixes in one way only")
    args = parser.parse_args()
    with Cluster(RELEASE, [], GATES) as cluster:
        results = [
            passed
            for source in ([args.only] if args.only else SOURCES)
            for path in args.scenarios
            for passed in check(cluster, args.binary, path, source)
        ]
    print(f"{sum(results)} of {len(results)} passed")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
