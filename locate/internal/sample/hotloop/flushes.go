package hotloop

import (
	"maps"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/replay"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// An operation is an instruction in the innermost loop around it.
type operation struct {
	instruction profile.Place
	loop        *controlflow.Scope
}

func operationOf(e *replay.Event) operation { return operation{e.At.Instruction(), e.At.Loop()} }

// A flushHistory is what the replays have seen a flush do, however short they were.
type flushHistory struct {
	lines lineSet
	// The flushes of a line that the same replay had flushed before, and not written since.
	clean int
	dirty int // of a line that had been written
	// longestSweep is the most lines that one replay flushed without coming back to any.
	longestSweep int
	// hasRecurred means that one replay flushed a clean line as often as an attack must.
	hasRecurred bool
}

// samplesNeeded returns how many a loop must have to be accused of this flushing.
func (f *flushHistory) samplesNeeded() uint64 {
	if f.hasRecurred {
		return technique.MinSamples
	}
	probes := max(len(f.lines), f.longestSweep) * technique.MinRecurrence
	return uint64(max(technique.MinUnprovenSamples, probes/technique.MaxProbesPerSample))
}

// isWriteBack goes by the majority, since a replay that starts between a write and its flush misses the write.
func (f *flushHistory) isWriteBack() bool { return f.dirty > f.clean }

func (f *flushHistory) isSweep() bool {
	return f.clean == 0 && f.longestSweep >= technique.MaxWatchedLines
}

// A lineSet is cache lines, by name.
type lineSet map[profile.Data]bool

// add takes the address at which a line starts.
func (set lineSet) add(s *space.Space, addr uint64) {
	if len(set) <= technique.MaxWatchedLines && s.MappingAt(addr) != nil {
		set[s.Data(addr)] = true
	}
}

// A line is the history of one flushed cache line in one replay.
type line struct {
	clean, dirty int
	wasFlushed   bool
	isSure       bool // some flush of it rests on no assumption
	// Since the last flush.
	written bool
	passed  bool // to code that was not followed
}

// linesOf returns the numbers of the lines that an event touches, up to a limit.
func linesOf(e *replay.Event) (first, count uint64) {
	lastByte := e.Addr%cache.LineSize + max(1, e.Size) - 1
	return e.Addr / cache.LineSize, min(lastByte/cache.LineSize+1, technique.MaxWatchedLines)
}

func isKnownFlush(e *replay.Event) bool { return e.Kind == replay.Flush && e.HasAddr }

// historyOf returns the flushed lines, by number.
func historyOf(events []replay.Event) map[uint64]*line {
	lines := map[uint64]*line{}
	for i := range events {
		e := &events[i]
		if isKnownFlush(e) && lines[e.Addr/cache.LineSize] == nil {
			lines[e.Addr/cache.LineSize] = &line{}
		}
	}
	for i := range events {
		e := &events[i]
		if !e.HasAddr || e.Kind == replay.Load {
			continue
		}
		first, count := linesOf(e)
		for i := range count {
			if l := lines[first+i]; l != nil {
				l.add(e)
			}
		}
	}
	return lines
}

func (l *line) add(e *replay.Event) {
	switch e.Kind {
	case replay.Store:
		l.written = true
	case replay.Unseen:
		l.passed = true
	case replay.Flush:
		if l.written {
			l.dirty++
		} else if l.wasFlushed && !l.passed {
			l.clean++
		}
		l.wasFlushed = true
		l.written = false
		l.passed = false
		l.isSure = l.isSure || !e.Assumed
	}
}

// flushHistories holds that of each flush.
type flushHistories map[operation]*flushHistory

// add takes in the events of one replay, and the history of its lines.
func (h flushHistories) add(s *space.Space, events []replay.Event, lines map[uint64]*line) {
	byFlush := map[operation]map[uint64]*line{}
	for i := range events {
		e := &events[i]
		if !isKnownFlush(e) {
			continue
		}
		at := operationOf(e)
		if byFlush[at] == nil {
			byFlush[at] = map[uint64]*line{}
		}
		number := e.Addr / cache.LineSize
		byFlush[at][number] = lines[number]
	}
	for at, own := range byFlush {
		if h[at] == nil {
			h[at] = &flushHistory{lines: lineSet{}}
		}
		h[at].add(s, own)
	}
}

func (f *flushHistory) add(s *space.Space, lines map[uint64]*line) {
	recurs := false
	for number, l := range lines {
		f.clean += l.clean
		f.dirty += l.dirty
		recurs = recurs || l.clean > 0
		f.hasRecurred = f.hasRecurred || l.clean >= technique.MinRecurrence
		if l.clean > l.dirty || l.isSure && l.dirty == 0 {
			f.lines.add(s, number*cache.LineSize)
		}
	}
	if !recurs {
		f.longestSweep = max(f.longestSweep, len(lines))
	}
}

// sum returns the history of some flushes, taken together.
func (h flushHistories) sum(flushes map[operation]bool) flushHistory {
	sum := flushHistory{lines: lineSet{}}
	for at := range flushes {
		if f := h[at]; f != nil {
			maps.Copy(sum.lines, f.lines)
			sum.clean += f.clean
			sum.dirty += f.dirty
			sum.hasRecurred = sum.hasRecurred || f.hasRecurred
			sum.longestSweep = max(sum.longestSweep, f.longestSweep)
		}
	}
	return sum
}
