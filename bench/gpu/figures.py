#!/usr/bin/env python3
"""Measure the GPU's figures in docs/performance.md, and print them as Markdown tables.

Needs an NVIDIA card, 40 GB of memory and 45 GB under the work folder. Unless --programs is given,
it also needs Go, a C compiler and Hyperscan's headers. A round of all sections takes some minutes.

What is compared takes turns within a round. Ratios are taken within a round, and every figure but
those of the classic experiment is the median of the rounds.
"""

import argparse
import csv
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
MIB = 1 << 20
LARGE_MIB = 512
# Workloads that share a haystack are made together.
GROUPS = ["paper-4", "paper-8", "few,words", "ioc-100k,ioc-1m", "hostile", "hostile-run"]
THIRD_PARTY_GROUPS = ["et-open", "binaries,wide"]
BACKENDS = ("cpu", "gpu", "auto")
SLOW_COMPILE_S = 10  # beyond which Hyperscan's first run serves for all rounds

T = TypeVar("T")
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


def speed(rounds: list[Result], key: str = "gbps") -> str:
    if any(key not in result for result in rounds):
        return "none"  # no kernel is timed on text that is left to the CPU
    value = median(float(result[key]) for result in rounds)
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 3 else f"{value:.2f}"


def ratio(rounds: list[Result], peers: list[Result], key: str = "gbps") -> float:
    return median(float(result["gbps"]) / float(peer[key]) for result, peer in zip(rounds, peers))


def of_the_link(rounds: list[Result]) -> str:
    return f"{ratio(rounds, rounds, 'link_gbps'):.0%} of {speed(rounds, 'link_gbps')}"


def kernel_alone(rounds: list[Result]) -> str:
    return f"{speed(rounds, 'kernel_gbps')} ({rounds[0]['engine'].removeprefix('gpu ')})"


def require_agreement(workload: str, *contenders: list[Result]) -> None:
    answers = {(result["matches"], result["checksum"]) for rounds in contenders for result in rounds}
    if len(answers) != 1:
        sys.exit(f"{workload}: the counts and checksums differ: {answers}")


@dataclass
class Lab:
    programs: Path
    work: Path
    shared: Path
    earlier: Path | None
    rounds: int
    slow_to_compile: dict[str, Result] = field(default_factory=dict)

    def groups(self) -> list[str]:
        return GROUPS + THIRD_PARTY_GROUPS if self.shared.is_dir() else GROUPS

    def names(self) -> list[str]:
        return ",".join(self.groups()).split(",")

    def workloads(self, mib: int) -> Path:
        folder = self.work / f"{mib}-mib"
        if not folder.exists():
            make = [sys.executable, ROOT / "bench/make_workloads.py", folder, f"--mib={mib}", f"--shared={self.shared}"]
            makers = [subprocess.Popen([*make, f"--only={group}"], stdout=subprocess.DEVNULL) for group in self.groups()]
            if any([maker.wait() for maker in makers]):
                sys.exit("could not make the workloads")
        return folder

    def take_turns(self, *contenders: Callable[[], T]) -> list[list[T]]:
        """Return each contender's results, by round."""
        rounds = [[contender() for contender in contenders] for _ in range(self.rounds)]
        return [list(results) for results in zip(*rounds)]

    def measure(self, command: list[object], workload: str, mib: int) -> Result:
        base = self.workloads(mib) / workload
        caseless = ["-i"] if workload == "et-open" else []
        return parse(run(*command, f"{base}.hex", *caseless, f"{base}.bin"))

    def ours(self, workload: str, *flags: str, mib: int = LARGE_MIB, build: Path | None = None) -> Result:
        return self.measure([build or self.programs / "pinspot", "bench", "--hex", *flags, "-f"], workload, mib)

    def on_gpu(self, workload: str, *flags: str, mib: int = LARGE_MIB, build: Path | None = None) -> Result:
        return self.ours(workload, "--backend=gpu", "--runs=10", *flags, mib=mib, build=build)

    def on_cpu(self, workload: str, mib: int = LARGE_MIB) -> Result:
        return self.ours(workload, "--backend=cpu", "--runs=3", f"--threads={os.cpu_count()}", mib=mib)

    def hyperscan(self, workload: str) -> Result:
        if workload in self.slow_to_compile:
            return self.slow_to_compile[workload]
        result = self.measure([self.programs / "hsbench", "-n3", f"-t{os.cpu_count()}"], workload, LARGE_MIB)
        if float(result["compile_s"]) > SLOW_COMPILE_S:
            self.slow_to_compile[workload] = result
        return result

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
        """Return each back end's median time, and then that of auto as a share of the better's."""
        results = self.take_turns(*(partial(self.scan, workload, backend, size, *flags) for backend in BACKENDS))
        times = [[seconds for seconds, _ in rounds] for rounds in results]
        return [*map(median, times), median(chosen / min(cpu, gpu) for cpu, gpu, chosen in zip(*times))]


