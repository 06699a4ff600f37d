#!/usr/bin/env python3
"""Time the matcher beside Hyperscan on one thread: cpu.py PINSPOT HSBENCH WORKLOADS [EARLIER]

Each round runs Hyperscan and then each of our vector levels, in turn with an earlier build of
pinspot if one is given. Ratios are taken within a round, and every figure is the median of the
rounds. Where Hyperscan takes very long to compile, its first run serves for all rounds.

Every run must give the count and checksum of expected.tsv. Those that it leaves empty depend on
the machine, and are Hyperscan's. The result is a Markdown table.
"""

import argparse
import csv
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

# The GODEBUG setting that leaves each level as the best.
LEVELS = {"avx512": "", "avx2": "cpu.avx512f=off", "portable": "cpu.avx512f=off,cpu.avx2=off"}
SLOW_COMPILE_S = 30


@dataclass
class Run:
    gbps: float
    compile_s: float
    peak_mb: float
    engine: str


@dataclass
class Round:
    """Our runs and the earlier build's are by vector level, for those that the machine has."""
    hyperscan: Run
    ours: dict[str, Run]
    earlier: dict[str, Run]


def run(command: list[str], godebug: str, expected: dict[str, str]) -> Run:
    """Run a command and check its answer. The first run fills in what expected leaves empty."""
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"GODEBUG": godebug})
    assert process.stdout
    fields = dict(field.split("=", 1) for field in shlex.split(process.stdout.read()))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{shlex.join(command)} failed")
    for key in ("matches", "checksum"):
        expected[key] = expected[key] or fields[key]
        if fields[key] != expected[key]:
            sys.exit(f"{shlex.join(command)} gave {fields}, and should give {expected}")
    return Run(float(fields["gbps"]), float(fields["compile_s"]), usage.ru_maxrss * 1024 / 1e6,
               fields["engine"])


def measure(args: argparse.Namespace, expected: dict[str, str]) -> list[Round]:
    base = args.workloads / expected["workload"]
    flags = ["-n", str(args.runs)] + (["-i"] if expected["caseless"] == "yes" else [])
    files = [f"{base}.hex", f"{base}.bin"]
    bench = ["bench", "--backend", "cpu", "-j", "1", "--hex", *flags, "-f", *files]
    rounds: list[Round] = []
    for _ in range(args.rounds):
        if rounds and rounds[0].hyperscan.compile_s > SLOW_COMPILE_S:
            hyperscan = rounds[0].hyperscan
        else:
            hyperscan = run([args.hsbench, *flags, *files], "", expected)
        this = Round(hyperscan, {}, {})
        for level, godebug in LEVELS.items():
            result = run([args.pinspot, *bench], godebug, expected)
            if not result.engine.endswith(level):
                continue
            this.ours[level] = result
            if args.earlier:
                this.earlier[level] = run([args.earlier, *bench], godebug, expected)
        rounds.append(this)
    return rounds


def speed(rounds: list[Round], level: str) -> str:
    if level not in rounds[0].ours:
        return ""
    gbps = median(r.ours[level].gbps for r in rounds)
    ratio = median(r.ours[level].gbps / r.hyperscan.gbps for r in rounds)
    return f"{gbps:.2f} ({ratio:.1f}×)"


def row(workload: str, rounds: list[Round]) -> list[str]:
    best_level = next(iter(rounds[0].ours))
    theirs = [r.hyperscan for r in rounds]
    ours = [r.ours[best_level] for r in rounds]
    cells = [workload, ours[0].engine.split("/")[0], f"{median(r.gbps for r in theirs):.3f}"]
    cells += [speed(rounds, level) for level in LEVELS]
    cells.append(" / ".join(f"{median(r.compile_s for r in runs):.2f}" for runs in (theirs, ours)))
    cells.append(" / ".join(f"{median(r.peak_mb for r in runs):.0f}" for runs in (theirs, ours)))
    gains = [median(r.ours[level].gbps / r.earlier[level].gbps for r in rounds) for level in rounds[0].earlier]
    if gains:
        cells.append(" / ".join(f"{gain:.2f}" for gain in gains))
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pinspot")
    parser.add_argument("hsbench")
    parser.add_argument("workloads", type=Path)
    parser.add_argument("earlier", nargs="?", help="an earlier build of pinspot")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--runs", type=int, default=5, help="scans in a round")
    parser.add_argument("--only", help="comma-separated workloads")
    args = parser.parse_args()

    header = ["Workload", "Engine", "Hyperscan, GB/s", "AVX-512", "AVX2", "Portable",
              "Compile s, theirs / ours", "Peak MB, theirs / ours"]
    if args.earlier:
        header.append("Times the earlier build, by level")
    for cells in (header, ["---"] * len(header)):
        print("|", " | ".join(cells), "|")
    with open(Path(__file__).with_name("expected.tsv"), newline="") as table:
        for expected in csv.DictReader(table, delimiter="\t"):
            name = expected["workload"]
            if (args.workloads / f"{name}.bin").exists() and name in (args.only or name).split(","):
                print("|", " | ".join(row(name, measure(args, expected))), "|", flush=True)


if __name__ == "__main__":
    main()
