package sampling

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/flow"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/replay"
	"github.com/pinspot/pinspot/locate/internal/space"
)

const (
	lineSize = 64
	// maxWatchedLines is more than a receiver needs for a byte. A longer sweep empties a buffer.
	maxWatchedLines = 1024

	// A probe times next to nothing. The limits leave room for what unoptimised code adds.
	maxWindowSteps    = 250
	maxWindowAccesses = 8
)

// A flushSite is a flush instruction in the innermost loop around it.
type flushSite struct {
	instruction profile.Place
	loop        *flow.Scope
}

func siteOf(flush *replay.Event) flushSite { return flushSite{flush.At.Instruction(), flush.At.Loop()} }

// flushing is what the replays have seen a flushSite do.
type flushing struct {
	lines lineSet
	// The flushes of a line that the same replay had flushed before, and not written since.
	clean int
	dirty int // of a line that had been written
	// longestSweep is the most lines that one replay flushed without coming back to any.
	longestSweep int
}

func (f *flushing) isWriteBack() bool { return f.dirty > f.clean }
func (f *flushing) isSweep() bool     { return f.clean == 0 && f.longestSweep > maxWatchedLines }

// A lineSet is cache lines, by name.
type lineSet map[profile.Data]bool

// A timing is the short intervals that one loop was seen to time, of one kind.
type timing struct {
	count  int
	lines  lineSet
	steps  int // of the last
	timer  replay.Event
	flush  flushSite
	blocks map[*flow.Block]bool // that the intervals run through
}

type timingKey struct {
	loop      *flow.Scope
	technique profile.Technique // empty for loads of lines that nothing flushes
}

// A line is the history of one cache line in one replay.
type line struct {
	flush          *replay.Event // the last
	clean, dirty   int
	written        bool // since the last flush
	passed         bool // to code that was not followed, since the last flush
	isSure         bool // some flush of it rests on no assumption
	word           uint64
	loaded, isRead bool // isRead: more than one word of it is loaded, as data is
}

// isWatched reports whether the line is flushed again and again for no reason but to empty it.
func (l *line) isWatched() bool { return l != nil && l.clean > l.dirty && !l.isRead }

// study adds what one replay did to what is known.
func (j *judge) study(s *space.Space, events []replay.Event) {
	lines := historyOf(events)
	j.studyFlushes(s, events, lines)
	previous := -1
	for i := range events {
		if events[i].Kind != replay.Timer {
			continue
		}
		if previous >= 0 && events[i].Since == previous+1 {
			j.studyInterval(s, events[previous:i+1], lines)
		}
		previous = i
	}
}

func historyOf(events []replay.Event) map[uint64]*line {
	lines := map[uint64]*line{}
	for _, e := range events {
		if e.Kind == replay.Flush && e.HasAddr && lines[e.Addr/lineSize] == nil {
			lines[e.Addr/lineSize] = &line{}
		}
	}
	for i := range events {
		e := &events[i]
		switch l := lines[e.Addr/lineSize]; {
		case !e.HasAddr:
		case e.Kind == replay.Store:
			for n := range min((e.Addr%lineSize+e.Size+lineSize-1)/lineSize, 4*maxWatchedLines) {
				if written := lines[e.Addr/lineSize+n]; written != nil {
					written.written = true
				}
			}
		case l == nil:
		case e.Kind == replay.Unseen:
			l.passed = true
		case e.Kind == replay.Load:
			l.isRead, l.loaded, l.word = l.isRead || l.loaded && l.word != e.Addr/8, true, e.Addr/8
		default:
			if l.written {
				l.dirty++
			} else if l.flush != nil && !l.passed {
				l.clean++
			}
			l.flush, l.written, l.passed, l.isSure = e, false, false, l.isSure || !e.Assumed
		}
	}
	return lines
}

func (j *judge) studyFlushes(s *space.Space, events []replay.Event, lines map[uint64]*line) {
	seen := map[*flushing]map[uint64]*line{}
	for i := range events {
		e := &events[i]
		if e.Kind != replay.Flush || !e.HasAddr {
			continue
		}
		site := siteOf(e)
		if j.flushes[site] == nil {
			j.flushes[site] = &flushing{lines: lineSet{}}
		}
		if seen[j.flushes[site]] == nil {
			seen[j.flushes[site]] = map[uint64]*line{}
		}
		seen[j.flushes[site]][e.Addr/lineSize] = lines[e.Addr/lineSize]
	}
	for f, own := range seen {
		recurs := false
		for number, l := range own {
			f.clean, f.dirty, recurs = f.clean+l.clean, f.dirty+l.dirty, recurs || l.clean > 0
			if l.clean > l.dirty || l.isSure && l.dirty == 0 {
				f.lines.add(s, number)
			}
		}
		if !recurs {
			f.longestSweep = max(f.longestSweep, len(own))
		}
	}
}

func (set lineSet) add(s *space.Space, number uint64) {
	if len(set) <= maxWatchedLines && s.MappingAt(number*lineSize) != nil {
		set[s.Data(number*lineSize)] = true
	}
}

// studyInterval is given two timer reads whose difference is taken, and what lies between them.
func (j *judge) studyInterval(s *space.Space, events []replay.Event, lines map[uint64]*line) {
	start, end := &events[0], &events[len(events)-1]
	loop, steps := start.At.Loop(), end.Step-start.Step
	inside := slices.DeleteFunc(slices.Clone(events[1:len(events)-1]), func(e replay.Event) bool {
		return e.IsLocal && lines[e.Addr/lineSize] == nil
	})
	if loop == nil || loop != end.At.Loop() || steps > maxWindowSteps ||
		slices.ContainsFunc(inside, func(e replay.Event) bool { return e.Kind == replay.Unseen }) {
		return
	}
	isTight := len(inside) <= maxWindowAccesses && !slices.ContainsFunc(inside, func(e replay.Event) bool { return e.At.Loop() != loop })
	for _, e := range inside {
		key, l := timingKey{loop: loop}, lines[e.Addr/lineSize]
		switch {
		case !e.HasAddr, e.Kind == replay.Store:
			continue
		case l == nil:
		case !isTight || !l.isWatched():
			continue
		case e.Kind == replay.Load:
			key.technique = profile.FlushReload
		default:
			key.technique = profile.FlushFlush
		}
		t := j.timings[key]
		if t == nil {
			t = &timing{lines: lineSet{}, blocks: map[*flow.Block]bool{}}
			j.timings[key] = t
		}
		t.count, t.steps, t.timer = t.count+1, steps, *start
		t.blocks[start.At.Block], t.blocks[e.At.Block], t.blocks[end.At.Block] = true, true, true
		if t.lines.add(s, e.Addr/lineSize); l != nil {
			t.flush = siteOf(l.flush)
		}
	}
}
