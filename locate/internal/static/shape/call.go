package shape

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// A detour is a call that leads to no flush. It may still hold the timer, the reload, or the
// store that makes a flush innocent, so it is followed for a while.
const (
	maxDetourSize  = 8 << 10 // of a function, in bytes
	maxDetourSteps = 4000
	maxSetUpSize   = 1 << 10
	maxSetUpSteps  = 10_000
	maxCallDepth   = 16
)

// call applies a call, or a jump that ends its function. It returns nil if control never returns.
func (w *walker) call(in *x86.Inst, s *state) *state {
	callee := w.calleeOf(in, s)
	arguments := w.abi.Arguments
	if callee.name != "" && callee.name == w.abi.System.Function {
		callee.clock = clockOfSystemCall(&w.abi.System, w.argument(s, 0))
		arguments = arguments[1:]
	}
	switch {
	case callee.clock != nil:
		w.callClock(in, s, callee.clock, arguments)
	case callee.graph != nil && !abi.FillsMemory(callee.name) && w.shouldFollow(callee.graph):
		return w.follow(in, s, callee.graph)
	default:
		w.skip(in, s, callee)
	}
	return s
}

func (w *walker) argument(s *state, index int) value {
	return s.registers[w.abi.Arguments[index]].value
}

func (w *walker) shouldFollow(graph *controlflow.Graph) bool {
	for f := w.frame; f != nil; f = f.caller {
		if f.graph == graph {
			return false
		}
	}
	if w.frame.depth == maxCallDepth {
		return false
	}
	if w.judge.leadsToProbe[graph] {
		return true
	}
	hasTime := w.spent < maxSteps/2 && (w.detourEnd == 0 || w.spent < w.detourEnd)
	return hasTime && w.isWorthDetour(w, graph)
}

// A detourRule says whether a walk enters a function that leads to no flush or timer.
type detourRule func(*walker, *controlflow.Graph) bool

// mayMatter takes in the callees of loops, and early in a walk those that may set a loop up.
func (w *walker) mayMatter(graph *controlflow.Graph) bool {
	size := w.judge.orderOf(graph).size
	return w.loop.depth > 0 && size <= maxDetourSize || w.spent < maxSetUpSteps && size <= maxSetUpSize
}

func (w *walker) follow(in *x86.Inst, s *state, graph *controlflow.Graph) *state {
	if w.detourEnd == 0 && !w.judge.leadsToProbe[graph] {
		w.detourEnd = w.spent + maxDetourSteps
		defer func() { w.detourEnd = 0 }()
	}
	before := s.registers
	stack := before[x86.RSP]
	if in.Stack == x86.Write {
		s.registers[x86.RSP].offset -= lift.WordSize
	}
	w.followed[graph] = true
	caller := w.frame
	w.frame = &frame{graph: graph, caller: caller, from: caller.graph.ScopeAt(in.Addr), depth: caller.depth + 1}
	s = w.function(s)
	w.frame = caller
	if s == nil {
		return nil
	}
	for r := range x86.Reg(registerCount) {
		if w.abi.Survives(r) {
			s.registers[r] = before[r] // the walk may have lost track of where the callee kept it
		}
	}
	s.memory = slices.DeleteFunc(s.memory, func(held slot) bool {
		address := w.addressAt(held.at)
		return address.offset < stack.offset && address.terms == stack.terms
	})
	return s
}

// skip applies a call whose code is out of sight or not worth following.
func (w *walker) skip(in *x86.Inst, s *state, callee callee) {
	w.record(unseenWork, in, value{})
	fills := abi.FillsMemory(callee.name)
	switch {
	case abi.ReadsInput(callee.name):
		w.recordFill(in, w.argument(s, 1), w.argument(s, 2))
	case fills && strings.HasPrefix(callee.name, "runtime.mem"):
		w.recordFill(in, s.registers[abi.GoFirstArgument].value, w.anything())
	case fills, callee.isNamelessStub:
		w.recordFill(in, w.argument(s, 0), w.argument(s, 2))
	}
	for _, r := range w.abi.Arguments[:abi.PointerArguments] {
		if argument := s.registers[r].value; argument.isAt(stackBase) {
			content := w.anything()
			content.only().source = argument
			w.write(s, argument, content.cell())
		}
	}
	// A compiler that sees the callee leaves values in the registers that it knows to be spared.
	w.clobber(s, w.abi.Results[0])
	if callee.graph == nil {
		w.clobberAsCallee(s)
	}
}

