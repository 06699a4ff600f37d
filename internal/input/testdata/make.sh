#!/usr/bin/env bash
# Makes the samples of what no Go library writes, with xz, lz4, zip, GNU tar and 7-Zip 24 or later.
set -euo pipefail
cd "$(dirname "$0")"
rm -rf samples
mkdir -p samples
seq -f 'line %g' 200 | lz4 -q >lines.lz4
cd samples

# The bytes of which each processor's branches are made, at random; then a repeat from beyond deflate's reach.
python3 - <<'PYTHON'
import random
draw = random.Random(1)
code = bytes(draw.choices(b"\xe8\xe9\0\0\0\xff\xff\x17\x97\xef\x48\x01\xeb\x94\x90\xf0\xf8\x40\x7f\x10\x31\x50\x03\x05\xa0", k=2000))
call = (16 | 5 << 124).to_bytes(16, "little")
open("content", "wb").write(call * 4 + code + bytes(50000) + code)
PYTHON
sha256sum content >../samples.sha256

for filter in x86 x86=start=16 powerpc ia64 arm armthumb sparc arm64 delta=dist=3; do
	xz -c "--$filter" --lzma2 content >"$filter.xz"
done
7z a -txz -mf=RISCV riscv.xz content
xz -c --check=none --block-size=20000 content >blocks.xz
xz -c --check=crc32 --threads=2 content >sizes.xz
xz -c --check=sha256 --lzma2=dict=1536MiB,mf=hc3 content >huge-window.xz

for method in Deflate64 BZip2 LZMA xz; do
	7z a "-mm=$method" "$method.zip" content
done
zip -X -fz zip64.zip content
cp content copy
for method in LZMA2 LZMA PPMd Deflate64; do
	7z a "-m0=$method" "$method.7z" content copy
done
7z a -mf=BCJ2 -m0=Deflate BCJ2.7z content
7z a -pkey encrypted.7z content copy
7z a -pkey -mhe encrypted-names.7z content
tar --format=v7 --owner=0 --group=0 -czf v7.tar.gz content
fallocate --dig-holes content
for format in gnu pax; do
	tar --format=$format --owner=0 --group=0 --sparse -czf "sparse-$format.tar.gz" content
done
rm content copy
