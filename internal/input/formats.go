package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// A Format is a compression or an archive. It has one of the three functions, or none if it is
// only known by sight.
type Format struct {
	name       string
	suffix     string
	signatures []signature
	// isDistinctive says that chance does not give its signatures, so that it can be sought in other files.
	isDistinctive bool

	decompress func(source *bufio.Reader, maxWindow uint64) (io.ReadCloser, error)
	members    func(archive string, content io.Reader) iter.Seq2[File, error]
	index      func(archive string, content *io.SectionReader) iter.Seq2[File, error]
}

// formats has the compressions first, as their suffixes come off a name first.
var formats = []Format{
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
	{name: "zip", suffix: ".zip", index: zipMembers, signatures: []signature{exactly(0, ZipMemberMagic)}},
	{name: "ar", index: arMembers, signatures: []signature{exactly(0, arMagic)}},

	{name: "thin ar", signatures: []signature{exactly(0, "!<thin>\n")}},
	{name: "7z", isDistinctive: true, signatures: []signature{
		exactly(0, "7z\xbc\xaf\x27\x1c\x00").within("\x02", "\x04").skip(9).then("\x00\x00\x00"),
	}},
	{name: "rar", isDistinctive: true, signatures: []signature{
		exactly(0, "Rar!\x1a\x07\x00").skip(2).then("\x73"),
		exactly(0, "Rar!\x1a\x07\x01\x00").skip(5).within("\x01", "\x04"),
	}},
	{name: "cab", isDistinctive: true, signatures: []signature{
		exactly(0, "MSCF\x00\x00\x00\x00").skip(16).then("\x03\x01"),
	}},
	{name: "squashfs", isDistinctive: true, signatures: []signature{
		exactly(0, "hsqs").skip(16).within("\x01\x00\x0c\x00", "\x06\x00\x14\x00").skip(4).then("\x04\x00\x00\x00"),
	}},
	{name: "rpm", signatures: []signature{exactly(0, "\xed\xab\xee\xdb")}},
	{name: "cpio", signatures: []signature{
		exactly(0, "07070").within("1", "7").within(strings.Repeat("0", cpioDigits), strings.Repeat("f", cpioDigits)),
	}},
	{name: "xar", signatures: []signature{exactly(0, "xar!\x00")}},
	{name: "wim", signatures: []signature{exactly(0, "MSWIM\x00\x00\x00")}},
	{name: "msi or other OLE", signatures: []signature{exactly(0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")}},
	{name: "qcow", signatures: []signature{exactly(0, "QFI\xfb")}},
	{name: "vmdk", signatures: []signature{exactly(0, "KDMV").within("\x01", "\x03").then("\x00")}},
	{name: "lz4", signatures: []signature{exactly(0, "\x04\x22\x4d\x18"), exactly(0, "\x02\x21\x4c\x18")}},
	{name: "lzip", signatures: []signature{exactly(0, "LZIP\x01")}},
	{name: "lzma", signatures: []signature{exactly(0, "\x5d\x00\x00").skip(2).then("\xff\xff\xff\xff\xff\xff\xff\xff\x00")}},
	{name: "lzop", signatures: []signature{exactly(0, "\x89LZO\x00\r\n\x1a\n")}},
	{name: "compress", signatures: []signature{exactly(0, "\x1f\x9d").within("\x89", "\x90")}},
}

// cpioDigits is how many follow the magic in the shorter of cpio's headers.
const cpioDigits = 70

const (
	// HeadSize is how many of its first bytes tell whether data is compressed.
	HeadSize = 10
	// FormatHeadSize is how many tell any format.
	FormatHeadSize = 512
)

// Identify returns the format of data that starts with head, or nil if it is plain.
func Identify(head []byte) *Format {
	found, _ := identify(head, func(*Format) bool { return true })
	return found
}

// Magics returns the bytes that start the compressions, and the other formats that can be told from
// chance in the midst of a file.
func Magics() (magics [][]byte) {
	for _, f := range formats {
		if !f.isDistinctive && !f.IsCompression() {
			continue
		}
		for _, s := range f.signatures {
			magics = append(magics, s.fixedStart())
		}
	}
	slices.SortFunc(magics, bytes.Compare)
	return slices.CompactFunc(magics, bytes.Equal)
}

// Name returns what people call the format.
func (f *Format) Name() string { return f.name }

// IsCompression reports whether [Decompress] reads the format.
func (f *Format) IsCompression() bool { return f.decompress != nil }

// IsArchive reports whether [Format.Members] reads it.
func (f *Format) IsArchive() bool { return f.members != nil || f.index != nil }

// IsSequential reports whether [Format.MembersOfStream] does too.
func (f *Format) IsSequential() bool { return f.members != nil }

// identify returns the format of a kind that head opens, or else whether a longer head might open one.
func identify(head []byte, isOfKind func(*Format) bool) (found *Format, undecided bool) {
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

func openZstd(source *bufio.Reader, maxWindow uint64) (io.ReadCloser, error) {
	stream, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return stream.IOReadCloser(), nil
}

func openBzip2(source *bufio.Reader, _ uint64) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(source)), nil
}
