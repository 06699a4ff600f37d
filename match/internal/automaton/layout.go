package automaton

import "github.com/pinspot/pinspot/match/internal/hugepage"

func buildTable(t *trie, classes *byteClasses) *table {
	number, outputs := numberStates(t, classes)
	d := newTable(classes, hugepage.Make[uint32](len(number)*classes.count), outputs)
	for state, from := range number {
		for child := t.firstChild[state]; child < t.firstChild[state+1]; child++ {
			d.cells[from+d.columns[t.label[child]]] = number[child]
		}
	}

	// No edge leads to the root, so its number marks the cells that follow the failure function.
	onFailure := make([]uint32, len(number))
	for state, failure := range t.failure {
		onFailure[state] = number[failure]
	}
	for class := range classes.count {
		column := d.columnOf(class)
		for state, from := range number {
			if cell := &d.cells[from+column]; *cell == root {
				*cell = d.cells[onFailure[state]+column]
			}
		}
	}
	return d
}

// numberStates returns the table's number for each state of a trie, and the table's outputs.
//
// Most states have one edge, and text that comes so far mostly follows it. So states with the same
// edge are numbered together, and the cells that such text reads fill whole cache lines of one column.
// With a row for each state, every one of those cells would have a line to itself.
func numberStates(t *trie, classes *byteClasses) (number, outputs []uint32) {
	const forks, leaves, withOneEdge = 0, 1, 2
	var groups [withOneEdge + 256][]uint32
	for state := uint32(root + 1); state < uint32(len(t.label)); state++ {
		group := forks
		switch first, end := t.firstChild[state], t.firstChild[state+1]; end - first {
		case 0:
			group = leaves
		case 1:
			group = withOneEdge + int(classes.of[t.label[first]])
		}
		groups[group] = append(groups[group], state)
	}

	number = make([]uint32, len(t.label))
	next := uint32(root + 1)
	for _, group := range groups {
		for _, state := range group {
			if t.output[state] == None {
				number[state], next = next, next+1
			} else {
				number[state], outputs = ^uint32(len(outputs)), append(outputs, t.output[state])
			}
		}
	}
	return number, outputs
}
