"""Corners of the cluster around the scheduler. Each subject has a module of its own."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from written import (
    corners_of_admission,
    corners_of_drains,
    corners_of_nodes,
    corners_of_volumes,
    corners_of_workloads,
)


def cases(_minor: int) -> Iterator[tuple[str, Json]]:
    yield from corners_of_drains.cases()
    yield from corners_of_volumes.cases()
    yield from corners_of_admission.cases()
    yield from corners_of_workloads.cases()
    yield from corners_of_nodes.cases()
