package dataflow

import (
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const (
	generalRegisters = 16
	vectorRegisters  = 32
	// timeSize is that of seconds and their fraction, as a clock writes them.
	timeSize = 16
)

// A machine is a processor that holds the origins of values in place of the values.
type machine struct {
	Flow
	isWatched func(addr uint64) bool

	step      *Step
	general   [generalRegisters]origin
	vector    [vectorRegisters]origin
	flags     origin
	temporary origin
	memory    map[uint64]cell

	flagsAreOfConstant bool // they compare with one
	isLedByLink        bool // the step's address comes from a watched line
	lastTested         int  // the number of the latest access that decided a branch
	boundsWalk         int  // the first access of the latest count that limits its own walk, and so is no result
}

func (m *machine) run(step *Step) {
	m.step = step
	if step.Instruction == nil {
		m.skip()
		return
	}
	m.isLedByLink = false
	if step.usesAddress {
		m.point(m.register(step.base), step.Addr)
		m.point(m.register(step.index), step.Addr)
	}
	if step.outline != nil {
		m.approximate(step.outline)
		return
	}
	for i := range step.ops {
		m.perform(&step.ops[i])
	}
	if step.branches {
		m.branch()
	}
	m.use(m.get(step.target))
}

// skip passes over code that was not followed.
func (m *machine) skip() {
	var left origin
	if m.step.ReadsTimer {
		left = m.time()
		m.store(timeSize, left)
	}
	for r := range x86.Reg(generalRegisters) {
		if m.step.Changes.Has(r) {
			m.general[r] = left
		}
	}
	m.flags = origin{}
	clear(m.vector[:])
}

func (m *machine) time() origin {
	read := m.step.Window + 1
	return origin{time: timeOrigin{first: read, last: read}}
}

func (m *machine) perform(op *lift.Op) {
	switch op.Kind {
	case lift.Move, lift.Extend, lift.Not:
		m.set(op.To, m.get(op.A))
	case lift.Select:
		m.decide(false)
		m.set(op.To, either(m.get(op.A), m.get(op.B)))
	case lift.Test:
		m.decide(true)
		m.set(op.To, origin{})
	case lift.Push:
		m.store(lift.WordSize, m.pushed(op.A))
	case lift.Pop:
		m.set(op.To, m.load(lift.WordSize))
	case lift.Forget:
		m.set(op.To, origin{})
	case lift.ForgetFlags:
		m.flags = origin{}
	case lift.Touch:
		m.prefetch()
	case lift.ReadTimer:
		m.set(op.To, m.time())
		m.set(op.Upper, m.time())
	case lift.Scan, lift.Fill, lift.Flush, lift.Fence:
	default:
		m.calculate(op)
	}
}

func (m *machine) prefetch() {
	access := m.accessOf(m.load(1))
	if access != nil && m.usesWatchedLine() {
		access.isPrefetch = true
	}
}

// pushed leaves out memory, since the step has only the address of the slot.
func (m *machine) pushed(o lift.Operand) origin {
	if o.Place == lift.Memory {
		return origin{}
	}
	return m.get(o)
}

func (m *machine) calculate(op *lift.Op) {
	if op.Kind == lift.AddWithCarry || op.Kind == lift.SubtractWithBorrow {
		m.decide(true)
	}
	a := m.get(op.A)
	b := m.get(op.B)
	if op.Kind == lift.Subtract && m.areOfTwoPasses(a.load, b.load) {
		m.Differences++
	}
	var result origin
	switch {
	case cancels(op):
	case op.To.Place == lift.Nowhere:
		result = m.compare(a, b)
	default:
		result = m.combine(a, b)
	}
	if op.Kind == lift.Add && op.B.Place == lift.Constant {
		result = m.increased(result)
	}
	m.set(op.To, result)
	m.set(op.Upper, result)
	if op.Flags != lift.KeepsFlags {
		m.flags = result
		m.flagsAreOfConstant = op.B.Place == lift.Constant
	}
}

func (m *machine) areOfTwoPasses(a, b loadOrigin) bool {
	return a.isMerged && b.isMerged && m.Accesses[a.number-1].Window != m.Accesses[b.number-1].Window
}

// cancels recognises a result that does not depend on the operands.
func cancels(op *lift.Op) bool {
	isInverse := op.Kind == lift.Xor || op.Kind == lift.Subtract || op.Kind == lift.SubtractWithBorrow
	return isInverse && op.A == op.B
}

// compare returns the origin of flags. They hold one load, so of two the other is noted at once.
func (m *machine) compare(a, b origin) origin {
	if a.load != b.load && a.load.number != 0 && b.load.number != 0 {
		m.use(a)
		m.use(b)
	}
	result := either(a, b)
	if a.time.last != 0 && b.time.last != 0 && result.time.isMerged {
		m.timing(result.time.last - 1).isRanked = true
	}
	return result
}

func (m *machine) register(r x86.Reg) origin {
	if r >= generalRegisters {
		return origin{}
	}
	return m.general[r]
}

func (m *machine) get(o lift.Operand) origin {
	switch o.Place {
	case lift.Register, lift.HighByte:
		return m.register(o.Reg)
	case lift.Memory:
		if m.step.ReadsTimer {
			return m.time()
		}
		return m.load(o.Size)
	case lift.Address:
		return m.increased(m.combine(m.register(m.step.base), m.register(m.step.index)))
	case lift.Temporary:
		return m.temporary
	}
	return origin{}
}

// set takes a part of a register for the whole, since compilers do not go on to use the rest.
func (m *machine) set(o lift.Operand, value origin) {
	switch o.Place {
	case lift.Register, lift.HighByte:
		m.general[o.Reg%generalRegisters] = value
	case lift.Memory:
		m.store(o.Size, value)
	case lift.Temporary:
		m.temporary = value
	}
}

// approximate takes each output of an instruction to depend on all its inputs.
func (m *machine) approximate(o *outline) {
	var result origin
	merge := m.combine
	if o.onlyCompares {
		merge = m.compare
	}
	for _, input := range o.inputs {
		result = merge(result, m.get(input))
	}
	for _, r := range o.vectorInputs {
		result = merge(result, m.vector[r%vectorRegisters])
	}
	for _, output := range o.outputs {
		m.set(output, result)
	}
	if o.vectorOutput != x86.NoReg {
		m.vector[o.vectorOutput%vectorRegisters] = result
	}
	if o.setsFlags {
		m.flags = result
		m.flagsAreOfConstant = false
	}
	if len(o.outputs) == 0 && o.vectorOutput == x86.NoReg && !o.setsFlags { // it goes where nothing follows it
		m.use(result)
	}
}
