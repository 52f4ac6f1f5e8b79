"""Records what the API server answers when one object is created."""

from __future__ import annotations

import json
from contextlib import ExitStack
from urllib.parse import quote

from cluster.live import Cluster
from cluster.play import Player
from control_plane import Json, Refused

# Some messages list their causes in the order of a Go map, which takes many tries to show.
DRY_RUNS = 20


def with_quota_status(cluster: Cluster, obj: Json) -> Json:
    if obj["kind"] != "ResourceQuota":
        return obj
    return obj | {"status": cluster.api.get(cluster.api.path(obj))["status"]}


def answer(cluster: Cluster, obj: Json, query: str) -> str | None:
    path = quote(cluster.api.path(obj, named=False))
    code, text = cluster.api.send("POST", f"{path}?fieldValidation=Strict{query}", obj)
    return str(json.loads(text)["message"]) if code >= 400 else None


def record_refusal(cluster: Cluster, case: Json) -> Json:
    messages: set[str | None] = set()
    for _ in range(2):
        cluster.clear()
        with ExitStack() as stack:
            Player(cluster, stack).create_objects(case["objects"])
        objects = [with_quota_status(cluster, obj) for obj in case["objects"]]
        messages |= {answer(cluster, case["object"], "&dryRun=All") for _ in range(DRY_RUNS)}
        messages.add(answer(cluster, case["object"], ""))
        cluster.await_controllers()
    if len(messages) > 1:
        raise Refused(f"the answer varies: {sorted(map(str, messages))[:2]}")
    return case | {"objects": objects, "expected": {"message": messages.pop()}}
