package automaton

import (
	"github.com/pinspot/pinspot/match/internal/hugepage"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// byteClasses gives one column of the table to all the bytes that the patterns do not tell apart.
type byteClasses struct {
	of    [256]byte
	count int
}

func classesOf(t *trie) *byteClasses {
	var isLabel [256]bool
	for _, label := range t.label[root+1:] {
		isLabel[label] = true
	}
	const otherBytes = -1
	classes, numbers := &byteClasses{}, map[int]byte{}
	for b := range 256 {
		label := int(t.fold(byte(b)))
		if !isLabel[label] {
			label = otherBytes
		}
		if _, ok := numbers[label]; !ok {
			numbers[label] = byte(len(numbers))
		}
		classes.of[b] = numbers[label]
	}
	classes.count = len(numbers)
	return classes
}

// rowLen is even, and has room for the transitions, the output, and a shift by one.
func (c *byteClasses) rowLen() int { return (c.count + 3) &^ 1 }

// A table is the automaton as a DFA. A state is the index of its row, which holds the next state
// for each class and then the output. Rows with an output start one cell late: a match is an odd
// state, and no flag has to be masked off on the way to the next.
type table struct {
	classes byteClasses
	cells   []uint32
}

func (d *table) size() int { return 4 * len(d.cells) }

func buildTable(t *trie, classes *byteClasses) *table {
	rowLen := classes.rowLen()
	d := &table{classes: *classes, cells: hugepage.Make[uint32](len(t.label) * rowLen)}
	rowOf := func(state uint32) uint32 {
		if t.output[state] != None {
			return state*uint32(rowLen) + 1
		}
		return state * uint32(rowLen)
	}
	for state := range uint32(len(t.label)) {
		row := d.cells[rowOf(state):][:classes.count+1]
		copy(row, d.cells[rowOf(t.failure[state]):])
		for child := t.firstChild[state]; child < t.firstChild[state+1]; child++ {
			row[classes.of[t.label[child]]] = rowOf(child)
		}
		row[classes.count] = t.output[state]
	}
	return d
}

func (d *table) scan(state uint32, text []byte, hits []Hit, scratch *Scratch) (uint32, []Hit) {
	states := scratch.states[:len(text)]
	state = d.walk(state, text, states)

	scratch.accepting.MarkBit(states, 0)
	ends := scratch.accepting.List(scratch.ends[:])
	outputs := d.cells[d.classes.count:]
	hits = hits[:len(ends)]
	for i, at := range ends {
		hits[i] = Hit{End: at + 1, First: outputs[states[at]]}
	}
	return state, hits
}

// minLaneLen is the length below which mending the lanes costs more than they save.
const minLaneLen = 16

// walk records the state after each byte. One walk would wait for each load before it could start
// the next, so the text is cut into lanes that are walked together, each from the root. Then each
// lane's beginning is walked again from its true state until the two walks agree, which is at the
// latest after the longest pattern and mostly after a few bytes.
func (d *table) walk(state uint32, text []byte, states []uint32) uint32 {
	done := 0
	if laneLen := len(text) / simd.Lanes; laneLen >= minLaneLen {
		simd.WalkLanes(d.cells, &d.classes.of, text, laneLen, states)
		for ; done < simd.Lanes*laneLen; done += laneLen {
			for i := done; i < done+laneLen; i++ {
				state = d.cells[state+uint32(d.classes.of[text[i]])]
				if states[i] == state {
					break
				}
				states[i] = state
			}
			state = states[done+laneLen-1]
		}
	}
	for i := done; i < len(text); i++ {
		state = d.cells[state+uint32(d.classes.of[text[i]])]
		states[i] = state
	}
	return state
}
