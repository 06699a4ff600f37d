package shape

import (
	"cmp"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
)

const (
	// The loop may lie this many calls above the flush or the timed code.
	maxCallsAbove = 6
	// maxCallers stops the climb at a level so wide that it is a library's users, not a probe's.
	maxCallers = 48
	// The steps spent on a file are limited to some seconds' worth, and more for each byte of code.
	baseAllowance = 20_000_000
	maxShapes     = 200
)

// Judge finds the shapes in one file, and remembers them. It is not safe for concurrent use.
type Judge struct {
	program *controlflow.Program // nil for code that no file holds

	index    func() *index
	flushing func() []*Shape
	pointers func() map[uint64]uint64
	exported func() map[string]uint64

	leadsToProbe     map[*controlflow.Graph]bool
	orders           map[*controlflow.Graph]*order
	callees          map[uint64]callee
	generated        map[*controlflow.Graph][]*Shape
	wrappers         map[*controlflow.Graph]bool // of timers
	assigned         map[uint64][]uint64         // the functions that the code puts in each variable
	spent, allowance int
}

// NewJudge returns a judge of a program's loops. With nil it judges code that no file holds, each
// function by itself.
func NewJudge(program *controlflow.Program) *Judge {
	j := &Judge{
		program:      program,
		allowance:    baseAllowance,
		leadsToProbe: map[*controlflow.Graph]bool{},
		orders:       map[*controlflow.Graph]*order{},
		callees:      map[uint64]callee{},
		wrappers:     map[*controlflow.Graph]bool{},
		assigned:     map[uint64][]uint64{},
		generated:    map[*controlflow.Graph][]*Shape{},
	}
	j.index = sync.OnceValue(func() *index { return newIndex(j) })
	j.pointers = sync.OnceValue(func() map[uint64]uint64 { return program.File.Pointers() })
	j.exported = sync.OnceValue(func() map[string]uint64 { return program.File.Exports() })
	j.flushing = sync.OnceValue(func() []*Shape {
		roots := j.climb(j.index().flushers())
		return j.search(roots, (*walker).mayMatter, (*walker).flushingShapes)
	})
	return j
}

// Loop returns the shapes that flush and in which a loop takes part: as their Loop, as a loop
// within that, or as a sibling that holds the flush. The first call reads all of the file's code.
func (j *Judge) Loop(loop *controlflow.Scope) []*Shape {
	var shapes []*Shape
	if j.program != nil {
		shapes = j.flushing()
	} else if known, ok := j.generated[loop.Graph]; ok {
		shapes = known
	} else {
		shapes = withoutParts(merged(nil, j.walk(loop.Graph, (*walker).mayMatter).flushingShapes()))
		j.generated[loop.Graph] = shapes
		j.spent = 0 // there is no end to such code, so each function has its allowance
	}
	return slices.DeleteFunc(slices.Clone(shapes), func(s *Shape) bool { return !s.involves(loop) })
}

// Flushing returns the shapes in the file that flush.
func (j *Judge) Flushing() []*Shape { return j.flushing() }

// All returns every shape in the file, those that evict without a flush too.
func (j *Judge) All() []*Shape {
	shapes := withHalvesJoined(slices.Concat(j.flushing(), j.evicting()))
	return doubtLoneCalibration(withoutParts(shapes))
}

func (j *Judge) evicting() []*Shape {
	timers := j.index().intervalTimers()
	clear(j.leadsToProbe)
	timers = slices.DeleteFunc(timers, func(graph *controlflow.Graph) bool {
		return j.GaveUp() || !j.walk(graph, (*walker).mayBeTimed).timesIdleLoads()
	})
	return j.search(j.climb(timers), (*walker).mayMatterOrTime, (*walker).evictingShapes)
}

// GaveUp reports whether a limit on work or on shapes left part of the file unjudged.
func (j *Judge) GaveUp() bool { return j.spent > j.allowance }

// search judges functions from their outermost callers, since only a caller may show that a line
// was written before it was flushed, or that the probing repeats.
func (j *Judge) search(roots []*controlflow.Graph, detours detourRule, rules func(*walker) []*Shape) (shapes []*Shape) {
	walked := map[*controlflow.Graph]bool{}
	for _, root := range roots {
		if walked[root] || j.GaveUp() {
			continue
		}
		w := j.walk(root, detours)
		shapes = merged(shapes, rules(w))
		if len(shapes) >= maxShapes {
			j.allowance = 0
		}
		if w.spent <= maxSteps/2 {
			for graph := range w.followed {
				walked[graph] = true
			}
		}
	}
	shapes = withoutParts(shapes)
	slices.SortStableFunc(shapes, func(a, b *Shape) int { return cmp.Compare(a.Loop.Header, b.Loop.Header) })
	return shapes
}

// climb marks the seeds and their callers in leadsToProbe, and returns them, callers first.
func (j *Judge) climb(seeds []*controlflow.Graph) (climbed []*controlflow.Graph) {
	clear(j.leadsToProbe)
	callers := map[*controlflow.Graph][]*controlflow.Graph{}
	for _, seed := range seeds {
		j.leadsToProbe[seed] = true
	}
	level := seeds
	for height := 0; height < maxCallsAbove && len(level) > 0; height++ {
		calls := j.index().callsOf(level, everyReference)
		if countCallers(calls) > maxCallers+len(seeds) {
			break
		}
		level = nil
		for _, c := range calls {
			callers[c.callee] = append(callers[c.callee], c.caller)
			if !j.leadsToProbe[c.caller] {
				j.leadsToProbe[c.caller] = true
				level = append(level, c.caller)
			}
		}
	}

	seen := map[*controlflow.Graph]bool{}
	var visit func(*controlflow.Graph)
	visit = func(graph *controlflow.Graph) {
		if !seen[graph] {
			seen[graph] = true
			for _, caller := range callers[graph] {
				visit(caller)
			}
			climbed = append(climbed, graph)
		}
	}
	for _, seed := range seeds {
		visit(seed)
	}
	return climbed
}

func countCallers(calls []callEdge) int {
	callers := map[*controlflow.Graph]bool{}
	for _, c := range calls {
		callers[c.caller] = true
	}
	return len(callers)
}
