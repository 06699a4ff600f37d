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
			wire.WriteArray(w, m.outputs)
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
	var classes byteClasses
	r.Require(copy(classes.of[:], wire.ReadArray[byte](r)) == 256, "the automaton's classes are incomplete")
	classes.count = int(slices.Max(classes.of[:])) + 1
	d := newTable(&classes, wire.ReadArray[uint32](r), wire.ReadArray[uint32](r))
	r.Require(d.isValid(set), "the automaton's table leads outside itself")
	return d
}

func (d *table) isValid(set *patterns.Set) bool {
	states, negative := uint32(d.stateCount()), uint32(len(d.outputs))
	return negative < states && states <= 1<<signBit &&
		!slices.ContainsFunc(d.cells, func(next uint32) bool { return next+negative >= states }) &&
		!slices.ContainsFunc(d.outputs, func(id uint32) bool { return id >= uint32(set.Count()) })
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
