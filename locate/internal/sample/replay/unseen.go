package replay

import (
	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
)

// A callee is what a name tells about a function.
type callee struct {
	clock       *abi.Clock
	fillsMemory bool
}

func (c callee) isOpaque() bool { return c.clock != nil || c.fillsMemory }

// callee describes what the last jump or call reaches.
func (m *machine) callee() callee {
	key := [2]uint64{m.in.pc(), m.pc}
	known, ok := m.callees[key]
	if !ok {
		name := m.calleeName()
		known = callee{m.in.place.File().Clock(name), abi.FillsMemory(name)}
		m.callees[key] = known
	}
	return known
}

func (m *machine) calleeName() string {
	if from := m.in.place.File(); from != nil && m.in.Flow != x86.Return {
		if name := from.Callee(&m.in.Inst); name != "" {
			return name
		}
	}
	to := m.space.At(m.pc)
	if to.Binary == nil {
		return ""
	}
	if symbol, ok := to.Binary.File.SymbolAt(to.Addr); ok && symbol.Start == to.Addr {
		return symbol.Name
	}
	if to.Mapping.Path == object.VDSO {
		return abi.ClockGettime.Name
	}
	return ""
}

// abandonCall goes on after the innermost call, which cannot be followed or need not be. It
// reports whether there was one.
func (m *machine) abandonCall() bool {
	if len(m.calls) == 0 || m.in == nil {
		return false
	}
	callee := m.callee()
	atEntry := m.registers
	argument := func(index int) value { return atEntry[m.abi.Arguments[index]] }

	last := m.calls[len(m.calls)-1]
	m.calls = m.calls[:len(m.calls)-1]
	m.returnFrom(&last)
	switch {
	case callee.clock == nil:
		m.pass(&last.registers, last.prepared, m.abi.Arguments)
		if callee.fillsMemory {
			m.fill(argument(0), argument(2))
		}
	case callee.clock.Size == 0:
		time := m.readClock(callee.clock.Name)
		for _, r := range m.abi.Results {
			m.registers[r] = time
		}
		m.path = append(m.path, dataflow.Step{Changes: x86.SetOf(m.abi.Results...), ReadsTimer: true})
	default:
		m.tellTime(callee.clock, argument(callee.clock.Argument), m.abi.Results[0])
	}
	return true
}

// returnFrom leaves known only what the ABI promises after a call.
func (m *machine) returnFrom(c *call) {
	m.in = c.in
	m.pc = c.in.nextPC()
	m.context = c.context
	m.flags.doubt = unknown
	m.written = 0
	m.path = append(m.path, dataflow.Step{Changes: ^m.abi.Preserved})
	for r := range x86.Reg(len(m.registers)) {
		m.registers[r] = anything
		if m.abi.Survives(r) {
			m.registers[r] = c.registers[r]
		}
	}
}

// pass notes work that is not followed, and the pointers that it may write through, as read does.
// A register that was not prepared for the call holds only what is left from before.
func (m *machine) pass(registers *[16]value, prepared x86.RegSet, arguments []x86.Reg) {
	const buffer, bufferSize = 1, 2 // among the arguments of read and its like
	isKnown := func(r x86.Reg) bool { return prepared.Has(r) && registers[r].doubt == none }
	m.record(Unseen, anything, 0)
	for i, r := range arguments[:abi.PointerArguments] {
		size := uint64(1)
		if i == buffer && isKnown(arguments[bufferSize]) {
			size = registers[arguments[bufferSize]].bits
		}
		if isKnown(r) && m.space.MappingAt(registers[r].bits) != nil {
			m.record(Unseen, registers[r], size)
		}
	}
}

// tellTime applies a clock that writes the time, and returns 0.
func (m *machine) tellTime(clock *abi.Clock, place value, result x86.Reg) {
	m.store(place, uint16(clock.Size), m.readClock(clock.Name))
	m.path = append(m.path, dataflow.Step{Addr: place.address(), IsLocal: true, ReadsTimer: true})
	m.setRegister(result, exactly(0))
}

// systemCall reports whether control comes back.
func (m *machine) systemCall() bool {
	system := &m.abi.System
	var call abi.SystemCall
	if number := m.registers[system.Number]; number.doubt == none {
		call = system.Calls[number.bits]
	}
	switch {
	case call.Diverts:
		return false
	case call.Clock != nil:
		m.tellTime(call.Clock, m.registers[system.Arguments[call.Clock.Argument]], system.Result)
	default:
		m.pass(&m.registers, m.written, system.Arguments)
		m.setRegister(system.Result, anything)
	}
	return true
}
