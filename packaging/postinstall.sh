#!/bin/sh
# Makes the user of pinspot-watch.service, which only a host with systemd needs.
set -e
if command -v systemd-sysusers >/dev/null; then
	systemd-sysusers pinspot.conf
fi
