package simd

import (
	"encoding/binary"
	"math/bits"
)

const (
	// MaxKeyLen is the longest key of a Bloom.
	MaxKeyLen = 16
	// MaxRunKeyLen and MaxRunStride bound the probes that one shuffle of the text can line up.
	MaxRunKeyLen = 8
	MaxRunStride = 4
)

// A Hasher hashes keys of one length: the sum of their 32-bit words, each times its multiplier.
// The assembly reads its fields.
type Hasher struct {
	keep        [MaxKeyLen / 4]uint32 // the bytes that belong to the key
	multipliers [MaxKeyLen / 4]uint32
	caseBits    uint32 // cleared in bytes that have bit 6, which takes in every letter
	keyLen      uint32
}

// NewHasher returns a Hasher for keys of keyLen bytes. If folds is set, case makes no difference.
func NewHasher(keyLen int, folds bool) Hasher {
	h := Hasher{multipliers: [...]uint32{0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f}, keyLen: uint32(keyLen)}
	for i := range keyLen {
		h.keep[i/4] |= 0xff << (i % 4 * 8)
	}
	if folds {
		h.caseBits = 0x20202020
	}
	return h
}

// KeyLen returns the length of the keys.
func (h *Hasher) KeyLen() int { return int(h.keyLen) }

// Sum returns the hash of the key at the start of text, which must have MaxKeyLen bytes. Its high
// bits are the good ones.
func (h *Hasher) Sum(text []byte) uint32 {
	text = text[:MaxKeyLen]
	sum := h.term(0, binary.LittleEndian.Uint32(text)) + h.term(1, binary.LittleEndian.Uint32(text[4:]))
	if h.keyLen > 8 {
		sum += h.term(2, binary.LittleEndian.Uint32(text[8:])) + h.term(3, binary.LittleEndian.Uint32(text[12:]))
	}
	return sum
}

func (h *Hasher) term(i int, word uint32) uint32 {
	return word &^ (word >> 1 & h.caseBits) & h.keep[i] * h.multipliers[i]
}

// A Bloom is a Bloom filter that keeps the three bits of each key in one word, so that a probe is
// one load. The assembly reads its fields.
type Bloom struct {
	Hasher
	shift uint32 // leaves the word's index of a hash
	remix uint32 // draws the bits from all of a hash
	words []uint32
}

// NewBloom returns a filter over words, whose length is a power of two and at least 2.
func NewBloom(hasher Hasher, words []uint32) Bloom {
	return Bloom{Hasher: hasher, shift: uint32(33 - bits.Len(uint(len(words)))), remix: 0x2c1b3c6d, words: words}
}

// Words returns the filter's bits.
func (b *Bloom) Words() []uint32 { return b.words }

// Add adds the key with this hash.
func (b *Bloom) Add(hash uint32) { b.words[hash>>(b.shift%32)] |= b.bitsOf(hash) }

func (b *Bloom) bitsOf(hash uint32) uint32 {
	const top = 1 << 31
	mixed := hash * b.remix
	return top>>(mixed>>27) | top>>(mixed>>22%32) | top>>(mixed>>17%32)
}

// Candidates are the positions that passed a Bloom, each with the hash of its key.
type Candidates struct{ Positions, Hashes []uint32 }

func (c Candidates) first(n int) Candidates { return Candidates{c.Positions[:n], c.Hashes[:n]} }

// ProbeRun probes the keys at every stride-th position from from up to to.
func (b *Bloom) ProbeRun(text []byte, from, to, stride int, out Candidates) Candidates {
	need(text[from:], to-from+Overread)
	out = out.first((to-from)/stride + Slack)
	n := 0
	if level == Portable {
		for at := from; at < to; at += stride {
			n = b.probe(text, uint32(at), 0, out, n)
		}
		return out.first(n)
	}
	n = probeRunOf[level-AVX2][(b.keyLen-1)/4](b, &runShapes[stride-1], &text[0], from, to, &out.Positions[0], &out.Hashes[0])
	return out.first(len(below(to, out.Positions[:n])))
}

// ProbeList probes the key that starts back bytes before each position. The positions must ascend,
// and their spare capacity is overwritten.
func (b *Bloom) ProbeList(text []byte, positions []uint32, back int, out Candidates) Candidates {
	if len(positions) == 0 {
		return out.first(0)
	}
	first, last := positions[0], positions[len(positions)-1]
	need(text[int(first)-back:], int(last-first)+Overread)
	out = out.first(len(positions) + Slack)
	n := 0
	if level == Portable {
		for _, at := range positions {
			n = b.probe(text, at, back, out, n)
		}
		return out.first(n)
	}
	for i := range 16 {
		positions[len(positions):cap(positions)][i] = last + 1
	}
	probe := probeListAVX2
	if level == AVX512 {
		probe = probeListAVX512
	}
	n = probe(b, &text[0], back, &positions[0], len(positions), &out.Positions[0], &out.Hashes[0])
	return out.first(len(below(int(last)+1, out.Positions[:n])))
}

func (b *Bloom) probe(text []byte, at uint32, back int, out Candidates, n int) int {
	hash := b.Sum(text[int(at)-back:])
	if want := b.bitsOf(hash); b.words[hash>>(b.shift%32)]&want != want {
		return n
	}
	out.Positions[n], out.Hashes[n] = at, hash
	return n + 1
}

// probeRunOf is indexed by level and by the number of words in a key.
var probeRunOf = [2][2]func(*Bloom, *runShape, *byte, int, int, *uint32, *uint32) int{
	{probeRun4AVX2, probeRun8AVX2},
	{probeRun4AVX512, probeRun8AVX512},
}

// A runShape tells the assembly where the 16 keys of one step lie.
type runShape struct {
	shuffle [64]byte   // brings the first word of each into its lane
	offsets [16]uint32 // of their positions
	stride  int
}

var runShapes = func() (shapes [MaxRunStride]runShape) {
	for i := range shapes {
		shape := &shapes[i]
		shape.stride = i + 1
		for b := range shape.shuffle {
			shape.offsets[b/4] = uint32(b / 4 * shape.stride)
			shape.shuffle[b] = byte(b/4*shape.stride + b%4)
		}
	}
	return shapes
}()
