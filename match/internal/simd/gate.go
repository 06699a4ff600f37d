package simd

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

// Select lists the positions from from up to to that pass.
func (g *Gate) Select(text []byte, from, to int, out []uint32) []uint32 {
	need(text[from:], to-from+Overread)
	need(out, to-from+2*Slack)
	switch level {
	case AVX512:
		return below(to, out[:selectGateAVX512(g, &text[0], from, to, &out[0])])
	case AVX2:
		return below(to, out[:selectGateAVX2(g, &text[0], from, to, &out[0])])
	}
	n := 0
	for at := from; at < to; at++ {
		window := text[at : at+GateWidth]
		if g.buckets(0, window[0])&g.buckets(1, window[1])&g.buckets(2, window[2])&g.buckets(3, window[3]) != 0 {
			out[n] = uint32(at)
			n++
		}
	}
	return out[:n]
}

func (g *Gate) buckets(offset int, b byte) byte { return g[offset].Low[b&15] & g[offset].High[b>>4] }

// SelectByte lists the positions from from up to to whose byte is b, if the bits of ignore are not
// compared.
func SelectByte(b, ignore byte, text []byte, from, to int, out []uint32) []uint32 {
	need(text[from:], to-from+Overread)
	need(out, to-from+2*Slack)
	switch level {
	case AVX512:
		return below(to, out[:selectByteAVX512(b|ignore, ignore, &text[0], from, to, &out[0])])
	case AVX2:
		return below(to, out[:selectByteAVX2(b|ignore, ignore, &text[0], from, to, &out[0])])
	}
	n := 0
	for at := from; at < to; at++ {
		out[n] = uint32(at)
		if text[at]|ignore == b|ignore {
			n++
		}
	}
	return out[:n]
}

// below drops the positions that the last vector found beyond the range.
func below(to int, positions []uint32) []uint32 {
	for len(positions) > 0 && positions[len(positions)-1] >= uint32(to) {
		positions = positions[:len(positions)-1]
	}
	return positions
}
