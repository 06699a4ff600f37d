package object

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The errors of opening a file that are no fault of the file system. No error is two of them.
var (
	// ErrNotELF is for a file that is no program at all, in any format.
	ErrNotELF = errors.New("not an ELF file")
	// ErrForeign is for a program that is 32-bit or built for another processor.
	ErrForeign = errors.New("not an x86-64 program")
	// ErrUnsupported is for a program in a format that no loader reads.
	ErrUnsupported = errors.New("its format is not read")
	// ErrDamaged is for a program whose headers make no sense or are cut short.
	ErrDamaged = errors.New("damaged")
)

var errThirtyTwoBit = fmt.Errorf("%w: it is 32-bit", ErrForeign)

func builtFor(processor string) error {
	return fmt.Errorf("%w: it is built for %s", ErrForeign, processor)
}

func unsupported(what string) error { return fmt.Errorf("%w: it is %s", ErrUnsupported, what) }

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrDamaged, fmt.Errorf(format, args...))
}

// HeadSize is how many of a file's first bytes tell its format.
const HeadSize = 64

// A format is one way to store programs.
type format struct {
	// recognises is given HeadSize bytes, or all of a shorter file.
	recognises func(head []byte) bool
	load       func(*File, source) (Image, error)

	// Where the format can be found inside other files, magic is what it starts with, and isSound
	// tells a program from bytes that start so by chance.
	magic   string
	isSound func(io.ReaderAt) bool
}

var formats = []format{
	{recognises: isELF, load: loadELF, magic: elfMagic, isSound: isSoundELF},
	{recognises: isDOS, load: loadPE, magic: dosMagic, isSound: isSoundPE},
	{recognises: isCOFF, load: loadCOFF},
	{recognises: isMachO, load: refuse("Mach-O"), magic: machO64Magic, isSound: isSoundMachO},
	{recognises: isUniversal, load: refuse("a universal Mach-O file")},
	{recognises: startsWith("\x00asm"), load: refuse("WebAssembly")},
	{recognises: startsWith("BC\xc0\xde", "\xde\xc0\x17\x0b"), load: refuse("LLVM bitcode, as -flto writes it")},
	{recognises: startsWith("\x00go120ld", "go object "), load: refuse("an object file of Go's compiler")},
	{recognises: startsWith("MDMP\x93\xa7"), load: refuse("a Windows minidump")},
	{recognises: startsWith("PAGEDU64", "PAGEDUMP"), load: refuse("a dump of Windows' kernel")},
	{recognises: startsWith("KDUMP   ", "makedumpfile\x00", "EMiL\x01\x00\x00\x00"), load: refuse("a dump of Linux's kernel")},
	{recognises: startsWith("VZ\x64\x86", "VZ\x4c\x01"), load: refuse("a terse UEFI image")},
}

func startsWith(magics ...string) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
	}
}

func refuse(what string) func(*File, source) (Image, error) {
	return func(*File, source) (Image, error) { return Image{}, unsupported(what) }
}

func formatOf(head []byte) *format {
	for i := range formats {
		if formats[i].recognises(head) {
			return &formats[i]
		}
	}
	return nil
}

// HasKnownFormat reports whether a file is a program of some kind, readable or not, by its first
// HeadSize bytes. If not, opening it gives ErrNotELF.
func HasKnownFormat(head []byte) bool { return formatOf(head) != nil }

func loadAny(f *File, r io.ReaderAt) (Image, error) {
	head, err := readHead(r)
	if err != nil {
		return Image{}, err
	}
	known := formatOf(head)
	if known == nil {
		return Image{}, ErrNotELF
	}
	s := measure(r)
	image, err := known.load(f, s)
	if err != nil {
		return Image{}, err
	}
	image.ContentEnd = min(image.ContentEnd, s.size)
	return image, checkMappedSize(image.Segments, s)
}

// checkMappedSize refuses a file that maps its bytes again and again, since each mapping would be read.
func checkMappedSize(segments Segments, s source) error {
	const maxMappings, padding = 4, 1 << 20
	var total uint64
	for _, segment := range segments {
		total += segment.FileSize
		if total > maxMappings*s.size+padding {
			return damaged("it maps its %d bytes more than %d times over", s.size, maxMappings)
		}
	}
	return nil
}

func readHead(r io.ReaderAt) ([]byte, error) {
	head := make([]byte, HeadSize)
	n, err := r.ReadAt(head, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head[:n], err
}

// Magics returns the bytes with which a program inside another file may start.
func Magics() (magics [][]byte) {
	for _, known := range formats {
		if known.magic != "" {
			magics = append(magics, []byte(known.magic))
		}
	}
	return magics
}

// StartsProgram reports whether one of the Magics at an offset is followed by headers that chance
// does not give. It reads a few kilobytes at most.
func StartsProgram(r io.ReaderAt, offset int64) bool {
	inner := io.NewSectionReader(r, offset, maxFileSize)
	head, err := readHead(inner)
	known := formatOf(head)
	return err == nil && known != nil && known.isSound != nil && known.isSound(inner)
}

const machO64Magic = "\xcf\xfa\xed\xfe"

var isMachO = startsWith(machO64Magic, "\xce\xfa\xed\xfe", "\xfe\xed\xfa\xce", "\xfe\xed\xfa\xcf")

// isSoundMachO wants the first of the load commands to be a segment, as linkers write them.
func isSoundMachO(r io.ReaderAt) bool {
	const is64Bit, lastFileType, segmentCommand = 0x01, 12, 0x19
	var start struct{ Magic, CPU, SubCPU, Type, Commands, CommandsSize, Flags, _, FirstCommand uint32 }
	return readAt(r, 0, &start) && start.CPU>>24 == is64Bit && start.Type <= lastFileType && start.FirstCommand == segmentCommand
}

// isUniversal tells a count of architectures from the version of a Java class, which has the same magic.
func isUniversal(head []byte) bool {
	const countEnd, firstJavaVersion = 8, 45
	hasMagic := startsWith("\xca\xfe\xba\xbe", "\xca\xfe\xba\xbf")(head)
	return hasMagic && len(head) >= countEnd && binary.BigEndian.Uint32(head[4:]) < firstJavaVersion
}
