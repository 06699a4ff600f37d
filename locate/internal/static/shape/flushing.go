package shape

import (
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/words"
)

const (
	// maxWatchedLines is more than a receiver needs for a byte. A longer sweep empties a buffer.
	maxWatchedLines = 1024
	// Hammering needs a high rate on each of few lines.
	maxHammeredLines    = 64
	maxAdjacentHammered = 17
	// maxTimedFlushes is a line and its neighbour. The time for more says little of any one.
	maxTimedFlushes = 2
	// maxFlushes bounds the flushes of one walk that are compared with its accesses.
	maxFlushes = 512
)

const staysClean = "Nothing in the loop writes to those lines, so the flush saves no data."

// flushingShapes applies the rules for the techniques that flush.
func (w *walker) flushingShapes() (shapes []*Shape) {
	flushes := ofKind(flush, w.events)
	flushes = filter(flushes[:min(len(flushes), maxFlushes)], func(e *event) bool { return !w.judge.GaveUp() && !w.emptiesBuffer(e) && !w.writesBack(e) })
	if len(flushes) == 0 {
		return nil
	}
	windows := w.windows()
	var probing []*loop
	for _, win := range windows {
		if w.judge.spent += len(win.inside) * len(flushes); w.judge.GaveUp() || !w.isTight(&win) {
			continue
		}
		if s := either(w.flushReload(&win, flushes), w.flushFlush(&win, flushes)); s != nil {
			shapes, probing = append(shapes, s), append(probing, win.loop())
		}
	}
	for _, f := range flushes {
		// Beside a probe, a flush serves it: Spectre flushes the bound that it will overrun.
		if w.judge.GaveUp() || slices.ContainsFunc(probing, func(l *loop) bool { return l.commonWith(f.loop).depth > 0 }) {
			continue
		}
		if s := w.hammer(f, windows); s != nil {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

func (w *walker) emptiesBuffer(f *event) bool {
	s := w.spanOf(f.address)
	return s.sweep() != nil && s.sweep().count > maxWatchedLines
}

func (w *walker) flushReload(win *window, flushes []*event) *Shape {
	for _, wanted := range []relation{same, undecided} {
		var reloads, matched []*event
		for _, reload := range ofKind(load, win.inside) {
			if found := filter(flushes, func(f *event) bool { return w.isReload(reload, f, wanted) }); len(found) > 0 {
				reloads, matched = append(reloads, reload), append(matched, found...)
			}
		}
		if len(reloads) == 0 || len(reloads) > maxWindowLines {
			continue
		}
		s := w.timedShape(technique.FlushReload, win, matched, reloads)
		what := "the lines that it flushes"
		if wanted == undecided {
			what = "lines that it may have flushed: the code alone does not settle it"
		}
		s.Evidence = []string{
			fmt.Sprintf("Between two timer reads %s apart, it loads from %s.", words.Plural(uint64(win.instructions), "instruction"), what),
			staysClean,
		}
		return s
	}
	return nil
}

func (w *walker) isReload(reload, f *event, wanted relation) bool {
	if w.relate(reload, f) != wanted {
		return false
	}
	flushed, reloaded := w.spanOf(f.address), w.spanOf(reload.address)
	repeatTogether := reload.loop.commonWith(f.loop).depth > 0
	isSweptApart := flushed.sweep() != nil && flushed.sweep().atom.loop != reload.loop
	if wanted == same {
		// A benchmark too may flush a table and time each look-up, but it reads more of a line.
		return !isSweptApart || repeatTogether && reloaded.ignoresRestOfLine()
	}
	_, isVariable := reload.address.inImage()
	return repeatTogether && !isSweptApart && reload.isDataAccess() && !isVariable && !reload.givesAddress &&
		reloaded.ignoresRestOfLine() && !isRuntimeCheck(reload)
}

// isRuntimeCheck recognises the comparison with which a Go function checks its stack.
func isRuntimeCheck(e *event) bool { return e.inst.Is(0, 0x3b) }

func (w *walker) flushFlush(win *window, flushes []*event) *Shape {
	timed := ofKind(flush, win.inside)
	if len(timed) == 0 || len(timed) > maxTimedFlushes {
		return nil
	}
	for _, f := range timed {
		s := w.spanOf(f.address)
		if !slices.Contains(flushes, f) || w.recurrence(f) == nil && s.sweep() != nil {
			return nil
		}
	}
	s := w.timedShape(technique.FlushFlush, win, timed, nil)
	s.Evidence = []string{
		fmt.Sprintf("Between two timer reads %s apart, it does nothing but flush.", words.Plural(uint64(win.instructions), "instruction")),
		staysClean,
	}
	return s
}

func (w *walker) hammer(f *event, windows []window) *Shape {
	repeating := w.recurrence(f)
	if repeating == nil {
		return nil
	}
	w.judge.spent += len(repeating.events)
	reloads := filter(repeating.events, func(e *event) bool { return e.kind == load && w.relate(e, f) == same })
	flushes := filter(repeating.events, func(e *event) bool { return e.kind == flush && w.relate(e, f) == same })
	if len(reloads) == 0 || len(reloads) > maxWindowLines*len(flushes) || !w.isFewLines(f, reloads[0]) {
		return nil
	}
	isAlone := !slices.ContainsFunc(repeating.events, func(e *event) bool { return e.kind == flush && e.loop == f.loop && w.relate(e, f) != same })
	for _, reload := range reloads {
		isTimed := slices.ContainsFunc(windows, func(win window) bool {
			return repeating.encloses(win.loop()) && win.start.position < reload.position && reload.position < win.end.position
		})
		// Memory that is not coherent must be flushed in order to be polled.
		if isTimed || reload.endsLoop && isAlone || !w.isFewLines(reload, f) {
			return nil
		}
	}
	s := w.newShape(technique.Hammer, f.loop.commonWith(reloads[0].loop), []*event{f}, reloads)
	s.Evidence = []string{"It loads and flushes the same few lines in turn, so that each load goes to memory, and times none of them.", staysClean}
	return s
}

// isFewLines tells the lines of a hammer from a buffer that is flushed and then read through.
func (w *walker) isFewLines(e, partner *event) bool {
	s := w.spanOf(e.address)
	if sweep := s.sweep(); sweep != nil {
		limit := int64(maxWindowLines + 1)
		if e.loop == partner.loop {
			limit = maxAdjacentHammered
		}
		return abs(sweep.stride) == lineSize && 0 < sweep.count && sweep.count <= limit
	}
	if pointer := s.base.only(); pointer != nil && pointer.kind == loaded {
		s.moves = append(s.moves, w.spanOf(pointer.source).moves...)
	}
	return !slices.ContainsFunc(s.moves, func(m move) bool { return m.count > maxHammeredLines+1 })
}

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

func (w *walker) timedShape(kind technique.Kind, win *window, flushes, accesses []*event) *Shape {
	s := w.newShape(kind, win.loop(), flushes, accesses)
	s.Timers, s.Timer = sitesOf(win.start, win.end), win.start.clock
	return s
}
