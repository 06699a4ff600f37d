package object

import (
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Debug information shrinks to a third or so. A small file must not unpack to fill the memory.
const (
	maxExpansion     = 32
	harmlessUnpacked = 4 << 20
)

// dwarfKinds are the sections of DWARF that tell of functions and lines.
var dwarfKinds = []string{"abbrev", "info", "line", "ranges", "str", "addr", "line_str", "rnglists", "str_offsets"}

// dwarfKind returns which of dwarfKinds a section is, or "".
func dwarfKind(section string) string {
	prefix, kind, _ := strings.Cut(section, "debug_")
	if (prefix == "." || prefix == ".z") && slices.Contains(dwarfKinds, kind) {
		return kind
	}
	return ""
}

// A debugSection is a section of DWARF that has not been read yet.
type debugSection struct {
	kind   string
	size   uint64 // once unpacked
	stored *io.SectionReader
	unpack func(stored io.Reader, into []byte) error
}

// newDebugSection takes a section to be compressed if its name starts with ".z".
func newDebugSection(name string, stored *io.SectionReader) debugSection {
	var header struct {
		Mark [4]byte
		Size [8]byte
	}
	if !strings.HasPrefix(name, ".z") || !readAt(stored, 0, &header) || string(header.Mark[:]) != "ZLIB" {
		return debugSection{dwarfKind(name), uint64(stored.Size()), stored, copyStored}
	}
	packed := io.NewSectionReader(stored, int64(binary.Size(header)), stored.Size())
	return debugSection{dwarfKind(name), binary.BigEndian.Uint64(header.Size[:]), packed, unpackZlib}
}

func copyStored(stored io.Reader, into []byte) error {
	_, err := io.ReadFull(stored, into)
	return err
}

func unpackZlib(stored io.Reader, into []byte) error {
	r, err := zlib.NewReader(stored)
	if err != nil {
		return err
	}
	return copyStored(r, into)
}

// unpackZstandard decodes in one piece, since a stream would allocate whatever window it names.
func unpackZstandard(stored io.Reader, into []byte) error {
	packed, err := io.ReadAll(stored)
	if err != nil {
		return err
	}
	decoder, err := zstandard()
	if err != nil {
		return err
	}
	unpacked, err := decoder.DecodeAll(packed, into[:0:len(into)])
	copy(into, unpacked)
	return err
}

var zstandard = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) })

// debugInfo gathers the sections of DWARF, and joins those of one kind as a linker does.
type debugInfo struct {
	byKind    map[string][]byte
	fileSize  uint64
	allowance uint64 // of bytes, stored and unpacked
}

func newDebugInfo(fileSize uint64) *debugInfo {
	return &debugInfo{map[string][]byte{}, fileSize, min(max(harmlessUnpacked, maxExpansion*fileSize), 2*maxSectionSize)}
}

// add returns where the section lies among those of its kind.
func (d *debugInfo) add(section debugSection) (Range, error) {
	cost := max(section.size, uint64(section.stored.Size()))
	if cost > d.allowance {
		return Range{}, fmt.Errorf("a section claims to hold %d bytes", cost)
	}
	d.allowance -= cost
	start := len(d.byKind[section.kind])
	d.byKind[section.kind] = append(d.byKind[section.kind], make([]byte, section.size)...)
	err := section.unpack(section.stored, d.byKind[section.kind][start:])
	return sized(uint64(start), section.size), err
}

// parse returns nil if there is no debug information.
func (d *debugInfo) parse() (*DebugData, error) {
	if len(d.byKind["info"]) == 0 {
		return nil, nil
	}
	return newDebugData(d.byKind, d.fileSize)
}
