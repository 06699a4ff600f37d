#!/usr/bin/env python3
"""Count the matcher's arm64 instructions a byte: instructions.py PINSPOT WORKLOADS

PINSPOT is built with CGO_ENABLED=0 GOARCH=arm64 and -tags nogpu, so that it needs no C library.
It runs under qemu-aarch64 with the plugin count.c, which needs a C compiler.
A count is that of two scans less that of one, which leaves out starting and compiling.
All runs must agree with each other and with expected.tsv. The result is a Markdown table.
"""

import argparse
import csv
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
# The GODEBUG setting that leaves each level as the best.
LEVELS = {"neon": "", "portable": "cpu.asimd=off"}
# The collector and idle threads would run for a different time in each process.
QUIET = {"GOGC": "off", "GOMAXPROCS": "1"}


@dataclass
class Count:
    per_byte: float
    engine: str


def run(command: list[str], level: str, expected: dict[str, str]) -> dict[str, str]:
    """Return the fields of one run. The first run fills in what expected.tsv leaves open."""
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | QUIET | {"GODEBUG": LEVELS[level]})
    if done.returncode:
        sys.exit(f"{shlex.join(command)} failed: {done.stderr}")
    fields = dict(field.split("=", 1) for field in shlex.split(done.stdout))
    for key in ("matches", "checksum"):
        expected[key] = expected[key] or fields[key]
        if fields[key] != expected[key] or not fields["engine"].endswith(level):
            sys.exit(f"{shlex.join(command)} gave {fields}, and should give {expected} at the level {level}")
    return fields


def count(program: list[str], level: str, base: Path, expected: dict[str, str]) -> Count:
    flags = ["-i"] if expected["caseless"] == "yes" else []
    command = [*program, "bench", "--backend", "cpu", "-j", "1", "--hex", *flags, "-f", f"{base}.hex", f"{base}.bin"]
    once, twice = (run([*command, "-n", scans], level, expected) for scans in ("1", "2"))
    instructions = int(twice["instructions"]) - int(once["instructions"])
    return Count(instructions / int(once["bytes"]), once["engine"].split("/")[0])


def row(args: argparse.Namespace, qemu: list[str], expected: dict[str, str]) -> list[str]:
    base = args.workloads / expected["workload"]
    neon = count([*qemu, args.pinspot], "neon", base, expected)
    cells = [expected["workload"], neon.engine, f"{neon.per_byte:.2f}"]
    for program in filter(None, (args.pinspot, args.earlier)):
        portable = count([*qemu, program], "portable", base, expected)
        cells.append(f"{portable.per_byte:.2f} ({portable.per_byte / neon.per_byte:.1f}×)")
    return cells


def print_table(args: argparse.Namespace, qemu: list[str]) -> None:
    header = ["Workload", "Engine", "NEON", "Portable"] + (["Portable, earlier"] if args.earlier else [])
    for cells in (header, ["---"] * len(header)):
        print("|", " | ".join(cells), "|")
    with open(HERE.parent / "expected.tsv", newline="") as table:
        for expected in csv.DictReader(table, delimiter="\t"):
            name = expected["workload"]
            if (args.workloads / f"{name}.bin").exists() and name in (args.only or name).split(","):
                print("|", " | ".join(row(args, qemu, expected)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pinspot")
    parser.add_argument("workloads", type=Path)
    parser.add_argument("--earlier", help="another arm64 build, whose portable level gets a column")
    parser.add_argument("--only", help="comma-separated workloads")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        plugin = f"{folder}/count.so"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", plugin, HERE / "count.c"], check=True)
        print_table(args, ["qemu-aarch64", "-plugin", plugin])


if __name__ == "__main__":
    main()
