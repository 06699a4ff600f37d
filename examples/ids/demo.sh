#!/usr/bin/env bash
# Finds a break-in in a small capture, and explains a rule that misses it.
set -euo pipefail
PINSPOT=$(command -v "${PINSPOT:-pinspot}")
PINSPOT=$(cd "$(dirname "$PINSPOT")" && pwd)/$(basename "$PINSPOT")
cd "$(dirname "$0")"

show() {
	printf '\n$ pinspot %s\n' "$*"
	"$PINSPOT" "$@" 2>&1
}

echo "== ids: an invented break-in at a web shop =="
show ids -r break-in.pcap
show ids -r break-in.pcap -S local.rules
show rules explain --sid 1000004 -S local.rules -r break-in.pcap
