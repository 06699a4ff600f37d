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

// markGate is shift-or: each byte casts its vetoes on the GateWidth positions that it belongs to.
func markGate(g *Gate, text []byte, n int, bitmap []uint64) {
	vetoes := g.vetoes()
	bytes := uncheck(text)
	ofFour := func(at int) uint64 {
		first := uint64(vetoes[*bytes.at(at)]) | uint64(vetoes[*bytes.at(at + 1)])<<8
		return first | uint64(vetoes[*bytes.at(at + 2)])<<16 | uint64(vetoes[*bytes.at(at + 3)])<<24
	}
	// The bytes before the last of a position only leave their vetoes.
	const last = GateWidth - 1
	carry := uint64(vetoes[text[0]])>>24 | uint64(vetoes[text[1]])>>16 | uint64(vetoes[text[2]])>>8
	clear(bitmap[:wordsFor(n)])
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

// vetoes returns the buckets that refuse each byte, with those of the first offset highest.
func (g *Gate) vetoes() (vetoes [256]uint32) {
	var low, high [16]uint32
	for nibble := range 16 {
		for offset := range g {
			low[nibble] = low[nibble]<<8 | uint32(g[offset].Low[nibble])
			high[nibble] = high[nibble]<<8 | uint32(g[offset].High[nibble])
		}
	}
	for row := range 16 {
		for column := range 16 {
			vetoes[16*row+column] = ^(high[row] & low[column])
		}
	}
	return vetoes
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
