#!/usr/bin/env python3
"""Compare `pinspot ids` with Suricata on one core, with alerts alone and with every type of record.

SURICATA is a command that already has its stock configuration, one thread and no checksum tests. Both programs write
eve.json and fast.log. They run by turns, and every figure is the median of the rounds. Suricata's first run also fills its
Hyperscan cache. Start-up is the time of the whole process less the time that it reports for the capture.
"""

import argparse
import collections
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

ALERTS_ONLY = """%YAML 1.1
---
outputs:
  - fast: {enabled: yes, filename: fast.log}
  - eve-log: {enabled: yes, filetype: regular, filename: eve.json, community-id: true, types: [alert]}
"""


class Result(NamedTuple):
    start_up: float
    seconds: float
    mebibytes: float
    records: int
    alerts: collections.Counter[tuple[int, int, int]]


def measure(command: list[str], logs: Path, elapsed: str) -> Result:
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir()
    began = time.monotonic()
    with subprocess.Popen([*command, "-l", str(logs)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace") as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    total = time.monotonic() - began
    reported = re.search(elapsed, output)
    if status or not reported:
        sys.exit(output)
    with (logs / "eve.json").open(errors="replace") as lines:
        events = [json.loads(line) for line in lines if '"event_type":"alert"' in line]
        lines.seek(0)
        records = sum(1 for _ in lines)
    alerts = collections.Counter((e["alert"]["signature_id"], e.get("src_port", 0), e.get("dest_port", 0)) for e in events)
    return Result(total - float(reported[1]), float(reported[1]), usage.ru_maxrss / 1024, records, alerts)


def compare(label: str, ours: list[Result], theirs: list[Result]) -> None:
    ratios = sorted(b.seconds / a.seconds for a, b in zip(ours, theirs, strict=True))
    a, b = ours[-1], theirs[-1]
    agreeing = (a.alerts & b.alerts).total() / max((a.alerts | b.alerts).total(), 1)
    print(f"{label}: x{median(ratios):.2f} (by rounds {ratios[0]:.2f} to {ratios[-1]:.2f}), {agreeing:.2%} of the alerts agree")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("pinspot", "suricata", "rules", "capture"):
        parser.add_argument(name)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--ioc", metavar="FEED", help="also time Pinspot with these indicators")
    args = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as name:
        scratch, text = Path(name), Path(args.rules).read_bytes()
        (scratch / "all.rules").write_bytes(gzip.decompress(text) if args.rules.endswith(".gz") else text)
        (scratch / "alerts.yaml").write_text(ALERTS_ONLY)
        del text
        common = ["-r", args.capture, "-S", str(scratch / "all.rules")]
        ours, theirs = [args.pinspot, "ids", "-j", "1", *common], [args.suricata, "-v", *common]
        commands = {
            "pinspot, alerts": ours,
            "suricata, alerts": [*theirs, "--include", str(scratch / "alerts.yaml")],
            "pinspot, all": [*ours, "--log", "all"],
            "suricata, all": [*theirs, "--set", "outputs.1.eve-log.community-id=true", "--set", "outputs.1.eve-log.types.99=ntp"],
        } | ({"pinspot, indicators": [*ours, "--ioc", args.ioc]} if args.ioc else {})
        results: dict[str, list[Result]] = {label: [] for label in commands}
        for _ in range(args.rounds):
            for label, command in commands.items():
                elapsed = r"\(([\d.]+) s\)" if label.startswith("pinspot") else r"time elapsed ([\d.]+)s"
                results[label].append(measure(command, scratch / "logs", elapsed))
    for label, runs in results.items():
        speed = os.path.getsize(args.capture) / median(r.seconds for r in runs) / 1e6
        start_up, mebibytes = median(r.start_up for r in runs), median(r.mebibytes for r in runs)
        output = f"{runs[-1].alerts.total()} alerts in {runs[-1].records} records"
        print(f"{label:20}{speed:5.0f} MB/s  start-up {start_up:5.2f} s  {mebibytes:4.0f} MiB  {output}")
    for logs in ("alerts", "all"):
        compare(logs, results[f"pinspot, {logs}"], results[f"suricata, {logs}"])
    if args.ioc:
        compare("with indicators, beside without", results["pinspot, indicators"], results["pinspot, alerts"])


if __name__ == "__main__":
    main()
