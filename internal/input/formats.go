package input

import (
	"bufio"
	"compress/bzip2"
	"io"
	"iter"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// A format is a compression or an archive, and has one of the two functions.
type format struct {
	name       string
	suffix     string
	signatures []signature

	decompress func(*bufio.Reader) (io.ReadCloser, error)
	members    func(archive string, content io.Reader) iter.Seq2[File, error]
}

// formats has the compressions first, as their suffixes come off a name first.
var formats = []format{
	{name: "gzip", suffix: ".gz", decompress: openGzip, signatures: []signature{
		{low: "\x1f\x8b\x08\x00", high: "\x1f\x8b\x08\x1f"},
	}},
	{name: "zstd", suffix: ".zst", decompress: openZstd, signatures: []signature{
		exactly(0, "\x28\xb5\x2f\xfd"),
		exactly(0, "\x50\x2a\x4d\x18\x04\x00\x00\x00"), // pzstd's skippable frame
	}},
	{name: "xz", suffix: ".xz", decompress: openXZ, signatures: []signature{
		{low: "\xfd7zXZ\x00\x00\x00", high: "\xfd7zXZ\x00\x00\x0f"},
	}},
	{name: "bzip2", suffix: ".bz2", decompress: openBzip2, signatures: []signature{
		{low: "BZh11AY&SY", high: "BZh91AY&SY"},
		{low: "BZh1\x17rE8P\x90", high: "BZh9\x17rE8P\x90"}, // an empty stream
	}},
	{name: "tar", suffix: ".tar", members: tarMembers, signatures: []signature{
		exactly(257, "ustar"),
	}},
}

// HeadSize is how many of its first bytes tell whether data is compressed.
const HeadSize = 10

// A signature gives the lowest and the highest value of each byte from an offset. It covers every byte
// that the format constrains, so that text which merely starts with "BZh" stays text.
type signature struct {
	offset    int
	low, high string
}

func exactly(offset int, magic string) signature { return signature{offset, magic, magic} }

// agrees reports whether head has the signature as far as it goes.
func (s *signature) agrees(head []byte) bool {
	for i := range min(len(s.low), len(head)-s.offset) {
		if b := head[s.offset+i]; b < s.low[i] || b > s.high[i] {
			return false
		}
	}
	return true
}

func isCompression(f *format) bool { return f.decompress != nil }
func isArchive(f *format) bool     { return f.members != nil }

// identify returns the format of a kind that head opens, or else whether a longer head might open one.
func identify(head []byte, isOfKind func(*format) bool) (found *format, undecided bool) {
	for i := range formats {
		f := &formats[i]
		if !isOfKind(f) {
			continue
		}
		for _, s := range f.signatures {
			if !s.agrees(head) {
				continue
			}
			if len(head) >= s.offset+len(s.low) {
				return f, false
			}
			undecided = true
		}
	}
	return nil, undecided
}

// TrimFormats returns a name without the suffixes of formats, as a.rules for a.rules.tar.gz.
func TrimFormats(name string) string {
	for _, f := range formats {
		name = strings.TrimSuffix(name, f.suffix)
	}
	return name
}

// maxZstdWindow bounds the memory that a zstd header can ask for.
const maxZstdWindow = 1 << 30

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
