"""Families of cases that are written out one by one, for corners that chance does not reach."""

from __future__ import annotations

import json
from collections.abc import Iterator
from importlib import import_module

from control_plane import Json

WRITTEN_FAMILIES = (
    "binding-conditions",
    "config-edges",
    "device-edges",
    "edges",
    "extended-resources",
    "extender-verbs",
    "gates",
    "legacy",
    "partial-profiles",
    "release-rules",
    "requeue-events",
    "timeline-devices",
    "timeline-preemption",
    "timeline-sequences",
    "timeline-wakeups",
)
CLUSTER_FAMILIES = ("corners", "device-claims", "refusals")


def named_cases(family: str, minor: int) -> Iterator[tuple[str, Json]]:
    """Each family is a module whose `cases(minor)` yields names and cases."""
    yield from import_module(f"written.{family.replace('-', '_')}").cases(minor)


def written_cases(family: str, release: str) -> list[Json]:
    return [
        # The round trip unshares objects that cases have in common.
        {"id": f"{family}-{release}-{name}", "release": release, **json.loads(json.dumps(case))}
        for name, case in named_cases(family, int(release.split(".")[1]))
    ]
