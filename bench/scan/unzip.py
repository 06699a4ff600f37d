#!/usr/bin/env python3
"""Times `pinspot scan --deep` on zip archives against `unzip -p | rg -Ff`, and prints a Markdown table.

    bench/scan/unzip.py WORKLOADS [--pinspot PATH] [--rg PATH] [--only TEXT]

WORKLOADS is a folder that bench/make_workloads.py filled. The logs of ioc-100k are zipped as one member,
and as members of 32 KiB. Each is searched for all of ioc-100k, and for the first 30 of those in the logs with an MD5,
a SHA-1 and a SHA-256 added, so that scan computes all three for the archive and every member. The
commands take turns on cached files, and scan must print no line that ripgrep does not.
Each time is the best of the runs.
"""

import argparse
import hashlib
import multiprocessing
import os
import shlex
import subprocess
import tempfile
import zipfile
from pathlib import Path

from ripgrep import measure

RUNS = 3
SMALL_MEMBER = 32 << 10
FEW = 30


def zip_logs(logs: Path, archive: Path, member_size: int) -> None:
    """Cuts the logs between lines."""
    with logs.open("rb") as text, zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for number, lines in enumerate(iter(lambda: text.readlines(member_size), [])):
            packed.writestr(f"logs/{number:05}.log", b"".join(lines))


def short_list(pinspot: str, indicators: Path, logs: Path, target: Path) -> Path:
    present = subprocess.check_output([pinspot, "scan", "-o", "-m", str(FEW), "-f", indicators, logs], text=True)
    hashes = [hashlib.new(name, b"in no file").hexdigest() for name in ("md5", "sha1", "sha256")]
    target.write_text("\n".join(present.splitlines()[:FEW] + hashes) + "\n")
    return target


def check(peer: Path, ours: Path) -> None:
    """Only the peer may have more lines, since it also finds an indicator within a longer name."""
    found = ours.read_bytes().splitlines()
    if not found or not set(found) <= set(peer.read_bytes().splitlines()):
        raise SystemExit("scan found nothing, or lines that ripgrep did not")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", type=Path)
    parser.add_argument("--pinspot", default="bin/pinspot")
    parser.add_argument("--rg", default="rg")
    parser.add_argument("--only", default="", help="run the cases whose names hold this")
    args = parser.parse_args()

    print(subprocess.check_output([args.rg, "--version"], text=True).splitlines()[0], f"on {os.cpu_count()} cores\n")
    print("| Case | unzip and ripgrep, s | scan, s | scan -j1, s | Times as fast | scan, MB |")
    print("| --- |" + " ---: |" * 5)
    logs, indicators = args.workloads / "ioc-100k.bin", args.workloads / "ioc-100k.txt"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        lists = {"33 indicators": short_list(args.pinspot, indicators, logs, scratch / "few.txt"), "ioc-100k": indicators}
        for layout, member_size in {"one member": logs.stat().st_size, "members of 32 KiB": SMALL_MEMBER}.items():
            wanted = {f"{layout}, {name}": path for name, path in lists.items() if args.only in f"{layout}, {name}"}
            if not wanted:
                continue
            # Another process does the zipping, or its memory would count as that of each command.
            archive = scratch / "logs.zip"
            zipper = multiprocessing.Process(target=zip_logs, args=(logs, archive, member_size))
            zipper.start()
            zipper.join()
            for name, patterns in wanted.items():
                pipeline = shlex.join(["unzip", "-p", str(archive)]) + " | " + shlex.join([args.rg, "--no-config", "-aFf", str(patterns)])
                ours = [args.pinspot, "scan", "--backend=cpu", "--deep", "-I", "--ioc", str(patterns), str(archive)]
                commands = [["sh", "-c", pipeline], ours, [*ours, "-j1"]]
                outputs = [scratch / f"output{i}" for i in range(len(commands))]
                rounds = [[measure(command, output) for command, output in zip(commands, outputs)] for _ in range(RUNS)]
                check(outputs[0], outputs[1])
                peer, threads, one = (min(costs) for costs in zip(*rounds))
                print(
                    f"| {name} | {peer.seconds:.2f} | {threads.seconds:.2f} | {one.seconds:.2f} "
                    f"| {peer.seconds / threads.seconds:.1f} | {threads.megabytes:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
