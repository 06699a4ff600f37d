#!/usr/bin/env bash
# Prints the licences of the modules that are linked into some programs: notices.sh PROGRAM...
set -euo pipefail
shopt -s nullglob nocaseglob

go version -m "$@" | awk '$1 == "dep" { print $2 }' | sort -u |
	xargs go list -m -f '{{.Path}} {{.Dir}}' | cat <(echo "Go $(go env GOROOT)") - |
	while read -r module folder; do
		for file in "$folder"/{licen[cs]e,copying,notice}*; do
			[ -f "$file" ] || continue
			printf '==== %s: %s\n\n' "$module" "${file##*/}"
			cat "$file"
			echo
		done
	done
