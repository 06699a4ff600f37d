package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// An evictionSearch applies to one walk the rules for the techniques that need no flush.
type evictionSearch struct {
	*walker
	timings []timedCode // those that are short
	flushes []*event
	timed   map[*event]bool
	untimed map[*loop][]*setWalk
}

func (w *walker) evictingShapes() (shapes []*Shape) {
	search := evictionSearch{walker: w, flushes: w.flushes(), timed: map[*event]bool{}, untimed: map[*loop][]*setWalk{}}
	search.timings = slices.DeleteFunc(w.repeatedTimings(), func(code timedCode) bool { return !code.mayHoldWalk() })
	for _, code := range search.timings {
		for _, e := range code.inside {
			search.timed[e] = true
		}
	}
	for _, code := range search.timings {
		if w.judge.GaveUp() {
			break
		}
		s := search.shapeOf(&code)
		if s != nil {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

func (c *timedCode) mayHoldWalk() bool {
	return c.instructions <= technique.MaxReadWalkInstructions && !c.holds(unseenWork) && !c.holds(flush)
}

func (x *evictionSearch) shapeOf(code *timedCode) *Shape {
	walk := x.walkIn(code.inside, code.loop())
	if walk != nil {
		return x.primeProbe(code, walk)
	}
	reload := x.loneLoad(code)
	if reload == nil || !x.isDeliberate(code, reload) || x.isFlushed(reload, undecided) {
		return nil
	}
	// Code that times a step of a walk also times a lone load. What the loop does besides tells which.
	walk = x.walkInSteps(code, reload)
	if walk != nil && x.isPrimed(code, walk) {
		return x.primeProbe(code, walk)
	}
	s := x.evictReload(code, reload)
	if s == nil && walk != nil {
		s = x.primeProbe(code, walk)
	}
	if s == nil {
		s = x.timedLoad(code, reload)
	}
	return s
}

// loneLoad returns the one load that is all that some code times, if its value is not wanted.
func (w *walker) loneLoad(code *timedCode) *event {
	changesData := func(e *event) bool { return e.kind == store && e.movesInItsLoop() }
	if !w.isTight(code) || slices.ContainsFunc(code.inside, changesData) {
		return nil
	}
	loads := withoutSinks(code.inside)
	final := filter(loads, func(e *event) bool { return !w.fateOf(e).givesAddress && !w.isSetting(e) })
	if len(final) == 0 {
		final = filter(loads, w.isLink)
	}
	if len(distinctLines(final)) != 1 || final[0].size > lift.WordSize || w.fateOf(final[0]).isWanted() && !w.isLink(final[0]) {
		return nil
	}
	return final[0]
}

// isSetting recognises the load of a bound or a threshold, which a compiler may put anywhere.
func (w *walker) isSetting(e *event) bool {
	return e.address.varies() == 0 && w.fateOf(e).isTestedAsItIs
}

func (w *walker) isLink(e *event) bool {
	layout, _ := w.layoutOf(e)
	return layout == linked && w.fateOf(e).givesAddress
}

// isFlushed reports whether a flush that repeats with an access is at least so closely related to it.
func (x *evictionSearch) isFlushed(e *event, least relation) bool {
	x.judge.spent += len(x.flushes)
	return slices.ContainsFunc(x.flushes, func(f *event) bool {
		related := x.relate(e, f)
		return related == same || related >= least && f.loop.repeatsWith(e.loop)
	})
}

// walkInSteps returns the walk of which some code times one step, or nil.
func (x *evictionSearch) walkInSteps(code *timedCode, step *event) *setWalk {
	var steps []*event
	for _, other := range x.timings {
		if other.loop() == code.loop() {
			steps = append(steps, other.inside...)
		}
	}
	x.judge.spent += len(x.timings) + len(steps)
	if step.movesInItsLoop() {
		return x.loopedWalk(filter(steps, func(e *event) bool { return e.kind == load && e.movesInItsLoop() }))
	}
	return x.unrolledWalk(steps)
}

// untimedWalks returns the walks in a loop that no short timed code holds.
func (x *evictionSearch) untimedWalks(around *loop) []*setWalk {
	walks, isKnown := x.untimed[around]
	if !isKnown {
		walks = x.untimedWalksIn(around, x.timed)
		x.untimed[around] = walks
	}
	return walks
}

func (x *evictionSearch) evictReload(code *timedCode, reload *event) *Shape {
	if !x.keepsProbing(reload) {
		return nil
	}
	outermost := code.loop().childOf(x.whole)
	walks := slices.Concat(x.untimedWalks(outermost), fillsIn(outermost))
	x.judge.spent += len(outermost.events)
	i := slices.IndexFunc(walks, func(walk *setWalk) bool {
		isAllData := x.usesValue(reload) && slices.ContainsFunc(walk.accesses, x.usesValue)
		return walk.mayEvict() && !isAllData
	})
	if i < 0 {
		return nil
	}
	s := x.timedShape(technique.EvictReload, code, nil, []*event{reload}, walks[i].facts())
	s.Accesses = withSites(s.Accesses, sitesOf(walks[i].accesses...)...)
	if walks[i].layout != colliding {
		s.InnocentReading = technique.MayNotEvict
	}
	return s
}

// isDeliberate tells a load that is timed for its own sake from one that lies between two looks at the clock.
func (w *walker) isDeliberate(code *timedCode, reload *event) bool {
	fate := w.fateOf(reload)
	isFiller := reload.size == 1 && !fate.isPassedOn
	return code.isPrecise() || code.end.endsInterval && (fate.isDead() || isFiller || w.isLink(reload))
}

// keepsProbing reports whether a load comes back to the same lines, and uses no more of them.
func (w *walker) keepsProbing(e *event) bool {
	return w.recurrence(e, e.loop) != nil && w.spanOf(e.address).ignoresRestOfLine()
}

// fillsIn returns as walks the calls of memset and its like in a loop.
func fillsIn(l *loop) (walks []*setWalk) {
	for _, e := range l.events {
		if e.kind == store && e.size >= technique.MinEvictingVolume {
			walks = append(walks, &setWalk{layout: adjacent, stride: lineSize, accesses: []*event{e}, lines: e.size / lineSize, passes: 1})
		}
	}
	return walks
}

// mayEvict reports whether a walk may be long enough to push other lines out.
func (walk *setWalk) mayEvict() bool {
	switch {
	case walk.lines == 0:
		return walk.stride%lineSize == 0
	case walk.layout == adjacent:
		return walk.lines*walk.passes*walk.stride >= technique.MinEvictingVolume
	}
	return walk.lines*walk.passes >= technique.MinWays
}

func (walk *setWalk) facts() technique.Facts {
	ways := map[layout]technique.Walk{
		colliding: technique.ByPages,
		adjacent:  technique.ByVolume,
		spaced:    technique.ByVariableStride,
		tabled:    technique.ByTable,
		linked:    technique.ByLinks,
	}
	return technique.Facts{Walk: ways[walk.layout], Stride: uint64(walk.stride)}
}