def check(lab: Lab) -> None:
    """Hold each kernel and feed to bench/expected.tsv, or to our CPU where the text is the machine's."""
    header("Workload", "Matches", "Checksum", "Ways that agree")
    for listed in csv.DictReader((ROOT / "bench/expected.tsv").read_text().splitlines(), delimiter="\t"):
        workload = listed["workload"]
        if workload not in lab.names():
            continue
        expected = listed if listed["checksum"] else lab.on_cpu(workload, mib=64)
        kernels = [[]] if workload == "ioc-1m" else [[], ["--kernel=automaton"]]  # its automaton is too large
        ways = [[*kernel, *feed] for kernel in kernels for feed in ([], ["--mapped"])] + [["--pageable"]]
        for flags in ways:
            require_agreement(f"{workload} {flags}", [expected, lab.on_gpu(workload, *flags, "--runs=1", mib=64)])
        row([workload, expected["matches"], expected["checksum"], len(ways)])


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
    for workload in lab.names():
        pinned, pageable, cpu, peer = lab.take_turns(
            partial(lab.on_gpu, workload),
            partial(lab.on_gpu, workload, "--pageable"),
            partial(lab.on_cpu, workload),
            partial(lab.hyperscan, workload),
        )
        require_agreement(workload, pinned, pageable, cpu, peer)
        others = map(speed, (pageable, cpu, peer))
        row([workload, speed(pinned), of_the_link(pinned), kernel_alone(pinned), *others, f"{ratio(pinned, peer):.1f}"])


def earlier(lab: Lab) -> None:
    if not lab.earlier:
        print("Left out, since --earlier names no build.")
        return
    header("Workload", "GPU", "Of the link", "Earlier", "Times the earlier build", "Kernel alone", "Earlier kernel alone")
    for workload in lab.names():
        now, then = lab.take_turns(partial(lab.on_gpu, workload), partial(lab.on_gpu, workload, build=lab.earlier))
        require_agreement(workload, now, then)
        gain = f"{ratio(now, then):.2f}"
        row([workload, speed(now), of_the_link(now), speed(then), gain, kernel_alone(now), kernel_alone(then)])


def feeds(lab: Lab) -> None:
    header("Workload", "Filter, copied", "Filter, mapped", "Automaton, copied", "Automaton, mapped", "Automaton alone")
    for workload in ("paper-8", "hostile", "ioc-100k", "words"):
        ways = [[f"--kernel={kernel}", *feed] for kernel in ("filter", "automaton") for feed in ([], ["--mapped"])]
        results = lab.take_turns(*(partial(lab.on_gpu, workload, *flags) for flags in ways))
        row([workload, *map(speed, results), speed(results[-1], "kernel_gbps")])


def files(lab: Lab) -> None:
    header("Back end", "Start-up", "Scan", "GB/s")
    size = 16 << 30
    backends = ("cpu", "gpu")
    results = lab.take_turns(*(partial(lab.scan, "ioc-1m", backend, size, "--stats") for backend in backends))
    for backend, rounds in zip(backends, results):
        times = [re.findall(r"([\d.]+) s to start, ([\d.]+) s to scan", output)[0] for _, output in rounds]
        start, scan = (median(map(float, stage)) for stage in zip(*times))
        row([backend, f"{start:.2f} s", f"{scan:.2f} s", f"{size / scan / 1e9:.1f}"])


def auto(lab: Lab) -> None:
    header("Patterns", "Threads", "Text", "cpu", "gpu", "auto", "auto, of the better")
    sizes = {"1 KiB": 1 << 10, "64 MiB": 64 * MIB, **{f"{n} GiB": n << 30 for n in (1, 4, 8, 16)}}
    cores = os.cpu_count()
    for workload, threads in (("few", cores), ("ioc-100k", cores), ("ioc-100k", 1), ("ioc-1m", cores)):
        for name, size in sizes.items():
            if threads == 1 and size > 1 << 30:
                continue
            *times, share = lab.race(workload, size, f"-j{threads}")
            row([workload, threads, name, *(f"{1e3 * s:,.1f}" for s in times), f"{share:.0%}"])


SECTIONS = {section.__name__: section for section in (check, large, classic, speeds, earlier, feeds, files, auto)}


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
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="the third-party data")
    parser.add_argument("--earlier", type=Path, help="an earlier build of pinspot to compare with")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not args.shared.is_dir():
        print(f"left out, since there is no {args.shared}: {','.join(THIRD_PARTY_GROUPS)}", file=sys.stderr)
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    lab = Lab(args.programs or build(work / "bin"), work, args.shared, args.earlier, args.rounds)
    for name in args.sections or SECTIONS:
        print(f"\n## {name}\n", flush=True)
        SECTIONS[name](lab)


if __name__ == "__main__":
    main()
