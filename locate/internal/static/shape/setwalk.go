package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// A setWalk goes over lines and wants nothing from them, as a walk over an eviction set does.
type setWalk struct {
	layout   layout
	stride   int64 // in bytes, of the layouts that have a fixed one
	accesses []*event
	loop     *loop // in which the accesses move on, or nil if they are unrolled

	lines  int64 // in one pass, or 0 if the code does not show that
	passes int64 // the product of the known trips of further loops around it
}

// movesVectors reports whether a walk works on whole vectors, as a copy does.
func (walk *setWalk) movesVectors() bool {
	return slices.ContainsFunc(walk.accesses, func(e *event) bool { return e.size > lift.WordSize && e.inst.Class != x86.Prefetch })
}

// walkIn returns the walk that is all that some events do, or nil. They lie in outer or in loops within it.
func (w *walker) walkIn(events []*event, outer *loop) *setWalk {
	w.judge.spent += len(events)
	moving := filter(events, func(e *event) bool { return e.loop != outer && e.movesInItsLoop() })
	if len(moving) == 0 {
		return w.unrolledWalk(events)
	}
	walk := w.loopedWalk(moving)
	if walk == nil {
		return nil
	}
	for l := walk.loop.parent; l != outer; l = l.parent {
		trips := min(l.trips, maxCountedTrips)
		if trips == 0 && w.advancesIn(walk.accesses[0].address, l) {
			walk.lines = 0
		}
		walk.passes = min(walk.passes*max(1, trips), maxCountedTrips)
	}
	return walk
}

// maxCountedTrips keeps products of trips from overflowing. It is far past every limit.
const maxCountedTrips = 1 << 24

func (e *event) movesInItsLoop() bool {
	return e.isDataAccess() && e.address.varies()&e.loop.itself() != 0 && !e.stored.isTime()
}

// loopedWalk takes accesses that move in their loops. A compiler may split one loop into several.
func (w *walker) loopedWalk(moving []*event) *setWalk {
	walk := &setWalk{passes: 1}
	pointers := addressesOf(filter(moving, func(e *event) bool { return w.fateOf(e).givesAddress }))
	for _, e := range moving {
		fate := w.fateOf(e)
		if fate.isWanted() && !fate.givesAddress {
			if !pointers[e.address] {
				return nil
			}
			continue // unoptimised code loads a pointer once to test it, and again to follow it
		}
		layout, stride := w.layoutOf(e)
		if fate.givesAddress && layout != linked {
			continue // it reads the table
		}
		if layout == noLayout || walk.layout != noLayout && layout != walk.layout {
			return nil
		}
		walk.layout = layout
		walk.stride = gcd(walk.stride, stride)
		walk.accesses = append(walk.accesses, e)
	}
	if len(walk.accesses) == 0 {
		return nil
	}
	byLoop := map[*loop][]*event{}
	for _, e := range walk.accesses {
		byLoop[e.loop] = append(byLoop[e.loop], e)
	}
	var perTrip int64
	for _, e := range walk.accesses {
		n := linesPerTrip(walk.layout, byLoop[e.loop])
		delete(byLoop, e.loop)
		if n > perTrip {
			perTrip = n
			walk.loop = e.loop
		}
	}
	walk.lines = perTrip * min(walk.loop.trips, maxCountedTrips)
	if perTrip > technique.MaxReadSetSize {
		walk.lines = max(walk.lines, perTrip)
	}
	return walk
}

// linesPerTrip counts the copies that unrolling has made. A walk may also go over some lines twice.
func linesPerTrip(layout layout, accesses []*event) int64 {
	if layout == linked {
		return int64(max(1, len(longestChain(accesses))))
	}
	return int64(len(distinctLines(accesses)))
}

func (w *walker) unrolledWalk(events []*event) *setWalk {
	loads := filter(events, (*event).loadsData)
	unrolled := func(layout layout, stride int64, accesses []*event) *setWalk {
		return &setWalk{layout: layout, stride: stride, accesses: accesses, lines: int64(len(accesses)), passes: 1}
	}
	chain := longestChain(loads)
	if len(chain) >= technique.MinWays {
		return unrolled(linked, 0, chain)
	}
	final := distinctLines(filter(withoutSinks(events), func(e *event) bool { return !w.fateOf(e).givesAddress }))
	if len(final) < technique.MinWays || slices.ContainsFunc(final, func(e *event) bool { return w.fateOf(e).isWanted() }) {
		return nil
	}
	var stride int64
	bases := map[[maxTerms]term]bool{}
	for _, e := range final {
		bases[e.address.terms] = true
		stride = gcd(stride, abs(e.address.offset-final[0].address.offset))
	}
	switch {
	case len(bases) == 1 && stride%pageSize == 0:
		return unrolled(colliding, stride, final)
	case len(bases) == len(final) && stride == 0:
		return unrolled(tabled, 0, final)
	}
	return nil
}

// longestChain returns the most loads of which each takes the same field of what the one before gave.
func longestChain(loads []*event) (longest []*event) {
	lengths := map[*event]int{}
	var last *event
	for _, e := range loads {
		lengths[e] = 1
		if e.pointer != nil && e.pointer.inst.Mem.Disp == e.inst.Mem.Disp {
			lengths[e] += lengths[e.pointer]
		}
		if lengths[e] > lengths[last] {
			last = e
		}
	}
	for range lengths[last] {
		longest = append(longest, last)
		last = last.pointer
	}
	slices.Reverse(longest)
	return longest
}

func distinctLines(accesses []*event) []*event {
	seen := map[value]bool{}
	return filter(accesses, func(e *event) bool {
		line := e.address.plus(-(e.address.offset & (lineSize - 1)))
		isNew := !seen[line]
		seen[line] = true
		return isNew
	})
}

// withoutSinks returns the loads of data, but for those of a variable that the events also store
// to, as when they add to it.
func withoutSinks(events []*event) []*event {
	stored := addressesOf(ofKind(store, events))
	return filter(events, func(e *event) bool { return e.loadsData() && !stored[e.address] })
}

func addressesOf(events []*event) map[value]bool {
	addresses := map[value]bool{}
	for _, e := range events {
		addresses[e.address] = true
	}
	return addresses
}
