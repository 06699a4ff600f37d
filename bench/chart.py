#!/usr/bin/env python3
"""Draw the matcher's figures from the tables of a page: chart.py docs/performance.md > speed.svg"""

import math
import re
import sys
from pathlib import Path

# A series is the heading above a table, the column with its ratio to Hyperscan, a label and a colour.
SERIES = [
    ("One core", "AVX2", "One Zen 5 core (AVX2), against one", "#7fb2e5"),
    ("One core", "AVX-512", "One Zen 5 core (AVX-512), against one", "#1f63b0"),
    ("From memory", "Times Hyperscan", "H200, against 16 Xeon cores", "#3f9c5a"),
]
LEFT, TOP, WIDTH, BAR, GAP = 100, 96, 560, 13, 12
LOWEST, HIGHEST = 0.5, 400


def ratios(page: str, heading: str, column: str) -> dict[str, float]:
    table = re.search(rf"^#+ {heading}.*?((?:^\|[^\n]*\n)+)", page, re.M | re.S)
    if not table:
        sys.exit(f"no table under the heading {heading}")
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table[1].splitlines())
    return {row[0]: float(re.findall(r"[\d.]+", row[header.index(column)])[-1]) for row in rows}


def x_of(ratio: float) -> float:
    return round(LEFT + WIDTH * math.log(ratio / LOWEST) / math.log(HIGHEST / LOWEST), 1)


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{content}</text>'


def draw(series: list[dict[str, float]]) -> list[str]:
    workloads = sorted(series[0], key=series[0].__getitem__)
    step = len(series) * BAR + GAP
    bottom = TOP + step * len(workloads)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 30}" height="{bottom + 30}" '
        'font-family="sans-serif" font-size="11" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT}" y="22" font-size="14" font-weight="bold">Speed, times Hyperscan (logarithmic)</text>',
    ]
    for tick in (1, 3, 10, 30, 100, 300):
        parts.append(f'<path d="M{x_of(tick)} {TOP - 6}V{bottom}" stroke="{"#222" if tick == 1 else "#ddd"}"/>')
        parts.append(text(x_of(tick), bottom + 15, f"{tick}×", "middle"))
    for i, (_, _, label, colour) in enumerate(SERIES):
        parts.append(f'<rect x="{LEFT}" y="{34 + 16 * i}" width="11" height="11" fill="{colour}"/>')
        parts.append(text(LEFT + 17, 44 + 16 * i, label))
        for row, workload in enumerate(workloads):
            ratio, y = series[i][workload], TOP + step * row + BAR * i
            start, end = sorted((x_of(1), x_of(ratio)))
            parts.append(f'<rect x="{start}" y="{y}" width="{end - start:.1f}" height="{BAR - 1}" fill="{colour}"/>')
            parts.append(text(end + 4, y + BAR - 3, f"{ratio:g}"))
    parts += [text(LEFT - 8, TOP + step * row + 2 * BAR - 3, name, "end") for row, name in enumerate(workloads)]
    return [*parts, "</svg>"]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    page = Path(sys.argv[1]).read_text(encoding="utf-8")
    print(*draw([ratios(page, heading, column) for heading, column, _, _ in SERIES]), sep="\n")


if __name__ == "__main__":
    main()
