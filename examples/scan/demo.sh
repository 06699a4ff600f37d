#!/usr/bin/env bash
# Finds a defanged list of indicators in a few logs, on the GPU if there is one.
set -euo pipefail
PINSPOT=$(command -v "${PINSPOT:-pinspot}")
PINSPOT=$(cd "$(dirname "$PINSPOT")" && pwd)/$(basename "$PINSPOT")
cd "$(dirname "$0")"

show() {
	printf '\n$ pinspot %s\n' "$*"
	"$PINSPOT" "$@"
}

# Left to itself, scan would not start a GPU for so little input.
backend=cpu
if "$PINSPOT" scan --backend gpu -q -e example logs 2>/dev/null; then
	backend=gpu
fi

echo "== scan: indicators in logs =="
printf '\n$ cat indicators.csv\n'
cat indicators.csv
show scan --backend "$backend" --ioc indicators.csv -n logs
echo
echo "The near misses in these logs (notbad.example, bad.example.org, 203.0.113.70) are left alone."
show scan --backend "$backend" --ioc indicators.csv --summary logs
show scan --backend "$backend" --ioc indicators.csv --json --stats logs/dns.log
