#!/usr/bin/env python3
"""Times a hunt with one worker against a local run of pinspot, and prints a Markdown table.

    bench/hunt/speed.py WORKLOADS [--bin DIR] [--only NAME,...] [--runs N] [-j N] [--archives DIR]
                        [--capture FILE --rules FILE]

WORKLOADS is a folder that bench/make_workloads.py filled. Needs temporal, and for the S3 case weed
and curl. The servers run on loopback, on the same cores as the worker. Large archives are hard links
to one file, so that they are cached. The ids case runs only if it is given a capture and rules.

A hunt is timed from the start of `start --wait` to its exit, and a scan as a whole process. They
take turns and must find the same. Each time is the best of the runs.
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
from pathlib import Path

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


@dataclass(frozen=True)
class Case:
    name: str
    workload: str
    content: Callable[[bytes], bytes]  # of the one file, from the workload's text
    repeats: int  # of that content in the file
    links: int
    in_s3: bool = False


@dataclass(frozen=True)
class Job:
    name: str
    local: str  # the arguments of pinspot
    hunt: str  # and of pinspot-hunt start


CASES = [
    Case("few", "few", bytes, 64, 8),
    Case("ioc-100k", "ioc-100k", bytes, 64, 4),
    Case("gzip", "ioc-100k", lambda text: gzip.compress(text, 1), 1, 32),
    Case("s3", "ioc-100k", bytes, 8, 8, in_s3=True),
    Case("small", "ioc-100k", lambda text: text[:4096], 1, 20_000),
    Case("million", "ioc-100k", lambda text: text[:4096], 1, 1_000_000),
]


@contextmanager
def running(command: str, ready: str) -> Iterator[int]:
    """Runs a server until the block ends, and yields its process id once it has logged `ready`."""
    log = Path(command.split()[0] + ".log")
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
    content = case.content((workloads / f"{case.workload}.bin").read_bytes())
    for number in range(case.links):
        path = archive / f"{number // 1000:03}" / f"{number % 1000:03}"
        if number % 1000 > 0:
            path.hardlink_to(path.with_name("000"))
            continue
        path.parent.mkdir(parents=True)
        with path.open("wb") as file:
            file.writelines([content] * case.repeats)
    os.sync()


def prepare_scan(case: Case, args: argparse.Namespace) -> Job:
    archive = (args.archives or Path.cwd()) / case.name
    if not archive.exists():
        make_archive(case, args.workloads, archive)
    first, local, hunted = archive / "000/000", str(archive), str(archive)
    run(f"pinspot compile -f {args.workloads}/{case.workload}.txt -o patterns.db")
    if case.in_s3:  # the one object is named as often as the others are linked
        put = "curl -fsS --retry 5 --aws-sigv4 aws:amz:us-east-1:s3 -u bench:bench-secret -H x-amz-content-sha256:UNSIGNED-PAYLOAD"
        put += " -H Content-Type:application/zstd"  # or SeaweedFS compresses the text, and unpacks it at each read
        run(f"{put} -X PUT $AWS_ENDPOINT_URL/bench && {put} -T {first} $AWS_ENDPOINT_URL/bench{first} && sync")
        local, hunted = f"{first} " * case.links, f"s3://bench{first} " * case.links
    return Job(case.name, f"scan --db patterns.db {local}", f"scan --db patterns.db {hunted}")


def jobs(args: argparse.Namespace, wanted: Callable[[str], bool]) -> Iterator[Job]:
    yield from (prepare_scan(case, args) for case in CASES if wanted(case.name))
    if wanted("ids") and args.capture and args.rules:
        yield Job("ids", f"ids -S {args.rules} -r {args.capture}", f"ids -S {args.rules} --skip-bad-rules {args.capture}")


def measure(job: Job, args: argparse.Namespace, server: int, worker: int) -> str:
    local_times: list[float] = []
    hunts: list[tuple[float, float, float]] = []
    for _ in range(args.runs):
        local_times.append(run(f"pinspot {job.local} --backend cpu --json -j {args.threads} >local.json 2>log || [ $? = 1 ]"))
        before = cpu_seconds(server), cpu_seconds(worker)
        seconds = run(f"pinspot-hunt start {job.hunt} --store hunts --wait >id 2>log")
        hunts.append((seconds, cpu_seconds(server) - before[0], cpu_seconds(worker) - before[1]))
    run("pinspot-hunt results $(<id) 2>log | sed 's|s3://bench||' | cmp - local.json")
    plan = json.loads(Path("hunts", Path("id").read_text().strip(), "plan.json").read_text())
    local, (hunt, server_cpu, worker_cpu), size = min(local_times), min(hunts), plan["bytes"] / 1e9
    return (
        f"| {job.name} | {plan['files']:,} | {size:.2f} | {plan['shards']:,} | {local:.2f} | {hunt:.2f} | {local / hunt:.0%} "
        f"| {size / worker_cpu:.2f} | {1000 * server_cpu / plan['shards']:.0f} |"
    )


def absolute(name: str) -> Path:
    return Path(name).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", type=absolute)
    parser.add_argument("--archives", type=absolute, help="keep the archives here, for the next run")
    parser.add_argument("--capture", type=absolute)
    parser.add_argument("--rules", type=absolute)
    parser.add_argument("--bin", type=Path, default=Path("bin"))
    parser.add_argument("--only", help="names of cases, with commas between them")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("-j", "--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()

    def wanted(name: str) -> bool:
        return not args.only or name in args.only.split(",")

    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        path = f"{args.bin.resolve()}:{os.environ['PATH']}"
        os.environ.clear()  # settings for a real service must not reach these
        os.environ.update(ENVIRONMENT, PATH=path, HOME=scratch)
        os.chdir(scratch)
        server = stack.enter_context(running(TEMPORAL, "Server:"))
        if wanted("s3"):
            stack.enter_context(running(SEAWEED, "S3 API Server"))
        worker = stack.enter_context(running(f"pinspot-hunt worker --backend cpu -j {args.threads}", "msg=ready"))
        print("| Case | Files | GB | Shards | Local, s | Hunt, s | Of local speed | GB/s a core | Temporal, ms a shard |")
        print("| --- |" + " ---: |" * 8)
        for job in jobs(args, wanted):
            print(measure(job, args, server, worker), flush=True)


if __name__ == "__main__":
    main()
