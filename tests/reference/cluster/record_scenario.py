"""Records how a case with steps ends, keeping the facts on which two runs agree."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass

from cluster.ending import Ending
from cluster.live import Cluster
from cluster.play import Player
from control_plane import Json, Refused


@dataclass
class Run:
    dump: list[Json]
    facts: Json
    chance: set[str]


def run(cluster: Cluster, case: Json, with_dump: bool) -> Run:
    cluster.clear()
    with ExitStack() as stack:
        player = Player(cluster, stack)
        player.create_objects(case["objects"])
        player.settle()
        for step in case["setup"]:
            player.play(step)
        dump = player.dump() if with_dump else []
        for step in case["changes"]:
            player.play(step)
        player.retry_pending_pods()
        ending = Ending(cluster)
        drains = [drain.outcome() for drain in player.drains]
        return Run(dump, ending.facts() | {"drains": drains}, ending.chance())


def shared(one: Json, other: Json) -> Json:
    return {key: value for key, value in one.items() if key in other and other[key] == value}


def agreed(one: Json, other: Json) -> Json:
    facts: Json = {
        group: {
            name: shared(one[group][name], other[group][name])
            for name in one[group]
            if name in other[group]
        }
        for group in ("workloads", "budgets")
    }
    flat = [group for group in ("taints", "claims", "resourceClaims") if group in one]
    facts |= {group: shared(one[group], other[group]) for group in flat}
    return facts | {"drains": list(map(shared, one["drains"], other["drains"]))}


def record_scenario(cluster: Cluster, case: Json) -> Json:
    first, second = run(cluster, case, with_dump=True), run(cluster, case, with_dump=False)
    expected = agreed(first.facts, second.facts)
    if not any(expected["workloads"].values()) and not expected["claims"]:
        raise Refused("the two runs agree on nothing")
    chance = (
        first.chance | second.chance | ({"runs-differ"} if first.facts != second.facts else set())
    )
    return case | {"dump": first.dump, "chance": sorted(chance), "expected": expected}
