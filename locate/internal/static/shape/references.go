package shape

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
)

// A reference is some bytes of code that may lead to an address.
type reference struct{ at, to uint64 }

const displacementSize = 4

// references finds the bytes that, read as a distance or in a program at a fixed address as an
// address, lead to one of the targets.
func (x *index) references(targets map[uint64]*controlflow.Graph) (found []reference) {
	if len(targets) == 0 {
		return nil
	}
	var endings addressEndings
	for addr := range targets {
		endings[uint16(addr)] = 1
	}
	for _, s := range x.segments {
		add := func(offset int, to uint64) {
			_, isTarget := targets[to]
			if isTarget {
				found = append(found, reference{s.start + uint64(offset), to})
			}
		}
		endings.search(s.code, uint16(s.start+displacementSize), 1, func(offset int, word uint32) {
			add(offset, s.start+uint64(offset+displacementSize)+uint64(int32(word)))
		})
		if x.program.File.IsFixed() {
			endings.search(s.code, 0, 0, func(offset int, word uint32) { add(offset, uint64(word)) })
		}
		for addr := range targets {
			found = append(found, s.shortJumpsTo(addr)...)
		}
	}
	slices.SortFunc(found, func(a, b reference) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.to, b.to)) })
	return found
}

// addressEndings has a 1 for the low 16 bits of each of some addresses.
type addressEndings [1 << 16]uint8

// search visits each word of code that has one of the endings once base, and step for each byte
// before the word, are added to it.
func (e *addressEndings) search(code []byte, base, step uint16, visit func(offset int, word uint32)) {
	const atOnce = 7 // so many pairs of bytes begin in eight
	for start := 0; start < len(code); start += atOnce {
		if start+8 <= len(code) {
			bytes := binary.LittleEndian.Uint64(code[start:])
			at := base + step*uint16(start)
			hits := e[at+uint16(bytes)] | e[at+step+uint16(bytes>>8)] | e[at+2*step+uint16(bytes>>16)] | e[at+3*step+uint16(bytes>>24)] |
				e[at+4*step+uint16(bytes>>32)] | e[at+5*step+uint16(bytes>>40)] | e[at+6*step+uint16(bytes>>48)]
			if hits == 0 {
				continue
			}
		}
		e.searchPlainly(code, start, start+atOnce, base, step, visit)
	}
}

func (e *addressEndings) searchPlainly(code []byte, from, to int, base, step uint16, visit func(offset int, word uint32)) {
	for offset := from; offset < to && offset+displacementSize <= len(code); offset++ {
		word := binary.LittleEndian.Uint32(code[offset:])
		if e[base+step*uint16(offset)+uint16(word)] != 0 {
			visit(offset, word)
		}
	}
}

// shortJumpsTo finds the bytes that may be a call, at the very end of a function, of its neighbour.
func (s segment) shortJumpsTo(addr uint64) (found []reference) {
	const shortJump, size = 0xeb, 2
	if addr-s.start >= uint64(len(s.code)) {
		return nil
	}
	target := int(addr - s.start)
	for at := max(0, target-size-math.MaxInt8); at <= min(len(s.code), target-math.MinInt8)-size; at++ {
		if s.code[at] == shortJump && at+size+int(int8(s.code[at+1])) == target {
			found = append(found, reference{s.start + uint64(at+1), addr})
		}
	}
	return found
}
