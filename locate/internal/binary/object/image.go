package object

import (
	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

// Image is what a loader finds in a file, in terms that no format owns. Only the ABI and the
// segments are essential.
type Image struct {
	Format string // for reports
	// ContentEnd is the offset in the file at which the last of what its headers describe ends.
	ContentEnd uint64
	// Unread says why the segments lack some of the file's code, and Damage what is wrong with
	// the rest of the file. Either may be "".
	Unread, Damage string

	ABI      *abi.ABI
	Segments Segments
	Entry    uint64 // or 0
	Base     uint64 // what Windows' relative addresses count from, or 0

	IsLinked bool // it is a program or a library, and not a piece of one, a dump or a debug file
	IsFixed  bool // it is always loaded at its own addresses, so code and data hold them plainly
	IsGo     bool

	// Code is what the file presents as instructions, and Data what may hold pointers.
	Code, Data []Range
	Tables     Tables

	origins []span[Origin]
	patched []Range // in order
	mapped  Mapped
}

// Tables are the parts of an image that are read only when asked for. A method may fail with what
// it found so far, or even panic: that costs names, and earns a warning.
type Tables interface {
	// Symbols lists the functions and variables in any order, aliases included.
	Symbols() ([]Symbol, error)
	// FunctionBounds lists the code that unwind data describes, which stripping leaves in place.
	FunctionBounds() ([]Function, error)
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
	DWARF() (*DebugData, error)
	// GoLineTable returns the table that Go's runtime keeps, and the address that it counts from.
	GoLineTable() (table []byte, textStart uint64, err error)

	// BuildID returns what tells this build from others, in hexadecimal.
	BuildID() string
	// Interpreter returns the path of the program that the kernel starts in order to load this one.
	Interpreter() string
}

// NoTables are the Tables of a file that has none. A loader embeds them, and adds what its format has.
type NoTables struct{}

//revive:disable:exported The methods are those of Tables.

func (NoTables) Symbols() ([]Symbol, error)                { return nil, nil }
func (NoTables) FunctionBounds() ([]Function, error)       { return nil, nil }
func (NoTables) Imports() (map[uint64]string, error)       { return nil, nil }
func (NoTables) Exports() (map[string]uint64, error)       { return nil, nil }
func (NoTables) Relocations(func(slot, addr uint64)) error { return nil }
func (NoTables) IsStub(uint64) bool                        { return false }
func (NoTables) UnwindTable() ([]byte, uint64)             { return nil, 0 }
func (NoTables) DWARF() (*DebugData, error)                { return nil, nil }
func (NoTables) GoLineTable() ([]byte, uint64, error)      { return nil, 0, nil }
func (NoTables) BuildID() string                           { return "" }
func (NoTables) Interpreter() string                       { return "" }
