package sampling

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/replay"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// Replays are paid for in instructions. A loop whose sample is next to a flush or a timer gets its
// first at once, and any other only once it is very hot.
const (
	creditPerSample = 25
	suspectCredit   = 100_000
	ordinaryCredit  = -256 * creditPerSample
	runCredit       = 2_000_000 // of all loops together
	replayOverhead  = 1000
	// surcharge multiplies the price of a replay that another would only repeat.
	surcharge = 6
)

// replayLimits allow a dozen rounds over the 256 lines of a receiver, even in unoptimised code.
var replayLimits = replay.Limits{Total: 250_000, Quiet: 12_000, Assumed: 3000, Rounds: 12, Lines: maxWatchedLines, Timers: 6 * minEvictions}

// A hotLoop is what the samples say about a loop, over all its contexts and processes.
type hotLoop struct {
	samples    uint64 // in it, or in anything that it calls
	lastSample uint64
	binary     *space.Binary        // nil for generated code
	path       []*controlflow.Scope // of one context, outermost first
	nearTimer  uint64               // of the samples
}

// A blockInLoop is a block, and the innermost loop around it in its own function or a caller.
type blockInLoop struct {
	block *controlflow.Block
	loop  *controlflow.Scope
}

// An account is the credit of one loop in one process.
type account struct {
	pid  int
	loop *controlflow.Scope
}

// probing says which of the instructions of an attack a function holds.
type probing struct{ flushes, readsTimer bool }

func (j *judge) observe(s *space.Space, stack *space.Stack) {
	j.samples++
	j.credit += creditPerSample
	var innermost *controlflow.Scope
	near := j.probingAt(stack.Frames)
	for i, frame := range slices.Backward(stack.Frames) {
		if frame.IsRuntime || frame.Block == nil {
			continue
		}
		for loop := frame.Scope; loop.IsLoop(); loop = loop.Parent {
			j.count(loop, frame.Binary, stack)
		}
		if frame.Scope.IsLoop() {
			innermost = frame.Scope
		}
		if i == 0 || near.readsTimer || near.flushes {
			j.blocks[blockInLoop{frame.Block, innermost}]++
		}
	}
	if len(stack.Memory.Data) == 0 && len(stack.Frames) > 0 {
		j.noteOrphan(stack.Frames)
	}
	if innermost == nil {
		return
	}
	if near.readsTimer {
		j.loops[innermost].nearTimer++
	}
	if len(stack.Memory.Data) > 0 {
		j.replayIfDue(s, stack, innermost, near.flushes || near.readsTimer)
	}
}

func (j *judge) replayIfDue(s *space.Space, stack *space.Stack, innermost *controlflow.Scope, isSuspect bool) {
	key := account{s.PID, innermost}
	credit, known := j.accounts[key]
	if isSuspect && !j.suspected[key] {
		credit, j.suspected[key] = suspectCredit, true
	} else if !known {
		credit = ordinaryCredit
	}
	if credit += creditPerSample; credit > 0 && j.credit > 0 {
		j.replay.Run(s, stack, replayLimits)
		price := j.replay.Steps + replayOverhead
		j.credit -= price
		if isPartial := j.study(s, &j.replay); !isPartial {
			price *= surcharge
		}
		credit -= price
	}
	j.accounts[key] = credit
}

// noteOrphan counts a sample whose callers are in doubt: frame pointers skip the caller of a small
// helper, and optimised code has none.
func (j *judge) noteOrphan(frames []space.Frame) {
	frame := frames[0]
	if frame.Binary == nil || frame.IsRuntime || frame.Scope == nil || frame.Scope.IsLoop() ||
		len(frames) > 1 && frames[1].Call() != nil && frames[1].Call().Target == frame.Scope.Header {
		return
	}
	j.orphans[frame.Scope.Graph]++
	if !slices.Contains(j.orphanages, frame.Binary) {
		j.orphanages = append(j.orphanages, frame.Binary)
	}
}

func (j *judge) count(loop *controlflow.Scope, binary *space.Binary, stack *space.Stack) {
	hot := j.loops[loop]
	if hot == nil {
		hot = &hotLoop{binary: binary, path: pathOf(stack.Frames, loop)}
		j.loops[loop], j.order = hot, append(j.order, loop)
	}
	if hot.lastSample != j.samples { // recursion puts a loop on the stack more than once
		hot.samples, hot.lastSample = hot.samples+1, j.samples
	}
}

// pathOf returns the functions and loops that lead to a loop, and then the loop.
func pathOf(frames []space.Frame, loop *controlflow.Scope) (path []*controlflow.Scope) {
	for _, frame := range frames {
		for scope := frame.Scope; scope != nil; scope = scope.Parent {
			if scope == loop || len(path) > 0 {
				path = append(path, scope)
			}
		}
	}
	slices.Reverse(path)
	return path
}

// probingAt looks at the function in which a sample fell.
func (j *judge) probingAt(frames []space.Frame) (near probing) {
	for _, frame := range frames {
		if frame.IsRuntime {
			near.readsTimer = near.readsTimer || frame.Mapping.Path == object.VDSO
			continue
		}
		if frame.Scope != nil {
			own := j.probingIn(frame.Scope.Graph)
			return probing{own.flushes, own.readsTimer || near.readsTimer}
		}
	}
	return near
}

func (j *judge) probingIn(graph *controlflow.Graph) probing {
	found, known := j.functions[graph]
	if !known {
		for block := range graph.Root.Blocks() {
			for in := range block.Instructions() {
				found = probing{found.flushes || in.Class == x86.Flush, found.readsTimer || in.Class == x86.Timer}
			}
		}
		j.functions[graph] = found
	}
	return found
}
