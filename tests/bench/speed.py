"""Time schedlab beside the real kube-scheduler on the same pods and nodes, in one run.

The real scheduler is charged only for its algorithm (its own metric; bindings are held back so
that the API server does not compete for the cores). A ratio is that time over schedlab's median
of three runs, each of which must place every pod:

  command      the whole process
  page engine  in Chromium, from reading the file to the finished run (data-engine-ms)
  page screen  from choosing the file until the result is painted, in a newly started browser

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
from workloads import WORKLOADS, cluster


def command_seconds(binary: Path, path: Path, pending: int) -> float:
    runs = [measure.run_command(binary, path) for _ in range(3)]
    for run in runs:
        if run.placed != pending:
            raise SystemExit(f"schedlab placed {run.placed} of {pending} pods")
    return median(run.seconds for run in runs)


def page_seconds(site: Path, path: Path, pending: int, preempts: bool) -> list[float | None]:
    victims = f", {pending} pods preempted" if preempts else ""
    runs = measure.run_page("open", site, path, 3, f"{pending} pods scheduled{victims}.")
    engine = measure.engine_times(runs)
    return [median(engine) if engine else None, median(run.seconds for run in runs)]


def cell(own: float | None, real: float | None) -> str:
    if own is None:
        return "-"
    return f"{real / own:.1f}x ({own:.2f} s)" if real else f"{own:.2f} s"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", nargs="*", default=WORKLOADS, help=", ".join(WORKLOADS))
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--pods", type=int, default=3000)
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
        measure.print_row("workload", "real pods/s", "command", "page engine", "page screen")
    with tempfile.TemporaryDirectory() as scratch:
        for workload in args.workloads:
            objects, preempts = cluster(workload, args.nodes, args.pods), workload == "preemption"
            path = Path(args.keep or scratch) / f"{workload}.json"
            path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
            if args.keep:
                continue
            own: list[float | None] = [command_seconds(args.bin, path, args.pods)]
            if not args.no_page:
                own += page_seconds(args.site, path, args.pods, preempts)
            real = None if args.no_real else algorithm_seconds(objects, args.pods, preempts)
            rate = f"{args.pods / real:.0f}" if real else "-"
            measure.print_row(workload, rate, *(cell(seconds, real) for seconds in own))


if __name__ == "__main__":
    main()
