#!/usr/bin/env bash
# Starts a Temporal server and two workers on loopback, hunts through a small archive, and cleans up.
set -euo pipefail
cd "$(dirname "$0")"
examples=$(dirname "$PWD")
command -v temporal >/dev/null || {
	echo "This needs the program temporal (conda-forge: temporalio-cli)." >&2
	exit 2
}

scratch=$(mktemp -d)
server=() workers=()
clean_up() {
	for pid in ${workers[@]+"${workers[@]}"} ${server[@]+"${server[@]}"}; do
		kill "$pid" 2>/dev/null && wait "$pid" || true
	done
	rm -rf "$scratch"
}
trap clean_up EXIT
cd "$scratch"

# await LOG TEXT waits until the process that was started last has logged TEXT.
await() {
	until grep -qs "$2" "$1"; do
		kill -0 $! 2>/dev/null || { cat "$1" >&2; exit 2; }
		sleep 0.1
	done
}

show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

# Settings for a real service must not reach this one.
for name in "${!TEMPORAL_@}"; do unset "$name"; done
port=$((10000 + RANDOM % 20000))
export TEMPORAL_ADDRESS=127.0.0.1:$port TEMPORAL_CONFIG_FILE=/dev/null TEMPORAL_VERSION_CHECK_DISABLED=1

echo "== pinspot-hunt: one server, two workers =="
temporal server start-dev --headless --ip 127.0.0.1 --port "$port" --log-level error \
	--dynamic-config-value frontend.enableServerVersionCheck=false >temporal.log 2>&1 &
server=($!)
await temporal.log "Server:"
for n in 1 2; do
	pinspot-hunt worker --threads 1 --verbose 2>"worker$n.log" &
	workers+=($!)
	await "worker$n.log" msg=ready
done

# A month of quiet logs, partly compressed, and one day that is not quiet.
cp "$examples/scan/indicators.csv" .
mkdir archive
for day in $(seq -w 1 30); do
	seq -f "2026-03-$day query %.0f.cdn.example" 20000 >"archive/$day.log"
done
cat "$examples/scan/logs/dns.log" >>archive/17.log
gzip archive/0*.log

show pinspot-hunt start scan --ioc indicators.csv --store hunts --id march --shard-size 256KiB archive
show pinspot-hunt status --wait march
show pinspot-hunt results march | tee shown
pinspot scan --json --ioc indicators.csv archive | diff - <(grep '^{' shown)
printf '\nThose are the results of a local scan. The workers searched %d and %d shards.\n' \
	"$(grep -c msg=searched worker1.log)" "$(grep -c msg=searched worker2.log)"
