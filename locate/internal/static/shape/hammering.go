package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/technique"
)

func (w *walker) hammer(f *event, timings []timedCode, isBesideProbe bool) *Shape {
	repeating := w.recurrence(f, f.loop)
	if repeating == nil {
		return nil
	}
	w.judge.spent += len(repeating.events)
	reloads := filter(repeating.events, func(e *event) bool { return e.kind == load && w.relate(e, f) == same })
	flushes := filter(repeating.events, func(e *event) bool { return e.kind == flush && w.relate(e, f) == same })
	if len(reloads) == 0 || len(reloads) > technique.MaxReadTouches*len(flushes) || !w.isFewLines(f, reloads[0], repeating) {
		return nil
	}
	isAlone := !slices.ContainsFunc(repeating.events, func(e *event) bool {
		return e.kind == flush && e.loop == f.loop && w.relate(e, f) != same
	})
	isOneLine := isAlone && f.address.varies()&repeating.inward() == 0
	for _, reload := range reloads {
		isTimed := slices.ContainsFunc(timings, func(code timedCode) bool {
			return repeating.encloses(code.loop()) && code.start.position < reload.position && reload.position < code.end.position
		})
		// Memory that is not coherent must be flushed in order to be polled.
		fate := w.fateOf(reload)
		isPolled := fate.endsLoop && isAlone
		// A receiver also flushes what steers its victim, such as the bound that Spectre will overrun.
		servesProbe := isBesideProbe && (isOneLine || fate.isWanted() || fate.givesAddress)
		if isTimed || isPolled || servesProbe || !w.isFewLines(reload, f, repeating) {
			return nil
		}
	}
	s := w.newShape(technique.Hammer, f.loop.commonWith(reloads[0].loop), []*event{f}, reloads)
	s.Evidence = technique.Hammer.Evidence(technique.Code, technique.Facts{})
	if w.fateOf(reloads[0]).isWanted() {
		s.InnocentReading = technique.MayPoll
	}
	return s
}

// isFewLines tells the lines of a hammer from a buffer that is flushed and then read through.
func (w *walker) isFewLines(e, partner *event, repeating *loop) bool {
	s := w.spanOf(e.address).within(repeating)
	if sweep := s.sweep(); sweep != nil {
		limit := int64(technique.MaxHammeredLines)
		if e.loop == partner.loop {
			limit = technique.MaxHammeredInStep
		}
		return abs(sweep.stride) == lineSize && 0 < sweep.count && sweep.count <= limit+tripsError
	}
	if pointer := s.base.only(); pointer != nil && pointer.kind == loaded {
		s.moves = append(s.moves, w.spanOf(pointer.source).within(repeating).moves...)
	}
	return !slices.ContainsFunc(s.moves, func(m move) bool { return m.count > technique.MaxHammeredInStep+tripsError })
}
