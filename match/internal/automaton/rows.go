package automaton

import (
	"github.com/pinspot/pinspot/match/internal/hugepage"
	"github.com/pinspot/pinspot/match/internal/patterns"
)

// Rows is a DFA for the GPU to walk. A state is the index of its row in Cells, and the root is 0. The
// row holds the next state for each of Classes classes of bytes, and then the first pattern that ends
// there. Rows with a pattern start one cell late, so a match is an odd state.
type Rows struct {
	Cells   []uint32
	ClassOf *[256]byte
	Classes int
}

// BuildRows returns the machines of a set and their [Automaton.Chain], or nil if one would take more
// than maxSize bytes.
func BuildRows(set *patterns.Set, maxSize int) (machines []Rows, chain []uint32) {
	chain = make([]uint32, set.Count())
	for t := range tries(set, chain) {
		classes := classesOf(t)
		rowLen := (classes.count + 3) &^ 1 // even, with room for the pattern and the late start
		if len(t.label) > maxSize/4/rowLen {
			return nil, nil
		}
		machines = append(machines, Rows{fillRows(t, classes, rowLen), &classes.of, classes.count})
	}
	return machines, chain
}

func fillRows(t *trie, classes *byteClasses, rowLen int) []uint32 {
	cells := hugepage.Make[uint32](len(t.label) * rowLen)
	rowOf := func(state uint32) uint32 {
		if t.output[state] != None {
			return state*uint32(rowLen) + 1
		}
		return state * uint32(rowLen)
	}
	for state := range uint32(len(t.label)) {
		row := cells[rowOf(state):][:classes.count+1]
		copy(row, cells[rowOf(t.failure[state]):])
		for child := t.firstChild[state]; child < t.firstChild[state+1]; child++ {
			row[classes.of[t.label[child]]] = rowOf(child)
		}
		row[classes.count] = t.output[state]
	}
	return cells
}
