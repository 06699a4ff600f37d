#!/bin/sh
# sandbox.sh PROGRAM [ARGUMENT...] >report.json
# Traces a program with no network, a read-only /usr and nothing else of yours. What it writes is lost.
set -eu
program=$1
shift
exec bwrap --unshare-all --die-with-parent --new-session --cap-drop ALL \
	--clearenv --setenv PATH /usr/bin \
	--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
	--ro-bind-try /sys/devices/system/cpu /sys/devices/system/cpu \
	--proc /proc --dev /dev --tmpfs /tmp --chdir /tmp \
	--ro-bind "$(command -v "${PINSPOT:-pinspot}")" /pinspot --ro-bind "$program" /sample \
	sh -c '/pinspot locate --timeout 60s --json /tmp/report -- /sample "$@" >&2 && cat /tmp/report' sh "$@" </dev/null
