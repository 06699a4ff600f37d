package automaton

import "github.com/pinspot/pinspot/match/internal/simd"

// A table is the automaton as a DFA, with a column of cells for each class of bytes.
//
// States at which patterns end are negative, and their cells come before the root's in each column.
// So the sign tells a match, and no flag has to be masked off on the way to the next state.
type table struct {
	classes byteClasses
	columns [256]uint32 // the root's cell for each byte
	cells   []uint32
	outputs []uint32 // the first pattern of the states -1, -2 and so on
}

const signBit = 31

func newTable(classes *byteClasses, cells, outputs []uint32) *table {
	d := &table{classes: *classes, cells: cells, outputs: outputs}
	for b, class := range classes.of {
		d.columns[b] = d.columnOf(int(class))
	}
	return d
}

func (d *table) stateCount() int { return len(d.cells) / d.classes.count }

func (d *table) columnOf(class int) uint32 { return uint32(class*d.stateCount() + len(d.outputs)) }

func (d *table) size() int { return 4 * (len(d.cells) + len(d.outputs)) }

func (d *table) scan(state uint32, text []byte, hits []Hit, scratch *Scratch) (uint32, []Hit) {
	states := scratch.states[:len(text)]
	state = d.walk(state, text, states)

	scratch.accepting.MarkBit(states, signBit)
	ends := scratch.accepting.List(scratch.ends[:])
	hits = hits[:len(ends)]
	outputs := d.outputs
	for i, at := range ends {
		hits[i] = Hit{End: at + 1, First: outputs[^states[at]]}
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
		simd.WalkLanes(d.cells, &d.columns, text, laneLen, states)
		for ; done < simd.Lanes*laneLen; done += laneLen {
			for i := done; i < done+laneLen; i++ {
				state = d.cells[state+d.columns[text[i]]]
				if states[i] == state {
					break
				}
				states[i] = state
			}
			state = states[done+laneLen-1]
		}
	}
	for i := done; i < len(text); i++ {
		state = d.cells[state+d.columns[text[i]]]
		states[i] = state
	}
	return state
}
