package object

import (
	"debug/dwarf"
	"io"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

// Image is what a loader finds in a file, in terms that no format owns. Only the ABI and the
// segments are essential.
type Image struct {
	ABI      *abi.ABI
	Segments Segments
	Entry    uint64 // or 0

	IsLinked bool // it is a program or a library, and not a piece of one or a dump
	IsFixed  bool // it is always loaded at its own addresses, so code and data hold them plainly
	IsGo     bool

	// Code and Data are the sections that hold instructions, and those that may hold pointers.
	Code, Data []Range
	Tables     Tables
}

// Tables are the parts of an image that are read only when asked for. A method may fail with what
// it found so far, or even panic: that costs names, and earns a warning.
type Tables interface {
	// Symbols lists the functions and variables in any order, aliases included.
	Symbols() ([]Symbol, error)
	// FunctionBounds lists the code that unwind data describes, which stripping leaves in place.
	FunctionBounds() ([]Range, error)
	// Imports maps each slot that is filled on loading to the symbol whose address goes there.
	Imports() (map[uint64]string, error)
	// Exports maps the names that other files may use to their addresses.
	Exports() (map[string]uint64, error)
	// Relocations visits each slot that is given an address of the image itself on loading.
	Relocations(visit func(slot, addr uint64)) error
	// IsStub reports whether addr lies in code of the linker's that only passes calls on.
	IsStub(addr uint64) bool

	// UnwindTable returns call frame information in the form of .eh_frame, and its address.
	UnwindTable() (table []byte, addr uint64)
	DWARF() (*dwarf.Data, error)
	// GoLineTable returns the table that Go's runtime keeps, and the address that it counts from.
	GoLineTable() (table []byte, textStart uint64, err error)

	// BuildID returns what tells this build from others, in hexadecimal.
	BuildID() string
	// Interpreter returns the path of the program that the kernel starts in order to load this one.
	Interpreter() string
}

// Segment is a part of a file that is loaded into memory.
type Segment struct {
	Addr, Offset uint64 // in memory, and in the file
	// Content has the first FileSize bytes, or fewer if the file is cut short. The rest are zero.
	Content                  io.ReaderAt
	FileSize, MemorySize     uint64
	IsExecutable, IsWritable bool
}

// Holds reports whether the file gives the byte at addr through this segment.
func (s Segment) Holds(addr uint64) bool { return addr-s.Addr < s.FileSize }
