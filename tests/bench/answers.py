"""Time `triage`, `maintain` and `capacity` beside `run` on the same cluster, in one run.

The cluster is FILE, or else a made-up dump: 60 nodes in three pools and three zones, and 40
workloads with about 900 running pods. One in five has a budget, and four have Pending pods, each
for another cause. A time is the median for the whole process, and a ratio is that over `run`'s.
"""

from __future__ import annotations

import argparse
import random
import subprocess
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import dump
import measure
from dump_objects import POOL, App, Pool
from kubectl_text import FORMATS

GENERAL = Pool("general", 1 / 2, cores=8, gibibytes=32)
MEMORY = Pool("memory", 1 / 4, cores=8, gibibytes=64)
SPOT = Pool("spot", 1 / 4, cores=8, gibibytes=32, tainted=True)
NODES = 60
# How many Deployments share a pool's pods. The DaemonSet and the stuck ones make it 40 workloads.
DEPLOYMENTS = {GENERAL: 17, MEMORY: 9, SPOT: 9}
PODS_PER_NODE = 14
COMMANDS = ("run", "triage", "maintain", "maintain --zones", "capacity")


class SmallCluster(dump.Cluster):
    def __init__(self, seed: int) -> None:
        self.random, self.size, self.teams = random.Random(seed), 1, ["shop", "data", "platform"]
        self.pools = [pool for pool in DEPLOYMENTS for _ in range(int(NODES * pool.share))]
        self.names = [f"{pool.name}-{index:02}" for index, pool in enumerate(self.pools)]
        everywhere = {"tolerations": [{"operator": "Exists"}]}
        agent = App("agent", "kube-system", dump.SMALL, "critical", everywhere, kind="DaemonSet")
        agent.nodes = list(range(NODES))
        self.apps = [agent]
        for pool, count in DEPLOYMENTS.items():
            self.fill(pool, count)
        self.apps += [
            App("too-big", "data", dump.SMALL | {"cpu": "12"}, pending=2),
            App("crowded-out", "data", dump.SMALL | {"cpu": "7"}, pending=3),
            App("untolerated", "data", dump.SMALL, rules=selecting("spot"), pending=4),
            App("misspelt", "shop", dump.SMALL, rules=selecting("memroy"), pending=3),
        ]

    def fill(self, pool: Pool, count: int) -> None:
        members = self.members(pool)
        pods, turns = len(members) * PODS_PER_NODE, cycle(members)
        cuts = sorted(self.random.sample(range(2, pods, 2), count - 1))
        for start, end in zip([0, *cuts], [*cuts, pods]):
            app = self.deployment(pool, may_repel=end - start < len(members))
            app.rules |= dump.only_on(pool)
            app.nodes = list(islice(turns, end - start))
            self.apps.append(app)


def selecting(pool: str) -> dict[str, object]:
    return {"nodeSelector": {POOL: pool}}


def seconds(binary: Path, command: str, path: Path) -> float:
    start = time.perf_counter()
    words = [str(binary.resolve()), *command.split(), str(path)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    # 1 is an answer too: that maintenance is not safe.
    if done.returncode not in (0, 1):
        raise SystemExit(f"schedlab {command} exited with {done.returncode}: {done.stderr}")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", metavar="FILE", type=Path, nargs="?")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="write the made-up dump to this file, and stop")
    parser.add_argument("--bin", type=Path, default=measure.ROOT / "target/release/schedlab")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if args.file and args.keep:
        parser.error("--keep is for the made-up dump, not for FILE")
    with tempfile.TemporaryDirectory() as scratch:
        path = args.file or args.keep or Path(scratch) / "cluster.json"
        if not args.file:
            with path.open("w") as out:
                FORMATS["json"].write(SmallCluster(args.seed).items(FORMATS["json"]), out)
        if args.keep:
            return
        measure.require_built(args.bin)
        # Taking turns spreads a busy spell over all the commands.
        rounds = [[seconds(args.bin, one, path) for one in COMMANDS] for _ in range(args.runs)]
    times = [median(column) for column in zip(*rounds)]
    measure.print_row("command", "time", "over run")
    for command, own in zip(COMMANDS, times):
        measure.print_row(command, f"{own * 1000:.0f} ms", f"{own / times[0]:.1f}x")


if __name__ == "__main__":
    main()
