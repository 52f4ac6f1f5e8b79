"""One run of the command or of the page, measured, and a table for the results."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


@dataclass(frozen=True)
class CommandRun:
    seconds: float
    peak_bytes: int
    placed: int


@dataclass(frozen=True)
class PageRun:
    seconds: float
    engine_seconds: float
    peak_bytes: int
    verdict: str


def add_products(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/schedlab")
    parser.add_argument("--site", type=Path, default=ROOT / "dist")
    parser.add_argument("--no-page", action="store_true", help="measure only the command")


def require_built(*paths: Path) -> None:
    for path in paths:
        if not path.exists():
            raise SystemExit(f"{path} is missing: run ./dev build")


def run_command(binary: Path, path: Path) -> CommandRun:
    start = time.perf_counter()
    command = [str(binary.resolve()), "run", "-o", "tsv", str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        table = process.stdout.read()
        # Unlike wait(), this tells the peak memory of that one process.
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"schedlab exited with {process.returncode} on {path.name}")
    rows = (line.partition("\t") for line in table.splitlines())
    return CommandRun(seconds, usage.ru_maxrss * 1024, len({pod for pod, _, node in rows if node}))


def run_page(
    action: str, site: Path, subject: Path | int, times: int, verdict: str
) -> list[PageRun]:
    """Do one of page.js's actions `times` times. Each must end in a result with this verdict."""
    command = ["node", str(HERE / "page.js"), action, str(site), str(subject), str(times)]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise SystemExit(f"the page failed on {subject}")
    runs = [PageRun(**json.loads(line)) for line in done.stdout.splitlines()]
    for run in runs:
        if run.verdict != verdict:
            raise SystemExit(f"on {subject} the page says {run.verdict!r}, not {verdict!r}")
    return runs


def engine_times(runs: list[PageRun]) -> list[float]:
    return [run.engine_seconds for run in runs]


def print_row(label: str, *cells: str) -> None:
    print(f"{label:<22}" + "".join(f"{cell:>19}" for cell in cells), flush=True)
