#!/usr/bin/env bash
# Finds a break-in in a small capture, writes a page of it, and explains a rule that misses it.
set -euo pipefail
PINSPOT=$(command -v "${PINSPOT:-pinspot}")
PINSPOT=$(cd "$(dirname "$PINSPOT")" && pwd)/$(basename "$PINSPOT")
cd "$(dirname "$0")"

show() {
	printf '\n$ pinspot %s\n' "$*"
	"$PINSPOT" "$@" 2>&1
}

echo "== ids: an invented break-in at a web shop =="
page=$(mktemp -d)/break-in.html # it stays, to be looked at
show ids -r break-in.pcap --html "$page"
echo "Open file://$page for the timeline, each alert's evidence and the files."
show ids -r break-in.pcap -S local.rules
show rules explain --sid 1000004 -S local.rules -r break-in.pcap
