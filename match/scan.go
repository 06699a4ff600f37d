package match

import (
	"iter"
	"sync"

	"github.com/pinspot/pinspot/match/internal/automaton"
	"github.com/pinspot/pinspot/match/internal/filter"
)

// Scan reports the matches in data in order of End, then Start, then Pattern. It returns false if
// the handler stopped it.
func (m *Matcher) Scan(data []byte, handle Handler) (finished bool) {
	s := m.newScan()
	defer s.release()
	return s.run(data, 0, handle)
}

// All returns the matches in data, in the order of [Matcher.Scan].
func (m *Matcher) All(data []byte) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		m.Scan(data, func(matches []Match) bool {
			for _, match := range matches {
				if !yield(match) {
					return false
				}
			}
			return true
		})
	}
}

// A scan is the state and the working memory of one goroutine's scanning.
type scan struct {
	*Matcher
	cursor
	outbox
	automatonScratch *automaton.Scratch // made when first needed
	filterScratch    filter.Scratch     // after all other pointers, so that the collector skips its arrays
}

var idleScans = sync.Pool{New: func() any { return new(scan) }}

func (m *Matcher) newScan() *scan {
	s := idleScans.Get().(*scan)
	s.Matcher, s.cursor = m, m.newCursor()
	s.reset(m.MaxLen())
	return s
}

func (s *scan) release() {
	s.Matcher = nil
	idleScans.Put(s)
}

// run reports the matches in text that end after from.
func (s *scan) run(text []byte, from int, handle Handler) bool {
	for from < len(text) {
		var more bool
		if s.filter != nil && s.detour <= 0 {
			from, more = s.filterBlock(text, from, handle)
		} else {
			from, more = s.automatonBlock(text, from, handle)
		}
		if !more || !s.flush(handle) {
			return false
		}
	}
	return true
}

// filterBlock returns where the next block starts: at from again, if the filter gave up.
func (s *scan) filterBlock(text []byte, from int, handle Handler) (next int, more bool) {
	to := min(from+filter.MaxBlock, len(text))
	found, work, ok := s.filter.Scan(text, from, to, s.earn(s.Matcher, to-from), &s.filterScratch)
	if !ok {
		s.startDetour(s.Matcher)
		return from, true
	}
	s.settle(work)

	for len(found) > 0 {
		if found = s.addFound(found, from); !s.flush(handle) {
			return to, false
		}
	}
	return to, true
}

func (s *scan) automatonBlock(text []byte, from int, handle Handler) (next int, more bool) {
	a := s.needAutomaton()
	if s.automatonScratch == nil {
		s.automatonScratch = new(automaton.Scratch)
	}
	if !s.stateIsCurrent {
		s.state, s.stateIsCurrent = automaton.State{}, true
		for at := max(0, from-s.MaxLen()+1); at < from; at += automaton.MaxBlock {
			a.Scan(&s.state, text[at:min(at+automaton.MaxBlock, from)], s.automatonScratch)
		}
	}

	to := min(from+automaton.MaxBlock, len(text))
	s.detour = max(0, s.detour-(to-from))
	hits := a.Scan(&s.state, text[from:to], s.automatonScratch)
	if len(hits[1]) == 0 {
		return to, s.reportHits(hits[0], a.Chain(), from, handle)
	}
	return to, s.mergeHits(hits[0], hits[1], a.Chain(), from, handle)
}

func (s *scan) reportHits(hits []automaton.Hit, chain []uint32, from int, handle Handler) bool {
	for len(hits) > 0 {
		if hits = s.addHits(hits, chain, s.set, from); !s.flush(handle) {
			return false
		}
	}
	return true
}

// mergeHits reports the hits of the automaton's two machines in one order. It uses them up.
func (s *scan) mergeHits(a, b []automaton.Hit, chain []uint32, from int, handle Handler) bool {
	for len(a) > 0 && len(b) > 0 {
		if b[0].End < a[0].End || b[0].End == a[0].End && s.set.Precedes(b[0].First, a[0].First) {
			a, b = b, a
		}
		id := a[0].First
		if s.add(id, from+int(a[0].End), s.set.Len(id)) && !s.flush(handle) {
			return false
		}
		if a[0].First = chain[id]; a[0].First == automaton.None {
			a = a[1:]
		}
	}
	return s.reportHits(a, chain, from, handle) && s.reportHits(b, chain, from, handle)
}