func (w *walker) recordFill(in *x86.Inst, address, size value) {
	const assumedSize = 4 * lineSize
	e := w.record(store, in, address)
	e.size = assumedSize
	if size.isConstant() && size.offset > 0 {
		e.size = size.offset
	}
}

// A callee is what a call reaches, as far as that is known.
type callee struct {
	name  string
	graph *controlflow.Graph
	clock *abi.Clock
	// isNamelessStub marks a function that a static program picks for its processor at start-up,
	// which is how the C library provides memcpy and its like.
	isNamelessStub bool
}

func (w *walker) calleeOf(in *x86.Inst, s *state) callee {
	if in.Flow != x86.IndirectCall && in.Flow != x86.IndirectJump {
		return w.judge.calleeAt(in.Target)
	}
	var target value
	if operand := lift.TargetOf(in); operand.Place == lift.Memory {
		notePointers(in, s)
		target = w.read(s, w.addressOf(in, s)).value
	} else {
		target = s.registers[operand.Reg].value
	}
	if addr, ok := target.inImage(); ok {
		return w.judge.calleeAt(addr)
	}
	if pointer := target.only(); pointer != nil && pointer.kind == loaded {
		if slot, ok := pointer.source.inImage(); ok {
			return w.judge.calleeThrough(slot)
		}
	}
	return callee{}
}

func (j *Judge) calleeAt(addr uint64) callee {
	found, ok := j.callees[addr]
	if ok || j.program == nil {
		return found
	}
	if slot, isStub := j.stubAt(addr); isStub {
		found = j.calleeThrough(slot)
		found.isNamelessStub = found.name == "" && found.graph == nil
	} else {
		found.name = j.program.File.Callee(&x86.Inst{Target: addr})
		found.clock = j.program.File.Clock(found.name)
		if graph := j.program.GraphAt(addr); found.clock == nil && graph != nil && graph.Root.Header == addr {
			found.graph = graph
			found.clock = clockIn(graph)
		}
	}
	j.callees[addr] = found
	return found
}

// isErrorPath reports whether a branch out of a function leads to code that the compiler set
// aside, and that never comes back.
func (j *Judge) isErrorPath(addr uint64) bool {
	target := j.calleeAt(addr)
	if target.graph == nil {
		return target.name == ""
	}
	o := j.orderOf(target.graph)
	return o.doomed[o.headers[target.graph.Root]]
}

// stubAt knows a linker's stub by its code, since a file need not have sections.
func (j *Judge) stubAt(addr uint64) (slot uint64, ok bool) {
	code := j.program.File.Read(addr, x86.MaxLen)
	if rest, marked := bytes.CutPrefix(code, []byte(x86.Endbr64)); marked {
		code = rest
		addr += uint64(len(x86.Endbr64))
	}
	in, err := x86.Decode(code, addr)
	return uint64(in.Mem.Disp), err == nil && in.Flow == x86.IndirectJump && in.Mem.Base == x86.RIP
}

// calleeThrough resolves a call through a pointer that the file or its loader fills in.
func (j *Judge) calleeThrough(slot uint64) callee {
	if j.program == nil {
		return callee{}
	}
	if addr, ok := j.pointers()[slot]; ok {
		next, isStub := j.stubAt(addr)
		if !isStub {
			return j.calleeAt(addr)
		}
		slot = next // and no further, since stubs could lead to each other without end
	}
	name := j.program.File.Imports()[slot]
	return callee{name: name, clock: j.program.File.Clock(name)}
}

// linkedAddress resolves the load through which a library reaches one of its own exports.
func (j *Judge) linkedAddress(in *x86.Inst) (addr uint64, ok bool) {
	if j.program == nil || in.Mem.Base != x86.RIP {
		return 0, false
	}
	if name, isSlot := j.program.File.Imports()[uint64(in.Mem.Disp)]; isSlot {
		addr, ok = j.exported()[name]
	}
	return addr, ok
}
