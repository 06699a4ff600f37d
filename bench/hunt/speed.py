#!/usr/bin/env python3
"""Times a hunt with one worker against a local run of pinspot, and prints a Markdown table.

    bench/hunt/speed.py WORKLOADS [--bin DIR] [--earlier DIR] [--only NAME,...] [--rounds N] [-j N]
                        [--archives DIR] [--capture FILE --rules FILE]

WORKLOADS is a folder that bench/make_workloads.py filled. Needs temporal, and for the S3 case weed
and curl. The servers run on loopback, on the same cores as the worker. Archives other than the varied are
hard links, so that they are cached. The ids case runs only if it is given a capture and rules.

A hunt is timed from the start of `start --wait` to its exit, and a scan as a whole process. Each round
runs the scan, the hunt, and the hunt of an earlier build if one is given. The first two must find the same.
Ratios are taken within a round, and every figure is the median of the rounds.
"""

import argparse
import gzip
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

FIRST_PORT = random.randrange(10_000, 20_000)
S3_ADDRESS = f"127.0.0.1:{FIRST_PORT + 4}"
ENVIRONMENT = {
    "TEMPORAL_ADDRESS": f"127.0.0.1:{FIRST_PORT}",
    "TEMPORAL_VERSION_CHECK_DISABLED": "1",
    "AWS_ENDPOINT_URL": f"http://{S3_ADDRESS}",
    "AWS_ACCESS_KEY_ID": "bench",
    "AWS_SECRET_ACCESS_KEY": "bench-secret",
    "AWS_REGION": "us-east-1",
}
TEMPORAL = (
    f"temporal server start-dev --headless --ip 127.0.0.1 --port {FIRST_PORT} --log-level error "
    "--dynamic-config-value frontend.enableServerVersionCheck=false"
)
SEAWEED = (
    "weed server -ip 127.0.0.1 -ip.bind 127.0.0.1 -dir . -master.telemetry=false -master.peers=none -s3 "
    "-s3.port.iceberg 0 -master.volumeSizeLimitMB 1024 -volume.max 30 -volume.preStopSeconds 0 "
    f"-master.port {FIRST_PORT + 1} -volume.port {FIRST_PORT + 2} -filer.port {FIRST_PORT + 3} -s3.port {FIRST_PORT + 4}"
)
COLUMNS = [
    "Case", "Files", "GB", "Bundles", "Local, s", "Hunt, s", "Of local speed", "GB/s a core", "Temporal, ms a bundle",
    "Times the earlier build",
]
FILES_A_FOLDER = 1000
OURS, EARLIER = "ours", "earlier"  # the names of each build's task queue and database


@dataclass(frozen=True)
class Case:
    name: str
    workload: str
    files: int
    make: Callable[[bytes, list[Path]], None]  # the files, from the workload's text
    in_s3: bool = False


@dataclass(frozen=True)
class Job:
    name: str
    local: str  # the arguments of pinspot
    hunt: str  # and of pinspot-hunt start


@dataclass(frozen=True)
class Build:
    program: Path
    queue: str
    worker: int  # its process id


@dataclass(frozen=True)
class Hunt:
    seconds: float
    server_cpu: float
    worker_cpu: float
    planned: dict[str, int]


@dataclass(frozen=True)
class Round:
    local_seconds: float
    hunt: Hunt
    earlier: Hunt | None


def make_links(text: bytes, paths: list[Path], repeats: int = 1) -> None:
    for number, path in enumerate(paths):
        if number % FILES_A_FOLDER > 0:
            path.hardlink_to(path.with_name("000"))
            continue
        with path.open("wb") as file:
            file.writelines([text] * repeats)


def make_gzip(text: bytes, paths: list[Path]) -> None:
    make_links(gzip.compress(text, 1), paths)


def make_pages(text: bytes, paths: list[Path]) -> None:
    make_links(text[:4096], paths)


def make_varied(text: bytes, paths: list[Path], pack: Callable[[bytes], bytes] = bytes) -> None:
    """Cuts each file from the text by itself, with as many between 128 and 256 bytes as between 32 and 64 KiB."""
    chance = random.Random(1)
    for path in paths:
        size = int(2 ** chance.uniform(7, 16))
        start = chance.randrange(len(text) - size)
        path.write_bytes(pack(text[start : start + size]))


CASES = [
    Case("few", "few", 8, partial(make_links, repeats=64)),
    Case("ioc-100k", "ioc-100k", 4, partial(make_links, repeats=64)),
    Case("gzip", "ioc-100k", 32, make_gzip),
    Case("s3", "ioc-100k", 8, partial(make_links, repeats=8), in_s3=True),
    Case("small", "ioc-100k", 20_000, make_pages),
    Case("million", "ioc-100k", 1_000_000, make_pages),
    Case("varied", "ioc-100k", 100_000, make_varied),
    Case("varied-gzip", "ioc-100k", 20_000, partial(make_varied, pack=gzip.compress)),
]


@contextmanager
def running(name: str, command: str, ready: str) -> Iterator[int]:
    """Runs a server until the block ends, and yields its process id once it has logged `ready`."""
    log = Path(f"{name}.log")
    with log.open("w") as file, subprocess.Popen(command.split(), stdout=file, stderr=file) as process:
        try:
            while ready not in log.read_text():
                if process.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.1)
            yield process.pid
        finally:
            process.terminate()


def run(command: str) -> float:
    started = time.perf_counter()
    subprocess.run(["bash", "-c", command], check=True)
    return time.perf_counter() - started


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def make_archive(case: Case, workloads: Path, archive: Path) -> None:
    paths = [archive / f"{number // FILES_A_FOLDER:03}" / f"{number % FILES_A_FOLDER:03}" for number in range(case.files)]
    for path in paths[::FILES_A_FOLDER]:
        path.parent.mkdir(parents=True)
    case.make((workloads / f"{case.workload}.bin").read_bytes(), paths)
    os.sync()


