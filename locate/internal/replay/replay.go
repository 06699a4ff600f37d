// Package replay works out what a sampled thread was about to do.
//
// Almost no sample falls on a flush, and by the time of the sample the flush's operand may be in no
// register. But the registers and the stack of any sample in a loop decide the iterations that
// follow. So a replay interprets the code forward from the sample, on its own copy of the state,
// and lists the flushes, timer reads and accesses that it meets. The process is not touched.
//
// Only the integer instructions that compilers use for addresses and counters are modelled. The
// rest, and whatever cannot be read, give unknown values, which never pass for addresses.
package replay

import (
	"github.com/pinspot/pinspot/locate/internal/flow"
	"github.com/pinspot/pinspot/locate/internal/space"
	"github.com/pinspot/pinspot/locate/internal/x86"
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
	// Unseen is work that was not followed, such as a system call. A call to an unknown place has the
	// address in its first argument, which it may write to.
	Unseen
)

// Event is something that the thread would do.
type Event struct {
	Kind Kind
	Step int // in instructions from the sample
	At   Context

	Addr, Size uint64
	HasAddr    bool
	IsLocal    bool // the access is to the stack or to a thread's own variable
	// Assumed means that the replay came here by staying in a loop that may have ended.
	Assumed bool
	Clock   string // the name of a Timer
	// Since is the number, from 1, of the Timer event that is subtracted from this one, or 0.
	Since int
}

// Context is an instruction and the calls that lead to it.
type Context struct {
	*space.Place
	Caller *Context
}

// Loop returns the innermost loop around the instruction, in its own function or a caller, or nil.
func (c *Context) Loop() *flow.Scope {
	for ; c != nil; c = c.Caller {
		if c.Scope != nil && c.Scope.IsLoop() {
			return c.Scope
		}
	}
	return nil
}

// Limits bound a replay, all but Rounds in instructions.
type Limits struct {
	Total   int
	Quiet   int // without a flush
	Assumed int // after the first assumption
	Rounds  int // flushes of each line
}

// Run replays a sample, and also returns how many instructions it followed.
func Run(s *space.Space, stack *space.Stack, limits Limits) (events []Event, steps int) {
	m := newMachine(s, stack)
	if m == nil {
		return nil, 0
	}
	m.recallFlushes(stack.Frames[0])
	for end := limits.Total; m.steps < end && m.steps-m.lastFlush < limits.Quiet && !m.hasRepeated(limits) && (m.step() || m.abandonCall()); {
		if m.assumed {
			end = min(end, m.steps+limits.Assumed)
		}
	}
	return m.events, m.steps
}

func (m *machine) hasRepeated(limits Limits) bool {
	const spare = 4 // so that a few lines get more rounds
	return m.flushes > limits.Rounds*(len(m.flushed)+spare)
}

// A machine is a processor that may not know its values.
type machine struct {
	space   *space.Space
	memory  memory
	code    map[uint64]*instruction
	callees map[[2]uint64]callee // by where a jump or call is, and where it led

	pc        uint64
	registers [16]value
	written   x86.RegSet
	flags     flags

	context *Context // of the innermost call
	calls   []call   // those made since the sample
	in      *instruction

	events    []Event
	steps     int
	lastFlush int
	lastProbe int // the step of the last flush or timer read
	assumed   bool
	flushes   int
	flushed   map[uint64]bool // by line
	turns     map[uint64]int  // how often each branch was guessed
}

// newMachine starts from the first frame that is not in a runtime library, as if that had returned.
func newMachine(s *space.Space, stack *space.Stack) *machine {
	frames := stack.Frames
	for len(frames) > 0 && frames[0].IsRuntime {
		frames = frames[1:]
	}
	if len(frames) == 0 || !frames[0].Registers.Known.Has(x86.RSP) {
		return nil
	}
	m := &machine{
		space: s, memory: newMemory(s, stack), code: map[uint64]*instruction{}, turns: map[uint64]int{},
		flushed: map[uint64]bool{}, callees: map[[2]uint64]callee{},
		pc: frames[0].Registers.PC, flags: flags{doubt: unknown},
	}
	for r, bits := range frames[0].Registers.General {
		if m.registers[r] = anything; frames[0].Registers.Known.Has(x86.Reg(r)) {
			m.registers[r] = exactly(bits)
		}
	}
	if registers := &frames[0].Registers; registers.Flags != 0 {
		m.flags = flagsOf(registers.Flags) // one of which is always set
	}
	for i := len(frames) - 1; i > 0; i-- {
		m.context = &Context{frames[i].Place, m.context}
	}
	return m
}

func (m *machine) record(kind Kind, addr value, size uint64) *Event {
	const stackReach = 1 << 20
	e := Event{Kind: kind, Step: m.steps, At: Context{m.in.place, m.context}, Size: size, Assumed: m.assumed}
	if addr.doubt == none {
		e.Addr, e.HasAddr = addr.bits, true
	}
	base := m.in.Mem.Base
	e.IsLocal = m.in.Mem.Segment != 0 || base == x86.RSP || e.HasAddr && e.Addr-m.registers[x86.RSP].bits+redZone < stackReach && base == x86.RBP
	switch kind {
	case Flush:
		m.lastFlush, m.lastProbe, m.flushes, m.flushed[e.Addr/lineSize] = m.steps, m.steps, m.flushes+1, true
	case Timer:
		m.lastProbe = m.steps
	}
	m.events = append(m.events, e)
	return &m.events[len(m.events)-1]
}

// readClock returns the time.
func (m *machine) readClock(name string) value {
	m.record(Timer, anything, 0).Clock = name
	return value{doubt: doubt(len(m.events))}
}

// recallFlushes lists the flushes just before the sample whose operands are still in their
// registers. Where memory cannot be read, they may be all that can be known.
func (m *machine) recallFlushes(sampled space.Frame) {
	if sampled.IsRuntime || sampled.Block == nil {
		return
	}
	var before []uint64
	for in := range sampled.Block.Instructions() {
		if in.Addr < sampled.Addr {
			before = append(before, m.pc-(sampled.Addr-in.Addr))
		}
	}
	const maxLookBack = 32
	scratch := &machine{flushed: map[uint64]bool{}}
	for i := len(before) - 1; i >= max(0, len(before)-maxLookBack); i-- {
		if m.in = m.fetch(before[i]); m.in == nil || m.in.Flow != x86.Next {
			return
		}
		if operand := m.in.Mem; m.in.Class == x86.Flush && !scratch.written.Has(operand.Base) && !scratch.written.Has(operand.Index) {
			m.record(Flush, m.address(), 1).Step = i - len(before)
		}
		scratch.in = m.in
		scratch.execute()
	}
}
