package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// maxFlushes bounds the flushes of one walk that are compared with its accesses.
const maxFlushes = 512

func (w *walker) flushes() []*event {
	flushes := ofKind(flush, w.events)
	return flushes[:min(len(flushes), maxFlushes)]
}

// A probe is timed code that has the shape of an attack.
type probe struct {
	*Shape
	code timedCode
}

// flushingShapes applies the rules for the techniques that flush.
func (w *walker) flushingShapes() (shapes []*Shape) {
	flushes := filter(w.flushes(), w.mayServeAttack)
	if len(flushes) == 0 {
		return nil
	}
	timings := w.repeatedTimings()
	probes := w.flushingProbes(timings, flushes)
	for _, f := range flushes {
		if w.judge.GaveUp() {
			break
		}
		isBeside := func(p probe) bool { return f.loop.repeatsWith(p.code.loop()) }
		isWaitBeside := func(p probe) bool { return isBeside(p) && w.isWait(&p.code, f) }
		isAttackBeside := func(p probe) bool { return isBeside(p) && !w.isWait(&p.code, f) }
		s := w.hammer(f, timings, slices.ContainsFunc(probes, isAttackBeside))
		switch {
		case s != nil:
			probes = slices.DeleteFunc(probes, isWaitBeside) // a hammer waits for the memory's refresh
		case !slices.ContainsFunc(probes, isBeside):
			s = w.flushOnly(f)
		}
		if s != nil {
			shapes = append(shapes, s)
		}
	}
	for _, p := range probes {
		shapes = append(shapes, p.Shape)
	}
	return shapes
}

func (w *walker) flushingProbes(timings []timedCode, flushes []*event) (probes []probe) {
	for _, code := range timings {
		w.judge.spent += len(code.inside) * len(flushes)
		if w.judge.GaveUp() || !w.isTight(&code) {
			continue
		}
		// Timed code that holds a flush may load other things, such as the length of a range.
		s := w.flushReload(&code, flushes, same)
		if s == nil {
			s = w.flushFlush(&code, flushes)
		}
		if s == nil {
			s = w.flushReload(&code, flushes, undecided)
		}
		if s != nil {
			probes = append(probes, probe{s, code})
		}
	}
	return probes
}

// isWait reports whether timed code only paces a hammer: its loop runs until the time is long
// enough, or it tests the time of a line that is hammered.
func (w *walker) isWait(code *timedCode, hammered *event) bool {
	times := w.fateOf(code.end)
	isHammered := func(e *event) bool { return e.kind == load && !e.isLocal() && w.relate(e, hammered) == same }
	return times.endsLoop || times.isTested && !times.isKept && slices.ContainsFunc(code.inside, isHammered)
}

func (w *walker) mayServeAttack(f *event) bool {
	return !w.judge.GaveUp() && !w.emptiesBuffer(f) && !w.writesBack(f)
}

func (w *walker) emptiesBuffer(f *event) bool {
	sweep := w.spanOf(f.address).within(w.recurrence(f, f.loop)).sweep()
	return sweep != nil && sweep.count > technique.MaxWatchedLines
}

func (w *walker) flushReload(code *timedCode, flushes []*event, wanted relation) *Shape {
	var reloads, matched []*event
	for _, reload := range code.inside {
		found := filter(flushes, func(f *event) bool { return w.isReload(reload, f, wanted) })
		if len(found) > 0 {
			reloads = append(reloads, reload)
			matched = append(matched, found...)
		}
	}
	if len(reloads) == 0 || len(reloads) > technique.MaxTimedLines {
		return nil
	}
	return w.timedShape(technique.FlushReload, code, matched, reloads, technique.Facts{IsUndecided: wanted == undecided})
}

func (w *walker) isReload(reload, f *event, wanted relation) bool {
	if reload.kind == fetch {
		return isSameAddress(reload.address, f.address)
	}
	if reload.kind != load || w.relate(reload, f) != wanted {
		return false
	}
	isFlushedOnceFirst := f.position < reload.position && reload.movesInItsLoop()
	if !reload.loop.repeatsWith(f.loop) && !isFlushedOnceFirst {
		return false // it times hits
	}
	sweep := w.spanOf(f.address).sweep()
	isSweptApart := sweep != nil && sweep.atom.loop != reload.loop
	// A benchmark too may flush a table and time each look-up, but it reads more of a line.
	isProbeLike := reload.loop.repeatsWith(f.loop) && w.spanOf(reload.address).ignoresRestOfLine()
	if wanted == same {
		return !isSweptApart || isProbeLike
	}
	isData := reload.isDataAccess() && !isVariable(reload) && !w.fateOf(reload).givesAddress
	return isProbeLike && !isSweptApart && isData && !isRuntimeCheck(reload)
}

// isSameAddress allows for a program at a fixed address, whose code may give one as a plain number.
func isSameAddress(a, b value) bool {
	x, isAInImage := a.inImage()
	y, isBInImage := b.inImage()
	return a == b || isAInImage && isBInImage && x == y
}

// isRuntimeCheck recognises the comparison with which a Go function checks its stack.
func isRuntimeCheck(e *event) bool { return e.inst.Is(x86.CmpRegWithRM) }

func (w *walker) flushFlush(code *timedCode, flushes []*event) *Shape {
	timed := ofKind(flush, code.inside)
	if len(timed) == 0 || len(timed) > technique.MaxTimedFlushes {
		return nil
	}
	for _, f := range timed {
		isOneSweep := w.spanOf(f.address).sweep() != nil && w.recurrence(f, f.loop) == nil
		if isOneSweep || !slices.Contains(flushes, f) {
			return nil
		}
	}
	return w.timedShape(technique.FlushFlush, code, timed, nil, technique.Facts{})
}
