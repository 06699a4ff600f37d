#!/usr/bin/env python3
"""Measure `pinspot ids` on more and more cores and on the GPU, and check that the alerts stay the same.

    scaling.py pack SHARED_IDS_DIR bench/out/ids     # where the third-party data is
    scaling.py run PINSPOT bench/out/ids [COPIES]    # anywhere; needs no network

To run it on another machine, carry the pinspot binary and the packed folder, which has about 10 MiB:
Emerging Threats Open, and the Ethernet captures joined into one. `run` takes about four minutes on 16 cores.
It writes a capture of 11 MB a copy (default 256) to the temporary directory, in which the copies have
addresses of their own, start one after another and send in turns, so that many flows are open at once.
Ratios are taken within a round, and every figure is the median of five rounds.
"""

import gzip
import hashlib
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

HEADER = struct.pack("<IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, 262144, 1)
BURST = 8  # packets that a copy sends in its turn
STAGGER = 3  # turns between the starts of two copies
WORKERS = (4, 16)
ROUNDS = 5
NOTHING_FOUND = 1  # the status of a scan


def records(capture: bytes) -> Iterator[bytes]:
    at = len(HEADER)
    while at < len(capture):
        end = at + 16 + struct.unpack_from("<I", capture, at + 8)[0]
        yield capture[at:end]
        at = end


def pack(shared: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(shared / "rules/et-open.rules.gz", folder / "et-open.rules.gz")
    captures = [path.read_bytes() for path in sorted(shared.glob("captures/*.pcap")) if not path.name.startswith("format-")]
    ethernet = [data[len(HEADER):] for data in captures if data[:4] == HEADER[:4] and data[20:24] == HEADER[20:]]
    (folder / "traffic.pcap.gz").write_bytes(gzip.compress(HEADER + b"".join(ethernet)))


def address_bytes(record: bytes) -> list[int]:
    """Return where one byte of each IP address is."""
    at = 16 + 12
    while record[at:at + 2] in (b"\x81\x00", b"\x88\xa8"):
        at += 4
    offsets = {b"\x08\x00": (14, 18), b"\x86\xdd": (21, 37)}.get(record[at:at + 2], ())
    return [at + 2 + offset for offset in offsets if at + 2 + offset < len(record)]


def write_capture(traffic: bytes, copies: int, path: Path) -> None:
    packets = list(records(traffic))
    bursts = []
    for first in range(0, len(packets), BURST):
        data, starts, addresses = b"", [], []
        for record in packets[first:first + BURST]:
            starts.append(len(data))
            addresses += [len(data) + at for at in address_bytes(record)]
            data += record
        bursts.append((data, starts, addresses))
    with path.open("wb", buffering=1 << 22) as out:
        out.write(HEADER)
        for turn in range(len(bursts) + copies * STAGGER):
            stamp = struct.pack("<II", 1_700_000_000 + turn, 0)
            for copy in range(copies):
                if 0 <= turn - copy * STAGGER < len(bursts):
                    data, starts, addresses = bursts[turn - copy * STAGGER]
                    burst = bytearray(data)
                    for at in starts:
                        burst[at:at + 8] = stamp
                    for at in addresses:
                        burst[at] ^= copy
                    out.write(burst)


class Way(NamedTuple):
    backend: str
    workers: int


class Result(NamedTuple):
    seconds: float  # after start-up
    answer: str  # the summary, and a digest of the alerts


def measure(pinspot: str, rules: Path, capture: Path, way: Way) -> Result:
    alerts = capture.with_suffix(".json")
    with alerts.open("wb") as out:
        command = [pinspot, "ids", "-r", str(capture), "-S", str(rules), "--json", f"-j{way.workers}", "--backend", way.backend]
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True, check=False)
    summary = re.search(r"^(\d+ alerts .*) \(([\d.]+) s\)$", done.stderr, re.MULTILINE)
    if done.returncode or not summary:
        sys.exit(f"{way}: {done.stderr}")
    limits = re.search(r"^limits hit.*", done.stderr, re.MULTILINE)
    digest = hashlib.sha256(alerts.read_bytes()).hexdigest()[:12]
    return Result(float(summary[2]), f"{summary[1]}; {limits[0] if limits else 'no limit hit'}; digest {digest}")


def ways_of(pinspot: str) -> list[Way]:
    """List the ways so that those which are compared run one after the other."""
    cores = len(os.sched_getaffinity(0))
    trial = [pinspot, "scan", "--backend=gpu", "-e", "text", os.devnull]
    has_gpu = subprocess.run(trial, capture_output=True, check=False).returncode == NOTHING_FOUND
    backends = ("cpu", "gpu", "auto") if has_gpu else ("cpu",)
    counts = sorted({min(count, cores) for count in WORKERS} - {1}, reverse=True)
    return [Way("cpu", 1)] + [Way(backend, count) for count in counts for backend in backends]


def print_table(results: dict[Way, list[Result]], size: int) -> None:
    def gain(way: Way, base: Way) -> str:
        ratios = [theirs.seconds / ours.seconds for ours, theirs in zip(results[way], results[base])]
        return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})" if way != base else ""

    print("| `--backend` | Workers | MB/s | Times one worker | Times the CPU |")
    print("| --- | --- | --- | --- | --- |")
    for way in sorted(results, key=lambda way: way.workers):
        speed = size / median(result.seconds for result in results[way]) / 1e6
        gains = f"{gain(way, Way('cpu', 1))} | {gain(way, Way('cpu', way.workers))}"
        print(f"| {way.backend} | {way.workers} | {speed:,.0f} | {gains} |")


def run(pinspot: str, folder: Path, copies: int) -> None:
    results: dict[Way, list[Result]] = {way: [] for way in ways_of(pinspot)}
    with tempfile.TemporaryDirectory() as scratch:
        capture = Path(scratch) / "big.pcap"
        write_capture(gzip.decompress((folder / "traffic.pcap.gz").read_bytes()), copies, capture)
        for _ in range(ROUNDS):
            for way, rounds in results.items():
                rounds.append(measure(pinspot, folder / "et-open.rules.gz", capture, way))
                print(f"{way.backend} -j{way.workers}: {rounds[-1].seconds} s", file=sys.stderr)
        print_table(results, capture.stat().st_size)
    answers = {result.answer for rounds in results.values() for result in rounds}
    if len(answers) > 1:
        sys.exit(f"the alerts DIFFER: {answers}")
    print("every run gave the same alerts, byte for byte:", *answers)


def main() -> None:
    match sys.argv[1:]:
        case ["pack", shared, folder]:
            pack(Path(shared), Path(folder))
        case ["run", pinspot, folder]:
            run(pinspot, Path(folder), 256)
        case ["run", pinspot, folder, copies] if 0 < int(copies) <= 256:
            run(pinspot, Path(folder), int(copies))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