def prepare_scan(case: Case, args: argparse.Namespace) -> Job:
    archive = (args.archives or Path.cwd()) / case.name
    if not archive.exists():
        make_archive(case, args.workloads, archive)
    first, local, hunted = archive / "000/000", str(archive), str(archive)
    for programs, queue in ((args.bin, OURS), (args.earlier, EARLIER)):
        if programs:
            run(f"{programs}/pinspot compile -f {args.workloads}/{case.workload}.txt -o {queue}.db")
    if case.in_s3:  # the one object is named as often as the others are linked
        put = "curl -fsS --retry 5 --aws-sigv4 aws:amz:us-east-1:s3 -u bench:bench-secret -H x-amz-content-sha256:UNSIGNED-PAYLOAD"
        put += " -H Content-Type:application/zstd"  # or SeaweedFS compresses the text, and unpacks it at each read
        run(f"{put} -X PUT $AWS_ENDPOINT_URL/bench && {put} -T {first} $AWS_ENDPOINT_URL/bench{first} && sync")
        local, hunted = f"{first} " * case.files, f"s3://bench{first} " * case.files
    return Job(case.name, f"scan --db {OURS}.db {local}", f"scan --db $queue.db {hunted}")


def jobs(args: argparse.Namespace, wanted: Callable[[str], bool]) -> Iterator[Job]:
    yield from (prepare_scan(case, args) for case in CASES if wanted(case.name))
    if wanted("ids") and args.capture and args.rules:
        yield Job("ids", f"ids -S {args.rules} -r {args.capture}", f"ids -S {args.rules} --skip-bad-rules {args.capture}")


def time_hunt(job: Job, build: Build, server: int) -> Hunt:
    server_before, worker_before = cpu_seconds(server), cpu_seconds(build.worker)
    seconds = run(f"queue={build.queue}; {build.program} start {job.hunt} -t $queue --store hunts --wait >id 2>log")
    server_cpu, worker_cpu = cpu_seconds(server) - server_before, cpu_seconds(build.worker) - worker_before
    folder = Path("hunts", Path("id").read_text().strip())
    return Hunt(seconds, server_cpu, worker_cpu, json.loads((folder / "outcome.json").read_text())["planned"])


def measure(job: Job, args: argparse.Namespace, server: int, ours: Build, earlier: Build | None) -> Round:
    local = run(f"{args.bin}/pinspot {job.local} --backend cpu --json -j {args.threads} >local.json 2>log || [ $? = 1 ]")
    hunt = time_hunt(job, ours, server)
    run(f"{ours.program} results $(<id) 2>log | sed 's|s3://bench||' | cmp - local.json")
    return Round(local, hunt, time_hunt(job, earlier, server) if earlier else None)


def row(name: str, rounds: list[Round]) -> list[str]:
    planned = rounds[0].hunt.planned
    size = planned["bytes"] / 1e9
    bundles = planned["shards"] - planned.get("bundled_shards", 0)
    cells = [name, f"{planned['files']:,}", f"{size:.2f}", f"{bundles:,}"]
    cells.append(f"{median(r.local_seconds for r in rounds):.2f}")
    cells.append(f"{median(r.hunt.seconds for r in rounds):.2f}")
    cells.append(f"{median(r.local_seconds / r.hunt.seconds for r in rounds):.0%}")
    cells.append(f"{size / median(r.hunt.worker_cpu for r in rounds):.2f}")
    cells.append(f"{1000 * median(r.hunt.server_cpu for r in rounds) / bundles:.0f}")
    gains = [r.earlier.seconds / r.hunt.seconds for r in rounds if r.earlier]
    return [*cells, f"{median(gains):.2f}" if gains else ""]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def start_worker(stack: ExitStack, programs: Path, queue: str, threads: int) -> Build:
    program = programs / "pinspot-hunt"
    worker = stack.enter_context(running(queue, f"{program} worker --backend cpu -j {threads} -t {queue}", "msg=ready"))
    return Build(program, queue, worker)


def absolute(name: str) -> Path:
    return Path(name).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", type=absolute)
    parser.add_argument("--archives", type=absolute, help="keep the archives here, for the next run")
    parser.add_argument("--capture", type=absolute)
    parser.add_argument("--rules", type=absolute)
    parser.add_argument("--bin", type=absolute, default="bin", help="the folder of pinspot and pinspot-hunt")
    parser.add_argument("--earlier", type=absolute, help="that of an earlier build")
    parser.add_argument("--only", help="names of cases, with commas between them")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("-j", "--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()

    def wanted(name: str) -> bool:
        return not args.only or name in args.only.split(",")

    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        path = os.environ["PATH"]
        os.environ.clear()  # settings for a real service must not reach these
        os.environ.update(ENVIRONMENT, PATH=path, HOME=scratch)
        os.chdir(scratch)
        server = stack.enter_context(running("temporal", TEMPORAL, "Server:"))
        if wanted("s3"):
            stack.enter_context(running("weed", SEAWEED, "S3 API Server"))
        ours = start_worker(stack, args.bin, OURS, args.threads)
        earlier = start_worker(stack, args.earlier, EARLIER, args.threads) if args.earlier else None
        print_row(COLUMNS)
        print_row(["---"] + ["---:"] * (len(COLUMNS) - 1))
        for job in jobs(args, wanted):
            print_row(row(job.name, [measure(job, args, server, ours, earlier) for _ in range(args.rounds)]))


if __name__ == "__main__":
    main()
