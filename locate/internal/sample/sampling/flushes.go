package sampling

import (
	"maps"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/replay"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// maxWatchedLines is more than a receiver needs for a byte. A longer sweep empties a buffer.
const maxWatchedLines = 1024

// An operation is an instruction in the innermost loop around it.
type operation struct {
	instruction profile.Place
	loop        *controlflow.Scope
}

func operationOf(e *replay.Event) operation { return operation{e.At.Instruction(), e.At.Loop()} }

// flushing is what the replays have seen a flush do, however short they were.
type flushing struct {
	lines lineSet
	// The flushes of a line that the same replay had flushed before, and not written since.
	clean int
	dirty int // of a line that had been written
	// longestSweep is the most lines that one replay flushed without coming back to any.
	longestSweep int
}

func (f *flushing) isWriteBack() bool { return f.dirty > f.clean }
func (f *flushing) isSweep() bool     { return f.clean == 0 && f.longestSweep >= maxWatchedLines }

// A lineSet is cache lines, by name.
type lineSet map[profile.Data]bool

func (set lineSet) add(s *space.Space, addr uint64) {
	if addr &^= cache.LineSize - 1; len(set) <= maxWatchedLines && s.MappingAt(addr) != nil {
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
	return e.Addr / cache.LineSize, min((e.Addr%cache.LineSize+max(1, e.Size)-1)/cache.LineSize+1, maxWatchedLines)
}

// historyOf returns the flushed lines, by number.
func historyOf(events []replay.Event) map[uint64]*line {
	lines := map[uint64]*line{}
	for i := range events {
		if e := &events[i]; e.Kind == replay.Flush && e.HasAddr && lines[e.Addr/cache.LineSize] == nil {
			lines[e.Addr/cache.LineSize] = &line{}
		}
	}
	for i := range events {
		e := &events[i]
		if !e.HasAddr || e.Kind == replay.Load {
			continue
		}
		for number, count := linesOf(e); count > 0; number, count = number+1, count-1 {
			if l := lines[number]; l != nil {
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
		l.wasFlushed, l.written, l.passed, l.isSure = true, false, false, l.isSure || !e.Assumed
	}
}

func (j *judge) studyFlushes(s *space.Space, events []replay.Event, lines map[uint64]*line) {
	byFlush := map[operation]map[uint64]*line{}
	for i := range events {
		if e := &events[i]; e.Kind == replay.Flush && e.HasAddr {
			at := operationOf(e)
			if byFlush[at] == nil {
				byFlush[at] = map[uint64]*line{}
			}
			byFlush[at][e.Addr/cache.LineSize] = lines[e.Addr/cache.LineSize]
		}
	}
	for at, own := range byFlush {
		f := j.flushes[at]
		if f == nil {
			f = &flushing{lines: lineSet{}}
			j.flushes[at] = f
		}
		recurs := false
		for number, l := range own {
			f.clean, f.dirty, recurs = f.clean+l.clean, f.dirty+l.dirty, recurs || l.clean > 0
			if l.clean > l.dirty || l.isSure && l.dirty == 0 {
				f.lines.add(s, number*cache.LineSize)
			}
		}
		if !recurs {
			f.longestSweep = max(f.longestSweep, len(own))
		}
	}
}

func (j *judge) flushingOf(flushes map[operation]bool) flushing {
	sum := flushing{lines: lineSet{}}
	for at := range flushes {
		if f := j.flushes[at]; f != nil {
			maps.Copy(sum.lines, f.lines)
			sum.clean, sum.dirty, sum.longestSweep = sum.clean+f.clean, sum.dirty+f.dirty, max(sum.longestSweep, f.longestSweep)
		}
	}
	return sum
}
