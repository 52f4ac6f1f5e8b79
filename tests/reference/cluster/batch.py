"""Records many cases on a few clusters side by side, saving the file after each."""

from __future__ import annotations

import gzip
import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cluster.live import Cluster
from cluster.play import Disturbed
from cluster.record_refusal import record_refusal
from cluster.record_scenario import record_scenario
from control_plane import Json, Refused

TRIES = 2


def question(case: Json) -> str:
    """A case without what the cluster added to it."""
    asked = {k: v for k, v in case.items() if k not in ("dump", "chance", "expected")}
    asked["objects"] = [
        obj | {"status": None} if obj["kind"] == "ResourceQuota" else obj for obj in case["objects"]
    ]
    return json.dumps(asked)


def admission(case: Json) -> list[str]:
    return list(case.get("admission", []))


class Batch:
    def __init__(self, cases: list[Json], out: Path) -> None:
        self.out, self.lock = out, threading.Lock()
        text = gzip.decompress(out.read_bytes()).decode() if out.exists() else ""
        self.lines = {json.loads(line)["id"]: line for line in text.splitlines()}
        names = [case["id"] for case in cases]
        self.order = [name for name in self.lines if name not in names] + names
        known = {question(json.loads(line)) for line in self.lines.values()}
        # Other admission plugins take another API server, so such cases go together.
        self.waiting = sorted((c for c in cases if question(c) not in known), key=admission)
        self.disturbed: list[str] = []

    def take(self) -> Json | None:
        with self.lock:
            return self.waiting.pop(0) if self.waiting else None

    def save(self, case: Json) -> None:
        with self.lock:
            self.lines[case["id"]] = json.dumps(case, separators=(",", ":"))
            text = "".join(self.lines[name] + "\n" for name in self.order if name in self.lines)
            partial = self.out.with_name(f".{self.out.name}.partial")
            partial.write_bytes(gzip.compress(text.encode(), compresslevel=6, mtime=0))
            partial.replace(self.out)

    def record(self, cluster: Cluster, case: Json) -> None:
        started = time.monotonic()
        try:
            recorded = (record_refusal if "object" in case else record_scenario)(cluster, case)
            if str(cluster.dir) in json.dumps(recorded):
                raise Refused("the answer names a temporary file")
        except Refused as problem:
            print(f"{case['id']}: not recorded: {problem}", file=sys.stderr)
        else:
            self.save(recorded)
            print(f"{case['id']}: recorded in {time.monotonic() - started:.0f} s", flush=True)

    def work(self) -> None:
        """Take cases until none is left. A run that was disturbed is repeated on a new cluster."""
        case = self.take()
        while case:
            with Cluster(case["release"], admission(case)) as cluster:
                try:
                    while case and admission(case) == cluster.admission:
                        self.record(cluster, case)
                        case = self.take()
                except (Disturbed, OSError) as problem:
                    assert case is not None
                    print(f"{case['id']}: disturbed: {problem!r}", file=sys.stderr)
                    self.disturbed.append(case["id"])
                    if self.disturbed.count(case["id"]) == TRIES:
                        case = self.take()


def record_batch(cases: list[Json], out: Path, planes: int) -> None:
    """Add to `out` the cases that it lacks."""
    batch = Batch(cases, out)
    with ThreadPoolExecutor(planes) as pool:
        try:
            for worker in [pool.submit(batch.work) for _ in range(planes)]:
                worker.result()
        finally:
            with batch.lock:
                batch.waiting.clear()
