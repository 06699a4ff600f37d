// Package abi describes the conventions that a program is built to: how its functions call each
// other and the system, and which of them tell the time. The analyses take all of that from the
// ABI of an image, and assume none of it.
package abi

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// ABI is one set of conventions for x86-64. It does not change once in use.
type ABI struct {
	// Arguments are the registers of a function's first integer arguments. There are at least four.
	Arguments []x86.Reg
	// Results holds an integer result, and then the rest of one that fills more than a register.
	Results []x86.Reg
	// Preserved are the registers that a call leaves as they were, beside the stack pointer.
	Preserved x86.RegSet
	// RedZone is how many bytes below the stack pointer a function that calls no other may use.
	RedZone uint64
	// DWARFRegisters is the numbering of the registers in unwind tables. The return address follows.
	DWARFRegisters []x86.Reg

	// StackProbes are called before a large frame is made. Unlike other functions they leave the
	// arguments and the result's register as they were.
	StackProbes []StackProbe
	// TrapsAfterLastCall means that compilers put int3 after a call that never returns.
	TrapsAfterLastCall bool

	// Clocks are the functions that tell the time, by linked name or else by readable name.
	Clocks map[string]*Clock
	System System
}

// Survives reports whether a register holds after a call what it held before.
func (a *ABI) Survives(r x86.Reg) bool { return r == x86.RSP || a.Preserved.Has(r) }

// StackProbe is a function that touches each page of a new frame.
type StackProbe struct {
	Name  string
	Start string // its first instructions, by which it is known in a stripped file
}

// Clock is a function or system call that tells the time.
type Clock struct {
	Name string // in reports
	// Size is how many bytes it writes where an argument points, or 0 if it returns the time.
	Size     int
	Argument int // counted from 0
}

// System is how a program calls the kernel.
type System struct {
	Number, Result x86.Reg
	Arguments      []x86.Reg
	// Function names the library's function that takes a call's number and then its arguments.
	Function string
	Calls    map[uint64]SystemCall // by number: those that an analysis must tell from the rest
}

// SystemCall is what is known of one call of the kernel.
type SystemCall struct {
	Clock *Clock
	// Inputs means that it fills a buffer with data from outside.
	Inputs bool
	// FillsBuffer means that its second and third arguments are the address and size of that buffer.
	FillsBuffer bool
	// Diverts means that control does not simply come back: it ends, forks or goes elsewhere.
	Diverts bool
}
