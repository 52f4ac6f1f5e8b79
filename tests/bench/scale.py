"""Measure how time and memory grow with a cluster, and how long the page makes one wait.

  growth  Dumps from dump.py at the base size, with ten times the nodes, ten times the pods, and
          both. Each figure is the median of --runs, with its ratio to the base size. The command
          is charged for its whole process. The page is charged from choosing the file until the
          result is painted, and for the peak resident memory (VmHWM, so Linux only) of the tab's
          process, which includes the worker and what an empty tab needs.
  feel    500 nodes and 1,000 pending pods, pasted as YAML into the Cluster editor. Then a weight
          in the config is retyped seven times: from each keystroke until its result is painted,
          and the engine's part of that (data-engine-ms).
  wait    The largest dump of `growth`, as JSON and as YAML, each in a new tab: until its result is
          painted, from then until triage shows its first fixes and all of them, and from a
          keystroke in the config until its result is painted (the median of five).
  visit   A first visit at 20 Mbit/s and 20 ms, from a server that gzips, until the first result.

Every run must place the pods that can be placed.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import measure
from dump import stuck_pods
from kubectl_text import FORMATS, yaml_block
from measure import CommandRun, PageRun
from workloads import WORKLOADS, cluster

FACTORS = [(1, 1), (10, 1), (1, 10), (10, 10)]
PENDING = 200
FEEL_NODES, FEEL_PODS, FEEL_EDITS = 500, 1000, 7
WAIT_EDITS = 5
VISIT_MEGABITS = 20
TOUR_VERDICT = "2 pods scheduled, 1 pod left Pending."


def write_dump(path: Path, output: str, nodes: int, pods: int) -> None:
    # In a process of its own, since a child's peak memory starts at that of its parent.
    sizes = [f"--nodes={nodes}", f"--pods={pods}", f"--pending={PENDING}", f"--output={output}"]
    with path.open("w") as out:
        subprocess.run([sys.executable, measure.HERE / "dump.py", *sizes], stdout=out, check=True)


def medians(runs: Sequence[CommandRun | PageRun]) -> list[float]:
    return [median(run.seconds for run in runs), median(run.peak_bytes for run in runs) / 1e6]


def dump_verdict() -> str:
    stuck = stuck_pods(PENDING)
    # The victim's replacement finds no GPU either.
    return f"{PENDING - stuck} pods scheduled, {stuck + 1} pods left Pending, 1 pod preempted."


def dump_figures(args: argparse.Namespace, path: Path) -> list[float]:
    """Seconds and megabytes for the command, and then for the page."""
    placed = PENDING - stuck_pods(PENDING)
    runs = [measure.run_command(args.bin, path) for _ in range(args.runs)]
    for run in runs:
        if run.placed != placed:
            raise SystemExit(f"schedlab placed {run.placed} pods, not {placed}")
    if args.no_page:
        return medians(runs)
    opened = measure.run_page("open", args.site, path, args.runs, dump_verdict())
    return medians(runs) + medians(opened)


def growth(args: argparse.Namespace, scratch: Path) -> None:
    heads = ["file MB", "command s", "command MB", "page s", "page MB"]
    measure.print_row("nodes, pods", *heads[: 3 if args.no_page else None])
    path = scratch / f"dump.{args.output}"
    base: list[float] = []
    for more_nodes, more_pods in FACTORS:
        nodes, pods = args.nodes * more_nodes, args.pods * more_pods
        write_dump(path, args.output, nodes, pods)
        figures = [path.stat().st_size / 1e6, *dump_figures(args, path)]
        base = base or figures
        cells = (f"{figure:.4g} ({figure / first:.1f}x)" for figure, first in zip(figures, base))
        measure.print_row(f"{nodes}, {pods}", *cells)


def feel(args: argparse.Namespace, scratch: Path) -> None:
    path = scratch / "cluster.yaml"
    objects = cluster(args.workload, FEEL_NODES, FEEL_PODS)
    path.write_text("\n---\n".join(yaml_block(item, "") for item in objects) + "\n")
    runs = measure.run_page("edit", args.site, path, FEEL_EDITS, f"{FEEL_PODS} pods scheduled.")
    measure.print_row("a config edit, ms", "median", "least", "most")
    on_screen = [run.seconds for run in runs]
    for label, times in (("on screen", on_screen), ("engine", measure.engine_times(runs))):
        cells = (f"{pick(times) * 1000:.0f}" for pick in (median, min, max))
        measure.print_row(label, *cells)


def wait(args: argparse.Namespace, scratch: Path) -> None:
    measure.print_row("dump", "opens, s", "first fixes, s", "all fixes, s", "edit, s", "page MB")
    for output in FORMATS:
        path = scratch / f"dump.{output}"
        write_dump(path, output, args.nodes * 10, args.pods * 10)
        runs = measure.run_page("wait", args.site, path, WAIT_EDITS, dump_verdict())
        waits, edits = runs[:3], runs[3:]
        seconds = (*(run.seconds for run in waits), median(run.seconds for run in edits))
        peak = f"{edits[-1].peak_bytes / 1e6:.0f}"
        measure.print_row(output, *(f"{it:.2f}" for it in seconds), peak)
        path.unlink()


def visit(args: argparse.Namespace, _: Path) -> None:
    runs = measure.run_page("visit", args.site, VISIT_MEGABITS, args.runs, TOUR_VERDICT)
    measure.print_row("a first visit, s", *(f"{run.seconds:.2f}" for run in runs))


PARTS = {"growth": growth, "feel": feel, "wait": wait, "visit": visit}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=list(PARTS), help="by default, all")
    parser.add_argument("--nodes", type=int, default=500, help="of the base size")
    parser.add_argument("--pods", type=int, default=15_000, help="of the base size")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("-o", "--output", choices=list(FORMATS), default="json")
    placing = [workload for workload in WORKLOADS if workload not in ("preemption", "devices")]
    parser.add_argument("--workload", choices=placing, default="default-spread", help="for feel")
    measure.add_products(parser)
    args = parser.parse_args()
    if args.no_page and args.part not in (None, "growth"):
        parser.error(f"{args.part} measures only the page")
    parts = [args.part] if args.part else ["growth"] if args.no_page else list(PARTS)
    measure.require_built(*[args.bin] * ("growth" in parts), *[args.site] * (not args.no_page))
    with tempfile.TemporaryDirectory() as scratch:
        for part in parts:
            PARTS[part](args, Path(scratch))


if __name__ == "__main__":
    main()
