#!/usr/bin/env python3
"""Measures what sampling and watching cost. It observes only processes that it starts.

usage: cost.py PINSPOT (sample | watch | build)
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RUNS = 3
WATCH_SECONDS = 6


def specimen(folder: Path, source: str, *flags: str) -> str:
    program = str(folder / (Path(source).stem + "".join(flags)))
    subprocess.run(["gcc", "-g", "-O2", "-pthread", "-o", program, ROOT / "locate/testdata" / source, *flags], check=True)
    return program


def wall_time(command: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - began


def sample(pinspot: str, folder: Path) -> None:
    text, report = folder / "numbers", folder / "report.json"
    text.write_text("".join(f"{n * 2654435761 % 2**32}\n" for n in range(1_200_000)))
    workloads = {
        "Flush+Reload specimen": [specimen(folder, "attacks/flush_reload.c"), "250000"],
        "gzip": ["gzip", "-c", str(text)],
        "python3": [sys.executable, "-c", "print(sum(len(str(n)) for n in range(9_000_000)))"],
    }
    print("| Program | Native | 1 kHz | 10 kHz | Lost at 10 kHz |\n| --- | --- | --- | --- | --- |")
    for name, command in workloads.items():
        sampled = [[pinspot, "locate", "--engine", "sample", "-F", rate, "--json", str(report), "--", *command] for rate in ("1000", "10000")]
        rounds = [[wall_time(each) for each in (command, *sampled)] for _ in range(RUNS)]
        native, slow, fast = map(statistics.median, zip(*rounds))
        counts = json.loads(report.read_text())["sampling"]
        print(f"| {name} | {native:.2f} s | {slow / native:.2f}× | {fast / native:.2f}× | {counts['lost']} of {counts['samples']:,} |", flush=True)


def watched(pinspot: str, command: list[str], *options: str, cwd: Path = ROOT) -> tuple[list[float], float, float]:
    """Returns the delay of each alert, the seconds watched, and the watcher's share of one core."""
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=cwd, start_new_session=True) as subject:
        watcher = subprocess.Popen([pinspot, "watch", "-p", str(subject.pid), *options], stdout=subprocess.PIPE)
        assert watcher.stdout
        delays = [time.perf_counter() - began for _ in watcher.stdout]
        _, status, usage = os.wait4(watcher.pid, 0)
        elapsed = time.perf_counter() - began
        if subject.poll() is None:
            os.killpg(subject.pid, signal.SIGKILL)
    if status or subject.returncode > 0:
        sys.exit(f"watching {command} failed")
    return delays, elapsed, (usage.ru_utime + usage.ru_stime) / elapsed


def print_watch(name: str, delays: list[float], elapsed: float, share: float) -> None:
    first = f"{delays[0]:.2f} s" if delays else ""
    print(f"| {name} | {elapsed:.0f} s | {len(delays)} | {first} | {share:.1%} |", flush=True)


def watch(pinspot: str, folder: Path) -> None:
    subjects = {
        "Flush+Reload": specimen(folder, "attacks/flush_reload.c"),
        "Flush+Reload, diluted, in a child": specimen(folder, "attacks/flush_reload.c", "-DDILUTED", "-DIN_CHILD", "-DLINES=2"),
        "Flush+Flush": specimen(folder, "attacks/flush_flush.c"),
        "Prime+Probe": specimen(folder, "attacks/prime_probe.c"),
        "Persistent-memory log": specimen(folder, "lookalikes/persistent_log.c", "-DTIMED"),
        "Spin-wait": specimen(folder, "lookalikes/spin_wait.c"),
    }
    for name, program in subjects.items():
        print_watch(name, *watched(pinspot, [program, "200000000"], "--duration", f"{WATCH_SECONDS}s"))


def build(pinspot: str, folder: Path) -> None:
    command = ["env", f"GOCACHE={folder}/cache", "CGO_ENABLED=0", "go", "build", "-o", f"{folder}/pinspot", "./cmd/pinspot"]
    print_watch("Build of Pinspot, from a cold cache", *watched(pinspot, command))


def main() -> None:
    parts = {"sample": sample, "watch": watch, "build": build}
    if len(sys.argv) != 3 or sys.argv[2] not in parts:
        sys.exit(__doc__)
    if sys.argv[2] != "sample":
        print("| Watched | For | Alerts | First after | Share of one core |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        parts[sys.argv[2]](os.path.abspath(sys.argv[1]), Path(folder))


if __name__ == "__main__":
    main()
