package filter

import "encoding/binary"

// An entry describes one key of one pattern. From the low bit up it holds whether another entry
// follows in the bucket (1 bit), a tag (23), the id (24), and the distances to the pattern's end from
// the tagged word (8) and from the selected position (8).
//
// The tag is a hash of the word at that end of the pattern's tail which is farther from the key.
type entry uint64

const (
	hasNext = 1
	tagBits = 23

	// matchesNothing tags no bytes, and their tag is always 0.
	matchesNothing entry = 1 << 1
)

// newEntry returns the entry for the key at tail[at:at+keyLen], whose position is back bytes into it.
func newEntry(id uint32, tail []byte, at, keyLen, back int) entry {
	tagged := tail
	if after := len(tail) - at - keyLen; after > at {
		tagged = tail[max(0, len(tail)-8):]
	}
	var word [8]byte
	copy(word[:], tagged)
	tag := tagOf(binary.LittleEndian.Uint64(word[:]), uint8(len(tagged)))
	return entry(tag)<<1 | entry(id)<<24 | entry(len(tagged))<<48 | entry(len(tail)-at-back)<<56
}

func (e entry) id() uint32      { return uint32(e>>24) % (1 << 24) }
func (e entry) tagToEnd() uint8 { return uint8(e >> 48) }
func (e entry) toEnd() int      { return int(e >> 56) }

// The bits of a verdict.
const (
	hasNextBit  = 0
	tagFoundBit = 31
)

// verdictOn compares a tag with the entry's. Only if they agree does the subtraction borrow.
func (e entry) verdictOn(tag uint32) uint32 {
	return (uint32(e)%(2<<tagBits) ^ tag<<1) - 2
}

// tagOf hashes a word without case, and without the bytes that lie past the pattern's end.
func tagOf(word uint64, toEnd uint8) uint32 {
	return uint32(word & tagMasks[toEnd] * 0xd6e8feb86659fd93 >> (64 - tagBits))
}

var tagMasks = func() (masks [tailLen + 1]uint64) {
	for toEnd := range masks {
		masks[toEnd] = 0xdfdfdfdfdfdfdfdf & (1<<(8*toEnd) - 1)
	}
	return masks
}()
