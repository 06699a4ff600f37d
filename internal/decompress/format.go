package decompress

import (
	"bufio"
	"compress/bzip2"
	"io"

	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow bounds the memory that a zstd header can ask for.
const maxZstdWindow = 1 << 30

type format struct {
	name string
	open func(*bufio.Reader) (io.ReadCloser, error)
}

var (
	gzipFormat  = &format{"gzip", openGzip}
	zstdFormat  = &format{"zstd", openZstd}
	xzFormat    = &format{"xz", openXZ}
	bzip2Format = &format{"bzip2", openBzip2}
)

// A signature gives the lowest and the highest value of each opening byte. It covers every byte
// that the format constrains, so that text which merely starts with "BZh" stays text.
var signatures = []struct {
	low, high string
	format    *format
}{
	{"\x1f\x8b\x08\x00", "\x1f\x8b\x08\x1f", gzipFormat},
	{"\x28\xb5\x2f\xfd", "\x28\xb5\x2f\xfd", zstdFormat},
	{"\x50\x2a\x4d\x18\x04\x00\x00\x00", "\x50\x2a\x4d\x18\x04\x00\x00\x00", zstdFormat}, // pzstd's skippable frame
	{"\xfd7zXZ\x00\x00\x00", "\xfd7zXZ\x00\x00\x0f", xzFormat},
	{"BZh11AY&SY", "BZh91AY&SY", bzip2Format},
	{"BZh1\x17rE8P\x90", "BZh9\x17rE8P\x90", bzip2Format}, // an empty stream
}

// HeadSize is how many of its first bytes tell whether data is compressed.
const HeadSize = 10

// IsCompressed reports whether Open would decompress data that starts with head.
func IsCompressed(head []byte) bool {
	format, _ := identify(head)
	return format != nil
}

// identify returns the format that head opens, or else whether a longer head might open one.
func identify(head []byte) (found *format, undecided bool) {
	for _, s := range signatures {
		n := 0
		for n < len(s.low) && n < len(head) && s.low[n] <= head[n] && head[n] <= s.high[n] {
			n++
		}
		if n == len(s.low) {
			return s.format, false
		}
		undecided = undecided || n == len(head)
	}
	return nil, undecided
}

func openZstd(source *bufio.Reader) (io.ReadCloser, error) {
	stream, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	return stream.IOReadCloser(), nil
}

func openBzip2(source *bufio.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(source)), nil
}
