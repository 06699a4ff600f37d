// Package record defines the trace: what translated code logs, and what is needed to read it.
//
// Each run of a block logs one record: a header, and then a word for each of its operations.
package record

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
)

// Block describes a run of instructions that lies within one scope.
type Block struct {
	Ops []Op
	// Reaches has for each access of a plain block how far its last byte is from its first.
	Reaches []uint8
	// Scope is nil where the code counts for whatever led to it: a folded library, a linker's stub,
	// an exception's landing pad.
	Scope        *controlflow.Scope
	Instructions uint16
	Unlogged     uint8 // further accesses, each to a line that a logged one uses too
	Ending       Ending
	IsHeader     bool // it starts an iteration of Scope
	IsPlain      bool // it logs only small accesses, and then perhaps the word of an indirect jump

	Code       []byte       // begins with its instructions
	Start, End uint64       // in the process
	File       *object.File // nil for generated code
	Bias       uint64       // from the file's addresses to the process's
}

// Ending is what a block's last instruction does to the call stack. Unless that is nothing, the
// last word of the record is the stack address concerned.
type Ending uint8

// The endings.
const (
	Continues Ending = iota
	Calls            // the word is where the return address goes
	Returns          // the word is where the return address was
	Leaps            // an indirect jump; the word is the stack pointer
)

// Op describes one word of a record.
type Op struct {
	Kind   Kind
	Writes bool
	// Incidental marks the upkeep of calls and locals, as opposed to a use of data.
	Incidental bool
	Index      uint8  // of the instruction in the block
	Size       uint16 // of an access or of one element, in bytes
	Offset     uint16 // of the instruction from the block's start, in bytes
	// Memo is for the reader of the trace, which may write it on another goroutine: do not copy an Op in use.
	Memo int32
}

// Kind says what a word holds.
type Kind uint8

// The kinds. Those that take several words are followed by an Operand for each further one.
const (
	Access    Kind = iota // an address
	Prefetch              // an address
	Flush                 // an address
	WriteBack             // an address
	Timer                 // nothing; Size is an x86.Clock
	Fence                 // nothing
	Syscall               // its number, and then its second and third arguments
	Operand
	// Sweep is a repeated string instruction's pass over memory: the address before, and after.
	Sweep
	// Gather is a base, GatherIndexWords of indices and GatherMaskWords of mask. Its first operand's
	// Size is the number of lanes, the second's the width of an index, and the third's the scale.
	// The fourth's is 1 if the mask has a bit for each lane, and 0 if it is a vector.
	Gather
)

// The room in a Gather for its vectors.
const (
	GatherIndexWords = 8
	GatherMaskWords  = 4
)

// Table finds blocks by id.
type Table struct {
	First  uint64
	Blocks []*Block
}

// Header returns the first word of a record. With the length in it, a reader can find the next
// record without waiting for this one's block.
func Header(id uint64, words int) uint64 { return uint64(words)<<32 | uint64(uint32(id)) }

// Length returns how many words follow a header.
func Length(header uint64) int { return int(header >> 32) }

// Block returns the block of the record that has this header, or nil if there is none such.
func (t *Table) Block(header uint64) *Block {
	if index := uint(uint32(header) - uint32(t.First)); index < uint(len(t.Blocks)) && len(t.Blocks[index].Ops) == Length(header) {
		return t.Blocks[index]
	}
	return nil
}

// SetOps sets the operations, and what follows from them.
func (b *Block) SetOps(ops []Op) {
	b.Ops, b.Reaches = ops, nil
	if b.Ending == Leaps {
		ops = ops[:len(ops)-1]
	}
	if b.IsPlain = !slices.ContainsFunc(ops, func(op Op) bool { return op.Kind != Access || op.Size > 64 }); b.IsPlain {
		b.Reaches = make([]uint8, len(ops))
		for i, op := range ops {
			b.Reaches[i] = uint8(op.Size - 1)
		}
	}
}

// Batch is the next part of one thread's trace: some records, and then perhaps an event.
type Batch struct {
	Thread, Space int // numbered from 1, never reused; threads that share memory share a space
	Records       []uint64
	Table         Table
	Layout        *layout.Layout
	Event         Event
	// Release, unless nil, must be called once Records and all earlier ones have been read.
	Release func()
}

// Event is something that happened to a thread between two records.
type Event struct {
	Kind EventKind
	// PC and SP are where a signal interrupted the thread, or where the thread resumes after one.
	PC, SP    uint64
	HandlerSP uint64
	Child     int // the thread that was forked
}

// EventKind names an Event.
type EventKind uint8

// The kinds of event. A thread that starts on a stack of its own needs none.
const (
	NoEvent EventKind = iota
	Forked
	EnteredHandler
	LeftHandler
	ThreadEnded
	SpaceEnded // along with its last thread
)
