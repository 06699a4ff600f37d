#!/usr/bin/env python3
"""Compares `pinspot locate` with Cachegrind and Callgrind, and prints a Markdown table.

    bench/locate/valgrind.py (speed | misses | memory) [--pinspot PATH] [--only NAME] [--runs N]

speed   wall time; the tools take turns, and each time is the median of the runs
misses  data misses in the same two levels, without prefetching
memory  peak memory of pinspot as the input grows; never less than this script's own
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

WORKLOADS = {
    "gzip": ["gzip", "-c", "text"],
    "sort": ["sort", "--parallel=1", "text"],
    "true": ["true"],
}
CACHEGRIND = ["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=out", "--log-file=log"]
CALLGRIND = ["valgrind", "--tool=callgrind", "--cache-sim=yes", "--collect-jumps=yes", "--callgrind-out-file=out", "--log-file=log"]
TEXT_BYTES = 2_000_000


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_text(path: Path, size: int) -> None:
    """Writes lines of made-up words, as unevenly frequent as a language's."""
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(20_000)]
    chosen = rng.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=size // 5)
    path.write_text("".join(" ".join(chosen[at : at + 4]) + "\n" for at in range(0, len(chosen), 4))[:size])


def run(command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def speed(locate: list[str], names: list[str], runs: int) -> None:
    print("| Program | Native | Pinspot | Cachegrind | Callgrind | Pinspot / Cachegrind | Pinspot / Callgrind | CPU time / Cachegrind's |")
    print("| --- |" + " ---: |" * 7)
    for name in names:
        tools = [[], [*locate, "--"], CACHEGRIND, CALLGRIND]
        costs = list(zip(*[[run(tool + WORKLOADS[name]) for tool in tools] for _ in range(runs)]))
        native, ours, cachegrind, callgrind = (statistics.median(cost.seconds for cost in tool) for tool in costs)
        _, our_cpu, their_cpu, _ = (statistics.median(cost.cpu_seconds for cost in tool) for tool in costs)
        print(
            f"| {name} | {native:.3f} s | {ours:.2f} s | {cachegrind:.2f} s | {callgrind:.2f} s"
            f" | {ours / cachegrind:.2f} | {ours / callgrind:.2f} | {our_cpu / their_cpu:.2f} |"
        )


def misses(locate: list[str], names: list[str], _runs: int) -> None:
    print("| Program | Level | Pinspot | Cachegrind | Difference |\n| --- | --- | ---: | ---: | ---: |")
    for name in names:
        run([*locate, "--cache", "32K:8,2M:16", "--no-prefetch", "--", *WORKLOADS[name]])
        run([*CACHEGRIND, "--D1=32768,8,64", "--LL=2097152,16,64", *WORKLOADS[name]])
        levels = json.loads(Path("report").read_text())["cache"]["levels"]
        for level, figure in zip(levels, re.findall(r"(?:D1|LLd) +misses: +([\d,]+)", Path("log").read_text()), strict=True):
            ours, theirs = level["misses"], int(figure.replace(",", ""))
            print(f"| {name} | {level['name']} | {ours:,} | {theirs:,} | {ours / theirs - 1:+.2%} |")


def memory(locate: list[str], _names: list[str], _runs: int) -> None:
    print("| Input of gzip | Instructions | Peak memory |\n| ---: | ---: | ---: |")
    for copies in (1, 4, 16):
        cost = run([*locate, "--", "gzip", "-c", *["text"] * copies])
        instructions = json.loads(Path("report").read_text())["cache"]["instructions"]
        print(f"| {copies * TEXT_BYTES // 10**6} MB | {instructions:,} | {cost.megabytes:.0f} MB |")


def main() -> None:
    tables: dict[str, Callable[[list[str], list[str], int], None]] = {"speed": speed, "misses": misses, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--pinspot", type=Path, default=Path("bin/pinspot"))
    parser.add_argument("--only", choices=WORKLOADS)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    locate = [str(args.pinspot.resolve()), "locate", "--json", "report"]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_text(Path("text"), TEXT_BYTES)
        tables[args.table](locate, [args.only] if args.only else list(WORKLOADS), args.runs)


if __name__ == "__main__":
    main()
