package object

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
)

// Debug information shrinks to a third or so. A small file must not unpack to fill the memory.
const (
	maxExpansion     = 32
	harmlessUnpacked = 16 << 20
)

// checkExpansion refuses compressed sections that claim an absurd size, before debug/elf unpacks any.
func checkExpansion(r io.ReaderAt) error {
	var header elf.Header64
	if !readAt(r, 0, &header) {
		return nil
	}
	var packed, unpacked float64 // sums that cannot wrap
	count := uint64(header.Shnum)
	for i := uint64(0); i == 0 || i < count; i++ {
		var section elf.Section64
		if header.Shoff == 0 || !readAt(r, header.Shoff+i*uint64(header.Shentsize), &section) || header.Shentsize == 0 {
			break
		}
		if i == 0 && count == 0 {
			count = section.Size
		}
		size := unpackedSize(r, section)
		unpacked += float64(size)
		// Sections may overlap or overstate their size, so the largest real one stands for them all.
		if size > 0 && readAt(r, section.Off+section.Size-1, new(byte)) {
			packed = max(packed, float64(section.Size))
		}
	}
	if unpacked > harmlessUnpacked && unpacked > maxExpansion*packed {
		return fmt.Errorf("compressed sections claim to hold %.0f bytes", unpacked)
	}
	return nil
}

// unpackedSize returns what a section claims in either form of compression, or 0.
func unpackedSize(r io.ReaderAt, section elf.Section64) uint64 {
	var start [16]byte
	switch {
	case !readAt(r, section.Off, &start):
	case elf.SectionFlag(section.Flags)&elf.SHF_COMPRESSED != 0:
		return binary.LittleEndian.Uint64(start[8:])
	case string(start[:4]) == "ZLIB" && section.Addr == 0:
		return binary.BigEndian.Uint64(start[4:])
	}
	return 0
}

func readAt[T any](r io.ReaderAt, offset uint64, into *T) bool {
	if int64(offset) < 0 {
		return false
	}
	err := binary.Read(io.NewSectionReader(r, int64(offset), int64(binary.Size(into))), binary.LittleEndian, into)
	return err == nil
}
