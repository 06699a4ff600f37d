package automaton

// A Table is a machine in its dense form, for the GPU to walk. A state is the index of its row in
// Cells, and is odd if patterns end there. The row holds the next state for each of Classes classes
// of bytes, and then the first of those patterns. The root is 0.
type Table struct {
	Cells   []uint32
	ClassOf *[256]byte
	Classes int
}

// Tables returns the automaton's machines, or nil if one of them was too large for a table.
func (a *Automaton) Tables() []Table {
	var tables []Table
	for _, m := range a.machines {
		d, dense := m.(*table)
		if !dense {
			return nil
		}
		tables = append(tables, Table{d.cells, &d.classes.of, d.classes.count})
	}
	return tables
}
