#!/usr/bin/env bash
# Sweeps this machine's own programs and libraries, which are taken to be benign, and then looks
# among them for the signatures of the specimens.
# Usage: bench/static/false_alarms.sh PINSPOT [DIRECTORY...]
set -euo pipefail
pinspot=$(realpath "$1")
shift
[ $# -gt 0 ] || set -- /usr/bin /usr/sbin /usr/libexec /usr/lib
specimens=$(dirname "$0")/../../locate/testdata
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

echo "== The machine's own files"
"$pinspot" locate --static "$@" | grep -E '^(suspicious|clean)'

echo "== Stripped specimens"
mkdir "$scratch/bin"
for source in "$specimens"/attacks/{flush_*,hammer}.c "$specimens"/shapes/variants.c; do
	for flags in -O0 -O2 "-O2 -DUSE_CLOCK"; do
		# shellcheck disable=SC2086 # the flags are several words
		gcc -s -pthread $flags -o "$scratch/bin/$(basename "$source" .c)${flags// /}" "$source"
	done
done
"$pinspot" locate --static "$scratch/bin" --json "$scratch/found.json" --signature "$scratch/all.hex" 2>/dev/null | tail -1
loops=$(grep -o '"evidence":' "$scratch/found.json" | wc -l)
echo "$((loops - $(grep -c '^# no signature' "$scratch/all.hex"))) of $loops loops have a signature"

echo "== The machine's files that hold one of those signatures"
"$pinspot" scan --hex -f "$scratch/all.hex" -l "$@" || { [ $? = 1 ] && echo none; }
