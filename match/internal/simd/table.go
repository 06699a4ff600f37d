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
	// Each is shifted up so far that the bytes past the end of the key drop out of the product.
	multipliers [MaxKeyLen / 4]uint32
	caseBits    uint32 // cleared in bytes that have bit 6, which takes in every letter
	keyLen      uint32
}

// NewHasher returns a Hasher for keys of keyLen bytes. If folds is set, case makes no difference.
func NewHasher(keyLen int, folds bool) Hasher {
	h := Hasher{multipliers: [...]uint32{0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f}, keyLen: uint32(keyLen)}
	for i := keyLen; i < MaxKeyLen; i++ {
		h.multipliers[i/4] <<= 8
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
	return word &^ (word >> 1 & h.caseBits) * h.multipliers[i]
}

// A Table holds a word for each value of the high bits of a key's hash. The assembly reads its fields.
//
// With Add and the Probe methods it is a Bloom filter that gives a key one bit in each byte of one
// word. A probe is then one load, and a byte shuffle makes the bits.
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
func (t *Table) Add(hash uint32) { *t.Word(hash) |= bitsOf(hash) }

// The halves of a hash are multiplied by these.
const (
	remixLow  = 0x3c6d
	remixHigh = 0x6c1b
)

// remix draws on all of a hash, since the keys of one word agree in its high bits.
func remix(hash uint32) uint32 {
	return uint32(int32(int16(hash))*remixLow + int32(hash)>>16*remixHigh)
}

func bitsOf(hash uint32) uint32 {
	mixed := remix(hash)
	return 1<<(mixed&7) | 1<<8<<(mixed>>8&7) | 1<<16<<(mixed>>16&7) | 1<<24<<(mixed>>24&7)
}
