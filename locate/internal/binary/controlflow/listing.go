package controlflow

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// A part is contiguous code.
type part struct {
	start uint64
	code  []byte
}

func (p part) contains(addr uint64) bool { return addr-p.start < uint64(len(p.code)) }

// A listing is the decoded instructions of some parts.
type listing struct {
	parts   []part
	insts   []x86.Inst // in order of address once sorted
	decoded [][]bool   // by part and offset: an instruction starts here
}

// sweep decodes a part whose bounds are known, from end to end, so that it also finds the code
// that only jump tables and exceptions lead to.
func (l *listing) sweep(p part) {
	l.add(p)
	l.insts = slices.Grow(l.insts, len(p.code)/4)
	for addr := p.start; p.contains(addr); {
		if in := l.decode(addr); in != nil {
			addr = in.End()
		} else {
			addr++
		}
	}
}

func (l *listing) add(p part) {
	l.parts = append(l.parts, p)
	l.decoded = append(l.decoded, make([]bool, len(p.code)))
}

func (l *listing) partAt(addr uint64) int {
	return slices.IndexFunc(l.parts, func(p part) bool { return p.contains(addr) })
}

// decode adds the instruction at addr, unless it is there already, out of bounds or invalid.
func (l *listing) decode(addr uint64) *x86.Inst {
	i := l.partAt(addr)
	if i < 0 || l.decoded[i][addr-l.parts[i].start] {
		return nil
	}
	offset := addr - l.parts[i].start
	in, err := x86.Decode(l.parts[i].code[offset:], addr)
	if err != nil {
		return nil
	}
	l.decoded[i][offset] = true
	l.insts = append(l.insts, in)
	return &l.insts[len(l.insts)-1]
}

// follow decodes whatever control reaches from entry, or from a jump decoded earlier. After a
// sweep that is only code which hides inside another instruction or behind data.
func (l *listing) follow(entry uint64) {
	l.decodeRun(entry)
	for i := 0; i < len(l.insts); i++ { //nolint:intrange // the listing grows meanwhile
		if isJump(&l.insts[i]) {
			l.decodeRun(l.insts[i].Target)
		}
	}
	byAddress := func(a, b x86.Inst) int { return cmp.Compare(a.Addr, b.Addr) }
	if !slices.IsSortedFunc(l.insts, byAddress) {
		slices.SortFunc(l.insts, byAddress)
	}
}

func (l *listing) decodeRun(addr uint64) {
	for in := l.decode(addr); in != nil && in.Flow.FallsThrough(); {
		in = l.decode(in.End())
	}
}

func isJump(in *x86.Inst) bool { return in.Flow == x86.Jump || in.Flow == x86.Branch }

// index returns the position in insts of the instruction at addr.
func (l *listing) index(addr uint64) (int, bool) {
	low, high := 0, len(l.insts)
	for low < high {
		if middle := (low + high) / 2; l.insts[middle].Addr < addr {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(l.insts) && l.insts[low].Addr == addr
}

func (l *listing) bytes(start, end uint64) []byte {
	p := l.parts[l.partAt(start)]
	return p.code[start-p.start : min(end-p.start, uint64(len(p.code)))]
}
