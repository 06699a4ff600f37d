package controlflow

import (
	"encoding/binary"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const (
	maxTableEntries = 4096
	// lookBack is how many instructions may lie between the load of a table's entry and the jump.
	lookBack = 12
	// maxTableEdges bounds the graph of a function with very many jumps through very large tables.
	maxTableEdges = 1 << 22
)

// jumpTables finds the targets of indirect jumps. Rather than match each compiler's idiom, it
// takes as a table any address that the function mentions and that holds pointers to the
// function's own instructions, whole, relative to the table, or as MSVC has them relative to the image.
type jumpTables struct {
	*listing
	file *object.File

	mentions  []int    // instructions that hold the address of what may be a table
	addresses []uint64 // those addresses, sorted: one table ends where the next begins
	entries   map[uint64][]int
	edges     int
	strays    []uint64 // the entries that ended a table: they may lead to a cold part
}

// targets returns where the indirect jump insts[jump] may lead.
func (t *jumpTables) targets(jump int) []int {
	if _, fixed := t.insts[jump].Mem.Fixed(); t.file == nil || t.edges > maxTableEdges || t.insts[jump].HasMem && fixed {
		return nil
	}
	if t.entries == nil {
		t.collectMentions()
	}
	targets := t.find(jump)
	t.edges += len(targets)
	return targets
}

func (t *jumpTables) find(jump int) []int {
	// The table is named just before the jump, or else its address was hoisted into a register
	// that an indexed load uses there.
	var bases x86.RegSet
	for i := jump; i >= max(0, jump-lookBack) && (i == jump || t.insts[i].Flow.FallsThrough()); i-- {
		in := &t.insts[i]
		if t.tableOf(in) != 0 {
			if targets := t.read(in); len(targets) > 0 {
				return targets
			}
		}
		if in.Access == x86.Read && in.Mem.Index != x86.NoReg {
			bases = bases.With(in.Mem.Base)
		}
	}
	if bases == 0 {
		return nil
	}
	before, _ := slices.BinarySearch(t.mentions, jump)
	for n := range t.mentions {
		in := &t.insts[t.mentions[(before-1-n+len(t.mentions))%len(t.mentions)]]
		if in.IsLEA() && bases.Has(in.Reg) {
			if targets := t.read(in); len(targets) > 0 {
				return targets
			}
		}
	}
	return nil
}

// tableOf returns the address of what may be a table that an instruction mentions, or 0.
func (t *jumpTables) tableOf(in *x86.Inst) uint64 {
	switch {
	case !in.HasMem:
	case in.IsLEA() && in.Mem.Base == x86.RIP, in.Mem.Base == x86.NoReg && in.Mem.Scale == 8:
		return uint64(in.Mem.Disp)
	case t.countsFromImage(in):
		return t.file.Base() + uint64(in.Mem.Disp)
	}
	return 0
}

// countsFromImage reports whether an instruction may load an entry through the image's base address.
func (t *jumpTables) countsFromImage(in *x86.Inst) bool {
	return t.file.Base() != 0 && in.Is(x86.MovToReg) && in.Mem.Index != x86.NoReg && in.Mem.Scale == 4 && in.Mem.Disp > 0
}

func (t *jumpTables) collectMentions() {
	t.entries = map[uint64][]int{}
	for i := range t.insts {
		table := t.tableOf(&t.insts[i])
		if table != 0 {
			t.mentions = append(t.mentions, i)
			t.addresses = append(t.addresses, table)
		}
	}
	slices.Sort(t.addresses)
}

// read returns the instructions that the mentioned table points to, without repeats.
func (t *jumpTables) read(mention *x86.Inst) []int {
	table := t.tableOf(mention)
	if targets, ok := t.entries[table]; ok {
		return targets
	}
	size := uint64(8 * maxTableEntries)
	if next, _ := slices.BinarySearch(t.addresses, table+1); next < len(t.addresses) {
		size = min(size, t.addresses[next]-table)
	}
	data := t.file.Read(table, size)
	targets := t.validEntries(data, 8, binary.LittleEndian.Uint64)
	if len(targets) == 0 {
		origin := table
		if t.countsFromImage(mention) {
			origin = t.file.Base()
		}
		targets = t.validEntries(data, 4, func(entry []byte) uint64 {
			return origin + uint64(int32(binary.LittleEndian.Uint32(entry)))
		})
	}
	slices.Sort(targets)
	t.entries[table] = slices.Clip(slices.Compact(targets))
	return t.entries[table]
}

func (t *jumpTables) validEntries(data []byte, size int, address func(entry []byte) uint64) (targets []int) {
	for ; len(data) >= size; data = data[size:] {
		addr := address(data)
		if target, ok := t.index(addr); ok && addr != t.parts[0].start {
			targets = append(targets, target)
		} else if !t.isUnreachableCase(addr) {
			t.strays = append(t.strays, addr)
			break
		}
	}
	return targets
}

// isUnreachableCase reports whether addr is the end of a part, where compilers point the cases
// that cannot occur.
func (t *jumpTables) isUnreachableCase(addr uint64) bool {
	return t.partAt(addr-1) >= 0 && t.partAt(addr) < 0
}
