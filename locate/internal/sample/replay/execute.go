package replay

import (
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
)

// execute applies all that the current instruction does but pass control on.
func (m *machine) execute() {
	m.current = dataflow.Step{Instruction: m.in.flow}
	ops := m.in.ops
	for i := range ops {
		m.perform(&ops[i])
	}
	m.path = append(m.path, m.current)
}

func (m *machine) perform(op *lift.Op) {
	switch op.Kind {
	case lift.Move:
		m.set(op.To, m.get(op.A))
	case lift.Extend:
		m.set(op.To, m.get(op.A).signed(op.A.Size))
	case lift.Select:
		m.choose(op)
	case lift.Test:
		holds, doubt := m.holds(op.Condition)
		m.set(op.To, value{bit(holds), doubt})
	case lift.Push:
		m.push(m.get(op.A), op.A.Size)
		m.noteSlot()
	case lift.Pop:
		m.noteSlot()
		m.set(op.To, m.pop(op.To.Size))

	case lift.Add, lift.AddWithCarry, lift.Subtract, lift.SubtractWithBorrow:
		m.addOrSubtract(op)
	case lift.Negate:
		m.set(op.To, m.sum(op, exactly(0), m.get(op.A), 0))
	case lift.Not:
		a := m.get(op.A)
		m.set(op.To, value{^a.bits, a.doubt})
	case lift.And, lift.Or, lift.Xor:
		m.combineBits(op)
	case lift.ShiftLeft, lift.ShiftRight, lift.ShiftRightSigned:
		m.shift(op)
	case lift.RotateLeft, lift.RotateRight:
		m.rotate(op)
	case lift.Multiply, lift.MultiplyWide, lift.MultiplyWideSigned:
		m.multiply(op)
	case lift.Divide, lift.DivideSigned:
		m.divide(op)

	case lift.Forget:
		m.set(op.To, anything)
	case lift.ForgetFlags:
		m.flags.doubt = unknown
	case lift.Touch:
		m.recordAccess(Load)
	case lift.Scan:
		m.record(Unseen, anything, 0)
	case lift.Fill:
		m.fill(m.get(op.A), m.get(op.B))
	case lift.Flush:
		m.recordAccess(Flush)
	case lift.Fence:
		m.record(Fence, anything, 0)
	case lift.ReadTimer:
		time := m.readClock(op.Clock.String())
		m.current.ReadsTimer = true
		m.set(op.To, time)
		m.set(op.Upper, time)
	}
}

// noteSlot gives the current step the top of the stack for its address.
func (m *machine) noteSlot() {
	m.current.Addr = m.registers[x86.RSP].address()
	m.current.IsLocal = true
}

func (m *machine) choose(op *lift.Op) {
	chosen := m.get(op.A)
	other := m.get(op.B)
	holds, doubt := m.holds(op.Condition)
	if doubt != none {
		chosen.doubt = max(chosen.doubt, other.doubt, doubt)
	} else if holds {
		chosen = other
	}
	m.set(op.To, chosen)
}

// holds evaluates a condition. A transaction is taken to succeed.
func (m *machine) holds(condition lift.Condition) (bool, doubt) {
	positive, isOpposite := condition.Positive()
	f := &m.flags
	var holds bool
	switch positive {
	case lift.Overflow:
		holds = f.overflow
	case lift.Below:
		holds = f.carry
	case lift.Equal:
		holds = f.zero
	case lift.NotAbove:
		holds = f.carry || f.zero
	case lift.Negative:
		holds = f.sign
	case lift.Less:
		holds = f.sign != f.overflow
	case lift.NotGreater:
		holds = f.sign != f.overflow || f.zero
	case lift.CountIsZero:
		count := m.registers[x86.RCX]
		return (count.bits == 0) != isOpposite, count.doubt
	case lift.Aborted:
		return isOpposite, none
	default:
		return false, unknown
	}
	return holds != isOpposite, f.doubt
}

// fill notes a write of unknown bytes, and without a size takes it to be of one line.
func (m *machine) fill(addr, size value) {
	if size.doubt != none {
		size = exactly(lineSize)
	}
	m.record(Store, addr, size.bits)
	if addr.doubt == none {
		m.memory.forget(addr.bits, size.bits)
	}
}
