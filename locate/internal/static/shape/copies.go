package shape

import (
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// Compilers copy a small structure, such as an iterator, through a vector register. The walk follows
// no more of those registers than that, and only within a block.
type copies map[x86.Reg][2]cell

// followCopy notes a load of two words into a vector register, and reports whether that is all
// there is to say of the instruction.
func (w *walker) followCopy(in *x86.Inst, s *state) (isDone bool) {
	if !in.IsPairMove() {
		delete(w.copies, in.Reg)
		delete(w.copies, in.RM)
		return false
	}
	address := w.addressOf(in, s)
	upper := address.plus(lift.WordSize)
	if in.Access == x86.Read {
		w.copies[in.Reg] = [2]cell{w.read(s, address), w.read(s, upper)}
		return address.isAt(stackBase)
	}
	words, isKnown := w.copies[in.Reg]
	if !isKnown || !address.isAt(stackBase) {
		return false
	}
	w.record(s, store, in, address)
	w.write(s, address, words[0])
	w.write(s, upper, words[1])
	return true
}
