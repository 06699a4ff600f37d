package simd

import "encoding/binary"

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
	// Going backwards, each word has the next one's stretches of 2 and of 4 bytes at hand.
	words := b.words[:wordsFor(n)+1]
	next := words[len(words)-1]
	next2 := next & (next >> 1)
	next4 := next2 & (next2 >> 2)
	rest := uint(length-MinStretchLen) % 64
	drift := 64 % stride
	phase := (stride - drift*(len(words)-1)%stride) % stride // the word's first multiple of the stride
	for i := len(words) - 2; i >= 0; i-- {
		word := words[i]
		word2 := word & (word>>1 | next<<63)
		word4 := word2 & (word2>>2 | next2<<62)
		phase += drift
		if phase >= stride {
			phase -= stride
		}
		words[i] = word4 & (word4>>rest | next4<<1<<(63-rest)) & (everyStride << (phase & 63))
		next, next2, next4 = word, word2, word4
	}
	b.n = n
}

func markAlphabet(alphabet *Gate, text []byte, n int, bitmap []uint64) {
	var in [256]byte // 1 for the bytes of the alphabet
	low := uncheck(alphabet[0].Low[:])
	for row, buckets := range alphabet[0].High {
		for half := 0; half < 16; half += 8 {
			flags := nonZero(load64(low, half) & (lowBits * uint64(buckets)))
			binary.LittleEndian.PutUint64(in[16*row+half:], flags>>7)
		}
	}
	ofTwo := func(two []byte) uint64 { return uint64(in[two[0]]) + 2*uint64(in[two[1]]) }
	for i := range bitmap[:wordsFor(n)] {
		block := (*[64]byte)(text[64*i:])
		var marks uint64
		for at := 64 - 8; at >= 0; at -= 8 {
			marks = 4*marks + ofTwo(block[at+6:at+8])
			marks = 4*marks + ofTwo(block[at+4:at+6])
			marks = 4*marks + ofTwo(block[at+2:at+4])
			marks = 4*marks + ofTwo(block[at:at+2])
		}
		bitmap[i] = marks
	}
}
