"""Measure how time and memory grow with a cluster, and how soon a config edit shows.

  growth  Dumps from dump.py at the base size, with ten times the nodes, ten times the pods, and
          both. Each figure is the median of --runs, with its ratio to the base size. The command
          is charged for its whole process. The page is charged from choosing the file until the
          result is painted, and for the peak resident memory (VmHWM, so Linux only) of the tab's
          process, which includes the worker and what an empty tab needs.
  feel    500 nodes and 1,000 pending pods, pasted as YAML into the Cluster editor. Then a weight
          in the config is retyped seven times: from each keystroke until its result is painted,
          and the engine's part of that (data-engine-ms).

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

PARTS = ["growth", "feel"]
FACTORS = [(1, 1), (10, 1), (1, 10), (10, 10)]
PENDING = 200
FEEL_NODES, FEEL_PODS, FEEL_EDITS = 500, 1000, 7


def write_dump(path: Path, output: str, nodes: int, pods: int) -> None:
    # In a process of its own, since a child's peak memory starts at that of its parent.
    sizes = [f"--nodes={nodes}", f"--pods={pods}", f"--pending={PENDING}", f"--output={output}"]
    with path.open("w") as out:
        subprocess.run([sys.executable, measure.HERE / "dump.py", *sizes], stdout=out, check=True)


def medians(runs: Sequence[CommandRun | PageRun]) -> list[float]:
    return [median(run.seconds for run in runs), median(run.peak_bytes for run in runs) / 1e6]


def dump_figures(args: argparse.Namespace, path: Path) -> list[float]:
    """Seconds and megabytes for the command, and then for the page."""
    stuck = stuck_pods(PENDING)
    placed = PENDING - stuck
    runs = [measure.run_command(args.bin, path) for _ in range(args.runs)]
    for run in runs:
        if run.placed != placed:
            raise SystemExit(f"schedlab placed {run.placed} pods, not {placed}")
    if args.no_page:
        return medians(runs)
    # The victim's replacement finds no GPU either.
    verdict = f"{placed} pods scheduled, {stuck + 1} pods left Pending, 1 pod preempted."
    return medians(runs) + medians(measure.run_page("open", args.site, path, args.runs, verdict))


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


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=PARTS, help="by default, both")
    parser.add_argument("--nodes", type=int, default=500, help="of the base size")
    parser.add_argument("--pods", type=int, default=15_000, help="of the base size")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("-o", "--output", choices=list(FORMATS), default="json")
    placing = [workload for workload in WORKLOADS if workload not in ("preemption", "devices")]
    parser.add_argument("--workload", choices=placing, default="default-spread", help="for feel")
    measure.add_products(parser)
    args = parser.parse_args()
    if args.part == "feel" and args.no_page:
        parser.error("feel measures only the page")
    if not args.no_page:
        measure.require_built(args.site)
    with tempfile.TemporaryDirectory() as scratch:
        if args.part != "feel":
            measure.require_built(args.bin)
            growth(args, Path(scratch))
        if args.part != "growth" and not args.no_page:
            feel(args, Path(scratch))


if __name__ == "__main__":
    main()
