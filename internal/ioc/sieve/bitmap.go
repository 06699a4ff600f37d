package sieve

import "math/bits"

// A Bitmap has a bit for each byte of a text, and at least one more, which is clear.
type Bitmap []uint64

// Next returns the first marked place at or after from, or -1.
func (b Bitmap) Next(from int) int {
	i := from / wordBits
	if i >= len(b) {
		return -1
	}
	word := b[i] >> (from % wordBits)
	if word != 0 {
		return from + bits.TrailingZeros64(word)
	}
	for i++; i < len(b); i++ {
		if b[i] != 0 {
			return i*wordBits + bits.TrailingZeros64(b[i])
		}
	}
	return -1
}

// NextBefore is Next, but takes no longer than it does to get to limit.
func (b Bitmap) NextBefore(from, limit int) int {
	at := b[:min(len(b), limit/wordBits+1)].Next(from)
	if at >= limit {
		return -1
	}
	return at
}

// From returns the marks of 64 places, with that of the first as the lowest bit.
func (b Bitmap) From(at int) uint64 {
	i, shift := uint(at)/wordBits, uint(at)%wordBits
	word := b[i] >> shift
	if i+1 < uint(len(b)) {
		word |= b[i+1] << 1 << (wordBits - 1 - shift)
	}
	return word
}

// And keeps the marks that have one in other, from 1 to 63 places further on. Other may be b.
func (b Bitmap) And(other Bitmap, distance int) {
	// One product is both shifts of a word, and is quicker than either by a count that varies.
	factor := uint64(1) << (wordBits - distance)
	near, _ := bits.Mul64(other[0], factor)
	ahead := other[1:len(b)]
	words := b[:len(ahead)]
	for i, word := range ahead {
		next, far := bits.Mul64(word, factor)
		words[i] &= near | far
		near = next
	}
	b[len(ahead)] &= near
}

// KeepRuns keeps the marks that start a series of count, each a step after the last. The series may
// span 64 places.
func (b Bitmap) KeepRuns(count, step int) {
	for known := 1; known < count; {
		more := min(known, count-known)
		b.And(b, more*step)
		known += more
	}
}

// Clear takes the marks off the places from start up to end.
func (b Bitmap) Clear(start, end int) {
	for start < end {
		count := min(end-start, wordBits-start%wordBits)
		b[start/wordBits] &^= (1<<count - 1) << (start % wordBits)
		start += count
	}
}
