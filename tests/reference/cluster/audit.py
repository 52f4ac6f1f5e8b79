"""What the API server's audit log says about refused pods and claims, and about evictions."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from control_plane import Json

POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [
        {
            "level": "Request",
            "verbs": ["create", "delete"],
            "resources": [{"resources": ["pods", "pods/eviction", "persistentvolumeclaims"]}],
        }
    ],
}
TOO_MANY_REQUESTS = 429


@dataclass
class Eviction:
    """The latest answer to one drain's request to evict one pod."""

    at: float
    code: int
    budgets: list[str]


@dataclass
class Refusal:
    """A pod or a claim that a controller was not allowed to create."""

    obj: Json
    message: str


class Audit:
    def __init__(self, path: Path) -> None:
        self.file = path.open("rb")
        self.unread = b""
        self.refusals: list[Refusal] = []
        # By the user that a drain acts as, then by pod.
        self.evictions: dict[str, dict[str, Eviction]] = {}
        # For each deletion of a pod, the controller that asked for it.
        self.deleters: list[str] = []

    def reset(self) -> None:
        self.read()
        self.refusals, self.evictions, self.deleters = [], {}, []

    def read(self) -> None:
        *lines, self.unread = (self.unread + self.file.read()).split(b"\n")
        for line in lines:
            self.note(json.loads(line))

    def note(self, entry: Json) -> None:
        target, status = entry["objectRef"], entry["responseStatus"]
        if target.get("subresource") == "eviction":
            self.note_eviction(entry)
        elif entry["verb"] == "delete":
            if target["resource"] == "pods" and status["code"] < 400:
                self.deleters.append(entry.get("userAgent", "").rpartition("/")[2])
        elif status["code"] in (403, 422):
            obj = entry["requestObject"]
            obj["metadata"]["namespace"] = target["namespace"]
            self.refusals.append(Refusal(obj, status["message"]))

    def note_eviction(self, entry: Json) -> None:
        namespace, status = entry["objectRef"]["namespace"], entry["responseStatus"]
        causes = " ".join(c["message"] for c in status.get("details", {}).get("causes", []))
        budgets = [f"{namespace}/{n}" for n in re.findall(r"disruption budget (\S+)", causes)]
        at = datetime.fromisoformat(entry["requestReceivedTimestamp"]).timestamp()
        by_pod = self.evictions.setdefault(entry["impersonatedUser"]["username"], {})
        by_pod[f"{namespace}/{entry['objectRef']['name']}"] = Eviction(at, status["code"], budgets)
