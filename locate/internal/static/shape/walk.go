package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const (
	// maxSteps bounds the work of one walk, in instructions. Past half of it, calls are followed
	// only toward a flush.
	maxSteps  = 400_000
	maxPasses = 4
	maxDepth  = 48 // of loops
)

// A walker executes one function symbolically. It takes both sides of each branch, in an order
// in which they could run, and the body of each loop once.
type walker struct {
	algebra
	judge         *Judge
	isWorthDetour detourRule
	abi           *abi.ABI
	image         value
	ops           lift.Ops // of the current instruction
	copies        copies

	locations map[value]location
	addresses []value // by location

	whole    *loop
	loops    []*loop
	events   []*event
	frame    *frame
	loop     *loop
	position int

	followed         map[*controlflow.Graph]bool
	spent, detourEnd int
	// changing remembers what each loop assigns, so that nested loops need few passes.
	changing map[loopInstance][]location
}

type loopInstance struct {
	scope *controlflow.Scope
	stack int64
}

// An edge carries a state to a block, or out of the function.
type edge struct {
	to    int32
	state *state
}

const returned = -1

func (j *Judge) newWalker(root *controlflow.Graph, isWorthDetour detourRule) *walker {
	w := &walker{
		algebra:       algebra{computed: map[operation]*atom{}},
		judge:         j,
		isWorthDetour: isWorthDetour,
		abi:           root.File.ABI(),
		copies:        copies{},
		locations:     map[value]location{},
		frame:         &frame{graph: root},
		followed:      map[*controlflow.Graph]bool{},
		changing:      map[loopInstance][]location{},
	}
	w.image = w.fresh(imageBase, 0).value()
	w.whole = &loop{frame: w.frame}
	w.loop = w.whole
	return w
}

func (j *Judge) walk(root *controlflow.Graph, isWorthDetour detourRule) *walker {
	w := j.newWalker(root, isWorthDetour)
	entry := &state{}
	for r := range x86.Reg(registerCount) {
		w.clobber(entry, r)
	}
	entry.registers[x86.RSP].value = w.fresh(stackBase, 0).value()
	w.function(entry)
	w.whole.events = w.events
	for _, l := range w.loops {
		l.trips, l.tripsMayVary = w.tripsOf(l)
	}
	j.spent += w.spent
	return w
}

// function walks the current frame's function, and returns the state on its return or nil.
// A probe may repeat by recursion, so a function that calls itself is taken for a loop.
func (w *walker) function(entry *state) (result *state) {
	graph := w.frame.graph
	if w.judge.leadsToProbe[graph] && w.judge.orderOf(graph).callsItself() && w.loop.depth < maxDepth {
		outer := w.loop
		defer func() { w.loop = outer }()
		w.loop = &loop{scope: graph.Root, parent: outer, depth: outer.depth + 1, frame: w.frame}
		defer w.finishLoop(len(w.events), w.position)
		for _, r := range w.abi.Arguments {
			w.clobber(entry, r)
		}
	}
	_, leaving := w.body(graph.Root, entry)
	for _, e := range leaving {
		result = w.join(result, e.state)
	}
	return result
}

// body walks a function or one iteration of a loop. It returns the state at the start of the next
// iteration, and the edges that leave.
func (w *walker) body(scope *controlflow.Scope, entry *state) (again *state, leaving []edge) {
	order := w.judge.orderOf(scope.Graph)
	header := order.headers[scope]
	waiting := map[int32]*state{header: entry}
	for _, index := range order.members[scope] {
		s := waiting[index]
		if s == nil || w.spent > maxSteps {
			continue
		}
		delete(waiting, index)
		var onward []edge
		if block := &scope.Graph.Blocks[index]; block.Scope == scope {
			onward = w.block(block, s)
		} else {
			onward = w.iterate(block.Scope, s)
		}
		for _, e := range onward {
			switch {
			case e.to == returned || !scope.Encloses(scope.Graph.Blocks[e.to].Scope):
				leaving = append(leaving, e)
			case e.to == header:
				again = w.join(again, e.state)
			default:
				to := order.memberHolding(scope, e.to)
				waiting[to] = w.join(waiting[to], e.state)
			}
		}
	}
	return again, leaving
}

