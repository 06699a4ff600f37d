package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/technique"
)

// maxWrappedLoop is the size, in instructions, of a loop in which timed code may run on into the next
// iteration. In a larger one, most of the loop would lie outside it, or else it would be no probe.
const maxWrappedLoop = 2 * technique.MaxReadInstructions

// timedCode is what happens between two timer reads in one loop.
type timedCode struct {
	start, end   *event
	inside       []*event
	instructions int
}

// repeatedTimings returns the timed code that a loop repeats.
func (w *walker) repeatedTimings() []timedCode {
	return slices.DeleteFunc(w.timings(), func(code timedCode) bool { return code.loop().depth == 0 })
}

func (w *walker) timings() (found []timedCode) {
	for _, read := range ofKind(timerRead, w.events) {
		if w.judge.GaveUp() {
			break
		}
		start, inside := w.sinceLastTimer(read)
		if start != nil && start.loop == read.loop && !onlyStartsInterval(read) {
			found = append(found, timedCode{start, read, inside, read.position - start.position})
		}
		if endsInNextIteration(read) && read.loop.instructions <= maxWrappedLoop {
			found = append(found, wrapped(read, read.subtractedFrom))
		}
	}
	return found
}

func onlyStartsInterval(read *event) bool { return read.subtractedFrom != nil && !read.endsInterval }

func endsInNextIteration(start *event) bool {
	end := start.subtractedFrom
	return end != nil && end.loop == start.loop && end.position <= start.position
}

// wrapped returns the code from a read in one iteration to a read in the next.
func wrapped(start, end *event) timedCode {
	l := start.loop
	inside := filter(l.events, func(e *event) bool { return e.position > start.position || e.position < end.position })
	return timedCode{start, end, inside, l.instructions - (start.position - end.position)}
}

func (c *timedCode) loop() *loop { return c.start.loop }

func (c *timedCode) holds(kind eventKind) bool {
	return slices.ContainsFunc(c.inside, func(e *event) bool { return e.kind == kind })
}

// isShort reports whether the code has few instructions, and no call out of sight.
func (c *timedCode) isShort() bool {
	return c.instructions <= technique.MaxReadInstructions && !c.holds(unseenWork)
}

// isPrecise reports whether the clock is read in step with the code, as a time of a few cycles needs.
func (c *timedCode) isPrecise() bool { return c.holds(fence) || c.start.clock == counterClock }

// isTight reports whether the code is short, and holds only a few accesses.
func (w *walker) isTight(code *timedCode) bool {
	accesses := 0
	for _, e := range code.inside {
		if e.kind != flush && !e.isDataAccess() {
			continue
		}
		if e.loop != code.loop() && !w.isTinyWalk(e, code.loop()) {
			return false
		}
		accesses++
	}
	return accesses <= technique.MaxReadAccesses && code.isShort()
}

// isTinyWalk reports whether an inner loop repeats a load on a few lines that lie apart.
func (w *walker) isTinyWalk(e *event, outer *loop) bool {
	s := w.spanOf(e.address)
	isFew := 0 < e.loop.trips && e.loop.trips <= technique.MaxTimedLines+tripsError
	return e.kind == load && e.loop.parent == outer && isFew && s.sweep() == nil
}

// tripsError is by how much a loop's trips may be too many: they come from the distance that its exit
// tests, which does not tell < from <=.
const tripsError = 1

// newShape returns a shape without its evidence.
func (w *walker) newShape(kind technique.Kind, l *loop, flushes, accesses []*event) *Shape {
	s := &Shape{Technique: kind, Loop: l.scope, Path: l.path(), Flushes: sitesOf(flushes...), Accesses: sitesOf(accesses...)}
	watched := flushes
	if len(watched) == 0 {
		watched = accesses
	}
	for _, e := range watched {
		s.Lines = append(s.Lines, w.lines(e)...)
	}
	slices.Sort(s.Lines)
	s.Lines = slices.Compact(s.Lines)
	return s
}

func (w *walker) timedShape(kind technique.Kind, code *timedCode, flushes, accesses []*event, facts technique.Facts) *Shape {
	s := w.newShape(kind, code.loop(), flushes, accesses)
	s.Timers = sitesOf(code.start, code.end)
	s.Timer = code.start.clock
	facts.Span = uint64(code.instructions)
	s.Evidence = kind.Evidence(technique.Code, facts)
	s.IsCalibration = w.isCalibration(code, slices.Concat(accesses, flushes)[0])
	return s
}

func ofKind(kind eventKind, events []*event) []*event {
	return filter(events, func(e *event) bool { return e.kind == kind })
}

func filter(events []*event, keep func(*event) bool) (kept []*event) {
	for _, e := range events {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}
