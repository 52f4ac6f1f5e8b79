"""Run the command on a job and on ten times that job, and compare the costs.

A time is the CPU time of the whole process, and the least of --runs. A run that is refused, or that
a limit cuts short, stops the benchmark.
"""

from __future__ import annotations

import argparse
import inspect
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import measure
from growth_cases import CASES, Case


def cost(binary: Path, verb: str, path: Path) -> float:
    """Seconds of CPU time."""
    command = [str(binary.resolve()), verb, str(path)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        said = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    # 1 is an answer too: that maintenance is not safe.
    if process.returncode not in (0, 1) or "cut short" in said or "cut the run short" in said:
        raise SystemExit(f"schedlab {verb} did not finish {path.name}: {said[-500:]}")
    return usage.ru_utime + usage.ru_stime


def least_cost(binary: Path, case: Case, size: int, runs: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / f"{case.documents.__name__}-{size}.yaml"
        path.write_text(case.text(size))
        return min(cost(binary, case.verb, path) for _ in range(runs))


def summary(case: Case) -> str:
    return f"{case.verb}: {(inspect.getdoc(case.documents) or '').splitlines()[0]}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:<21}{summary(case)}" for name, case in CASES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("cases", metavar="CASE", nargs="*", help="all of them by default")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--print", type=int, metavar="N", help="print one case at this size")
    parser.add_argument("--bin", type=Path, default=measure.ROOT / "target/release/schedlab")
    args = parser.parse_args()
    if unknown := [name for name in args.cases if name not in CASES]:
        parser.error(f"there is no case {unknown[0]}")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if args.print is not None:
        if len(args.cases) != 1:
            parser.error("--print takes one CASE")
        sys.stdout.write(CASES[args.cases[0]].text(args.print))
        return
    measure.require_built(args.bin)
    measure.print_row("case", "N", "at N", "at 10 N", "growth")
    for name in args.cases or CASES:
        case = CASES[name]
        small = least_cost(args.bin, case, case.small, args.runs)
        large = least_cost(args.bin, case, 10 * case.small, args.runs)
        times = (f"{seconds * 1000:.0f} ms" for seconds in (small, large))
        measure.print_row(name, str(case.small), *times, f"{large / small:.0f}x")


if __name__ == "__main__":
    main()
