"""A copy of the cluster's objects, kept up to date by watches."""

from __future__ import annotations

import http.client
import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from cluster.objects import name_of, uid_of
from control_plane import ALL_KINDS, BUILT_IN, Api, Json

# The recorder keeps its own objects here. No case uses this namespace.
OWN_NAMESPACE = "kube-system"
BUILT_IN_NAMESPACES = ("default", "kube-system", "kube-public", "kube-node-lease")
WATCH_SECONDS = 24 * 3600


def belongs_to_case(obj: Json) -> bool:
    if obj["kind"] == "Namespace":
        return name_of(obj) not in BUILT_IN_NAMESPACES
    return name_of(obj) not in BUILT_IN and obj["metadata"].get("namespace") != OWN_NAMESPACE


class Mirror:
    def __init__(self, api: Api) -> None:
        self.news = threading.Condition()
        self.objects: dict[str, dict[str, Json]] = {kind: {} for kind in ALL_KINDS}
        # By kind, when one of the case's objects last changed.
        self.changed = dict.fromkeys(ALL_KINDS, 0.0)
        self.version = 0
        # Every pod and workload of this case by UID, the deleted ones included.
        self.ever: dict[str, Json] = {}
        for kind in ALL_KINDS:
            own = Api(api.port, api.token)
            threading.Thread(target=self.watch, args=(own, kind), daemon=True).start()

    def watch(self, api: Api, kind: str) -> None:
        root, plural, _ = ALL_KINDS[kind]
        path = f"{root}/{plural}?watch=1&resourceVersion=0&timeoutSeconds={WATCH_SECONDS}"
        with suppress(OSError, http.client.HTTPException, ValueError):  # The server has stopped.
            api.connection.request("GET", path, None, {"Authorization": f"Bearer {api.token}"})
            for line in api.connection.getresponse():
                self.note(kind, json.loads(line))

    def note(self, kind: str, event: Json) -> None:
        obj = event["object"]
        with self.news:
            if event["type"] == "DELETED":
                self.objects[kind].pop(uid_of(obj), None)
            else:
                self.objects[kind][uid_of(obj)] = obj
            if belongs_to_case(obj):
                self.ever[uid_of(obj)] = obj
                self.changed[kind] = time.time()
                self.version += 1
            self.news.notify_all()

    def all(self, *kinds: str) -> list[Json]:
        """The case's objects of these kinds."""
        with self.news:
            return [o for kind in kinds for o in self.objects[kind].values() if belongs_to_case(o)]

    def last_change(self, *kinds: str) -> float:
        return max(self.changed[kind] for kind in kinds or ALL_KINDS)

    def wait_for(self, done: Callable[[], object], what: str, seconds: float = 30) -> None:
        with self.news:
            if not self.news.wait_for(done, seconds):
                raise TimeoutError(what)

    def wait_for_change(self, since_version: int, seconds: float) -> None:
        with self.news:
            self.news.wait_for(lambda: self.version != since_version, seconds)
