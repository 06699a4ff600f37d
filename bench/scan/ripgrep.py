#!/usr/bin/env python3
"""Times `pinspot scan` against ripgrep as whole processes, and prints a Markdown table.

    bench/scan/ripgrep.py WORKLOADS [--pinspot PATH] [--rg PATH] [--only NAME,...]

WORKLOADS is a folder that bench/make_workloads.py filled. The two programs take turns, on cached
files, writing to a file, and must write the same. Each time is the best of the runs.
"""

import argparse
import gzip
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MAX_RUNS = 21
BUDGET_SECONDS = 3.0  # for each case; the first run is made however long it takes


@dataclass(frozen=True)
class Case:
    name: str
    flags: list[str]
    patterns: Path
    target: Path


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


def split(source: Path, folder: Path, size: int, compress: bool) -> Path:
    """Spreads a file over folders of 256 files each."""
    with source.open("rb") as file:
        for number, part in enumerate(iter(lambda: file.read(size), b"")):
            path = folder / f"{number // 256:03}" / f"{number:05}{'.gz' if compress else ''}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(gzip.compress(part, 1) if compress else part)
    return folder


def write(target: Path, lines: list[str]) -> Path:
    target.write_text("\n".join(lines) + "\n")
    return target


def cases(workloads: Path, scratch: Path) -> Iterator[Case]:
    for name in ("few", "words", "hostile", "ioc-100k", "ioc-1m"):
        yield Case(name, [], workloads / f"{name}.txt", workloads / f"{name}.bin")
    few, text = workloads / "few.txt", workloads / "few.bin"
    yield Case("few -n -i", ["-n", "-i"], few, text)
    yield Case("words -o", ["-o"], workloads / "words.txt", workloads / "words.bin")
    yield Case("few in files of 4 KiB", [], few, split(text, scratch / "small", 4 << 10, False))
    yield Case("few in gzip files of 4 MiB", ["-z"], few, split(text, scratch / "gzip", 4 << 20, True))
    run = write(scratch / "run", ["a" * 2_000_000])
    yield Case("nested", ["--count-matches"], write(scratch / "nested", ["a" * n for n in range(1, 1001)]), run)
    lines = write(scratch / "lines", ["x needle y"] * 20_000)
    yield Case("duplicates", ["-c"], write(scratch / "duplicates", ["needle"] * 100_000), lines)


def measure(command: list[str], output: Path) -> Cost:
    with output.open("wb") as file:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=file)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise SystemExit(f"exit status {process.returncode}: {' '.join(command)}")
    return Cost(seconds, usage.ru_maxrss / 1000)


def digest(output: Path, in_any_order: bool) -> str:
    script = 'LC_ALL=C sort "$0" | cksum' if in_any_order else 'cksum < "$0"'
    return subprocess.check_output(["sh", "-c", script, output], text=True)


def compare(commands: list[list[str]], in_any_order: bool, scratch: Path) -> list[Cost]:
    outputs = [scratch / f"output{i}" for i in range(len(commands))]
    rounds: list[list[Cost]] = []
    deadline = time.perf_counter() + BUDGET_SECONDS
    while not rounds or len(rounds) < MAX_RUNS and time.perf_counter() < deadline:
        rounds.append([measure(command, output) for command, output in zip(commands, outputs)])
    if len({digest(output, in_any_order) for output in outputs}) != 1:
        raise SystemExit(f"the outputs differ: {commands}")
    return [min(costs) for costs in zip(*rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", type=Path)
    parser.add_argument("--pinspot", default="bin/pinspot")
    parser.add_argument("--rg", default="rg")
    parser.add_argument("--only", help="names of cases, with commas between them")
    args = parser.parse_args()

    print(subprocess.check_output([args.rg, "--version"], text=True).splitlines()[0], f"on {os.cpu_count()} cores\n")
    print("| Case | ripgrep, s | scan, s | scan -j1, s | Times ripgrep | With -j1 | ripgrep, MB | scan, MB |")
    print("| --- |" + " ---: |" * 7)
    with tempfile.TemporaryDirectory() as folder:
        for case in cases(args.workloads, Path(folder)):
            if args.only and case.name not in args.only.split(","):
                continue
            common = [*case.flags, "-f", str(case.patterns), str(case.target)]
            ours = [args.pinspot, "scan", "--backend=cpu", *common]
            commands = [[args.rg, "--no-config", "-Fauu", *common], ours, [*ours, "-j1"]]
            peer, threads, one = compare(commands, case.target.is_dir(), Path(folder))
            print(
                f"| {case.name} | {peer.seconds:.3f} | {threads.seconds:.3f} | {one.seconds:.3f} "
                f"| {peer.seconds / threads.seconds:.1f} | {peer.seconds / one.seconds:.1f} "
                f"| {peer.megabytes:.0f} | {threads.megabytes:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
