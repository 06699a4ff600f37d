package perf

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// Kind is the type of a record.
type Kind uint32

// The kinds that Pinspot uses.
const (
	KindMapping     Kind = 1
	KindLost        Kind = 2
	KindName        Kind = 3
	KindExit        Kind = 4
	KindThrottle    Kind = 5
	KindFork        Kind = 7
	KindSample      Kind = 9
	kindMapping2    Kind = 10 // parsed into a KindMapping
	KindLostSamples Kind = 13
)

// Record is one report of the kernel's. It shares no memory with what it was parsed from.
type Record struct {
	Kind     Kind
	Event    int // an index into the parser's Attrs
	Time     uint64
	PID, TID int

	Sample    *Sample
	Mapping   *Mapping
	ParentPID int    // of a fork; equal to PID for a new thread
	Name      string // the thread's new one
	IsExec    bool   // the name comes from an exec
	Lost      uint64
}

// Sample is the state of a thread at the moment of an event.
type Sample struct {
	IP       uint64
	InUser   bool
	Period   uint64   // the number of events that it stands for
	Data     uint64   // the address that the event concerned, or 0
	Callers  []uint64 // the user part of a call chain, from the interrupted instruction outward
	Readings []Reading

	Registers *Registers // of user mode
	Stack     []byte     // from the stack pointer upward
}

// Reading is the running total of another event of a group.
type Reading struct{ ID, Value uint64 }

// Registers are those of x86-64.
type Registers struct {
	PC      uint64
	Flags   uint64
	General [16]uint64 // by x86.Reg
	Known   x86.RegSet
}

// registerOrder is enum perf_event_x86_regs. The gap holds the flags, then the segment selectors.
var registerOrder = [...]x86.Reg{
	x86.RAX, x86.RBX, x86.RCX, x86.RDX, x86.RSI, x86.RDI, x86.RBP, x86.RSP, x86.RIP,
	x86.NoReg, x86.NoReg, x86.NoReg, x86.NoReg, x86.NoReg, x86.NoReg, x86.NoReg,
	x86.R8, x86.R9, x86.R10, x86.R11, x86.R12, x86.R13, x86.R14, x86.R15,
}

const (
	flagsIndex = 9
	// generalRegisters selects, of registerOrder, all but the segment selectors.
	generalRegisters = 0xff03ff
)

// Mapping is a range of a process's memory.
type Mapping struct {
	Start, End uint64
	Offset     uint64 // in the file
	Path       string // or a name such as [heap]
	BuildID    string // in hexadecimal, if the record gave one
	Executable bool
	Writable   bool
	Shared     bool
}

// Size returns roughly how much memory the record holds.
func (r *Record) Size() int {
	const fixed = 400
	if r.Sample == nil {
		return fixed
	}
	return fixed + len(r.Sample.Stack) + 8*len(r.Sample.Callers) + 16*len(r.Sample.Readings)
}
