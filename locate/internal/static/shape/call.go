package shape

import (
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
	target := w.targetOf(in, s)
	callee := w.judge.calleeOf(target)
	if callee.name == abi.GoCallsC {
		callee = w.judge.calleeOf(s.registers[abi.GoFirstArgument])
		s.registers[w.abi.Arguments[0]] = s.registers[abi.GoSecondArgument]
	}
	arguments := w.abi.Arguments
	if callee.name != "" && callee.name == w.abi.System.Function {
		callee.clock = clockOfSystemCall(&w.abi.System, w.argument(s, 0))
		arguments = arguments[1:]
	}
	switch {
	case callee.isBookkeeping:
	case callee.name == abi.GoTopOfStack:
		s.registers[w.abi.Results[0]] = cell{} // the walk has one stack, which never moves
	case callee.clock != nil:
		w.callClock(in, s, callee.clock, arguments)
	case callee.graph != nil && w.judge.isDeadEnd(callee.graph):
		// Such a call may be what makes a cycle seem irreducible, and every way into that leads through its header.
		if w.loop.scope == nil || !w.loop.scope.Irreducible {
			return nil
		}
		w.skip(in, s, callee)
	case callee.graph != nil && !abi.FillsMemory(callee.name) && !abi.Idles(callee.name) && w.shouldFollow(callee.graph):
		w.record(s, fetch, in, target.value)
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
	isGo := w.judge.orderOf(graph).isGo // whose functions keep no register, and return results in most
	for r := range x86.Reg(registerCount) {
		if r == x86.RSP || w.abi.Survives(r) && !isGo {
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
	w.record(s, unseenWork, in, value{}).isIdle = abi.Idles(callee.name)
	owner := abi.OwnerOfResult(callee.name, w.argument(s, abi.MapFlagsArgument).constantOrZero())
	fills := abi.FillsMemory(callee.name)
	switch {
	case abi.ReadsInput(callee.name):
		w.recordFill(s, in, w.argument(s, 1), w.argument(s, 2))
	case fills && strings.HasPrefix(callee.name, "runtime.mem"):
		w.recordFill(s, in, s.registers[abi.GoFirstArgument].value, w.anything())
	case fills, callee.isNamelessStub:
		w.recordFill(s, in, w.argument(s, 0), w.argument(s, 2))
	}
	for _, r := range w.abi.Arguments[:abi.PointerArguments] {
		w.noteUse(s.registers[r], asArgument)
		argument := s.registers[r].value
		if argument.isAt(stackBase) && !abi.Idles(callee.name) {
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
	s.registers[w.abi.Results[0]].only().owner = owner
}

func (w *walker) recordFill(s *state, in *x86.Inst, address, size value) {
	const assumedSize = 4 * lineSize
	e := w.record(s, store, in, address)
	e.size = assumedSize
	if size.isConstant() && size.offset > 0 {
		e.size = size.offset
	}
}
