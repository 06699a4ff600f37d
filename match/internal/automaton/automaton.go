// Package automaton is the Aho-Corasick automaton: it finds every match in time that is linear in
// the text and the matches, whatever the two hold.
//
// It comes in two forms. The trie keeps the goto, failure and output functions as they are, in 13
// bytes a state. The table folds goto and failure into one lookup a byte, and is used if it fits.
//
// Patterns that ignore case get a machine of their own. One machine over folded text would have to
// verify the case-sensitive patterns afterwards, and that is not linear.
package automaton

import (
	"iter"
	"math"
	"slices"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// None ends a chain of patterns.
const None = math.MaxUint32

// MaxBlock is the most text that one call of Scan takes.
const MaxBlock = simd.Lanes * simd.LaneLen

// An Automaton is immutable.
type Automaton struct {
	machines []machine // one or two
	chain    []uint32  // see Chain
}

type machine interface {
	// scan appends a hit for each byte at which a pattern ends, and returns the state after text.
	scan(state uint32, text []byte, hits []Hit, scratch *Scratch) (uint32, []Hit)
	size() int
}

// A State stands for all the text seen so far. The zero State is that of no text.
type State [2]uint32

// A Hit is a place where patterns end. Those that do are First and the rest of its chain.
type Hit struct {
	End   uint32
	First uint32
}

// Scratch is the working memory of one scan at a time.
type Scratch struct {
	states    [MaxBlock + simd.Slack]uint32
	accepting simd.Bitmap
	ends      [MaxBlock + simd.Slack]uint32
	hits      [2][MaxBlock]Hit
}

// Build returns the automaton of a set, with tables of at most maxTableSize bytes each.
func Build(set *patterns.Set, maxTableSize int) *Automaton {
	a := &Automaton{chain: make([]uint32, set.Count())}
	for t := range tries(set, a.chain) {
		if classes := classesOf(t); len(t.label) <= maxTableSize/4/classes.count {
			a.machines = append(a.machines, buildTable(t, classes))
		} else {
			a.machines = append(a.machines, t)
		}
	}
	return a
}

// tries builds one for the patterns that ignore case and one for the others, and fills in chain.
func tries(set *patterns.Set, chain []uint32) iter.Seq[*trie] {
	return func(yield func(*trie) bool) {
		for _, folds := range []bool{false, true} {
			ids := slices.DeleteFunc(set.IDs(), func(id uint32) bool { return set.IgnoresCase(id) != folds })
			if len(ids) > 0 && !yield(buildTrie(set, ids, chain)) {
				return
			}
		}
	}
}

// TableSizeEstimate returns the bytes that a set's table would take if no patterns shared a prefix.
func TableSizeEstimate(set *patterns.Set) int64 {
	var seen [256]bool
	distinct := 0
	for id := range uint32(min(set.Count(), 1<<16)) { // enough to show the alphabet
		for _, b := range set.Bytes(id) {
			if !seen[b] {
				seen[b] = true
				distinct++
			}
		}
	}
	return int64(set.TotalLen()+2) * int64(4*(distinct+4))
}

// Scan moves state over a block of text, and returns the hits in order of End: a list for each of
// at most two machines. They are valid until scratch is used again.
func (a *Automaton) Scan(state *State, block []byte, scratch *Scratch) (hits [2][]Hit) {
	for i, m := range a.machines {
		state[i], hits[i] = m.scan(state[i], block, scratch.hits[i][:0], scratch)
	}
	return hits
}

// Chain gives, for each pattern, the next that ends wherever it does, or None. A chain runs from
// long to short, and by id among equals.
func (a *Automaton) Chain() []uint32 { return a.chain }

// Name says which form the automaton took.
func (a *Automaton) Name() string {
	for _, m := range a.machines {
		if _, sparse := m.(*trie); sparse {
			return "trie"
		}
	}
	return "dfa"
}

// Size returns the bytes of memory that the automaton holds.
func (a *Automaton) Size() int {
	size := 4 * len(a.chain)
	for _, m := range a.machines {
		size += m.size()
	}
	return size
}
