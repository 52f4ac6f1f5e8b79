"""Time schedlab beside the real kube-scheduler on the same pods and nodes, in one run.

The real scheduler is charged only for its algorithm (its own metric; bindings are held back so
that the API server does not compete for the cores). A ratio is that time over schedlab's. Every
run must place every pod.

  command      the whole process; the median of three
  wasm         in Chromium, from reading the file to the finished run (data-engine-ms), once the
               browser has optimised the engine: the median of a tab's fourth to sixth openings
  wasm, first  the same for the first opening, while the browser is still compiling the engine

In `preemption` the real scheduler is charged for two attempts a pod: the one that fails and
preempts, PostFilter included, and the one that places it. It is stopped while the victims leave,
so that it makes no others. Its evictions cannot be held back: they are not charged, but the API
server shares the cores during the first attempts.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path
from statistics import median

import measure
from real_scheduler import algorithm_seconds
from workloads import SIZES, WORKLOADS, cluster


def command_seconds(binary: Path, path: Path, pending: int) -> float:
    runs = [measure.run_command(binary, path) for _ in range(3)]
    for run in runs:
        if run.placed != pending:
            raise SystemExit(f"schedlab placed {run.placed} of {pending} pods")
    return median(run.seconds for run in runs)


def page_seconds(site: Path, path: Path, pending: int, preempts: bool) -> list[float]:
    victims = f", {pending} pods preempted" if preempts else ""
    runs = measure.run_page("reopen", site, path, 6, f"{pending} pods scheduled{victims}.")
    engine = measure.engine_times(runs)
    return [median(engine[3:]), engine[0]]


def cell(own: float, real: float | None) -> str:
    return f"{real / own:.1f}x ({own * 1000:.0f} ms)" if real else f"{own * 1000:.0f} ms"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", nargs="*", default=WORKLOADS, help=", ".join(WORKLOADS))
    parser.add_argument("--nodes", type=int, help="5000, or 1000 for devices")
    parser.add_argument("--pods", type=int, help="3000, or 2000 for devices")
    parser.add_argument("--keep", type=Path, help="write the workloads to this folder, and stop")
    parser.add_argument("--no-real", action="store_true", help="time only schedlab: no ratios")
    measure.add_products(parser)
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(WORKLOADS):
        parser.error(f"no workload is named {', '.join(sorted(unknown))}")
    return args


def main() -> None:
    args = arguments()
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
    else:
        measure.require_built(args.bin, *([] if args.no_page else [args.site]))
        measure.print_row("workload", "real pods/s", "command", "wasm", "wasm, first")
    with tempfile.TemporaryDirectory() as scratch:
        for workload in args.workloads:
            nodes, pods = args.nodes or SIZES[workload][0], args.pods or SIZES[workload][1]
            objects, preempts = cluster(workload, nodes, pods), workload == "preemption"
            path = Path(args.keep or scratch) / f"{workload}.json"
            path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
            if args.keep:
                continue
            own = [command_seconds(args.bin, path, pods)]
            if not args.no_page:
                own += page_seconds(args.site, path, pods, preempts)
            real = None if args.no_real else algorithm_seconds(objects, pods, preempts)
            rate = f"{pods / real:.0f}" if real else "-"
            measure.print_row(workload, rate, *(cell(seconds, real) for seconds in own))


if __name__ == "__main__":
    main()
