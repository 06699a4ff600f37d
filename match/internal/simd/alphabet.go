package simd

// The numbers of consecutive bytes that MarkStretches can test.
const (
	MinStretchLen = 4
	MaxStretchLen = 8
)

// MarkStretches marks every stride-th of the first n positions of text, if the next length bytes are
// all in an alphabet: those that a gate allows at offset 0.
func (b *Bitmap) MarkStretches(alphabet *Gate, length int, text []byte, n, stride int) {
	tested := n + length - 1
	need(text, tested+Overread)
	if b.start(tested) {
		active.markAlphabet(alphabet, text, tested, b.words[:])
	}

	var everyStride uint64
	for bit := 0; bit < 64; bit += stride {
		everyStride |= 1 << bit
	}
	phase, drift := 0, 64%stride // phase is the word's first bit that is a multiple of the stride
	rest := uint(length-MinStretchLen) % 64
	for i := range (n + 63) / 64 {
		low, high := b.words[i], b.words[i+1]
		low, high = low&(low>>1|high<<63), high&(high>>1)
		low, high = low&(low>>2|high<<62), high&(high>>2)
		b.words[i] = low & (low>>rest | high<<1<<(63-rest)) & (everyStride << (phase & 63))
		if phase -= drift; phase < 0 {
			phase += stride
		}
	}
	b.n = n
}

func markAlphabet(alphabet *Gate, text []byte, n int, bitmap []uint64) {
	markEach(n, bitmap, func(at int) bool { return alphabet.buckets(0, text[at]) != 0 })
}
