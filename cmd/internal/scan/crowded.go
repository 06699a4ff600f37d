package scan

import (
	"cmp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/pinspot/pinspot/cmd/internal/scan/nested"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/match"
)

// Nested patterns crowd a piece with matches that few sinks want. A worker that meets such a crowd
// searches the rest of its piece with the automaton of package nested.
const (
	// A match weighs its length, up to this much. Long ones that overlap are dear to put in order.
	maxMatchWeight = 16
	// Text is crowded if its matches weigh more than this for each byte. That takes deep overlaps.
	crowdedWeight = 4
	// A piece may have some more: a burst, and about as much as it takes to build the automaton.
	burstWeight      = 64 << 10
	weightPerPattern = 128
	// The automaton takes blocks of this many times the longest pattern, by which they overlap.
	blockToOverlap = 32
)

// nesting holds the automaton of a scanner, which the first worker in need builds.
type nesting struct {
	once      sync.Once
	automaton *nested.Automaton // nil if the set can have none
}

func (s *Scanner) nestedAutomaton() *nested.Automaton {
	s.nesting.once.Do(func() {
		alphabet, exists := alphabetOf(s.set, s.options.Boundary)
		if !exists {
			return
		}
		s.nesting.automaton = nested.New(func(yield func(int, []byte) bool) {
			for entry := range s.set.Matcher().Len() {
				id := s.set.ID(entry)
				if !isOtherSpelling(s.set, entry) && !yield(id, s.set.Text(id)) {
					return
				}
			}
		}, alphabet)
	})
	return s.nesting.automaton
}

func isOtherSpelling(set *patternset.Set, entry int) bool {
	return entry > 0 && set.ID(entry) == set.ID(entry-1)
}

// alphabetOf returns one that suits all the patterns of a set, if there is one.
func alphabetOf(set *patternset.Set, boundary Boundary) (alphabet nested.Alphabet, exists bool) {
	if set.HasIndicators() {
		return alphabet, false
	}
	matcher := set.Matcher()
	ignoresCase := matcher.Pattern(0).IgnoreCase
	if ignoresCase {
		alphabet.Folding = nested.FoldASCII
	}
	allUTF8 := true
	for entry := range matcher.Len() {
		if matcher.Pattern(entry).IgnoreCase != ignoresCase {
			return alphabet, false
		}
		if isOtherSpelling(set, entry) {
			alphabet.Folding = nested.FoldUnicode
		} else {
			allUTF8 = allUTF8 && utf8.Valid(set.Text(set.ID(entry)))
		}
	}
	if boundary != Anywhere {
		alphabet.MayEnd = boundary.holdsBefore
	}
	if alphabet.Folding == nested.FoldUnicode {
		return alphabet, allUTF8 && !set.Binary
	}
	return alphabet, allUTF8 || boundary != Word
}

// isCrowded reports whether to leave the matcher, and with it these, its latest matches.
func (w *worker) isCrowded(matches []match.Match) bool {
	s := w.scanner
	if s.options.Wanted == EveryHit || len(matches) == 0 {
		return false
	}
	for i := range matches {
		w.matchWeight += min(int(matches[i].End-matches[i].Start), maxMatchWeight)
	}
	end := w.base + int(matches[len(matches)-1].End)
	allowed := crowdedWeight*(end-w.first) + burstWeight + weightPerPattern*s.set.Len()
	return w.matchWeight > cmp.Or(s.options.maxWeight, allowed) && s.nestedAutomaton() != nil
}

// crowd is a worker's memory for a crowded piece.
type crowd struct {
	searcher nested.Searcher
	reached  []bool
	found    []occurrence
}

type occurrence struct{ start, end, id int32 }

// searchCrowded adds the hits that Leftmost needs, of those that end after w.passed, up to end.
func (w *worker) searchCrowded(end int) {
	for w.passed < end && !w.run.stopped() {
		blockEnd := min(end, w.passed+blockToOverlap*w.scanner.maxLen)
		for _, o := range w.reachable(blockEnd) {
			offset := w.piece.offset
			hit := Hit{Start: offset + int64(o.start), End: offset + int64(o.end), Pattern: int(o.id)}
			if int(o.end) > w.passed && !w.add(hit) {
				return
			}
		}
		w.passed = max(w.passed, blockEnd)
	}
}

// reachable returns the occurrences that a sink may pick, in order of their ends. It takes the best
// one at a start and goes on from its end, and may come into this block at any start up to w.passed.
func (w *worker) reachable(end int) []occurrence {
	c := &w.crowd
	base := max(0, w.passed-(w.scanner.maxLen-1))
	best := c.searcher.Search(w.scanner.nestedAutomaton(), w.piece.data[base:], end-base)
	c.reached = append(c.reached[:0], make([]bool, len(best)+1)...)
	c.found = c.found[:0]
	for i, m := range best {
		start := base + i
		switch {
		case start > w.passed && !c.reached[i]:
		case m.ID == nested.None || !w.mayStart(start):
			c.reached[i+1] = true
		default:
			c.reached[m.End] = true
			c.found = append(c.found, occurrence{int32(start), int32(base) + m.End, m.ID})
		}
	}
	slices.SortFunc(c.found, func(a, b occurrence) int { return cmp.Compare(a.end, b.end) })
	return c.found
}
