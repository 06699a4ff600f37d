package object

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
)

func isELF(head []byte) bool { return bytes.HasPrefix(head, []byte(elf.ELFMAG)) }

// CheckHeader returns ErrNotELF or ErrForeign unless r starts as an x86-64 ELF file does.
func CheckHeader(r io.ReaderAt) error {
	const machineAt = 18
	var header [machineAt + 2]byte
	if _, err := r.ReadAt(header[:], 0); err != nil && err != io.EOF {
		return err
	}
	if !isELF(header[:]) {
		return ErrNotELF
	}
	var order binary.ByteOrder = binary.LittleEndian
	if elf.Data(header[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = binary.BigEndian
	}
	switch machine := elf.Machine(order.Uint16(header[machineAt:])); {
	case machine != elf.EM_X86_64 && machine != elf.EM_386:
		return fmt.Errorf("%w: it is built for %s", ErrForeign, strings.TrimPrefix(machine.String(), "EM_"))
	case machine == elf.EM_386, elf.Class(header[elf.EI_CLASS]) == elf.ELFCLASS32:
		return fmt.Errorf("%w: it is 32-bit", ErrForeign)
	}
	return nil
}

// withoutSections shows an ELF file as if it had no section headers, which is how the kernel
// sees it.
type withoutSections struct{ io.ReaderAt }

func (r withoutSections) ReadAt(p []byte, offset int64) (int, error) {
	const tableOffsetAt, entrySizeAt, headerSize = 40, 58, 64
	n, err := r.ReaderAt.ReadAt(p, offset)
	for at := offset; at < min(headerSize, offset+int64(n)); at++ {
		if at >= entrySizeAt || tableOffsetAt <= at && at < tableOffsetAt+8 {
			p[at-offset] = 0
		}
	}
	return n, err
}
