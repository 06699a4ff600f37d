#!/usr/bin/env python3
"""Compare `pinspot ids` with Suricata on one core: suricata.py PINSPOT SURICATA RULES CAPTURE [all]

SURICATA is a command that already has its configuration, one thread and no checksum tests. Both programs
log alerts to eve.json and fast.log, and nothing else; with "all", every type that Suricata logs as it comes.
Run it twice: the first run fills Suricata's Hyperscan cache.
Start-up is the time of the whole process less the time that it reports for the capture.
"""

import collections
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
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


def main() -> None:
    if len(sys.argv) < 5 or sys.argv[5:] not in ([], ["all"]):
        sys.exit(__doc__)
    pinspot, suricata, rules, capture = sys.argv[1:5]
    logs_all = len(sys.argv) > 5
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as name:
        scratch, text = Path(name), Path(rules).read_bytes()
        (scratch / "all.rules").write_bytes(gzip.decompress(text) if rules.endswith(".gz") else text)
        (scratch / "alerts.yaml").write_text(ALERTS_ONLY)
        del text
        common = ["-r", capture, "-S", str(scratch / "all.rules")]
        our_logs = ["--log", "all"] if logs_all else []
        their_logs = ["--set", "outputs.1.eve-log.community-id=true"] if logs_all else ["--include", str(scratch / "alerts.yaml")]
        ours = measure([pinspot, "ids", "-j", "1", *our_logs, *common], scratch / "ours", r"\(([\d.]+) s\)")
        theirs = measure([suricata, "-v", *their_logs, *common], scratch / "theirs", r"time elapsed ([\d.]+)s")
    size = os.path.getsize(capture)
    for label, r in (("pinspot", ours), ("suricata", theirs)):
        print(f"{label:9}{size / r.seconds / 1e6:6.0f} MB/s  start-up {r.start_up:5.2f} s  {r.mebibytes:4.0f} MiB  {r.alerts.total()} alerts in {r.records} records")
    print(
        f"throughput x{theirs.seconds / ours.seconds:.2f}, start-up 1/{theirs.start_up / ours.start_up:.1f}, "
        f"memory x{ours.mebibytes / theirs.mebibytes:.2f}, "
        f"{(ours.alerts & theirs.alerts).total() / max((ours.alerts | theirs.alerts).total(), 1):.2%} of the alerts agree"
    )


if __name__ == "__main__":
    main()
