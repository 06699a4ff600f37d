package replay

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/unwind"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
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
	m.in, m.pc = in, in.End()+in.bias
	m.steps++
	if scope := in.place.Scope; scope != nil && scope.IsLoop() && scope.Header == in.Addr {
		m.record(Iteration, anything, 0)
	}
	switch in.Flow {
	case x86.Next:
		m.execute()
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
	switch {
	case m.in.Flow == x86.Jump, m.in.Flow == x86.Call:
		return exactly(m.in.Target + m.in.bias)
	case m.in.HasMem:
		return m.load(m.address(), 8)
	}
	return m.registers[m.in.RM]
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
	m.push(exactly(m.pc))
	return m.goTo(target)
}

func (m *machine) leave() bool {
	target := m.pop()
	if target.doubt != none {
		return false
	}
	if m.pc = target.bits; m.context != nil {
		m.context = m.context.Caller
	}
	m.calls, m.written = m.calls[:max(0, len(m.calls)-1)], 0
	if m.in = m.fetch(m.pc); m.in != nil {
		m.record(Return, anything, 0)
	}
	return true
}

// A callee is what a name tells about a function.
type callee struct {
	clock       string
	clockResult x86.Reg
	fillsMemory bool
}

func (c callee) isOpaque() bool { return c.clock != "" || c.fillsMemory }

// callee describes what the last jump or call reaches.
func (m *machine) callee() callee {
	key := [2]uint64{m.in.Addr + m.in.bias, m.pc}
	known, ok := m.callees[key]
	if ok {
		return known
	}
	name := ""
	if from := m.in.place.Binary; from != nil && m.in.Flow != x86.Return {
		name = from.File.Callee(&m.in.Inst)
	}
	if to := m.space.At(m.pc); name == "" && to.Binary != nil {
		if symbol, ok := to.Binary.File.SymbolAt(to.Addr); ok && symbol.Start == to.Addr {
			name = symbol.Name
		} else if to.Mapping.Path == object.VDSO {
			name = "clock_gettime"
		}
	}
	known.clock, known.clockResult, _ = shape.Clock(name)
	known.fillsMemory = shape.FillsMemory(name)
	m.callees[key] = known
	return known
}

// abandonCall goes on after the innermost call, which cannot be followed or need not be.
func (m *machine) abandonCall() bool {
	if len(m.calls) == 0 || m.in == nil {
		return false
	}
	callee, arguments, last := m.callee(), m.registers, m.calls[len(m.calls)-1]
	m.calls, m.in, m.context, m.pc = m.calls[:len(m.calls)-1], last.in, last.context, last.in.End()+last.in.bias
	for r := range x86.Reg(len(m.registers)) {
		if m.registers[r] = anything; r == x86.RSP || unwind.CalleeSaved.Has(r) {
			m.registers[r] = last.registers[r]
		}
	}
	m.flags.doubt, m.written = unknown, 0
	switch {
	case callee.clock == "":
		if m.pass(&last.registers, last.prepared); callee.fillsMemory {
			m.fill(arguments[x86.RDI], arguments[x86.RDX])
		}
	case callee.clockResult == x86.NoReg:
		time := m.readClock(callee.clock)
		m.registers[x86.RAX], m.registers[x86.RDX] = time, time
	default:
		m.tellTime(callee.clock, arguments[callee.clockResult])
	}
	return true
}

// pass notes work that is not followed, and the pointers that it may write through, as read does.
// A register that was not prepared for the call holds only what is left from before.
func (m *machine) pass(registers *[16]value, prepared x86.RegSet) {
	m.record(Unseen, anything, 0)
	for _, r := range []x86.Reg{x86.RDI, x86.RSI, x86.RDX, x86.RCX} {
		size := exactly(1)
		if r == x86.RSI && prepared.Has(x86.RDX) && registers[x86.RDX].doubt == none {
			size = registers[x86.RDX]
		}
		if prepared.Has(r) && registers[r].doubt == none && m.space.MappingAt(registers[r].bits) != nil {
			m.record(Unseen, registers[r], size.bits)
		}
	}
}

func (m *machine) tellTime(clock string, result value) {
	const timespecSize = 16
	m.store(result, timespecSize, m.readClock(clock))
	m.setRegister(x86.RAX, exactly(0))
}

func (m *machine) systemCall() bool {
	const sigreturn, clone, execve, exit, clockGettime, exitGroup, clone3 = 15, 56, 59, 60, 228, 231, 435
	m.clobber(x86.RCX, x86.R11)
	switch m.registers[x86.RAX] {
	case exactly(sigreturn), exactly(clone), exactly(execve), exactly(exit), exactly(exitGroup), exactly(clone3):
		return false
	case exactly(clockGettime):
		m.tellTime("clock_gettime", m.registers[x86.RSI])
	default:
		m.pass(&m.registers, m.written)
		m.clobber(x86.RAX)
	}
	return true
}

func (m *machine) isTaken() bool {
	holds, doubt := m.flags.holds(m.in.Opcode)
	switch {
	case m.in.IsTransactionBegin():
		return false
	case m.in.IsCountedBranch():
		const loop, jumpIfZero = 0xe2, 0xe3
		if m.in.Opcode != jumpIfZero {
			m.setRegister(x86.RCX, m.registers[x86.RCX].plus(-1))
		}
		count := m.registers[x86.RCX]
		if holds, doubt = (count.bits == 0) == (m.in.Opcode == jumpIfZero), count.doubt; m.in.Opcode < loop {
			doubt = unknown
		}
	}
	if doubt == none {
		return holds
	}
	return m.guess(doubt)
}

// guess decides a branch whose condition is not known. It avoids error exits, keeps the outermost
// loop going, and gives an inner loop one iteration: more might reach addresses that are not used.
func (m *machine) guess(why doubt) (taken bool) {
	scope, pc := m.in.place.Scope, m.in.Addr+m.in.bias
	if m.in.place.Block == nil {
		return false
	}
	graph := scope.Graph
	if isDeadEnd(graph, m.in.End()) != isDeadEnd(graph, m.in.Target) {
		return isDeadEnd(graph, m.in.End())
	}
	m.turns[pc]++
	takenStays, nextStays := scope.Encloses(graph.ScopeAt(m.in.Target)), scope.Encloses(graph.ScopeAt(m.in.End()))
	if takenStays == nextStays {
		// The likely way is usually the straight one. An inner loop is worth entering, if guarded.
		const straightTurns = 4
		entersLoop := graph.ScopeAt(m.in.Target).Parent == scope && graph.ScopeAt(m.in.End()) == scope
		return entersLoop || why == timed && m.turns[pc]%straightTurns == 0
	}
	stay := m.isOutermost(scope)
	if isTestedFirst := m.in.place.Block.Start == scope.Header && m.in.Target != scope.Header && m.in.End() != scope.Header; !stay && isTestedFirst {
		stay = m.turns[pc]%2 == 1
	}
	if why == unknown {
		m.assumed, m.cutShort = m.assumed || stay, m.cutShort || !stay
	}
	return stay == takenStays
}

func (m *machine) isOutermost(loop *controlflow.Scope) bool {
	return loop.Depth == 1 && m.context.Loop() == nil
}

// isDeadEnd recognises a call that never returns, such as of abort.
func isDeadEnd(graph *controlflow.Graph, addr uint64) bool {
	block := graph.BlockAt(addr)
	if block == nil || len(block.Successors) > 0 {
		return false
	}
	last := block.Last().Flow
	return last == x86.Call || last == x86.IndirectCall || last == x86.Halt
}
