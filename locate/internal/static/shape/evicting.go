package shape

import (
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/words"
)

// An eviction set has about as many lines as a cache has ways. The code shows one only where it
// lies at a fixed stride: a list of colliding lines looks like any other list.
const (
	minWays = 4
	maxWays = 65
)

// evictingShapes applies the rules for the techniques that need no flush.
func (w *walker) evictingShapes() (shapes []*Shape) {
	for _, win := range w.windows() {
		if w.judge.spent += len(win.inside); w.judge.GaveUp() {
			break
		}
		if s := either(w.primeProbe(&win), w.evictReload(&win)); s != nil {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

// evictionStride returns the stride of a load that keeps walking a few colliding lines, or 0.
func (w *walker) evictionStride(e *event) int64 {
	if e.kind != load || e.isLocal() || e.loop.trips < minWays || e.loop.trips > maxWays {
		return 0
	}
	s := w.spanOf(e.address)
	i := slices.IndexFunc(s.moves, func(m move) bool { return m.atom.kind == counter && m.atom.loop == e.loop })
	if i < 0 || s.moves[i].stride%pageSize != 0 || w.recurrence(e) == nil ||
		slices.ContainsFunc(s.moves, func(m move) bool { return m.atom.varies != 0 && (m.stride%lineSize != 0 || m.stride == 0) }) {
		return 0
	}
	return abs(s.moves[i].stride)
}

// movingAccesses leaves out the plain variables, which unoptimised code reads anywhere.
func movingAccesses(win *window) []*event {
	return filter(win.inside, func(e *event) bool {
		_, isVariable := e.address.inImage()
		return e.isDataAccess() && !isVariable
	})
}

// unrolledSet returns the loads of a window that holds nothing but colliding lines, and their stride.
func unrolledSet(win *window) (loads []*event, stride int64) {
	loads = filter(win.inside, func(e *event) bool { return e.kind == load && !e.isLocal() && !e.givesAddress })
	offsets := map[int64]bool{}
	for _, e := range loads {
		if e.loop != win.loop() || e.address.terms != loads[0].address.terms {
			return nil, 0
		}
		offsets[e.address.offset], stride = true, gcd(stride, abs(e.address.offset-loads[0].address.offset))
	}
	if len(offsets) < minWays || stride%pageSize != 0 {
		return nil, 0
	}
	return loads, stride
}

// loopedSet is like unrolledSet for a window that holds a walk, or one step of it.
func (w *walker) loopedSet(win *window) (loads []*event, stride int64) {
	loads = movingAccesses(win)
	for _, e := range loads {
		if stride = w.evictionStride(e); stride == 0 || len(loads) > maxWindowLines || e.loop != win.loop() && e.loop.parent != win.loop() {
			return nil, 0
		}
	}
	return loads, stride
}

func (w *walker) primeProbe(win *window) *Shape {
	if !win.isShort() || len(ofKind(flush, win.inside)) > 0 || len(ofKind(store, movingAccesses(win))) > 0 {
		return nil
	}
	loads, stride := w.loopedSet(win)
	if stride == 0 {
		if loads, stride = unrolledSet(win); stride == 0 || w.recurrence(loads[0]) == nil || !w.spanOf(loads[0].address).ignoresRestOfLine() {
			return nil
		}
	}
	s := w.timedShape(technique.PrimeProbe, win, nil, loads)
	s.Evidence = []string{"It keeps timing " + describeSet(stride)}
	return s
}

func (w *walker) evictReload(win *window) *Shape {
	reloads := filter(win.inside, func(e *event) bool { return e.kind == load && !e.isLocal() && !e.givesAddress })
	if len(reloads) != 1 || !w.isTight(win) || len(ofKind(flush, win.inside)) > 0 {
		return nil
	}
	repeating := w.recurrence(reloads[0])
	if s := w.spanOf(reloads[0].address); repeating == nil || !s.ignoresRestOfLine() {
		return nil
	}
	w.judge.spent += len(repeating.events)
	for _, e := range repeating.events {
		stride := w.evictionStride(e)
		if stride == 0 || e.loop.encloses(win.loop()) || slices.ContainsFunc(e.loop.events, func(other *event) bool {
			_, isVariable := other.address.inImage()
			return other.kind == timerRead || other != e && other.isDataAccess() && !isVariable
		}) {
			continue
		}
		s := w.timedShape(technique.EvictReload, win, nil, reloads)
		s.Accesses = withSites(s.Accesses, sitesOf(e)...)
		s.Evidence = []string{
			fmt.Sprintf("Between two timer reads %s apart, it loads one line.", words.Plural(uint64(win.instructions), "instruction")),
			"In turn with that it makes " + describeSet(stride),
		}
		return s
	}
	return nil
}

func describeSet(stride int64) string {
	return fmt.Sprintf("a walk over a few lines %s bytes apart, which collide in the cache, and ignores the rest of each line.", words.Number(uint64(stride)))
}
