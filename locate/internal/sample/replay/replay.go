// Package replay works out what a sampled thread was about to do.
//
// Almost no sample falls on a flush, and by the time of the sample the flush's operand may be in no
// register. But the registers and the stack of any sample in a loop decide the iterations that
// follow. So a replay interprets the code forward from the sample, on its own copy of the state,
// and lists the flushes, timer reads and accesses that it meets. The process is not touched.
//
// What package lift leaves undescribed, and whatever cannot be read, gives unknown values, which
// never pass for addresses.
package replay

import (
	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// Limits bound a replay.
type Limits struct {
	// In instructions: in all, without a flush or a timer read, and after the first assumption.
	Total, Quiet, Assumed int

	Rounds int // flushes of each line
	Lines  int // that are flushed
	Timers int // reads without a flush, and then until each loaded line could have had its Rounds
}

// Replay is what a thread would have done next.
type Replay struct {
	Events []Event
	Steps  int
	// Path is each instruction, and each call that was not followed.
	Path []dataflow.Step
	// Repeated means that it went through Limits.Rounds over its flushed lines, and knew them all.
	Repeated bool
	// Assumed means that it stayed in a loop without knowing whether that loop went on.
	Assumed bool
}

// Run replays a sample. It may reuse the memory of the earlier events.
func (r *Replay) Run(s *space.Space, stack *space.Stack, limits Limits) {
	*r = Replay{Events: r.Events[:0], Path: r.Path[:0]}
	m := newMachine(s, stack)
	if m == nil {
		return
	}
	m.events = r.Events
	m.path = r.Path
	m.recallFlushes(stack.Frames[0])
	for end := limits.Total; m.steps < end && !m.hasSeenEnough(&limits); {
		goesOn := m.step()
		if !goesOn {
			goesOn = m.abandonCall()
		}
		if !goesOn {
			break
		}
		if m.assumed {
			end = min(end, m.steps+limits.Assumed)
		}
	}
	knewAll := !m.assumed && !m.cutShort && !m.flushed[0]
	*r = Replay{Events: m.events, Steps: m.steps, Path: m.path, Repeated: knewAll && m.hasRepeated(&limits), Assumed: m.assumed}
}

func (m *machine) hasSeenEnough(limits *Limits) bool {
	return m.steps-m.lastProbe > limits.Quiet || m.timers > max(limits.Timers, 2*limits.Rounds*len(m.loaded)) ||
		len(m.flushed) > limits.Lines || m.hasRepeated(limits)
}

func (m *machine) hasRepeated(limits *Limits) bool {
	const spare = 4 // so that a few lines get more rounds
	return m.flushes > limits.Rounds*(len(m.flushed)+spare)
}

// A machine is a processor that may not know its values.
type machine struct {
	space   *space.Space
	abi     *abi.ABI
	memory  memory
	code    map[uint64]*instruction
	lifted  lift.Ops             // room in which to lift an instruction
	callees map[[2]uint64]callee // by where a jump or call is, and where it led

	pc        uint64
	registers [16]value
	written   x86.RegSet // since the last return, and not yet used as an address
	flags     flags
	temporary value

	context *Context // of the innermost call
	calls   []call   // those made since the sample
	in      *instruction

	events    []Event
	path      []dataflow.Step
	current   dataflow.Step // the instruction that is yet to join the path
	steps     int
	lastProbe int // the step of the last flush or timer read
	flushes   int
	timers    int             // since the last flush
	flushed   map[uint64]bool // by line, with 0 for those that are not known
	loaded    map[uint64]bool // by line, since the first timer read

	turns    map[uint64]int // how often each branch was guessed
	assumed  bool
	cutShort bool // it left a loop that may have gone on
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
	registers := &frames[0].Registers
	conventions := frames[0].File().ABI()
	m := &machine{
		space:   s,
		abi:     conventions,
		memory:  newMemory(s, stack, conventions.RedZone),
		code:    map[uint64]*instruction{},
		callees: map[[2]uint64]callee{},
		pc:      registers.PC,
		flags:   flags{doubt: unknown},
		flushed: map[uint64]bool{},
		loaded:  map[uint64]bool{},
		turns:   map[uint64]int{},
	}
	for r, bits := range registers.General {
		m.registers[r] = anything
		if registers.Known.Has(x86.Reg(r)) {
			m.registers[r] = exactly(bits)
		}
	}
	if registers.Flags != 0 {
		m.flags = flagsOf(registers.Flags) // one of which is always set
	}
	for i := len(frames) - 1; i > 0; i-- {
		m.context = &Context{frames[i].Place, m.context}
	}
	return m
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
	var overwritten x86.RegSet
	for i := len(before) - 1; i >= max(0, len(before)-maxLookBack); i-- {
		m.in = m.fetch(before[i])
		if m.in == nil || m.in.Flow != x86.Next {
			return
		}
		if m.in.Flushes() && overwritten&addressRegisters(&m.in.Mem) == 0 {
			e := m.record(Flush, m.address(), 1)
			e.Step = i - len(before)
		}
		overwritten |= m.in.ops.Written()
	}
}
