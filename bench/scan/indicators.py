#!/usr/bin/env python3
"""Times `pinspot scan --ioc` beside an earlier build, on one thread, and prints a Markdown table.

    bench/scan/indicators.py WORKLOADS EARLIER [--pinspot PATH]

WORKLOADS is a folder that bench/make_workloads.py filled, and EARLIER the other program. The logs are those of
ioc-1m. The lists are its indicators, and a million random addresses or networks, which EARLIER may not read. The
commands take turns on cached files, and each figure is the best of the runs.
"""

import argparse
import os
import random
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

RUNS = 15
MILLION = 1_000_000


@dataclass(frozen=True)
class Cost:
    start_seconds: float
    scan_seconds: float
    megabytes: float
    lines: int


def measure(program: str, flags: list[str | Path], logs: Path) -> Cost:
    command = [program, "scan", "--backend=cpu", "--no-messages", "--stats", "-j1", "-c", *flags, logs]
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    times = re.search(r"([\d.]+) s to start, ([\d.]+) s to scan", text)
    if process.returncode != 0 or times is None:
        raise SystemExit(f"exit status {process.returncode}: {text}")
    return Cost(float(times[1]), float(times[2]), usage.ru_maxrss / 1000, int(text.split()[0]))


def write_list(target: Path, make: Callable[[], str]) -> Path:
    with target.open("w") as file:
        file.writelines(make() + "\n" for _ in range(MILLION))
    return target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", type=Path)
    parser.add_argument("earlier")
    parser.add_argument("--pinspot", default="bin/pinspot")
    args = parser.parse_args()
    logs, indicators = args.workloads / "ioc-1m.bin", args.workloads / "ioc-1m.txt"
    draw = random.Random(1).randrange

    def block() -> str:
        return f"{draw(11, 224)}.{draw(256)}.{draw(256)}"

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        addresses = write_list(folder / "addresses", lambda: f"{block()}.{draw(256)}")
        small = write_list(folder / "small", lambda: f"{block()}.{draw(256)}/{draw(26, 32)}")
        large = write_list(folder / "large", lambda: f"{block()}.0/24")
        cases: dict[str, tuple[str, list[str | Path]]] = {
            "`ioc-1m`, the earlier build": (args.earlier, ["--ioc", indicators]),
            "`ioc-1m`": (args.pinspot, ["--ioc", indicators]),
            "`ioc-1m` with `--deep`": (args.pinspot, ["--deep", "--ioc", indicators]),
            "Addresses, the earlier build": (args.earlier, ["--ioc", addresses]),
            "Addresses": (args.pinspot, ["--ioc", addresses]),
            "Networks, /26 to /31": (args.pinspot, ["--ioc", small]),
            "Networks, /24": (args.pinspot, ["--ioc", large]),
        }
        rounds = [[measure(*case, logs) for case in cases.values()] for _ in range(RUNS)]

    print("| A million | Start, s | Scan, MB/s | In all, s | Memory, MB | Lines that hit |")
    print("| --- |" + " ---: |" * 5)
    for title, costs in zip(cases, zip(*rounds)):
        start, scan = min(c.start_seconds for c in costs), min(c.scan_seconds for c in costs)
        print(
            f"| {title} | {start:.2f} | {logs.stat().st_size / MILLION / scan:,.0f} | {start + scan:.2f} "
            f"| {min(c.megabytes for c in costs):.0f} | {costs[0].lines:,} |"
        )


if __name__ == "__main__":
    main()
