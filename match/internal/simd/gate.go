package simd

import "math"

// GateWidth is the number of consecutive bytes that a Gate tests.
const GateWidth = 4

// GateBuckets is the number of alternatives that a Gate keeps apart.
const GateBuckets = 8

// A Gate passes the positions at which each of the next GateWidth bytes is allowed by one and the
// same bucket. A byte is allowed if its two nibbles are, so that a byte shuffle can look it up.
// This is the scheme known as Teddy.
type Gate [GateWidth]struct{ Low, High [16]byte }

// Allow lets a bucket accept byte b at an offset from the position.
func (g *Gate) Allow(bucket, offset int, b byte) {
	g[offset].Low[b&15] |= 1 << bucket
	g[offset].High[b>>4] |= 1 << bucket
}

// AllowAny lets a bucket accept every byte at an offset from the position.
func (g *Gate) AllowAny(bucket, offset int) {
	for nibble := range byte(16) {
		g.Allow(bucket, offset, nibble<<4|nibble)
	}
}

// MarkGate marks those of the first n positions of text that pass a gate.
func (b *Bitmap) MarkGate(g *Gate, text []byte, n int) {
	need(text, n+Overread)
	if b.start(n) {
		active.markGate(g, text, n, b.words[:])
	}
}

// buckets returns those that allow byte b at an offset.
func (g *Gate) buckets(offset int, b byte) byte { return g[offset].Low[b&15] & g[offset].High[b>>4] }

// minShiftOr is how many positions it takes to pay for a table of vetoes.
const minShiftOr = 64

func markGate(g *Gate, text []byte, n int, bitmap []uint64) {
	clear(bitmap[:wordsFor(n)])
	if n >= minShiftOr {
		g.markByShiftOr(text, n, bitmap)
		return
	}
	bytes := uncheck(text)
	allowing := func(at, offset int) byte { return g.buckets(offset, *bytes.at(at + offset)) }
	for at := range n {
		if allowing(at, 0)&allowing(at, 1)&allowing(at, 2)&allowing(at, 3) != 0 {
			bitmap[uint(at)/64] |= 1 << (uint(at) % 64)
		}
	}
}

// markByShiftOr lets each byte cast its vetoes on the GateWidth positions that it belongs to.
func (g *Gate) markByShiftOr(text []byte, n int, bitmap []uint64) {
	var vetoes [256]uint32
	g.listVetoes(&vetoes)
	bytes := uncheck(text)
	ofFour := func(at int) uint64 {
		first := uint64(vetoes[*bytes.at(at)]) | uint64(vetoes[*bytes.at(at + 1)])<<8
		return first | uint64(vetoes[*bytes.at(at + 2)])<<16 | uint64(vetoes[*bytes.at(at + 3)])<<24
	}
	// The bytes before the last of a position only leave their vetoes.
	const last = GateWidth - 1
	carry := uint64(vetoes[text[0]])>>24 | uint64(vetoes[text[1]])>>16 | uint64(vetoes[text[2]])>>8
	for at := 0; at < n; at += 8 {
		low := ofFour(at+last) | carry
		high := ofFour(at+last+4) | low>>32
		carry = high >> 32
		if uint32(low&high) != math.MaxUint32 {
			passed := ^(low&math.MaxUint32 | high<<32)
			bitmap[uint(at)/64] |= (zeroBytes(passed) ^ 0xff) << (uint(at) % 64)
		}
	}
}

// listVetoes gives each byte the buckets that refuse it, with those of the first offset highest.
func (g *Gate) listVetoes(vetoes *[256]uint32) {
	pack := func(a, b, c, d byte) uint32 { return uint32(a)<<24 | uint32(b)<<16 | uint32(c)<<8 | uint32(d) }
	var low [16]uint32
	for i := range low {
		low[i] = ^pack(g[0].Low[i], g[1].Low[i], g[2].Low[i], g[3].Low[i])
	}
	for i := range 16 {
		high := ^pack(g[0].High[i], g[1].High[i], g[2].High[i], g[3].High[i])
		row := (*[16]uint32)(vetoes[16*i:])
		for j := range 4 {
			row[j], row[j+4], row[j+8], row[j+12] = high|low[j], high|low[j+4], high|low[j+8], high|low[j+12]
		}
	}
}

// MarkByte marks those of the first n bytes of text that are want, but for the bits of ignore.
func (b *Bitmap) MarkByte(want, ignore byte, text []byte, n int) {
	need(text, n+Overread)
	if b.start(n) {
		active.markByte(want|ignore, ignore, text, n, b.words[:])
	}
}

func markByte(want, ignore byte, text []byte, n int, bitmap []uint64) {
	wanted, ignored, bytes := lowBits*uint64(want), lowBits*uint64(ignore), uncheck(text)
	for i := range bitmap[:wordsFor(n)] {
		var marks uint64
		for at := 64*i + 56; at >= 64*i; at -= 8 {
			marks = marks<<8 | zeroBytes((load64(bytes, at)|ignored)^wanted)
		}
		bitmap[i] = marks
	}
}

// RunLen is the number of equal bytes that MarkRuns looks for.
const RunLen = 4

// MarkRuns marks those of the first n positions of text at which RunLen equal bytes begin.
func (b *Bitmap) MarkRuns(text []byte, n int) {
	need(text, n+Overread)
	if b.start(n) {
		active.markRuns(text, n, b.words[:])
	}
}

func markRuns(text []byte, n int, bitmap []uint64) {
	bytes := uncheck(text)
	for i := range bitmap[:wordsFor(n)] {
		var marks uint64
		for at := 64*i + 56; at >= 64*i; at -= 8 {
			first := load64(bytes, at)
			differences := (first ^ load64(bytes, at+1)) | (first ^ load64(bytes, at+2)) | (first ^ load64(bytes, at+3))
			marks = marks<<8 | zeroBytes(differences)
		}
		bitmap[i] = marks
	}
}
