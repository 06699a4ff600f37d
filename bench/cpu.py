#!/usr/bin/env python3
"""Time the matcher beside Hyperscan on one thread: cpu.py PINSPOT HSBENCH WORKLOADS

Each round runs Hyperscan and then each of our vector levels, and the best round of each counts.
Every run must give the count and checksum of expected.tsv. The result is a Markdown table.
"""

import argparse
import csv
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# The GODEBUG setting that leaves each level as the best.
LEVELS = {"avx512": "", "avx2": "cpu.avx512f=off", "portable": "cpu.avx512f=off,cpu.avx2=off"}
HYPERSCAN = "Hyperscan"


@dataclass
class Run:
    gbps: float
    compile_s: float
    peak_mb: float
    engine: str


def run(command: list[str], godebug: str, expected: dict[str, str]) -> Run:
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"GODEBUG": godebug})
    assert process.stdout
    fields = dict(field.split("=", 1) for field in shlex.split(process.stdout.read()))
    _, status, usage = os.wait4(process.pid, 0)
    if status or any(fields[key] != expected[key] for key in ("matches", "checksum")):
        sys.exit(f"{shlex.join(command)} gave {fields}, and should give {expected}")
    return Run(float(fields["gbps"]), float(fields["compile_s"]), usage.ru_maxrss * 1024 / 1e6,
               fields["engine"])


def measure(args: argparse.Namespace, expected: dict[str, str]) -> dict[str, Run]:
    """Return the best run of Hyperscan and of each level that this machine has."""
    base = args.workloads / expected["workload"]
    flags = ["-n", str(args.runs)] + (["-i"] if expected["caseless"] == "yes" else [])
    files = [f"{base}.hex", f"{base}.bin"]
    ours = [args.pinspot, "bench", "--backend", "cpu", "-j", "1", "--hex", *flags, "-f", *files]
    runs: dict[str, list[Run]] = {}
    for _ in range(args.rounds):
        runs.setdefault(HYPERSCAN, []).append(run([args.hsbench, *flags, *files], "", expected))
        for level, godebug in LEVELS.items():
            result = run(ours, godebug, expected)
            if result.engine.endswith(level):
                runs.setdefault(level, []).append(result)
        if runs[HYPERSCAN][0].compile_s > 30:
            break
    return {name: max(results, key=lambda r: r.gbps) for name, results in runs.items()}


def row(workload: str, best: dict[str, Run]) -> list[str]:
    theirs = best[HYPERSCAN]
    ours = next(best[level] for level in LEVELS if level in best)
    speeds = [f"{best[level].gbps:.2f} ({best[level].gbps / theirs.gbps:.1f}×)" if level in best else ""
              for level in LEVELS]
    return [workload, ours.engine.split("/")[0], f"{theirs.gbps:.3f}", *speeds,
            f"{theirs.compile_s:.2f} / {ours.compile_s:.2f}", f"{theirs.peak_mb:.0f} / {ours.peak_mb:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pinspot")
    parser.add_argument("hsbench")
    parser.add_argument("workloads", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--runs", type=int, default=5, help="scans in a round")
    parser.add_argument("--only", help="comma-separated workloads")
    args = parser.parse_args()

    header = ["Workload", "Engine", "Hyperscan, GB/s", "AVX-512", "AVX2", "Portable",
              "Compile s, theirs / ours", "Peak MB, theirs / ours"]
    for cells in (header, ["---"] * len(header)):
        print("|", " | ".join(cells), "|")
    with open(Path(__file__).with_name("expected.tsv"), newline="") as table:
        for expected in csv.DictReader(table, delimiter="\t"):
            name = expected["workload"]
            if (args.workloads / f"{name}.bin").exists() and name in (args.only or name).split(","):
                print("|", " | ".join(row(name, measure(args, expected))), "|", flush=True)


if __name__ == "__main__":
    main()
