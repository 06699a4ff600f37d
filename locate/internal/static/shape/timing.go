package shape

import (
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// Nearly every program tells the time, so the search for eviction screens its functions before it
// walks any: they must read a timer twice in quick succession, and step by whole pages nearby.
const (
	maxTimingFunction = 16 << 10 // bytes: a larger one is an interpreter, or has all its callees inlined
	maxWrapper        = 512      // bytes: enough to check a clock's result and convert it, unoptimised
	maxWrapperDepth   = 2        // a program's own wrapper, around that of its language
	maxTimerDistance  = 1 << 10  // bytes: about technique.MaxReadInstructions
	maxWalkFunction   = 2 << 10  // bytes: a function that walks a set does little else
	maxWalkLoop       = 256      // bytes: its loop is a load and a step
)

// intervalTimers returns the functions that read a timer twice, themselves or through wrappers.
func (x *index) intervalTimers() (timers []*controlflow.Graph) {
	var reads []callEdge
	for _, addr := range x.timerAt {
		if !x.GaveUp() && x.isTimerAt(addr) {
			if graph, in := x.instructionAt(addr); graph != nil && in.Class == x86.Timer {
				reads = append(reads, callEdge{caller: graph, at: addr})
			}
		}
	}
	clockSlots := map[uint64]*controlflow.Graph{}
	for slot, name := range x.program.File.Imports() {
		if x.program.File.ABI().Clocks[name] != nil {
			clockSlots[slot] = nil
		}
	}
	reads = append(reads, x.callsTo(clockSlots, maxTimingFunction)...)

	readsIn := map[*controlflow.Graph][]uint64{}
	isTimer := map[*controlflow.Graph]bool{}
	for depth := 0; len(reads) > 0; depth++ {
		var wrappers []*controlflow.Graph
		for _, read := range reads {
			earlier := readsIn[read.caller]
			if isTimer[read.caller] {
				continue
			}
			readsIn[read.caller] = append(earlier, read.at)
			isNear := func(at uint64) bool { return max(at, read.at)-min(at, read.at) < maxTimerDistance }
			if slices.ContainsFunc(earlier, isNear) {
				timers = append(timers, read.caller)
				isTimer[read.caller] = true
			}
			if earlier == nil && depth < maxWrapperDepth && x.isWrapper(read.caller) {
				wrappers = append(wrappers, read.caller)
				x.wrappers[read.caller] = true
			}
		}
		reads = x.callsOf(wrappers, maxTimingFunction)
	}
	return timers
}

// isWrapper reports whether a function that reads a timer does little else.
func (j *Judge) isWrapper(graph *controlflow.Graph) bool {
	o := j.orderOf(graph)
	if len(graph.Root.Children) > 0 || o.size > maxWrapper {
		return false
	}
	calls := 0
	for i := range graph.Blocks {
		for in := range graph.Blocks[i].Instructions() {
			if !o.doomed[i] && (in.Flow == x86.Call || in.Flow == x86.IndirectCall || in.Class == x86.Timer) {
				calls++
			}
		}
	}
	return calls <= 1
}

// mayBeTimed reports whether a function is a wrapper, or is small and called within short timed code.
func (w *walker) mayBeTimed(graph *controlflow.Graph) bool {
	if w.judge.wrappers[graph] || w.judge.orderOf(graph).size > maxWalkFunction {
		return w.judge.wrappers[graph]
	}
	for _, e := range slices.Backward(w.events) {
		if e.kind == timerRead || e.kind == unseenWork || w.position-e.position > technique.MaxReadInstructions {
			return e.kind == timerRead
		}
	}
	return false
}

func (w *walker) mayEvict(graph *controlflow.Graph) bool {
	const maxAccessor = 64 // bytes of a function that only loads or returns an address
	size := w.judge.orderOf(graph).size
	if w.loop.depth == 0 {
		return false
	}
	return size <= maxAccessor || w.mayBeTimed(graph) || size <= maxWalkFunction && w.judge.stepsByPages(graph, 1)
}

// timesLoads reports whether some timed code of the walk, in a loop or not, holds loads alone.
func (w *walker) timesLoads() bool {
	return slices.ContainsFunc(w.timings(), func(code timedCode) bool {
		if _, stride := unrolledSet(&code); stride != 0 {
			w.judge.unrollsSet[w.frame.graph] = true
		}
		return code.isShort() && slices.ContainsFunc(code.inside, (*event).isDataAccess) && !code.storesData()
	})
}

// isTimerAt tells an opcode from the same bytes in an operand, at less cost than a graph.
func (x *index) isTimerAt(addr uint64) bool {
	function := x.program.File.FunctionAt(addr)
	if function == nil || function.Size() > maxTimingFunction {
		return function == nil
	}
	whole := controlflow.Block{Start: function.Start, Code: x.program.File.Read(function.Start, function.Size())}
	for in := range whole.Instructions() {
		x.spent++
		if addr < in.End() {
			return in.Class == x86.Timer
		}
	}
	return false
}

// stepsByPages reports whether a function, or one that it calls within so many calls, has a small
// loop with a multiple of a page in it.
func (j *Judge) stepsByPages(graph *controlflow.Graph, calls int) bool {
	key := reach{graph, calls}
	steps, ok := j.pageSteppers[key]
	if ok || j.unrollsSet[graph] {
		return steps || j.unrollsSet[graph]
	}
	loops := map[*controlflow.Scope]*loopTraits{}
	var ops lift.Ops
	for block := range graph.Root.Blocks() {
		traits := either(loops[block.Scope], &loopTraits{})
		loops[block.Scope] = traits
		for in := range block.Instructions() {
			j.spent++
			ops.Lift(in)
			traits.add(in, ops)
			steps = steps || calls > 0 && in.Flow == x86.Call && j.calleeStepsByPages(in.Target, calls-1)
		}
	}
	for scope, traits := range loops {
		steps = steps || scope != nil && scope.IsLoop() && len(scope.Children) == 0 && traits.mayWalkSet()
	}
	j.pageSteppers[key] = steps
	return steps
}

type loopTraits struct {
	size, loads, calls int
	shifts, step       int // in bits
}

func (t *loopTraits) add(in *x86.Inst, ops lift.Ops) {
	t.size += int(in.Len)
	for i := range ops {
		grown := growth(in, &ops[i])
		t.step = max(t.step, grown)
		if ops[i].Kind == lift.ShiftLeft {
			t.shifts += grown
		}
	}
	if in.Stack == x86.Write && in.Flow != x86.Next {
		t.calls++
	} else if in.Access == x86.Read && in.Mem.Base != x86.RSP && in.Mem.Base != x86.RIP || in.Class == x86.Prefetch {
		t.loads++
	}
}

func (t *loopTraits) mayWalkSet() bool {
	const timersAndLoad, log2WordsInPage = 3, 9
	return max(t.step, t.shifts) >= log2WordsInPage && t.size <= maxWalkLoop && t.loads+t.calls > 0 && t.calls <= timersAndLoad
}

type reach struct {
	graph *controlflow.Graph
	calls int
}

func (j *Judge) calleeStepsByPages(addr uint64, calls int) bool {
	if function := j.program.File.FunctionAt(addr); function != nil && function.Size() > maxWalkFunction {
		return false
	}
	graph := j.calleeAt(addr).graph
	return graph != nil && j.stepsByPages(graph, calls)
}

// growth returns by how many bits an operation that scales or steps an address may move it.
func growth(in *x86.Inst, op *lift.Op) int {
	const maxScaling = 31 // a longer shift puts two halves of a word together
	if op.A.Place == lift.Address && in.Mem.Base != x86.RIP && in.Mem.Disp != 0 {
		return bits.TrailingZeros64(uint64(in.Mem.Disp))
	}
	movesStack := op.A.InRegister() && op.A.Reg == x86.RSP
	if op.B.Place != lift.Constant || op.B.Value == 0 || op.To.Place == lift.Nowhere || movesStack {
		return 0
	}
	switch op.Kind {
	case lift.ShiftLeft:
		if op.B.Value <= maxScaling {
			return int(op.B.Value)
		}
	case lift.Add, lift.Subtract, lift.Multiply:
		return bits.TrailingZeros64(uint64(op.B.Value))
	}
	return 0
}
