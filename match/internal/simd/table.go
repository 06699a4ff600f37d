package simd

import (
	"encoding/binary"
	"math/bits"
)

const (
	// MaxKeyLen is the longest key of a Table.
	MaxKeyLen = 16
	// MaxRunKeyLen is the longest key of the probes that one shuffle of the text can line up.
	MaxRunKeyLen = 8
	// MaxRunStride is the widest stride of such probes.
	MaxRunStride = 4
)

// A Hasher hashes keys of one length: the sum of their 32-bit words, each times its multiplier.
// The assembly reads its fields.
type Hasher struct {
	keep        [MaxKeyLen / 4]uint32 // the bytes that belong to the key
	multipliers [MaxKeyLen / 4]uint32
	caseBits    uint32 // cleared in bytes that have bit 6, which takes in every letter
	remix       uint32 // draws the bits of a Bloom filter from all of a hash
	keyLen      uint32
}

// NewHasher returns a Hasher for keys of keyLen bytes. If folds is set, case makes no difference.
func NewHasher(keyLen int, folds bool) Hasher {
	h := Hasher{multipliers: [...]uint32{0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f}, remix: 0x2c1b3c6d, keyLen: uint32(keyLen)}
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

// A Table holds a word for each value of the high bits of a key's hash. The assembly reads its fields.
//
// With Add and the Probe methods it is a Bloom filter that keeps the three bits of a key in one word,
// so that a probe is one load.
type Table struct {
	Hasher
	shift uint32
	words []uint32
}

// NewTable returns a table over words, whose length is a power of two and at least 2.
func NewTable(hasher Hasher, words []uint32) Table {
	return Table{Hasher: hasher, shift: uint32(33 - bits.Len(uint(len(words)))), words: words}
}

// Words returns the whole table.
func (t *Table) Words() []uint32 { return t.words }

// Word returns the word for a hash.
func (t *Table) Word(hash uint32) *uint32 { return &t.words[hash>>(t.shift%32)] }

// Add adds the key with this hash to the Bloom filter.
func (t *Table) Add(hash uint32) { *t.Word(hash) |= t.bitsOf(hash) }

func (t *Table) bitsOf(hash uint32) uint32 {
	const top = 1 << 31
	mixed := hash * t.remix
	return top>>(mixed>>27) | top>>(mixed>>22%32) | top>>(mixed>>17%32)
}

func (t *Table) mayHold(hash uint32) bool { return t.bitsOf(hash)&^*t.Word(hash) == 0 }
