#!/usr/bin/env python3
"""Measure `pinspot ids` on more and more cores and on the GPU, and check that the alerts stay the same.

    scaling.py pack SHARED_IDS_DIR bench/out/ids     # where the third-party data is
    scaling.py run PINSPOT bench/out/ids [COPIES]    # anywhere; needs no network

To run it on another machine, carry the pinspot binary and the packed folder, which has about 10 MiB:
Emerging Threats Open, and the Ethernet captures joined into one. `run` takes about a minute on 16 cores.
It writes a capture of 11 MB a copy (default 256) to the temporary directory, in which the copies have
addresses of their own, start one after another and send in turns, so that many flows are open at once.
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

HEADER = struct.pack("<IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, 262144, 1)
BURST = 8  # packets that a copy sends in its turn
STAGGER = 3  # turns between the starts of two copies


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


def measure(pinspot: str, rules: Path, capture: Path, workers: int, backend: str) -> tuple[float, str, str] | str:
    """Return the seconds after start-up, a digest of the alerts and the summary; or else the error."""
    alerts = capture.with_suffix(".json")
    with alerts.open("wb") as out:
        command = [pinspot, "ids", "-r", str(capture), "-S", str(rules), "--json", "-j", str(workers), "--backend", backend]
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True, check=False)
    summary = re.search(r"^(\d+ alerts .*) \(([\d.]+) s\)$", done.stderr, re.MULTILINE)
    if done.returncode or not summary:
        return done.stderr.strip().splitlines()[-1]
    limits = re.search(r"^limits hit.*", done.stderr, re.MULTILINE)
    return float(summary[2]), hashlib.sha256(alerts.read_bytes()).hexdigest()[:12], f"{summary[1]}; {limits[0] if limits else 'no limit hit'}"


def run(pinspot: str, folder: Path, copies: int) -> None:
    cores = len(os.sched_getaffinity(0))
    counts = sorted({min(n, cores) for n in (1, 4, 8, 16)})
    with tempfile.TemporaryDirectory() as scratch:
        capture = Path(scratch) / "big.pcap"
        write_capture(gzip.decompress((folder / "traffic.pcap.gz").read_bytes()), copies, capture)
        size, digests, alone = capture.stat().st_size, set(), 0.0
        for workers, backend in [(n, "cpu") for n in counts] + [(counts[-1], "gpu"), (min(4, cores), "gpu")]:
            result = measure(pinspot, folder / "et-open.rules.gz", capture, workers, backend)
            if isinstance(result, str):
                print(f"{backend} -j {workers}: {result}")
                if backend == "cpu":
                    sys.exit(1)
                break
            seconds, digest, summary = result
            if not alone:
                alone = seconds
                print(summary)
            digests.add(digest)
            print(f"{backend} -j {workers:<2} {size / seconds / 1e6:7.0f} MB/s  {alone / seconds:5.2f} x one core  alerts {digest}", flush=True)
    if len(digests) > 1:
        sys.exit("the alerts DIFFER")
    print("every run gave the same alerts, byte for byte")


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
