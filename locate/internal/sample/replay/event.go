package replay

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

const lineSize = 64

// Kind is the type of an Event.
type Kind uint8

// The kinds.
const (
	Load Kind = iota
	Store
	Flush
	Timer
	Fence
	Iteration // a loop's header is reached
	Call
	Return
	// Unseen is work that was not followed, such as a system call. With an address, it may write there.
	Unseen
)

// Event is something that the thread would do.
type Event struct {
	At         Context
	Step       int // in instructions from the sample
	Progress   int // how much of the path lies before it
	Addr, Size uint64
	Clock      string // the name of a Timer

	Kind    Kind
	HasAddr bool
	IsLocal bool // the access is to a variable of the function or of the thread
	Assumed bool // as in Replay, by the time of the event
}

// Context is an instruction and the calls that lead to it.
type Context struct {
	*space.Place
	Caller *Context
}

// Loop returns the innermost loop around the instruction, in its own function or a caller, or nil.
func (c *Context) Loop() *controlflow.Scope {
	for ; c != nil; c = c.Caller {
		if c.Scope != nil && c.Scope.IsLoop() && !c.IsRuntime {
			return c.Scope
		}
	}
	return nil
}

func (m *machine) record(kind Kind, addr value, size uint64) *Event {
	e := Event{Kind: kind, Step: m.steps, Progress: len(m.path), At: Context{m.in.place, m.context}, Size: size, Assumed: m.assumed}
	if addr.doubt == none {
		e.Addr, e.HasAddr = addr.bits, true
	}
	if kind <= Flush { // what a register was set for is done
		m.written &^= addressRegisters(&m.in.Mem)
	}
	switch kind {
	case Load, Store:
		e.IsLocal = m.isLocal(e.Addr)
		m.current.Addr = e.Addr
		m.current.IsLocal = e.IsLocal
		if kind == Load && m.timers > 0 && m.flushes == 0 && !e.IsLocal {
			m.loaded[e.Addr/lineSize] = true
		}
	case Flush:
		m.lastProbe = m.steps
		m.timers = 0
		m.flushes++
		m.flushed[e.Addr/lineSize] = true
	case Timer:
		m.lastProbe = m.steps
		m.timers++
	}
	if len(m.events) == cap(m.events) { // append would grow it in many small steps
		m.events = slices.Grow(m.events, max(1024, 3*len(m.events)))
	}
	m.events = append(m.events, e)
	return &m.events[len(m.events)-1]
}

func addressRegisters(operand *x86.Memory) x86.RegSet {
	return x86.RegSet(0).With(operand.Base).With(operand.Index)
}

// isLocal reports whether the current access is to a variable of the function or of the thread.
func (m *machine) isLocal(addr uint64) bool {
	const frameSize = 256 // which takes in a variable whose address is passed on
	operand := &m.in.Mem
	frameStart := m.registers[x86.RSP].bits - m.abi.RedZone
	isByFrame := operand.Base == x86.RSP || operand.Base == x86.RBP && operand.Disp < 0
	return operand.Segment != 0 || addr-frameStart < m.abi.RedZone+frameSize || isByFrame && operand.Index == x86.NoReg
}

// readClock returns the time.
func (m *machine) readClock(name string) value {
	m.record(Timer, anything, 0).Clock = name
	return value{doubt: timed}
}
