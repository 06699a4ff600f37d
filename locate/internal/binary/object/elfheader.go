package object

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"io"
	"strings"
)

const elfMagic = elf.ELFMAG

// The sizes of ELF's records.
const (
	elfHeaderSize     = 64
	elfProgramSize    = 56
	elfSectionSize    = 64
	elfSymbolSize     = 24
	elfRelocationSize = 24

	narrowHeaderSize, narrowProgramSize = 52, 32 // in a 32-bit file
)

func isELF(head []byte) bool { return bytes.HasPrefix(head, []byte(elfMagic)) }

// elfHeaderIn reads as Linux does, which ignores what the header says of its class, byte order,
// version and ABI. It reads zeros past the end of head.
func elfHeaderIn(head []byte) elf.Header64 {
	whole := make([]byte, elfHeaderSize)
	copy(whole, head)
	return decodeAll[elf.Header64](whole)[0]
}

// CheckHeader returns ErrNotELF or ErrForeign unless r starts as an x86-64 ELF file does.
func CheckHeader(r io.ReaderAt) error {
	head, err := readHead(r)
	if err != nil {
		return err
	}
	return checkELFHead(head)
}

func checkELFHead(head []byte) error {
	const machineEnd = 20
	header := elfHeaderIn(head)
	machine := elf.Machine(header.Machine)
	isLaidOutWide := header.Phentsize == elfProgramSize || header.Ehsize == elfHeaderSize
	switch {
	case !isELF(head):
		return ErrNotELF
	case len(head) < machineEnd:
		return damaged("it ends within its ELF header")
	case machine == elf.EM_X86_64 && (isLaidOutWide || elf.Class(head[elf.EI_CLASS]) != elf.ELFCLASS32):
		return nil
	case machine == elf.EM_X86_64, machine == elf.EM_386:
		return errThirtyTwoBit
	}
	machine = elf.Machine(claimedOrder(head).Uint16(head[machineEnd-2:]))
	return builtFor(cmp.Or(elfProcessors[machine], strings.TrimPrefix(machine.String(), "EM_")))
}

// elfProcessors are those whose usual name is not ELF's.
var elfProcessors = map[elf.Machine]string{
	elf.EM_AARCH64:   "AArch64",
	elf.EM_RISCV:     "RISC-V",
	elf.EM_PPC:       "PowerPC",
	elf.EM_PPC64:     "64-bit PowerPC",
	elf.EM_LOONGARCH: "LoongArch",
	elf.EM_NONE:      "no processor",
}

func claimedOrder(head []byte) binary.ByteOrder {
	if elf.Data(head[elf.EI_DATA]) == elf.ELFDATA2MSB {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func isELFObject(head []byte) bool {
	return checkELFHead(head) == nil && elf.Type(elfHeaderIn(head).Type) == elf.ET_REL
}

// isSoundELF wants more than a header, since tools that write ELF files hold templates of one.
func isSoundELF(r io.ReaderAt) bool {
	head, _ := readHead(r)
	if len(head) < elfHeaderSize {
		return false
	}
	if checkELFHead(head) != nil {
		return isSoundForeignELF(r, head)
	}
	header := elfHeaderIn(head)
	if elf.Type(header.Type) == elf.ET_REL {
		var names elf.Section64
		isRead := readAt(r, header.Shoff+elfSectionSize*uint64(header.Shstrndx), &names)
		return header.Shentsize == elfSectionSize && isRead && elf.SectionType(names.Type) == elf.SHT_STRTAB
	}
	isKnownType := elf.ET_EXEC <= elf.Type(header.Type) && elf.Type(header.Type) <= elf.ET_CORE
	return isKnownType && header.Phentsize == elfProgramSize &&
		hasLoadSegment(r, binary.LittleEndian, header.Phoff, elfProgramSize, header.Phnum)
}

func isSoundForeignELF(r io.ReaderAt, head []byte) bool {
	order := claimedOrder(head)
	var wide elf.Header64
	var narrow elf.Header32
	_, _ = binary.Decode(head, order, &wide) // the head is long enough
	_, _ = binary.Decode(head, order, &narrow)
	if narrow.Ehsize == narrowHeaderSize && narrow.Phentsize == narrowProgramSize {
		return hasLoadSegment(r, order, uint64(narrow.Phoff), narrowProgramSize, narrow.Phnum)
	}
	return wide.Ehsize == elfHeaderSize && wide.Phentsize == elfProgramSize && hasLoadSegment(r, order, wide.Phoff, elfProgramSize, wide.Phnum)
}

func hasLoadSegment(r io.ReaderAt, order binary.ByteOrder, tableAt, entrySize uint64, count uint16) bool {
	const maxTried = 32
	table := make([]byte, entrySize*uint64(min(count, maxTried)))
	n, _ := r.ReadAt(table, int64(min(tableAt, maxFileSize)))
	for entries := table[:n]; uint64(len(entries)) >= entrySize; entries = entries[entrySize:] {
		if elf.ProgType(order.Uint32(entries)) == elf.PT_LOAD {
			return true
		}
	}
	return false
}
