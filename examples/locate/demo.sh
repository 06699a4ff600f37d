#!/usr/bin/env bash
# Traces two programs that both miss the cache all the time. Only one is an attack.
set -euo pipefail
PINSPOT=$(command -v "${PINSPOT:-pinspot}")
PINSPOT=$(cd "$(dirname "$PINSPOT")" && pwd)/$(basename "$PINSPOT")
specimens=$(cd "$(dirname "$0")/../../locate/testdata" && pwd)

echo "== locate: an attack, and a program that merely misses =="
if [ "$(uname -sm)" != "Linux x86_64" ]; then
	echo "Skipped: tracing needs x86-64 Linux."
	exit
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

show() {
	gcc -g -O2 -pthread -o "$1" "$specimens/$2"
	printf '\n$ pinspot locate -- ./%s\n' "$1"
	"$PINSPOT" locate -- "./$1" 2>&1
}

echo "The first has the shape of Flush+Reload and none of its effect: it probes its own memory."
show spy attacks/flush_reload.c
show columns lookalikes/column_walk.c
