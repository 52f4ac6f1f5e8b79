"""Profiles that lack a whole extension point, or one plugin's first half."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from generate import HOST, ZONE, term
from generate_config import POINTS
from written.build import (
    PREFERRED,
    PRIORITY_CLASSES,
    away_from,
    bound_pair,
    config,
    csi_node,
    mounts,
    node,
    of_app,
    on_port,
    pod,
    probes,
    running,
    spread,
    taint,
    three_nodes,
)


def cluster() -> list[Json]:
    resident = running(pod("web", app="web", rank="low", containers=[on_port(80)]), "a")
    shunned = node("d", "7", "west", taints=[taint("spot", "PreferNoSchedule")])
    return [
        *PRIORITY_CLASSES,
        *three_nodes(),
        shunned,
        *bound_pair("data"),
        csi_node("b", 0),
        resident,
    ]


def demanding() -> Json:
    """A pod that gives every plugin something to do."""
    affinity = away_from("web") | {
        "nodeAffinity": {
            PREFERRED: [
                {"weight": 5, "preference": {"matchExpressions": [term(ZONE, "In", "west")]}}
            ]
        },
        "podAffinity": {
            PREFERRED: [
                {
                    "weight": 5,
                    "podAffinityTerm": {"labelSelector": of_app("web"), "topologyKey": ZONE},
                }
            ]
        },
    }
    rules = [spread("web", maxSkew=3), spread("web", HOST, "ScheduleAnyway")]
    return pod(
        "demanding",
        app="web",
        containers=[on_port(80)],
        affinity=affinity,
        topologySpreadConstraints=rules,
        volumes=mounts("data"),
    )


def without(*points: str, plugin: str = "*") -> Json:
    plugins = {point: {"disabled": [{"name": plugin}]} for point in points}
    return config(parallelism=1, profiles=[{"plugins": plugins}])


def cases(_minor: int) -> Iterator[tuple[str, Json]]:
    pods = [pod("plain"), demanding()]
    for point, plugins in (
        ("preFilter", POINTS["preFilter"]),
        ("preScore", [*POINTS["preScore"], "VolumeBinding"]),
    ):
        for plugin in [*plugins, "DynamicResources"] if point == "preFilter" else plugins:
            yield (
                f"{plugin}-without-{point}",
                probes(cluster(), *pods, config=without(point, plugin=plugin)),
            )
    for plugin in POINTS["preFilter"]:
        yield (
            f"{plugin}-without-filter",
            probes(cluster(), demanding(), config=without("filter", plugin=plugin)),
        )
    for points in (
        ["preFilter"],
        ["filter"],
        ["preFilter", "filter"],
        ["preScore"],
        ["score"],
        ["preScore", "score"],
        ["reserve"],
        ["reserve", "preBind"],
    ):
        # Without scorers the start moves from pod to pod, so each has a scheduler of its own.
        for probe in (*pods, pod("huge", "99")):
            name = f"no-{'-or-'.join(points)}-{probe['metadata']['name']}"
            yield name, probes(cluster(), probe, config=without(*points))
