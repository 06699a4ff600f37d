#!/usr/bin/env python3
"""Traces the specimens and the ordinary programs, and prints their miss rates as a Markdown table.

    bench/locate/rates.py [PINSPOT]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

TESTDATA = Path(__file__).resolve().parents[2] / "locate" / "testdata"
CACHE = "32K:8,256K:8,8M:16"
SPECIMENS = {
    "Flush+Reload": "attacks/flush_reload.c",
    "Flush+Flush": "attacks/flush_flush.c",
    "Prime+Probe": "attacks/prime_probe.c",
    "Evict+Reload": "attacks/evict_reload.c",
    "Hammering": "attacks/hammer.c",
    "Column walk": "lookalikes/column_walk.c",
    "Pointer chase": "lookalikes/pointer_chase.c",
    "Persistent log": "lookalikes/persistent_log.c",
    "Cold start": "lookalikes/cold_start.c",
    "Spin-wait": "lookalikes/spin_wait.c",
}


def write_inputs() -> None:
    rng = random.Random(1)
    Path("words").write_text("".join(f"{rng.getrandbits(20):x} {rng.getrandbits(56):x}\n" for _ in range(10_000)))
    Path("numbers").write_text("".join(f"{rng.randrange(10**6)}\n" for _ in range(10_000)))
    Path("hello.c").write_text("int sum(int *a, int n) { int s = 0; while (n--) s += a[n]; return s; }\n")
    Path("main.go").write_text("package main\nfunc main(){for i:=range 3{println(i)}}\n")


def print_row(pinspot: Path, name: str, command: list[str]) -> None:
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run([pinspot, "locate", "--cache", CACHE, "--json", file.name, "--", *command], capture_output=True, check=True)
        report = json.load(file)
    cache = report["cache"]
    print(
        f"| {name} | {report['verdict']} | {cache['l1_misses'] / cache['accesses']:.1%} | {cache['miss_rate']:.1%}"
        f" | {cache['misses_per_kilo_instruction']:.1f} |",
        flush=True,
    )


def main() -> None:
    pinspot = Path(sys.argv[1] if len(sys.argv) > 1 else "bin/pinspot").resolve()
    print("| Program | Verdict | L1 miss rate | Last-level miss rate | Unhidden last-level misses per 1,000 instructions |")
    print("| --- | --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, source in SPECIMENS.items():
            subprocess.run(["gcc", "-O2", "-pthread", "-o", "specimen", TESTDATA / source], check=True)
            print_row(pinspot, f"*{name}*", ["./specimen"])
        os.remove("specimen")
        write_inputs()
        for row in (TESTDATA / "programs.tsv").read_text().splitlines():
            if not row.startswith("#"):
                name, _, command = row.split("\t")
                print_row(pinspot, name, ["sh", "-c", command])


if __name__ == "__main__":
    main()