// iterate walks a loop's body with an unknown for each thing that the loop changes. Finding out
// what it changes may take further passes, of which only the last is kept.
func (w *walker) iterate(scope *controlflow.Scope, entry *state) (leaving []edge) {
	if w.loop.depth == maxDepth {
		return nil
	}
	instance := loopInstance{scope, entry.registers[x86.RSP].offset}
	outer := w.loop
	firstEvent := len(w.events)
	position := w.position
	defer func() { w.loop = outer }()
	for pass := 1; ; pass++ {
		w.events = w.events[:firstEvent]
		w.position = position
		w.loop = &loop{scope: scope, parent: outer, depth: outer.depth + 1, frame: w.frame}
		changing := w.changing[instance]
		start := entry.clone()
		for _, at := range changing {
			initial := w.content(entry, at)
			start.set(at, cell{w.anything(), newDatum(carried, w.earlierTimer(initial), initial.from)})
		}
		var again *state
		again, leaving = w.body(scope, start.clone())
		if again != nil {
			changedMore := w.learnChanges(instance, start, again)
			if changedMore && pass < maxPasses {
				continue
			}
			for _, at := range changing {
				w.closeCycle(w.content(entry, at), w.content(start, at), w.content(again, at))
			}
			for _, e := range leaving { // a test at the top leaves after the body, too
				e.state.trail = e.state.trail.joined(again.trail)
			}
		}
		w.finishLoop(firstEvent, position)
		return leaving
	}
}

func (w *walker) finishLoop(firstEvent, firstPosition int) {
	w.loop.events = slices.Clone(w.events[firstEvent:])
	w.loop.instructions = w.position - firstPosition
	w.loops = append(w.loops, w.loop)
}

// learnChanges reports whether an iteration changed more than was known.
func (w *walker) learnChanges(instance loopInstance, start, again *state) (more bool) {
	known := make(map[location]bool, len(w.changing[instance]))
	for _, at := range w.changing[instance] {
		known[at] = true
	}
	for _, at := range w.differences(start, again) {
		if !known[at] {
			w.changing[instance] = append(w.changing[instance], at)
			more = true
		}
	}
	return more
}

func (w *walker) block(block *controlflow.Block, s *state) (onward []edge) {
	graph := w.frame.graph
	var last x86.Inst
	clear(w.copies)
	for in := range block.Instructions() {
		last = *in
		w.spent++
		w.position++
		if in.Flow != x86.Call && in.Flow != x86.IndirectCall {
			w.execute(in, s)
			continue
		}
		s = w.call(in, s)
		clear(w.copies)
		if s == nil {
			return nil
		}
	}

	if last.Flow == x86.Branch && !testsSign(&last) {
		w.noteUse(s.compared, conditionOf(block))
	}
	leavesFunction := (last.Flow == x86.Jump || last.Flow == x86.Branch) && graph.BlockAt(last.Target) == nil
	switch {
	case last.Flow == x86.Return:
		return []edge{{returned, s}}
	case leavesFunction && last.Flow == x86.Branch && w.judge.isErrorPath(last.Target):
	case leavesFunction, last.Flow == x86.IndirectJump && len(block.Successors) == 0:
		if after := w.call(&last, s.clone()); after != nil {
			onward = append(onward, edge{returned, after})
		}
	}
	doomed := w.judge.orderOf(graph).doomed
	for i, to := range block.Successors {
		// Within a caller's loop, a path that ends the program is no part of what repeats.
		if doomed[to] && w.loop.depth > 0 && w.loop.frame != w.frame {
			continue
		}
		taken := s
		if i < len(block.Successors)-1 {
			taken = s.clone()
			w.spent += len(s.memory) / slotsPerStep
		}
		if block.Scope.IsLoop() && !block.Scope.Encloses(graph.Blocks[to].Scope) {
			w.leaveLoop(&last, graph.Blocks[to].Start, taken)
		}
		onward = append(onward, edge{to, taken})
	}
	return onward
}

// testsSign recognises the test with which an unsigned number is made a floating one.
func testsSign(branch *x86.Inst) bool {
	condition, _ := lift.ConditionOf(branch).Positive()
	return condition == lift.Negative
}

// conditionOf says whether the branch that ends a block decides if its loop goes on.
func conditionOf(block *controlflow.Block) useKind {
	scope := block.Scope
	for _, to := range block.Successors {
		successor := &scope.Graph.Blocks[to]
		if scope.IsLoop() && (successor.Start == scope.Header || !scope.Encloses(successor.Scope)) {
			return asLoopCondition
		}
	}
	return asCondition
}

// leaveLoop notes an exit test. If that found a counter equal to its limit, it puts the limit in
// the counter's place: compilers work out the next limit from it.
func (w *walker) leaveLoop(branch *x86.Inst, to uint64, s *state) {
	w.loop.exits = append(w.loop.exits, s.compared)
	if !isWayOfEqual(branch, to) {
		return
	}
	for r, held := range s.registers {
		for _, limit := range []value{w.subtract(held.value, s.compared.value), w.add(held.value, s.compared.value)} {
			if held.varies()&w.loop.itself() != 0 && limit.varies()&w.loop.itself() == 0 {
				s.registers[r].value = limit
			}
		}
	}
}

// isWayOfEqual reports whether control goes from an instruction to an address only if it found two things equal.
func isWayOfEqual(branch *x86.Inst, to uint64) bool {
	if branch.Flow != x86.Branch {
		return false
	}
	if branch.Target == to {
		return lift.ConditionOf(branch) == lift.Equal
	}
	return lift.ConditionOf(branch) == lift.NotEqual
}
