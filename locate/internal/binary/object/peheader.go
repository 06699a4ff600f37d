package object

import (
	"bytes"
	"cmp"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"io"
)

const (
	dosMagic = "MZ"
	// newHeaderAt is where the DOS header holds the offset of any later format's header.
	newHeaderAt = 0x3c
	peSignature = "PE\x00\x00"

	pe32Magic, pe32PlusMagic = 0x10b, 0x20b
)

// isDOS tells a program from text that starts with the same two letters. Windows looks only at the
// offset of the new header, and DOS only at the rest, so either may hold anything.
func isDOS(head []byte) bool {
	return bytes.HasPrefix(head, []byte(dosMagic)) && bytes.IndexByte(head, 0) >= 0
}

// peStart is what a PE file has at the offset of its new header, before the optional header.
type peStart struct {
	Signature [len(peSignature)]byte
	pe.FileHeader
}

// peHeaders are the headers of a PE file of either width. Of a 32-bit one's optional header, only
// the magic and the directories are right.
type peHeaders struct {
	peStart
	pe.OptionalHeader64
	sectionTableAt uint64
}

func readPEHeaders(r io.ReaderAt) (h peHeaders, err error) {
	var offset uint32
	if !readAt(r, newHeaderAt, &offset) || !readAt(r, uint64(offset), &h.Signature) {
		return h, unsupported("a DOS program, or the start of a Windows one")
	}
	if string(h.Signature[:]) != peSignature {
		return h, unsupported(cmp.Or(olderFormats[string(h.Signature[:2])], "a DOS program"))
	}
	optionalAt := uint64(offset) + uint64(binary.Size(h.peStart))
	if !readAt(r, uint64(offset), &h.peStart) || !readAt(r, optionalAt, &h.Magic) {
		return h, damaged("it ends within its PE header")
	}
	h.sectionTableAt = optionalAt + uint64(h.SizeOfOptionalHeader)

	// Windows reads the optional header whatever size it claims, and zeros where the file ends.
	optional := make([]byte, binary.Size(h.OptionalHeader64))
	_, _ = r.ReadAt(optional, int64(optionalAt))
	switch h.Magic {
	case pe32PlusMagic:
		h.OptionalHeader64 = decodeAll[pe.OptionalHeader64](optional)[0]
	case pe32Magic:
		narrow := decodeAll[pe.OptionalHeader32](optional)[0]
		h.NumberOfRvaAndSizes = narrow.NumberOfRvaAndSizes
		h.DataDirectory = narrow.DataDirectory
	default:
		return h, damaged("its optional header has the magic %#x", h.Magic)
	}
	clear(h.DataDirectory[min(h.NumberOfRvaAndSizes, uint32(len(h.DataDirectory))):])
	return h, nil
}

var olderFormats = map[string]string{
	"NE": "a 16-bit Windows program or font (NE)",
	"LE": "a linear executable (LE)",
	"LX": "a linear executable (LX)",
}

func isSoundPE(r io.ReaderAt) bool {
	h, err := readPEHeaders(r)
	return err == nil && h.NumberOfSections > 0
}

func (h *peHeaders) isManaged() bool {
	return h.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].VirtualAddress != 0
}

var errManaged = unsupported("a .NET assembly")

// checkProcessor refuses a file without x86-64 code. An assembly for any processor claims to be 32-bit.
func (h *peHeaders) checkProcessor() error {
	isOurs := h.Machine == pe.IMAGE_FILE_MACHINE_AMD64
	switch {
	case isOurs && h.Magic == pe32PlusMagic:
		return nil
	case h.isManaged():
		return errManaged
	case isOurs:
		return errThirtyTwoBit
	}
	return foreignMachine(h.Machine)
}

// windowsProcessors names the machines of PE and COFF, beside x86's.
var windowsProcessors = map[uint16]string{
	pe.IMAGE_FILE_MACHINE_ARM64:       "AArch64",
	0xa641:                            "AArch64 (ARM64EC)",
	0xa64e:                            "AArch64 (ARM64X)",
	pe.IMAGE_FILE_MACHINE_ARM:         "ARM",
	pe.IMAGE_FILE_MACHINE_ARMNT:       "ARM",
	pe.IMAGE_FILE_MACHINE_THUMB:       "ARM",
	pe.IMAGE_FILE_MACHINE_IA64:        "Itanium",
	pe.IMAGE_FILE_MACHINE_RISCV64:     "RISC-V",
	pe.IMAGE_FILE_MACHINE_LOONGARCH64: "LoongArch",
	pe.IMAGE_FILE_MACHINE_EBC:         "UEFI's byte code",
}

func foreignMachine(machine uint16) error {
	if machine == pe.IMAGE_FILE_MACHINE_I386 {
		return errThirtyTwoBit
	}
	return builtFor(cmp.Or(windowsProcessors[machine], fmt.Sprintf("machine %#x", machine)))
}

func (h *peHeaders) format() string {
	switch {
	case pe.IMAGE_SUBSYSTEM_EFI_APPLICATION <= h.Subsystem && h.Subsystem <= pe.IMAGE_SUBSYSTEM_EFI_ROM:
		return "UEFI image"
	case h.Subsystem == pe.IMAGE_SUBSYSTEM_NATIVE:
		return "PE driver"
	case h.Characteristics&pe.IMAGE_FILE_DLL != 0:
		return "PE library"
	}
	return "PE program"
}
