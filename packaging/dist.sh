#!/usr/bin/env bash
# Writes to dist/ a tarball and a Debian package for each architecture, and their checksums.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

NFPM=github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.46.3
read -ra architectures <<<"${ARCHITECTURES:-amd64 arm64}"

SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
VERSION=$(git describe --tags --match 'v*' 2>/dev/null || git log -1 --date=format:%Y%m%d%H%M%S --format=v0.0.0-%cd-%h)
VERSION=${VERSION#v}
MAINTAINER=${MAINTAINER:-$(git log -1 --format='%an <%ae>')}
STAGE=$(mktemp -d)
trap 'rm -rf "$STAGE"' EXIT
export SOURCE_DATE_EPOCH VERSION MAINTAINER STAGE CGO_ENABLED=0

rm -rf dist
mkdir -p dist "$STAGE"/usr/{lib/systemd/system,lib/sysusers.d,share/doc/pinspot}
go run -tags manuals ./cmd/internal/manuals "$STAGE/usr/share"
gzip -9n "$STAGE"/usr/share/man/man1/*
cp packaging/systemd/*.service "$STAGE/usr/lib/systemd/system"
cp packaging/systemd/sysusers.conf "$STAGE/usr/lib/sysusers.d/pinspot.conf"
cp -r README.md docs "$STAGE/usr/share/doc/pinspot"
cp LICENSE "$STAGE/usr/share/doc/pinspot/copyright"

for ARCH in "${architectures[@]}"; do
	# The symbol table stays: locate needs it to pass ignored signals on.
	GOOS=linux GOARCH=$ARCH go build -trimpath -buildvcs=true -ldflags=-w -o "$STAGE/usr/bin/" ./cmd/...
	packaging/notices.sh "$STAGE"/usr/bin/* >"$STAGE/usr/share/doc/pinspot/NOTICES"
	name=pinspot_${VERSION}_linux_$ARCH
	tar --create --gzip --file "dist/$name.tar.gz" --directory "$STAGE" --transform "s,^usr,$name," \
		--sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" usr
	ARCH=$ARCH go run "$NFPM" package --config packaging/nfpm.yaml --target "dist/$name.deb"
done

cd dist
sha256sum pinspot_* >SHA256SUMS
