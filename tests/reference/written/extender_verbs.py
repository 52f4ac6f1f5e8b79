"""What extenders make of the candidates for preemption."""

from __future__ import annotations

from collections.abc import Iterator

from control_plane import Json
from written.build import PRIORITY_CLASSES, config, node, pod, probes, running, stub

FIRST, SECOND = "http://slices.kube-system", "http://licences.kube-system"


def preempting(extenders: list[Json], *stubs: Json, cpu: str = "4") -> Json:
    """Left alone, preemption prefers node a, then b, then c."""
    victims = [
        running(pod(f"on-{on}", "4", rank=rank), on)
        for on, rank in zip("abc", ("low", "mid", "high"))
    ]
    objects = [*PRIORITY_CLASSES, *(node(name) for name in "abc"), *victims, *stubs]
    return probes(objects, pod("probe", cpu, rank="top"), config=config(extenders=extenders))


def cases(_minor: int) -> Iterator[tuple[str, Json]]:
    first, second = ({"urlPrefix": url, "preemptVerb": "preempt"} for url in (FIRST, SECOND))
    answers: dict[str, Json] = {
        "keeps-all": {},
        "drops-best": {"dropNodes": ["a"]},
        "drops-two": {"dropNodes": ["a", "b"]},
        "drops-all": {"dropNodes": ["a", "b", "c"]},
        "fails": {"error": "out of order"},
    }
    for name, answer in answers.items():
        for variant, fields in (
            ("", {}),
            ("-cached", {"nodeCacheCapable": True}),
            ("-ignorable", {"ignorable": True}),
        ):
            yield (
                f"preempt-{name}{variant}",
                preempting([first | fields], stub(FIRST, preempt=answer)),
            )
    drops_best, fails = (
        stub(FIRST, preempt=answers["drops-best"]),
        stub(SECOND, preempt=answers["fails"]),
    )
    yield (
        "preempt-in-turn",
        preempting([first, second], drops_best, stub(SECOND, preempt={"dropNodes": ["b"]})),
    )
    yield (
        "preempt-ignorable-fails-first",
        preempting([second | {"ignorable": True}, first], drops_best, fails),
    )
    yield (
        "preempt-none-left-for-second",
        preempting([first, second], stub(FIRST, preempt=answers["drops-all"]), fails),
    )
    yield "preempt-no-candidates", preempting([second], fails, cpu="5")
    yield (
        "preempt-not-interested",
        preempting([first | {"managedResources": [{"name": "example.com/slices"}]}], drops_best),
    )
    filtering = {"urlPrefix": FIRST, "filterVerb": "filter"}
    yield (
        "preempt-verb-unset",
        preempting([filtering], drops_best | {"filter": {"failedNodes": {"a": "no slot"}}}),
    )
