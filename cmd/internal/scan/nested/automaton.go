// Package nested finds, for each place in a text, the first pattern that starts there.
//
// Patterns that lie within one another, such as a, aa and aaa, can match many times at each byte,
// and a search that lists every match pays for them all. An Aho-Corasick automaton of the reversed
// patterns, walked backwards, has one state for all that start at a place, and that state knows the
// first of them. So the time is linear in the text alone.
package nested

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// maxStates keeps an automaton to about 200 MB. A state is a letter that no earlier pattern ends with.
const maxStates = 1 << 23

const (
	root = 0
	// None is the ID where no pattern starts. It loses to every other.
	None = math.MaxInt32
)

// An Automaton is immutable.
type Automaton struct {
	alphabet Alphabet
	states   []state
	branches map[edge]int32 // the edges that are not the first of their state
}

// A state stands for the end of a pattern.
type state struct {
	symbol   symbol // leads to child
	child    int32  // root if there is none
	fallback int32  // the longest start of this text that is a state too
	id       int32  // the least of the patterns that this text starts with
	length   int32  // of that pattern, in symbols
}

type edge struct {
	from   int32
	symbol symbol
}

// An origin says how a state is reached.
type origin struct {
	edge
	to, depth int32
}

// New returns the automaton of some patterns by their ids, or nil if it would be too large.
func New(patterns iter.Seq2[int, []byte], alphabet Alphabet) *Automaton {
	a := &Automaton{alphabet: alphabet, states: []state{{id: None}}, branches: map[edge]int32{}}
	var origins []origin
	for id, pattern := range patterns {
		var at, depth int32
		for end := len(pattern); end > 0; {
			last, size := alphabet.last(pattern, end)
			end -= size
			depth++
			next := a.follow(at, last)
			if next == root && len(a.states) == maxStates {
				return nil
			}
			if next == root {
				next = a.addState(edge{at, last})
				origins = append(origins, origin{edge{at, last}, next, depth})
			}
			at = next
		}
		if s := &a.states[at]; int32(id) < s.id {
			s.id, s.length = int32(id), depth
		}
	}
	a.addFallbacks(origins)
	return a
}

func (a *Automaton) addState(e edge) int32 {
	added := int32(len(a.states))
	a.states = append(a.states, state{id: None})
	if parent := &a.states[e.from]; parent.child == root {
		parent.symbol, parent.child = e.symbol, added
	} else {
		a.branches[e] = added
	}
	return added
}

// addFallbacks goes from short to long, since a state inherits from a shorter one.
func (a *Automaton) addFallbacks(origins []origin) {
	slices.SortFunc(origins, func(x, y origin) int { return cmp.Compare(x.depth, y.depth) })
	for _, o := range origins {
		s := &a.states[o.to]
		if o.from != root {
			s.fallback = a.step(a.states[o.from].fallback, o.symbol)
		}
		if shorter := &a.states[s.fallback]; shorter.id < s.id {
			s.id, s.length = shorter.id, shorter.length
		}
	}
}

// follow returns root if there is no such edge.
func (a *Automaton) follow(from int32, by symbol) int32 {
	if s := &a.states[from]; s.symbol == by || s.child == root {
		return s.child
	}
	return a.branches[edge{from, by}]
}

func (a *Automaton) step(from int32, by symbol) int32 {
	for {
		if next := a.follow(from, by); next != root || from == root {
			return next
		}
		from = a.states[from].fallback
	}
}

// A Match is the pattern with the least id of those that start at some place.
type Match struct{ ID, End int32 }

// A Searcher is the working memory of one search at a time.
type Searcher struct {
	matches []Match
	ends    []int32 // of the symbols read
}

// Search returns a match for each start from 0 up to end, of those that lie in text[:end]. The rest
// of text decides only whether a match may end there. The result is valid until the next search.
func (s *Searcher) Search(a *Automaton, text []byte, end int) []Match {
	matches := slices.Grow(s.matches[:0], end)[:end]
	ends := slices.Grow(s.ends[:0], end)
	for i := range matches {
		matches[i].ID = None
	}
	for at := int32(root); end > 0; {
		last, size := a.alphabet.last(text, end)
		ends = append(ends, int32(end))
		end -= size
		at = a.step(at, last)
		if found := &a.states[at]; found.id != None {
			matches[end] = Match{found.id, ends[len(ends)-int(found.length)]}
		}
	}
	s.matches, s.ends = matches, ends
	return matches
}
