package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/technique"
)

// evictingShapes applies the rules for the techniques that need no flush. The code shows an eviction
// set only where it lies at a fixed stride: a list of colliding lines looks like any other list.
func (w *walker) evictingShapes() (shapes []*Shape) {
	for _, code := range w.repeatedTimings() {
		w.judge.spent += len(code.inside)
		if w.judge.GaveUp() {
			break
		}
		// Code that times a step of a walk also times a lone load, so it is asked for a walk first.
		if s := either(w.primeProbe(&code), w.evictReload(&code)); s != nil {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

// evictionStride returns the stride of a load that keeps walking a few colliding lines, or 0.
func (w *walker) evictionStride(e *event) int64 {
	hasSizeOfSet := technique.MinWays <= e.loop.trips && e.loop.trips <= technique.MaxReadSetSize+tripsError
	if e.kind != load || e.isLocal() || !hasSizeOfSet {
		return 0
	}
	s := w.spanOf(e.address)
	i := slices.IndexFunc(s.moves, func(m move) bool { return m.atom.kind == counter && m.atom.loop == e.loop })
	movesWithinLine := func(m move) bool { return m.atom.varies != 0 && (m.stride%lineSize != 0 || m.stride == 0) }
	if i < 0 || s.moves[i].stride%pageSize != 0 || w.recurrence(e) == nil || slices.ContainsFunc(s.moves, movesWithinLine) {
		return 0
	}
	return abs(s.moves[i].stride)
}

// isMovingAccess leaves out the plain variables, which unoptimised code reads anywhere.
func isMovingAccess(e *event) bool {
	_, isVariable := e.address.inImage()
	return e.isDataAccess() && !isVariable
}

// storesData reports whether the code writes to more than plain variables.
func (c *timedCode) storesData() bool {
	return slices.ContainsFunc(c.inside, func(e *event) bool { return e.kind == store && isMovingAccess(e) })
}

// finalLoads leaves out the loads of locals, and of pointers that lead to other accesses.
func (c *timedCode) finalLoads() []*event {
	return filter(c.inside, func(e *event) bool { return e.kind == load && !e.isLocal() && !e.givesAddress })
}

// unrolledSet returns the loads of timed code that holds nothing but colliding lines, and their stride.
func unrolledSet(code *timedCode) (loads []*event, stride int64) {
	loads = code.finalLoads()
	offsets := map[int64]bool{}
	for _, e := range loads {
		if e.loop != code.loop() || e.address.terms != loads[0].address.terms {
			return nil, 0
		}
		offsets[e.address.offset] = true
		stride = gcd(stride, abs(e.address.offset-loads[0].address.offset))
	}
	if len(offsets) < technique.MinWays || stride%pageSize != 0 {
		return nil, 0
	}
	return loads, stride
}

// loopedSet is like unrolledSet for timed code that holds a walk, or one step of it.
func (w *walker) loopedSet(code *timedCode) (loads []*event, stride int64) {
	loads = filter(code.inside, isMovingAccess)
	if len(loads) > technique.MaxTimedLines {
		return nil, 0
	}
	for _, e := range loads {
		stride = w.evictionStride(e)
		if stride == 0 || e.loop != code.loop() && e.loop.parent != code.loop() {
			return nil, 0
		}
	}
	return loads, stride
}

// timedSet returns the loads of an eviction set that the code keeps timing, and their stride, or else 0.
func (w *walker) timedSet(code *timedCode) (loads []*event, stride int64) {
	loads, stride = w.loopedSet(code)
	if stride != 0 {
		return loads, stride
	}
	loads, stride = unrolledSet(code)
	if stride == 0 || !w.keepsProbing(loads[0]) {
		return nil, 0
	}
	return loads, stride
}

// keepsProbing reports whether a load comes back to the same lines, and uses no more of them.
func (w *walker) keepsProbing(e *event) bool {
	return w.recurrence(e) != nil && w.spanOf(e.address).ignoresRestOfLine()
}

func (w *walker) primeProbe(code *timedCode) *Shape {
	if !code.isShort() || code.holds(flush) || code.storesData() {
		return nil
	}
	loads, stride := w.timedSet(code)
	if stride == 0 {
		return nil
	}
	return w.timedShape(technique.PrimeProbe, code, nil, loads, technique.Facts{Stride: uint64(stride)})
}

func (w *walker) evictReload(code *timedCode) *Shape {
	reloads := code.finalLoads()
	if len(reloads) != 1 || !w.isTight(code) || code.holds(flush) || !w.keepsProbing(reloads[0]) {
		return nil
	}
	repeating := w.recurrence(reloads[0])
	w.judge.spent += len(repeating.events)
	for _, e := range repeating.events {
		stride := w.evictionStride(e)
		if stride == 0 || e.loop.encloses(code.loop()) || !isAllOfItsLoop(e) {
			continue
		}
		s := w.timedShape(technique.EvictReload, code, nil, reloads, technique.Facts{Stride: uint64(stride)})
		s.Accesses = withSites(s.Accesses, sitesOf(e)...)
		return s
	}
	return nil
}

// isAllOfItsLoop reports whether the loop of an access makes no other, and reads no timer.
func isAllOfItsLoop(e *event) bool {
	return !slices.ContainsFunc(e.loop.events, func(other *event) bool {
		return other.kind == timerRead || other != e && isMovingAccess(other)
	})
}
