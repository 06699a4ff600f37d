package replay

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const (
	maxCallDepth = 64
	// maxDetour is how long a call is followed without a flush or a timer read, before it is stepped over.
	maxDetour = 5000
)

// A call holds what is needed to go on as if it had returned.
type call struct {
	in        *instruction
	context   *Context
	registers [16]value
	prepared  x86.RegSet
	step      int
}

// step runs one instruction, and reports whether it is known where control goes.
func (m *machine) step() bool {
	in := m.fetch(m.pc)
	if in == nil || in.place.IsRuntime || len(m.calls) > maxCallDepth {
		return false
	}
	if m.steps-m.lastProbe > maxDetour {
		detour := slices.IndexFunc(m.calls, func(c call) bool { return c.step > m.lastProbe })
		if detour >= 0 && m.steps-m.calls[detour].step > maxDetour {
			m.calls = m.calls[:detour+1]
			return false
		}
	}
	m.in = in
	m.pc = in.nextPC()
	m.steps++
	if scope := in.place.Scope; scope != nil && scope.IsLoop() && scope.Header == in.Addr {
		m.record(Iteration, anything, 0)
	}
	m.execute()
	switch in.Flow {
	case x86.Next:
	case x86.Branch:
		if m.isTaken() {
			m.pc = in.Target + in.bias
		}
	case x86.Jump, x86.IndirectJump:
		return m.goTo(m.target())
	case x86.Call, x86.IndirectCall:
		return m.call()
	case x86.Return:
		return m.leave()
	case x86.Syscall:
		return m.systemCall()
	default:
		return false
	}
	return true
}

func (m *machine) target() value {
	if m.in.Flow == x86.Jump || m.in.Flow == x86.Call {
		return exactly(m.in.Target + m.in.bias)
	}
	operand := lift.TargetOf(&m.in.Inst)
	if operand.Place == lift.Memory {
		return m.load(m.address(), operand.Size) // which is no use of data, and so no event
	}
	return m.get(operand)
}

// goTo names a clock as soon as it is reached, since one in Go or Rust is no runtime library.
func (m *machine) goTo(target value) bool {
	m.pc = target.bits
	if target.doubt != none {
		m.pc = 0
	}
	isEntry := m.in.Flow != x86.Jump || m.in.place.Scope == nil || m.in.place.Scope.Graph.BlockAt(m.in.Target) == nil
	if isEntry && len(m.calls) > 0 && m.callee().isOpaque() {
		return false
	}
	return target.doubt == none
}

func (m *machine) call() bool {
	target := m.target()
	m.calls = append(m.calls, call{m.in, m.context, m.registers, m.written, m.steps})
	m.record(Call, target, 0)
	m.context = &Context{m.space.Before(m.pc), m.context}
	m.push(exactly(m.pc), lift.WordSize)
	return m.goTo(target)
}

func (m *machine) leave() bool {
	target := m.pop(lift.WordSize)
	if target.doubt != none {
		return false
	}
	m.pc = target.bits
	if m.context != nil {
		m.context = m.context.Caller
	}
	m.calls = m.calls[:max(0, len(m.calls)-1)]
	m.written = 0
	m.in = m.fetch(m.pc)
	if m.in != nil {
		m.record(Return, anything, 0)
	}
	return true
}
