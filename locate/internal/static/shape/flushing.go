package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// maxFlushes bounds the flushes of one walk that are compared with its accesses.
const maxFlushes = 512

// flushingShapes applies the rules for the techniques that flush.
func (w *walker) flushingShapes() (shapes []*Shape) {
	flushes := ofKind(flush, w.events)
	flushes = filter(flushes[:min(len(flushes), maxFlushes)], w.mayServeAttack)
	if len(flushes) == 0 {
		return nil
	}
	timings := w.repeatedTimings()
	var served []*loop // by any flush beside them: Spectre flushes the bound that it will overrun
	for _, code := range timings {
		w.judge.spent += len(code.inside) * len(flushes)
		if w.judge.GaveUp() || !w.isTight(&code) {
			continue
		}
		s := either(w.flushReload(&code, flushes), w.flushFlush(&code, flushes))
		if s == nil {
			continue
		}
		shapes = append(shapes, s)
		if technique.Hammer.PartOf(s.Technique) == technique.SameLoop {
			served = append(served, code.loop())
		}
	}
	for _, f := range flushes {
		if w.judge.GaveUp() || slices.ContainsFunc(served, f.loop.repeatsWith) {
			continue
		}
		if s := w.hammer(f, timings); s != nil {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

// repeatsWith reports whether some loop holds both.
func (l *loop) repeatsWith(other *loop) bool { return l.commonWith(other).depth > 0 }

func (w *walker) mayServeAttack(f *event) bool {
	return !w.judge.GaveUp() && !w.emptiesBuffer(f) && !w.writesBack(f)
}

func (w *walker) emptiesBuffer(f *event) bool {
	sweep := w.spanOf(f.address).sweep()
	return sweep != nil && sweep.count > technique.MaxWatchedLines
}

func (w *walker) flushReload(code *timedCode, flushes []*event) *Shape {
	for _, wanted := range []relation{same, undecided} {
		var reloads, matched []*event
		for _, reload := range ofKind(load, code.inside) {
			found := filter(flushes, func(f *event) bool { return w.isReload(reload, f, wanted) })
			if len(found) > 0 {
				reloads = append(reloads, reload)
				matched = append(matched, found...)
			}
		}
		if 0 < len(reloads) && len(reloads) <= technique.MaxTimedLines {
			return w.timedShape(technique.FlushReload, code, matched, reloads, technique.Facts{IsUndecided: wanted == undecided})
		}
	}
	return nil
}

func (w *walker) isReload(reload, f *event, wanted relation) bool {
	if w.relate(reload, f) != wanted {
		return false
	}
	sweep := w.spanOf(f.address).sweep()
	isSweptApart := sweep != nil && sweep.atom.loop != reload.loop
	// A benchmark too may flush a table and time each look-up, but it reads more of a line.
	isProbeLike := reload.loop.repeatsWith(f.loop) && w.spanOf(reload.address).ignoresRestOfLine()
	if wanted == same {
		return !isSweptApart || isProbeLike
	}
	return isProbeLike && !isSweptApart && isMovingAccess(reload) && !reload.givesAddress && !isRuntimeCheck(reload)
}

// isRuntimeCheck recognises the comparison with which a Go function checks its stack.
func isRuntimeCheck(e *event) bool { return e.inst.Is(x86.CmpRegWithRM) }

func (w *walker) flushFlush(code *timedCode, flushes []*event) *Shape {
	timed := ofKind(flush, code.inside)
	if len(timed) == 0 || len(timed) > technique.MaxTimedFlushes {
		return nil
	}
	for _, f := range timed {
		isOneSweep := w.spanOf(f.address).sweep() != nil && w.recurrence(f) == nil
		if isOneSweep || !slices.Contains(flushes, f) {
			return nil
		}
	}
	return w.timedShape(technique.FlushFlush, code, timed, nil, technique.Facts{})
}
