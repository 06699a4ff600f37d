#!/usr/bin/env python3
"""Measure the GPU's figures in docs/performance.md, and print them as Markdown tables.

Needs an NVIDIA card, 40 GB of memory and 45 GB under the work folder. Unless --programs is given,
it also needs Go, a C compiler and Hyperscan's headers. All sections take about seven minutes.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MIB = 1 << 20
LARGE_MIB = 512
# Workloads that share a haystack are made together.
GROUPS = ["paper-4", "paper-8", "few,words", "ioc-100k,ioc-1m", "hostile", "hostile-run"]
if (ROOT.parent / "shared/ids").is_dir():
    GROUPS.append("et-open")
WORKLOADS = ",".join(GROUPS).split(",")
BACKENDS = ("cpu", "gpu", "auto")

Result = dict[str, str]


def run(*command: object) -> str:
    """Return all that a command prints. To scan, status 1 only means that nothing matched."""
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{command}: {done.stderr}")
    return done.stdout + done.stderr


def parse(line: str) -> Result:
    return dict(pair.split("=", 1) for pair in shlex.split(line))


def row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    row(titles)
    row("---" for _ in titles)


def speed(result: Result, key: str = "gbps") -> str:
    value = float(result[key])
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 3 else f"{value:.2f}"


def ratio(result: Result, peer: Result, key: str = "gbps") -> float:
    return float(result["gbps"]) / float(peer[key])


@dataclass
class Lab:
    programs: Path
    work: Path

    def workloads(self, mib: int) -> Path:
        folder = self.work / f"{mib}-mib"
        if not folder.exists():
            make = [sys.executable, ROOT / "bench/make_workloads.py", folder, f"--mib={mib}"]
            makers = [subprocess.Popen([*make, f"--only={group}"], stdout=subprocess.DEVNULL) for group in GROUPS]
            if any([maker.wait() for maker in makers]):
                sys.exit("could not make the workloads")
        return folder

    def measure(self, command: list[object], workload: str, mib: int) -> Result:
        base = self.workloads(mib) / workload
        caseless = ["-i"] if workload == "et-open" else []
        return parse(run(*command, f"{base}.hex", *caseless, f"{base}.bin"))

    def ours(self, workload: str, *flags: str, mib: int = LARGE_MIB) -> Result:
        return self.measure([self.programs / "pinspot", "bench", "--hex", *flags, "-f"], workload, mib)

    def on_gpu(self, workload: str, *flags: str, mib: int = LARGE_MIB) -> Result:
        return self.ours(workload, "--backend=gpu", "--runs=10", *flags, mib=mib)

    def hyperscan(self, workload: str) -> Result:
        return self.measure([self.programs / "hsbench", "-n3", f"-t{os.cpu_count()}"], workload, LARGE_MIB)

    def logs(self, size: int) -> Path:
        """Return a folder of size bytes of the indicator workloads' logs, in the page cache."""
        folder = self.work / f"logs-{size}"
        if not folder.exists():
            folder.mkdir()
            with open(self.workloads(LARGE_MIB) / "ioc-1m.bin", "rb") as source:
                text = source.read(min(size, LARGE_MIB * MIB))
            for number in range(size // len(text)):
                (folder / f"{number:02}.log").write_bytes(text)
            os.sync()
        return folder

    def scan(self, workload: str, backend: str, size: int, *flags: str) -> tuple[float, str]:
        """Return the seconds that a whole scan process takes, and its output."""
        patterns, folder = self.workloads(LARGE_MIB) / f"{workload}.txt", self.logs(size)
        began = time.perf_counter()
        output = run(self.programs / "pinspot", "scan", "--backend", backend, *flags, "-f", patterns, folder)
        return time.perf_counter() - began, output

    def race(self, workload: str, size: int, *flags: str) -> list[float]:
        """Return each back end's best time. They take turns: twice, and more where runs are short."""
        times: dict[str, list[float]] = {backend: [] for backend in BACKENDS}
        while due := [backend for backend, runs in times.items() if len(runs) < 2 or sum(runs) < 0.6]:
            for backend in due:
                times[backend].append(self.scan(workload, backend, size, *flags)[0])
        return [min(runs) for runs in times.values()]


def check(lab: Lab) -> None:
    """Hold each kernel and feed to the counts and checksums of bench/expected.tsv."""
    header("Workload", "Matches", "Checksum", "Ways that agree")
    for line in (ROOT / "bench/expected.tsv").read_text().splitlines()[1:]:
        workload, _, matches, checksum = line.split()
        if workload not in WORKLOADS:
            continue
        kernels = [[]] if workload == "ioc-1m" else [[], ["--kernel=automaton"]]  # its automaton is too large
        ways = [[*kernel, *feed] for kernel in kernels for feed in ([], ["--mapped"])] + [["--pageable"]]
        for flags in ways:
            got = lab.on_gpu(workload, *flags, "--runs=1", mib=64)
            if (got["matches"], got["checksum"]) != (matches, checksum):
                sys.exit(f"{workload} {flags}: {got}")
        row([workload, matches, checksum, len(ways)])


def large(lab: Lab) -> None:
    """Hold the GPU equal to the CPU on one buffer of 4.5 GiB."""
    base, path = lab.workloads(LARGE_MIB) / "paper-8", lab.work / "large.bin"
    path.write_bytes(base.with_suffix(".bin").read_bytes() * 9)
    bench = [lab.programs / "pinspot", "bench", "--hex", "--runs=1", f"--threads={os.cpu_count()}", f"--file={base}.hex", path]
    cpu, gpu = (parse(run(*bench, f"--backend={backend}")) for backend in ("cpu", "gpu"))
    path.unlink()
    if cpu["checksum"] != gpu["checksum"]:
        sys.exit(f"the back ends differ: {cpu}, {gpu}")
    print(f"Both back ends find the same {gpu['matches']} matches in {gpu['bytes']} bytes.")


def classic(lab: Lab) -> None:
    print(run(lab.programs / "classic", lab.workloads(64)), end="")


def speeds(lab: Lab) -> None:
    header("Workload", "GPU", "Of the link", "Kernel alone", "Ordinary memory", "Our CPU", "Hyperscan", "Times Hyperscan")
    for workload in WORKLOADS:
        pinned, pageable = lab.on_gpu(workload), lab.on_gpu(workload, "--pageable")
        cpu, peer = lab.ours(workload, "--runs=3", f"--threads={os.cpu_count()}"), lab.hyperscan(workload)
        if len({result["checksum"] for result in (pinned, pageable, cpu, peer)}) != 1:
            sys.exit(f"{workload}: the checksums differ")
        kernel = f"{speed(pinned, 'kernel_gbps')} ({pinned['engine'].removeprefix('gpu ')})"
        link = f"{ratio(pinned, pinned, 'link_gbps'):.0%} of {speed(pinned, 'link_gbps')}"
        row([workload, speed(pinned), link, kernel, speed(pageable), speed(cpu), speed(peer), f"{ratio(pinned, peer):.1f}"])


def feeds(lab: Lab) -> None:
    header("Workload", "Filter, copied", "Filter, mapped", "Automaton, copied", "Automaton, mapped", "Automaton alone")
    for workload in ("paper-8", "hostile", "ioc-100k", "words"):
        results = [
            lab.on_gpu(workload, f"--kernel={kernel}", *feed)
            for kernel in ("filter", "automaton")
            for feed in ([], ["--mapped"])
        ]
        row([workload, *map(speed, results), speed(results[-1], "kernel_gbps")])


def files(lab: Lab) -> None:
    header("Back end", "Start-up", "Scan", "GB/s")
    size = 16 << 30
    for backend in ("cpu", "gpu"):
        outputs = [lab.scan("ioc-1m", backend, size, "--stats")[1] for _ in range(3)]
        times = [re.findall(r"([\d.]+) s to start, ([\d.]+) s to scan", output)[0] for output in outputs]
        start, scan = min(times, key=lambda pair: float(pair[1]))
        row([backend, f"{float(start):.2f} s", f"{float(scan):.2f} s", f"{size / float(scan) / 1e9:.1f}"])


def auto(lab: Lab) -> None:
    header("Patterns", "Threads", "Text", "cpu", "gpu", "auto", "auto, of the better")
    sizes = {"1 KiB": 1 << 10, "64 MiB": 64 * MIB, **{f"{n} GiB": n << 30 for n in (1, 4, 8, 16)}}
    cores = os.cpu_count()
    for workload, threads in (("few", cores), ("ioc-100k", cores), ("ioc-100k", 1), ("ioc-1m", cores)):
        for name, size in sizes.items():
            if threads == 1 and size > 1 << 30:
                continue
            cpu, gpu, chosen = lab.race(workload, size, f"-j{threads}")
            row([workload, threads, name, *(f"{1e3 * s:,.1f}" for s in (cpu, gpu, chosen)), f"{chosen / min(cpu, gpu):.0%}"])


SECTIONS = {section.__name__: section for section in (check, large, classic, speeds, feeds, files, auto)}


def build(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    hyperscan = run("pkg-config", "--cflags", "--libs", "libhs").split()
    subprocess.run(["go", "build", "-o", folder, "./cmd/pinspot", "./bench/gpu/classic"], cwd=ROOT, check=True)
    subprocess.run(["cc", "-O2", ROOT / "bench/hsbench.c", "-o", folder / "hsbench", *hyperscan, "-pthread"], check=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="some of: " + ", ".join(SECTIONS))
    parser.add_argument("--work", type=Path, default=ROOT / "bench/out/gpu", help="folder for the inputs")
    parser.add_argument("--programs", type=Path, help="folder with pinspot, classic and hsbench already built")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    lab = Lab(args.programs or build(work / "bin"), work)
    for name in args.sections or SECTIONS:
        print(f"\n## {name}\n", flush=True)
        SECTIONS[name](lab)


if __name__ == "__main__":
    main()
