package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/technique"
)

// Code seldom shows that the lines of a walk collide. But a timed walk of a server or a benchmark
// has few of the other marks of Prime+Probe, and the attack cannot do without most of them.
const (
	minMarks = 4
	// primedWeight is higher, since no ordinary code walks its lines just before it times them.
	primedWeight = 2
)

// marks tell a timed walk over an eviction set from one over data.
type marks struct {
	collides   bool // its stride is whole pages
	fitsASet   bool // it has about as many lines as a set has ways, or is a ring
	recurs     bool // it comes back to the same lines
	isPrimed   bool // the same loop walks them without a timer too
	isPrecise  bool
	isExamined bool // each time by itself

	usesValues bool // it adds up or changes words, which may be data
	onlyAdds   bool // its times end in a sum or an average
}

func (m marks) weight() (sum int) {
	for _, isMark := range []bool{m.collides, m.fitsASet, m.recurs, m.isPrecise, m.isExamined, !m.usesValues} {
		if isMark {
			sum++
		}
	}
	for _, isAgainst := range []bool{m.usesValues, m.onlyAdds} {
		if isAgainst {
			sum--
		}
	}
	if m.isPrimed {
		sum += primedWeight
	}
	return sum
}

func (x *evictionSearch) primeProbe(code *timedCode, walk *setWalk) *Shape {
	m := x.marksOf(code, walk)
	if m.weight() < minMarks || !x.mayBeSet(code, walk, m) {
		return nil
	}
	s := x.timedShape(technique.PrimeProbe, code, nil, walk.accesses, walk.facts())
	s.IsCalibration = m.onlyAdds
	switch {
	case m.usesValues:
		s.InnocentReading = technique.MayBeData
	case !m.collides:
		s.InnocentReading = technique.MayNotCollide
	}
	return s
}

func (x *evictionSearch) marksOf(code *timedCode, walk *setWalk) marks {
	times := x.fateOf(code.end)
	isClosed := isRing(walk)
	repeating := x.recurrence(walk.accesses[0], code.loop())
	ranksSets := times.isRanked && repeating != nil && repeating != code.loop() // and not tries of one
	isPrinted := times.isPassedOn && !times.isAveraged && !times.isSummed && !mayBeLongChase(walk)
	isExamined := times.isExamined() || ranksSets || isPrinted
	return marks{
		collides:   walk.layout == colliding,
		fitsASet:   isClosed || technique.MinWays <= walk.lines && walk.lines <= technique.MaxReadSetSize+tripsError,
		recurs:     isClosed || repeating != nil,
		isPrimed:   x.isPrimed(code, walk),
		isPrecise:  code.isPrecise(),
		isExamined: isExamined,
		usesValues: slices.ContainsFunc(walk.accesses, x.usesValue),
		onlyAdds:   !isExamined && (times.isSummed || times.isAveraged || times.isRanked),
	}
}

// usesValue lets bytes be added up: that is how a probe keeps its loads from the optimiser.
func (w *walker) usesValue(e *event) bool {
	return e.size > 1 && (e.kind == store || !w.fateOf(e).isDiscarded())
}

// mayBeSet rules out what no mark can make up for.
func (x *evictionSearch) mayBeSet(code *timedCode, walk *setWalk, m marks) bool {
	first := walk.accesses[0]
	isTimedInSteps := walk.loop == code.loop()
	switch {
	case walk.movesVectors():
		return false
	case walk.layout == adjacent:
		return isTimedInSteps && m.isPrimed && walk.stride%lineSize == 0 && walk.mayEvict()
	case walk.layout == colliding && !x.spanOf(first.address).ignoresRestOfLine():
		return false // it goes down the columns of a matrix
	case !m.isPrimed && (x.isFlushed(first, same) || m.usesValues && x.isUpdated(code, first)):
		return false
	case walk.lines == 0:
		// A benchmark of latency is a walk of any length too, but wants only the average.
		return m.fitsASet || m.isExamined || m.collides && !m.onlyAdds || m.isPrimed && m.isPrecise && !m.onlyAdds
	case walk.lines*walk.passes > technique.MaxPrimedSetSize+tripsError:
		return false
	}
	distinct := walk.lines
	if walk.layout == tabled && walk.loop != nil {
		distinct = walk.loop.trips // its steps may overlap
	}
	isTooLong := distinct > technique.MaxReadSetSize+tripsError
	return walk.lines >= technique.MinWays && (m.isPrimed || !isTooLong)
}

// isUpdated reports whether a loop writes to the lines of a timed access at other times, as to live data.
func (x *evictionSearch) isUpdated(code *timedCode, timed *event) bool {
	events := code.loop().childOf(x.whole).events
	x.judge.spent += len(events)
	return slices.ContainsFunc(events, func(e *event) bool {
		return e.kind == store && !e.isLocal() && !x.timed[e] && !e.stored.isTime() && x.relate(e, timed) == same
	})
}

// isRing reports whether a list is followed until it comes to some node, rather than to an end or a count.
func isRing(walk *setWalk) bool {
	return slices.ContainsFunc(linkTests(walk), func(test value) bool {
		return len(test.used()) > 1 || abs(test.offset) >= lowestAddress
	})
}

// mayBeLongChase reports whether a list is followed for a count of hops that the code does not show.
func mayBeLongChase(walk *setWalk) bool {
	return walk.layout == linked && walk.lines == 0 && len(linkTests(walk)) == 0
}

// linkTests returns the differences between a link and something else, on which a walk may end.
func linkTests(walk *setWalk) (tests []value) {
	if walk.layout != linked {
		return nil
	}
	for l := walk.accesses[0].loop; l.depth > 0; l = l.parent {
		for _, test := range l.exits {
			if isChasedIn(test.value, l) {
				tests = append(tests, test.value)
			}
		}
	}
	return tests
}

func (x *evictionSearch) isPrimed(code *timedCode, timed *setWalk) bool {
	around := x.recurrence(timed.accesses[0], code.loop())
	if around == nil || around == timed.loop {
		around = code.loop().childOf(x.whole)
	}
	x.judge.spent += len(around.events)
	return slices.ContainsFunc(x.untimedWalks(around), func(other *setWalk) bool {
		if other.layout == linked || timed.layout == linked { // one may go forward and the other back
			return other.layout == timed.layout
		}
		return slices.ContainsFunc(other.accesses, func(e *event) bool {
			return !x.usesValue(e) == !x.usesValue(timed.accesses[0]) && x.relate(e, timed.accesses[0]) == same
		})
	})
}
