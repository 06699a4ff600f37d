// Package rarity guesses how rare a few bytes are in programs, logs and traffic, so that a filter
// can look for the piece of a pattern that will stop it least often.
//
// Such input is a mix of stretches of a few sorts, and each sort has its usual bytes. A piece is as
// common as it is in the sort that suits it best. The shares follow from how numbers, x86
// instructions and English are written, and were not measured on any input.
package rarity

import (
	"math"
	"slices"

	"github.com/pinspot/pinspot/match/internal/patterns"
)

// A Rarity is the negated logarithm of the chance that a piece begins at a given position.
type Rarity int

// Bit is the Rarity of an even chance.
const Bit Rarity = 4

// Of returns the rarity of a piece of up to a thousand bytes. With ignoresCase, a letter counts in
// either case.
func Of(piece []byte, ignoresCase bool) Rarity {
	table, sums := tableFor(ignoresCase), ofSorts
	for _, b := range piece {
		sums += table[b]
	}
	return sums.least()
}

// Chance returns the chance that a piece of this rarity begins at a given position.
func (r Rarity) Chance() float64 { return math.Ldexp(partsOfBit[r%Bit], -int(r/Bit)) }

var partsOfBit = func() (chances [Bit]float64) {
	for r := range chances {
		chances[r] = math.Exp2(-float64(r) / float64(Bit))
	}
	return chances
}()

// Pieces gives the rarity of any piece of one text in a single step.
type Pieces struct {
	upTo []bySort // the sum of the bytes before each offset
}

// Reset takes another text, and keeps the memory.
func (p *Pieces) Reset(text []byte, ignoresCase bool) {
	upTo := slices.Grow(p.upTo[:0], 1+len(text))[:1+len(text)]
	table, sums := tableFor(ignoresCase), bySort(0)
	for at, b := range text {
		sums += table[b]
		upTo[at+1] = sums
	}
	p.upTo = upTo
}

// At is [Of] for the piece at an offset.
func (p *Pieces) At(offset, length int) Rarity {
	return (ofSorts + p.upTo[offset+length] - p.upTo[offset]).least()
}

// A sort is one sort of stretch.
type sort struct {
	share  float64 // of all input
	groups []group // what they leave is spread over all bytes
}

// A group is some bytes that are about equally common, and their share of a stretch together.
type group struct {
	share float64
	bytes string
}

var sorts = [...]sort{
	// Headers, tables and padding: small numbers in wide fields, sizes, flags and -1.
	{0.25, []group{
		{0.65, "\x00"},
		{0.07, "\x01\xff"},
		{0.08, "\x02\x03\x04\x08\x10\x20\x40\x80"},
		{0.06, "\x05\x06\x07\x09\x0a\x0b\x0c\x0d\x0e\x0f\x14\x18\x1c\x28\x30\x38"},
	}},
	// x86 code.
	{0.25, []group{
		{0.12, "\x00"},
		{0.20, "\x48\xff\x8b\x89"}, // REX.W, negative offsets, mov
		{0.18, "\x24\x0f\xe8\x4c\x44\x41\x8d\x83\x85\x01"},         // the stack, call, REX, lea, test
		{0.12, "\x45\x49\x74\x75\x84\xc0\xc7\xe9\x08\x10\xcc\x66"}, // the frame, jumps, padding
		{0.07, "\x50\x53\x54\x55\x56\x57\x5b\x5c\x5d\x5e\x5f\xc3"}, // push, pop, ret
		{0.08, "\x02\x04\x18\x1f\x20\x28\x31\x33\x39\x40\x4d\x90\xc4\xeb\xec\xf8\xfe"},
	}},
	// Prose, source code, names, logs and protocols.
	{0.40, []group{
		{0.18, " e"},
		{0.32, "taoinsr"},
		{0.19, "cdhlmpu01."},
		{0.16, "bfgvwy23456789/_-\n"},
		{0.06, "kx\r\t\"(),:=\x00"},
		{0.06, "ACDEILMNOPRST"},
		{0.025, "jqzBFGHJKQUVWXYZ!#$%&'*+;<>?@[\\]{|}"},
	}},
	// What is compressed or encrypted.
	{0.10, nil},
}

// A bySort holds a Rarity for each sort in 16 bits, so that one addition serves all.
type bySort uint64

func (s bySort) least() Rarity {
	return Rarity(min(uint16(s), uint16(s>>16), uint16(s>>32), uint16(s>>48)))
}

func inSort(index int, chance float64) bySort {
	return bySort(math.Round(-math.Log2(chance)*float64(Bit))) << (16 * index)
}

const caseBit = 'a' ^ 'A'

var ofSorts, exact, caseless = tabulate()

func tableFor(ignoresCase bool) *[256]bySort {
	if ignoresCase {
		return &caseless
	}
	return &exact
}

func tabulate() (ofSorts bySort, exact, caseless [256]bySort) {
	for i, s := range sorts {
		ofSorts += inSort(i, s.share)
		chances := s.chances()
		for b, chance := range chances {
			exact[b] += inSort(i, chance)
			if patterns.IsLetter(byte(b)) {
				chance += chances[b^caseBit]
			}
			caseless[b] += inSort(i, chance)
		}
	}
	return ofSorts, exact, caseless
}

// chances returns the chance of each byte in a stretch of this sort.
func (s sort) chances() (chances [256]float64) {
	left := 1.0
	for _, g := range s.groups {
		left -= g.share
		for _, b := range []byte(g.bytes) {
			chances[b] += g.share / float64(len(g.bytes))
		}
	}
	for b := range chances {
		chances[b] += left / float64(len(chances))
	}
	return chances
}
