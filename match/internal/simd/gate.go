package simd

import "encoding/binary"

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

func markGate(g *Gate, text []byte, n int, bitmap []uint64) {
	markEach(n, bitmap, func(at int) bool {
		window := text[at : at+GateWidth]
		return g.buckets(0, window[0])&g.buckets(1, window[1])&g.buckets(2, window[2])&g.buckets(3, window[3]) != 0
	})
}

func (g *Gate) buckets(offset int, b byte) byte { return g[offset].Low[b&15] & g[offset].High[b>>4] }

// MarkByte marks those of the first n bytes of text that are want, but for the bits of ignore.
func (b *Bitmap) MarkByte(want, ignore byte, text []byte, n int) {
	need(text, n+Overread)
	if b.start(n) {
		active.markByte(want|ignore, ignore, text, n, b.words[:])
	}
}

func markByte(want, ignore byte, text []byte, n int, bitmap []uint64) {
	markEach(n, bitmap, func(at int) bool { return text[at]|ignore == want })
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
	markEach(n, bitmap, func(at int) bool { return binary.LittleEndian.Uint32(text[at:]) == uint32(text[at])*0x01010101 })
}
