package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// Nearly every program tells the time, so the search for eviction screens its functions before it
// walks any: they must read a timer twice in quick succession, around loads that they do not want.
const (
	maxTimingFunction = 16 << 10 // bytes: a larger one is an interpreter, or has all its callees inlined
	maxWrapper        = 512      // bytes: enough to check a clock's result and convert it, unoptimised
	maxWrapperDepth   = 2        // a program's own wrapper, around that of its language
	maxTimerDistance  = 1 << 10  // bytes: about technique.MaxReadInstructions
)

// intervalTimers returns the functions that read a timer twice, themselves or through wrappers.
func (x *index) intervalTimers() []*controlflow.Graph {
	search := timerSearch{
		index:   x,
		sites:   map[*object.Function][]uint64{},
		reads:   map[*controlflow.Graph][]uint64{},
		isTimer: map[*controlflow.Graph]bool{},
	}
	reads := slices.Concat(search.instructions(), x.callsTo(x.clocks(), search.screen))
	for depth := 0; len(reads) > 0; depth++ {
		reads = x.callsOf(search.add(reads, depth < maxWrapperDepth), search.screen)
	}
	return search.timers
}

type timerSearch struct {
	*index
	sites   map[*object.Function][]uint64 // what may be reads of a timer, by their bytes
	reads   map[*controlflow.Graph][]uint64
	timers  []*controlflow.Graph
	isTimer map[*controlflow.Graph]bool
}

func (s *timerSearch) instructions() (reads []callEdge) {
	var found []reference
	for _, addr := range s.timerAt {
		found = append(found, reference{at: addr})
	}
	for _, r := range s.screen(found) {
		if s.GaveUp() || !s.isTimerAt(r.at) {
			continue
		}
		graph, in := s.instructionAt(r.at)
		if graph != nil && in.Class == x86.Timer {
			reads = append(reads, callEdge{caller: graph, at: r.at})
		}
	}
	return reads
}

// screen leaves out a function that is too large for a wrapper, until it seems to read a timer twice.
func (s *timerSearch) screen(found []reference) []reference {
	file := s.program.File
	for _, r := range found {
		function := file.FunctionAt(r.at)
		if function != nil && function.Size() <= maxTimingFunction {
			s.sites[function] = append(s.sites[function], r.at)
		}
	}
	return slices.DeleteFunc(found, func(r reference) bool {
		function := file.FunctionAt(r.at)
		if function == nil || function.Size() <= maxWrapper {
			return false
		}
		return function.Size() > maxTimingFunction || !hasNear(s.sites[function], r.at)
	})
}

// add takes in some reads, and returns the wrappers that they are in.
func (s *timerSearch) add(reads []callEdge, takesWrappers bool) (wrappers []*controlflow.Graph) {
	for _, read := range reads {
		graph := read.caller
		isFirst := s.reads[graph] == nil
		s.reads[graph] = append(s.reads[graph], read.at)
		if isFirst && (takesWrappers && s.isWrapper(graph) || s.isClock(graph)) {
			wrappers = append(wrappers, graph)
			s.wrappers[graph] = true
		}
		others := s.reads[graph]
		function := s.program.File.FunctionAt(read.at)
		if function != nil && function.Size() > maxWrapper {
			others = s.sites[function]
		}
		if !s.isTimer[graph] && hasNear(others, read.at) {
			s.isTimer[graph] = true
			s.timers = append(s.timers, graph)
		}
	}
	return wrappers
}

func hasNear(sites []uint64, at uint64) bool {
	return slices.ContainsFunc(sites, func(other uint64) bool { return other != at && max(other, at)-min(other, at) < maxTimerDistance })
}

// clocks returns the slots of the imported clocks. A program that imports none may hold its own.
func (x *index) clocks() map[uint64]*controlflow.Graph {
	file := x.program.File
	clocks := map[uint64]*controlflow.Graph{}
	for slot, name := range file.Imports() {
		if file.ABI().Clocks[name] != nil {
			clocks[slot] = nil
		}
	}
	if file.IsGo() || len(clocks) == 0 && file.IsFixed() {
		for _, function := range file.Functions() {
			if file.ABI().Clocks[function.Name] != nil {
				clocks[function.Start] = nil
			}
		}
	}
	return clocks
}

func (j *Judge) isClock(graph *controlflow.Graph) bool {
	return j.calleeAt(graph.Root.Header).clock != nil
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
			if !o.doomed[i] && (in.Flow == x86.Call && !j.isIntrinsic(in.Target) || in.Flow == x86.IndirectCall || in.Class == x86.Timer) {
				calls++
			}
		}
	}
	return calls <= 1
}

// isIntrinsic recognises a function of an instruction or two, such as unoptimised code makes of a fence.
func (j *Judge) isIntrinsic(addr uint64) bool {
	const maxSize = 16
	function := j.program.File.FunctionAt(addr)
	return function != nil && function.Size() <= maxSize && !j.program.File.IsStub(addr)
}

// Where a file describes so many functions, a stretch of so many bytes without any is constants.
const minDescribed, maxUndescribed = 1000, 1 << 20

// isTimerAt tells an opcode from the same bytes in an operand, at less cost than a graph.
func (x *index) isTimerAt(addr uint64) bool {
	function := x.program.File.FunctionAt(addr)
	if function == nil {
		return len(x.program.File.Functions()) < minDescribed || x.program.File.GapAt(addr).Size() <= maxUndescribed
	}
	if function.Size() > maxTimingFunction {
		return false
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
