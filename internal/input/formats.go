package input

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/input/sevenzip"
)

// A Format is a compression or an archive. It has one of the three functions, or none if it is
// only known by sight.
type Format struct {
	name       string
	suffix     string
	signatures []signature
	isCostly   bool
	isSlow     bool
	// isHeader, if not nil, knows the format where no signature does.
	isHeader func(head []byte) bool
	// isDistinctive says that chance does not give its signatures, so that it can be sought in other files.
	// There it must also pass isIntact, unless that is nil.
	isDistinctive bool
	isIntact      func(head []byte) bool

	decompress func(source *bufio.Reader, maxWindow int) (io.ReadCloser, error)
	members    func(archive string, content io.Reader) iter.Seq2[File, error]
	index      func(archive string, content *io.SectionReader) iter.Seq2[File, error]
}

// formats has the compressions first, as their suffixes come off a name first.
var formats = []Format{
	{name: "gzip", suffix: ".gz", decompress: openGzip, signatures: []signature{
		{low: "\x1f\x8b\x08\x00", high: "\x1f\x8b\x08\x1f"},
	}},
	{name: "zstd", suffix: ".zst", decompress: openFrames, isCostly: true, signatures: []signature{exactly(0, "\x28\xb5\x2f\xfd"), skippableFrame}},
	{name: "lz4", suffix: ".lz4", decompress: openLZ4, signatures: []signature{
		exactly(0, lz4Magic).within("\x40\x40", "\x7f\x70"),
		exactly(0, lz4LegacyMagic).skip(3).then("\x00"),
	}},
	{name: "xz", suffix: ".xz", decompress: openXZ, isSlow: true, signatures: []signature{
		{low: "\xfd7zXZ\x00\x00\x00", high: "\xfd7zXZ\x00\x00\x0f"},
	}},
	{name: "bzip2", suffix: ".bz2", decompress: openBzip2, isCostly: true, isSlow: true, signatures: []signature{
		{low: "BZh11AY&SY", high: "BZh91AY&SY"},
		{low: "BZh1\x17rE8P\x90", high: "BZh9\x17rE8P\x90"}, // an empty stream
	}},
	{name: "tar", suffix: ".tar", members: tarMembers, isHeader: isTarHeader, signatures: []signature{
		exactly(257, "ustar\x0000"),
		exactly(257, "ustar  \x00"),
	}},
	{name: "zip", suffix: ".zip", index: zipMembers, signatures: []signature{
		exactly(0, ZipMemberMagic),
		exactly(0, zipDescriptorMagic+ZipMemberMagic), // the first part of a split archive
	}},
	{name: "ar", index: arMembers, signatures: []signature{exactly(0, arMagic)}},
	{name: "7z", suffix: ".7z", index: sevenZipMembers, isCostly: true, isSlow: true, isDistinctive: true, isIntact: sevenzip.HasStart, signatures: []signature{
		exactly(0, sevenzip.Magic),
	}},
	{name: "rar", suffix: ".rar", index: rarMembers, isSlow: true, isDistinctive: true, isIntact: hasRarStart, signatures: []signature{
		exactly(0, rarMagic).within("\x00", "\x01"),
	}},
	{name: "rpm", index: rpmMembers, signatures: []signature{exactly(0, "\xed\xab\xee\xdb")}},
	{name: "cpio", members: cpioMembers, signatures: []signature{
		exactly(0, "07070").within("1", "7").within(strings.Repeat("0", cpioDigits), strings.Repeat("f", cpioDigits)),
	}},

	{name: "thin ar", signatures: []signature{exactly(0, "!<thin>\n")}},
	{name: "cab", isDistinctive: true, signatures: []signature{
		exactly(0, "MSCF\x00\x00\x00\x00").skip(16).then("\x03\x01"),
	}},
	{name: "squashfs", isDistinctive: true, signatures: []signature{
		exactly(0, "hsqs").skip(16).within("\x01\x00\x0c\x00", "\x06\x00\x14\x00").skip(4).then("\x04\x00\x00\x00"),
	}},
	{name: "binary cpio", signatures: []signature{
		exactly(0, "\xc7\x71").skip(18).within("\x02\x00", "\xff\x00").skip(4).within("!", "~"),
		exactly(0, "\x71\xc7").skip(18).within("\x00\x02", "\x00\xff").skip(4).within("!", "~"),
	}},
	{name: "EnCase", signatures: []signature{exactly(0, "EVF\t\r\n\xff\x00"), exactly(0, "EVF2\r\n\x81"), exactly(0, "LVF\t\r\n\xff\x00")}},
	{name: "vhdx", signatures: []signature{exactly(0, "vhdxfile").skip(1).then("\x00")}},
	{name: "xar", signatures: []signature{exactly(0, "xar!\x00")}},
	{name: "wim", signatures: []signature{exactly(0, "MSWIM\x00\x00\x00")}},
	{name: "msi or other OLE", signatures: []signature{exactly(0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")}},
	{name: "qcow", signatures: []signature{exactly(0, "QFI\xfb")}},
	{name: "vmdk", signatures: []signature{exactly(0, "KDMV").within("\x01", "\x03").then("\x00")}},
	{name: "lzip", signatures: []signature{exactly(0, "LZIP\x01")}},
	{name: "lzma", signatures: []signature{exactly(0, "\x5d\x00\x00").skip(2).then("\xff\xff\xff\xff\xff\xff\xff\xff\x00")}},
	{name: "lzop", signatures: []signature{exactly(0, "\x89LZO\x00\r\n\x1a\n")}},
	{name: "compress", signatures: []signature{exactly(0, "\x1f\x9d").within("\x89", "\x90")}},
}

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

// IdentifyEmbedded is [Identify] for the midst of a file, where a magic may be a mere constant.
func IdentifyEmbedded(head []byte) *Format {
	found := Identify(head)
	if found != nil && found.isIntact != nil && !found.isIntact(head) {
		return nil
	}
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
			if s != skippableFrame { // a frame with content follows it
				magics = append(magics, s.fixedStart())
			}
		}
	}
	slices.SortFunc(magics, bytes.Compare)
	return slices.CompactFunc(magics, bytes.Equal)
}

// Name returns what people call the format.
func (f *Format) Name() string { return f.name }

// IsSlow reports whether even zeros come out of the format at a fraction of the speed of deflate.
func (f *Format) IsSlow() bool { return f.isSlow }

// IsCostly reports whether a reader of the format may take megabytes to set up.
func (f *Format) IsCostly() bool { return f.isCostly }

// Suffix returns how the names of such files end, or "".
func (f *Format) Suffix() string { return f.suffix }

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
		if f.isHeader != nil && f.isHeader(head) {
			return f, false
		}
	}
	return nil, undecided
}

// PeekHead returns as many bytes as tell the format of source. From a slow pipe it does not wait for them
// once it has a line of text that no format starts with.
func PeekHead(source *bufio.Reader) []byte {
	for wanted := 1; ; {
		_, err := source.Peek(wanted) // whoever reads on meets the error
		head, _ := source.Peek(min(source.Buffered(), FormatHeadSize))
		if err != nil || len(head) == FormatHeadSize {
			return head
		}
		isText := bytes.IndexByte(head, '\n') >= 0 && bytes.IndexByte(head, 0) < 0
		_, isUndecided := identify(head, func(f *Format) bool { return f.isHeader == nil })
		if isText && !isUndecided {
			return head
		}
		wanted = len(head) + 1
	}
}

// TrimFormats returns a name without the suffixes of formats, as a.rules for a.rules.tar.gz.
func TrimFormats(name string) string {
	for _, f := range formats {
		name = strings.TrimSuffix(name, f.suffix)
	}
	return name
}
