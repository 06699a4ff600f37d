package automaton

import (
	"slices"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/wire"
)

// Save writes the automaton.
func (a *Automaton) Save(w *wire.Writer) {
	wire.WriteArray(w, a.chain)
	w.Int(len(a.machines))
	for _, m := range a.machines {
		switch m := m.(type) {
		case *table:
			w.Bool(true)
			wire.WriteArray(w, m.classes.of[:])
			wire.WriteArray(w, m.cells)
		case *trie:
			w.Bool(false)
			w.Bool(m.folds)
			wire.WriteArray(w, m.label)
			wire.WriteArray(w, m.firstChild)
			wire.WriteArray(w, m.failure)
			wire.WriteArray(w, m.output)
		}
	}
}

// Load reads what Save wrote. If r has no error afterwards, a scan stays in bounds and ends.
func Load(r *wire.Reader, set *patterns.Set) *Automaton {
	a := &Automaton{chain: wire.ReadArray[uint32](r)}
	r.Require(isValidChain(a.chain, set), "the automaton's outputs are out of order")
	for range r.Int(1, 2) {
		if r.Bool() {
			a.machines = append(a.machines, loadTable(r, set))
		} else {
			a.machines = append(a.machines, loadTrie(r, set))
		}
	}
	return a
}

func isValidChain(chain []uint32, set *patterns.Set) bool {
	if len(chain) != set.Count() {
		return false
	}
	for id, next := range chain {
		if next != None && (!isValidOutput(next, set) || !set.Precedes(uint32(id), next)) {
			return false
		}
	}
	return true
}

func isValidOutput(id uint32, set *patterns.Set) bool { return id == None || id < uint32(set.Count()) }

func loadTable(r *wire.Reader, set *patterns.Set) *table {
	d := &table{}
	r.Require(copy(d.classes.of[:], wire.ReadArray[byte](r)) == 256, "the automaton's classes are incomplete")
	d.classes.count = int(slices.Max(d.classes.of[:])) + 1
	d.cells = wire.ReadArray[uint32](r)
	r.Require(d.isValid(set), "the automaton's table leads outside itself")
	return d
}

// isValid visits every row that the root leads to.
func (d *table) isValid(set *patterns.Set) bool {
	seen := make([]uint64, len(d.cells)/64+1)
	seen[0] = 1
	rows := 0
	for todo := []uint32{root}; len(todo) > 0; todo = todo[1:] {
		state := todo[0]
		if rows++; rows > len(d.cells)/d.classes.rowLen() || int(state)+d.classes.count >= len(d.cells) {
			return false
		}
		if state%2 == 1 && d.cells[int(state)+d.classes.count] >= uint32(set.Count()) {
			return false
		}
		for _, next := range d.cells[state:][:d.classes.count] {
			if next >= uint32(len(d.cells)) {
				return false
			}
			if seen[next/64]>>(next%64)&1 == 0 {
				seen[next/64] |= 1 << (next % 64)
				todo = append(todo, next)
			}
		}
	}
	return true
}

func loadTrie(r *wire.Reader, set *patterns.Set) *trie {
	t := &trie{
		folds:      r.Bool(),
		label:      wire.ReadArray[byte](r),
		firstChild: wire.ReadArray[uint32](r),
		failure:    wire.ReadArray[uint32](r),
		output:     wire.ReadArray[uint32](r),
	}
	if r.Require(t.isValid(set), "the automaton's trie leads outside itself") {
		t.indexRoot()
	}
	return t
}

func (t *trie) isValid(set *patterns.Set) bool {
	count := len(t.label)
	if count == 0 || len(t.firstChild) != count+1 || len(t.failure) != count || len(t.output) != count {
		return false
	}
	for state := range uint32(count) {
		if state != root && t.failure[state] >= state || !isValidOutput(t.output[state], set) {
			return false
		}
	}
	return slices.IsSorted(t.firstChild) && t.firstChild[count] == uint32(count)
}
