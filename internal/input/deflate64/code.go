package deflate64

import (
	"errors"
	"io"
	"math/bits"
	"slices"
)

// A bitReader keeps its first error, after which its results mean nothing.
type bitReader struct {
	source io.ByteReader
	held   uint32
	count  int
	end    error // of the source; it counts only once a bit beyond it is taken
	err    error
}

func (b *bitReader) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *bitReader) peek(count int) int {
	for b.count < count && b.end == nil {
		var next byte
		next, b.end = b.source.ReadByte()
		if b.end == nil {
			b.held |= uint32(next) << b.count
			b.count += 8
		}
	}
	return int(b.held & (1<<count - 1))
}

func (b *bitReader) take(count int) int {
	value := b.peek(count)
	switch {
	case count <= b.count:
		b.held >>= count
		b.count -= count
	case errors.Is(b.end, io.EOF):
		b.fail(io.ErrUnexpectedEOF)
	default:
		b.fail(b.end)
	}
	return value
}

const maxCodeLength = 15

// A code is a Huffman code, as a table that is indexed by as many bits as its longest word has.
type code struct {
	width int
	table []word
}

type word struct{ symbol, length uint16 } // of length 0 where the code has none

// build reports whether the lengths make a code.
func (c *code) build(lengths []uint8) bool {
	var counts, next [maxCodeLength + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	for length := 2; length <= maxCodeLength; length++ {
		next[length] = (next[length-1] + counts[length-1]) << 1
	}
	c.width = int(slices.Max(lengths))
	c.table = append(c.table[:0], make([]word, 1<<c.width)...)
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		if next[length] >= 1<<length {
			return false
		}
		first := int(bits.Reverse16(uint16(next[length])) >> (16 - length))
		next[length]++
		for i := first; i < len(c.table); i += 1 << length {
			c.table[i] = word{uint16(symbol), uint16(length)}
		}
	}
	return true
}

func (c *code) next(b *bitReader) int {
	found := c.table[b.peek(c.width)]
	if found.length == 0 {
		b.fail(errCorrupt)
	}
	b.take(int(found.length))
	return int(found.symbol)
}
