package automaton

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/match/internal/hugepage"
	"github.com/pinspot/pinspot/match/internal/patterns"
)

const root = 0

// A trie numbers its states breadth first, so the children of each are consecutive and an edge
// needs no more than its label.
type trie struct {
	folds      bool
	label      []byte   // of the edge into each state
	firstChild []uint32 // the goto function: the children of s are firstChild[s] up to firstChild[s+1]
	failure    []uint32 // the state of the longest proper suffix
	output     []uint32 // the first pattern that ends here, or None
	fromRoot   [256]uint32
}

func (t *trie) size() int { return 13 * len(t.label) }

func (t *trie) fold(b byte) byte {
	if t.folds {
		return patterns.Lower(b)
	}
	return b
}

func (t *trie) step(state uint32, label byte) uint32 {
	for ; state != root; state = t.failure[state] {
		first, end := t.firstChild[state], t.firstChild[state+1]
		if end-first == 1 {
			if t.label[first] == label {
				return first
			}
		} else if i := bytes.IndexByte(t.label[first:end], label); i >= 0 {
			return first + uint32(i)
		}
	}
	return t.fromRoot[label]
}

func (t *trie) scan(state uint32, text []byte, hits []Hit, _ *Scratch) (uint32, []Hit) {
	for i, b := range text {
		state = t.step(state, t.fold(b))
		if first := t.output[state]; first != None {
			hits = append(hits, Hit{End: uint32(i + 1), First: first})
		}
	}
	return state, hits
}

func (t *trie) indexRoot() {
	for child := t.firstChild[root]; child < t.firstChild[root+1]; child++ {
		t.fromRoot[t.label[child]] = child
	}
}

// buildTrie builds the trie of patterns that agree on case, and fills in their part of chain.
func buildTrie(set *patterns.Set, ids, chain []uint32) *trie {
	t := &trie{folds: set.IgnoresCase(ids[0])}
	slices.SortFunc(ids, func(a, b uint32) int { return t.compare(set, a, b) })
	t.addStates(set, ids, chain)
	t.indexRoot()
	t.addFailures(chain)
	return t
}

// compare orders patterns by their labels, and equal ones by falling id.
func (t *trie) compare(set *patterns.Set, a, b uint32) int {
	x, y := set.Bytes(a), set.Bytes(b)
	switch n := t.commonPrefix(x, y); {
	case n < len(x) && n < len(y):
		return int(t.fold(x[n])) - int(t.fold(y[n]))
	case len(x) != len(y):
		return len(x) - len(y)
	default:
		return int(b) - int(a)
	}
}

func (t *trie) commonPrefix(x, y []byte) int {
	n := 0
	for n < len(x) && n < len(y) && t.fold(x[n]) == t.fold(y[n]) {
		n++
	}
	return n
}

// addStates lays out the goto function. In sorted order, a pattern adds a state for each byte
// beyond what it shares with the one before, and the states of each depth appear from left to right.
func (t *trie) addStates(set *patterns.Set, sorted, chain []uint32) {
	unused := t.firstStateOfEachDepth(set, sorted)
	count := int(unused[len(unused)-1])
	t.label = hugepage.Make[byte](count)
	t.firstChild = hugepage.Make[uint32](count + 1)
	t.failure = hugepage.Make[uint32](count)
	t.output = hugepage.Make[uint32](count)
	t.firstChild[root], t.firstChild[count], t.output[root] = 1, uint32(count), None

	var previous []byte
	for _, id := range sorted {
		pattern := set.Bytes(id)
		for depth := t.commonPrefix(previous, pattern) + 1; depth <= len(pattern); depth++ {
			state := unused[depth]
			unused[depth]++
			t.label[state], t.firstChild[state], t.output[state] = t.fold(pattern[depth-1]), unused[depth+1], None
		}
		last := unused[len(pattern)] - 1
		chain[id], t.output[last] = t.output[last], id
		previous = pattern
	}
}

// firstStateOfEachDepth ends with an entry for a depth that is never reached: the number of states.
func (t *trie) firstStateOfEachDepth(set *patterns.Set, sorted []uint32) []uint32 {
	first := make([]uint32, set.MaxLen()+2)
	first[1] = 1
	var previous []byte
	for _, id := range sorted {
		pattern := set.Bytes(id)
		for depth := t.commonPrefix(previous, pattern) + 1; depth <= len(pattern); depth++ {
			first[depth+1]++
		}
		previous = pattern
	}
	for depth := 2; depth < len(first); depth++ {
		first[depth] += first[depth-1]
	}
	return first
}

// addFailures computes the failure function, and continues each state's output with its failure's.
func (t *trie) addFailures(chain []uint32) {
	for parent := uint32(root + 1); parent < uint32(len(t.label)); parent++ {
		for state := t.firstChild[parent]; state < t.firstChild[parent+1]; state++ {
			t.failure[state] = t.step(t.failure[parent], t.label[state])
			link := &t.output[state]
			for *link != None {
				link = &chain[*link]
			}
			*link = t.output[t.failure[state]]
		}
	}
}
