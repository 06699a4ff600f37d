package tables

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/rarity"
)

// A Literal is a pattern that counts only within a window of a buffer. See gpu.Literal.
type Literal struct {
	match.Pattern
	Start, End uint32
	ID         uint32
}

// Screen is the screen kernel's tables. screen.cu says how they are used.
type Screen struct {
	Sets     []kernels.Set
	Cells    []kernels.Cell // with one more at the end, where the literals end
	Literals []kernels.Literal
}

// NewScreen builds the tables for sets of literals.
func NewScreen(sets [][]Literal) (*Screen, error) {
	total := 0
	for _, set := range sets {
		total += len(set)
		for _, l := range set {
			if len(l.Bytes) == 0 || len(l.Bytes) > kernels.KeyLength {
				return nil, fmt.Errorf("literal %d has %d bytes, and must have 1 to %d", l.ID, len(l.Bytes), kernels.KeyLength)
			}
		}
	}
	s := &Screen{Literals: make([]kernels.Literal, 0, total)}
	for _, set := range sets {
		s.addSet(set)
	}
	s.Cells = append(s.Cells, kernels.Cell{First: uint32(total)})
	return s, nil
}

func (s *Screen) addSet(literals []Literal) {
	const cellsPerLiteral = 2 // which passes about one gram in 300 by chance
	cells := make([]kernels.Cell, ceilPowerOfTwo(cellsPerLiteral*max(len(literals), 1)))
	set := kernels.Set{FirstCell: uint32(len(s.Cells)), Shift: HashShift(len(cells))}
	first, sharing := len(s.Literals), countGrams(literals)
	for i := range literals {
		s.Literals = append(s.Literals, sharing.enter(&literals[i]))
		set.GramLengths |= uint32(gramLengthOf(literals[i].Bytes))
	}
	entered := s.Literals[first:]
	slices.SortFunc(entered, func(a, b kernels.Literal) int { return cmp.Compare(a.Hash, b.Hash) })

	next := 0
	for i := range cells {
		cells[i].First = uint32(first + next)
		for ; next < len(entered) && entered[next].Hash>>set.Shift == uint32(i); next++ {
			hash := entered[next].Hash
			cells[i].Bits |= 1<<(hash%32) | 1<<(hash/32%32)
		}
	}
	s.Sets = append(s.Sets, set)
	s.Cells = append(s.Cells, cells...)
}

func gramLengthOf(literal []byte) int { return floorPowerOfTwo(min(len(literal), kernels.LongestGram)) }

// hashOfGram is that of screen.cu.
func hashOfGram(gram []byte) uint32 {
	word := (firstWord(gram) | kernels.CaseBits) << (8 * (kernels.LongestGram - len(gram)))
	sum := uint32(word)*kernels.GramLow + uint32(word>>32)*kernels.GramHigh
	return (sum ^ sum>>15) * kernels.GramMixer
}

// gramCounts says how often the literals of a set hold each gram, by its hash.
type gramCounts []uint32

func countGrams(literals []Literal) gramCounts {
	const cellsPerByte = 4
	size := 1
	for _, l := range literals {
		size += len(l.Bytes)
	}
	counts := make(gramCounts, ceilPowerOfTwo(cellsPerByte*size))
	for _, l := range literals {
		length := gramLengthOf(l.Bytes)
		for offset := range len(l.Bytes) - length + 1 {
			*counts.of(l.Bytes[offset:][:length])++
		}
	}
	return counts
}

func (c gramCounts) of(gram []byte) *uint32 { return &c[hashOfGram(gram)>>HashShift(len(c))] }

// enter puts a literal under its rarest gram. One that many literals share is likely to be common
// whatever its bytes, and would make a long cell besides.
func (c gramCounts) enter(l *Literal) kernels.Literal {
	const perDoubling = 6 * rarity.Bit
	entry := kernels.Literal{Start: l.Start, End: l.End, Length: uint32(len(l.Bytes)), ID: l.ID}
	length, best := gramLengthOf(l.Bytes), rarity.Rarity(math.MinInt)
	for offset := range len(l.Bytes) - length + 1 {
		gram := l.Bytes[offset:][:length]
		score := rarity.Of(gram, true) - perDoubling*rarity.Rarity(bits.Len32(*c.of(gram)))
		if score > best {
			best = score
			entry.Hash, entry.GramOffset = hashOfGram(gram), uint32(offset)
		}
	}
	copy(entry.Bytes[:], l.Bytes)
	if l.IgnoreCase {
		entry.IgnoreCase = 1
		for i, b := range l.Bytes {
			entry.Bytes[i] = patterns.Lower(b)
		}
	}
	return entry
}
