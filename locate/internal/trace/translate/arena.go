// Package translate rewrites x86-64 code so that it logs what it does, and keeps the result in an
// arena that the tracer shares with the traced process.
//
// Translated code behaves as the original: return addresses on the stack are the original ones,
// flags are never touched, and nothing is written below the stack pointer. The registers that it
// borrows are kept in scratch space behind GS. At any instruction the program's own state can be
// recovered, so a signal can be delivered at once and its handler sees nothing of the translation.
//
// When translated code needs the tracer it makes the system call TrapSyscall, which the tracer
// intercepts. A breakpoint would not do: the kernel resets a handler of SIGTRAP that is blocked.
package translate

import (
	"unsafe"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// The arena is a dispatch table, some routines, two halves for code, and buffers. Only the pages
// in use take memory.
const (
	pageSize    = 4096
	tableSize   = 4 << 16 // an offset from routinesAt for each value of an address's low 16 bits
	routinesAt  = tableSize
	codeAt      = routinesAt + pageSize
	maxHalfSize = 128 << 20
	buffersAt   = codeAt + 2*maxHalfSize
	bufferSize  = 1 << 20

	// Buffers is how many buffers an arena has.
	Buffers = 4200
	// ArenaSize is the size of an arena in bytes.
	ArenaSize = buffersAt + Buffers*bufferSize
)

// TrapSyscall is rt_sigreturn, which any seccomp filter of the program's own must let through.
const TrapSyscall = 15

// GS points at the last page of a thread's buffer. Records lie below that, and one may spill over.
// The rest of the page is scratch space, in slots of a word.
const (
	capacity  = (bufferSize - pageSize) / 8
	scratchAt = 3072
)

type slot int32

// Slots 0 to 15 hold the borrowed register of that number.
const (
	cursorSlot slot = 16 + iota // the offset of the next record from GS; full unless negative
	targetSlot                  // where an indirect jump or a system call leads
	fsBaseSlot                  // the thread's own FS base
	siteSlot                    // the offset in the arena from which the trap was entered
	trapSlots                   // the first of those that hold trapRegisters
)

// trapRegisters are those that a system call overwrites.
var trapRegisters = [...]x86.Reg{x86.RAX, x86.RCX, x86.R11}

// Buffer is where one thread logs.
type Buffer struct {
	GSBase uint64
	words  []uint64
	taken  int // the index of the first word that Take has not returned
}

// Buffer returns the arena's nth buffer, emptied, with room for at most the given number of words.
func (c *Cache) Buffer(n, room int) *Buffer {
	at, room := buffersAt+n*bufferSize, min(room, capacity)
	b := &Buffer{
		GSBase: c.base + uint64(at) + 8*capacity,
		words:  unsafe.Slice((*uint64)(unsafe.Pointer(&c.arena[at])), bufferSize/8),
		taken:  capacity - room,
	}
	b.setCursor(b.taken)
	return b
}

func (b *Buffer) slot(s slot) *uint64 { return &b.words[capacity+scratchAt/8+int(s)] }

// cursor returns the index of the next record. The program could have written anything there.
func (b *Buffer) cursor() int {
	return min(max(capacity+int(int64(*b.slot(cursorSlot))/8), b.taken), capacity+scratchAt/8)
}

func (b *Buffer) setCursor(index int) { *b.slot(cursorSlot) = uint64(8 * (index - capacity)) }

// SetFSBase tells translated code where the thread's FS segment is.
func (b *Buffer) SetFSBase(base uint64) { *b.slot(fsBaseSlot) = base }

// IsFull reports whether the thread needs another buffer to go on.
func (b *Buffer) IsFull() bool { return int64(*b.slot(cursorSlot)) >= 0 }

// Take returns the records that were completed since the last call.
func (b *Buffer) Take() []uint64 {
	records := b.words[b.taken:b.cursor()]
	b.taken += len(records)
	return records
}
