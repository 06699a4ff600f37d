package filter

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/match/internal/hugepage"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// A tier holds the patterns whose keys have one length and lie alike around the selected position.
type tier struct {
	back    int // from the position to the start of the key
	bloom   simd.Bloom
	buckets []uint32 // by the high bits of a hash, the index of the first entry
	entries []uint64 // entries[0] serves the empty buckets
}

// An entry describes one key of one pattern. From the low bit up it holds whether another entry
// follows in the bucket (1 bit), a tag (23), the id (24), the length of the pattern's tail (8), and
// the distance from the selected position to the pattern's end (8).
type entry uint64

const (
	hasNext = 1
	tagBits = 23

	// matchesNothing has a tail of no bytes, whose tag is always 0.
	matchesNothing entry = 1 << 1
)

func newEntry(id uint32, tail []byte) entry {
	var head, last [8]byte
	copy(head[:], tail)
	copy(last[max(0, 8-len(tail)):], tail[max(0, len(tail)-8):])
	tag := tagOf(binary.LittleEndian.Uint64(head[:]), binary.LittleEndian.Uint64(last[:]), len(tail))
	return entry(tag)<<1 | entry(id)<<24 | entry(len(tail))<<48
}

func (e entry) withDistance(toEnd int) entry { return e | entry(toEnd)<<56 }

func (e entry) tag() uint32  { return uint32(e>>1) % (1 << tagBits) }
func (e entry) id() uint32   { return uint32(e>>24) % (1 << 24) }
func (e entry) tailLen() int { return int(uint8(e >> 48)) }
func (e entry) toEnd() int   { return int(e >> 56) }

// withEnd returns the suspect that e is, if its pattern ends at end.
func (e entry) withEnd(end int) suspect { return suspect(e.id()) | suspect(end)<<32 }

// tagOf hashes the words at the two ends of a tail, without case and without the bytes outside it.
func tagOf(head, last uint64, tailLen int) uint32 {
	const noCase = 0xdfdfdfdfdfdfdfdf
	if tailLen < 8 {
		head, last = head&(1<<(uint(8*tailLen)%64)-1), 0
	}
	return uint32((head&noCase*0x9e3779b97f4a7c15 + last&noCase) * 0xd6e8feb86659fd93 >> (64 - tagBits))
}

// A suspect is a pattern's id, and above it the place in the window where it may end.
type suspect uint64

func (s suspect) id() uint32 { return uint32(s) }
func (s suspect) end() int   { return int(s >> 32) }

// A key is an entry on its way into a tier.
type key struct {
	hash  uint32
	entry entry
}

func newTier(hasher simd.Hasher, back int, keys []key) tier {
	t := tier{
		back:    back,
		bloom:   simd.NewBloom(hasher, hugepage.Make[uint32](bloomWords(len(keys)))),
		buckets: hugepage.Make[uint32](bucketCount(len(keys))),
		entries: hugepage.Make[uint64](1 + len(keys)),
	}
	shift := t.bucketShift()
	for _, k := range keys {
		t.bloom.Add(k.hash)
		t.buckets[k.hash>>shift]++
	}
	t.entries[0] = uint64(matchesNothing)
	// Each bucket is filled from its end, which is marked first.
	end := uint32(1)
	for i, size := range t.buckets {
		if size > 0 {
			for j := end; j < end+size-1; j++ {
				t.entries[j] = hasNext
			}
			end += size
			t.buckets[i] = end
		}
	}
	for _, k := range keys {
		bucket := &t.buckets[k.hash>>shift]
		*bucket--
		t.entries[*bucket] |= uint64(k.entry)
	}
	return t
}

// bloomWords gives a key 64 bits or more while the filter is tiny, and fewer as it outgrows the
// caches, where a probe costs more than the false positives that it saves.
func bloomWords(keys int) int {
	return powerOfTwo(max(256, min(2*keys, 4<<10), min(keys, 64<<10), keys*3/8))
}

func bucketCount(keys int) int { return powerOfTwo(max(2, min(2*keys, 64<<10), keys/2)) }

func powerOfTwo(atLeast int) int { return 1 << bits.Len(uint(atLeast-1)) }

func (t *tier) bucketShift() uint { return uint(33-bits.Len(uint(len(t.buckets)))) % 32 }

// sift adds a suspect for each entry, in the buckets of the candidates, whose tag is in the text.
//
// It takes the first entry of every bucket, then the second of those that have one, and so on.
// Nothing then branches on the data, and the cache misses of many candidates overlap.
func (t *tier) sift(window []byte, candidates simd.Candidates, budget int, s *Scratch) (work int) {
	positions, cursors := candidates.Positions, candidates.Hashes
	shift := t.bucketShift()
	for i, hash := range cursors {
		cursors[i] = t.buckets[hash>>shift]
	}
	for len(positions) > 0 {
		if work += roundCost + visitCost*len(positions); work > budget {
			break
		}
		suspects := slices.Grow(s.suspects, len(positions))
		left, raised := siftRound(window, t.entries, positions, cursors, suspects[len(suspects):cap(suspects)])
		positions, s.suspects = positions[:left], suspects[:len(suspects)+raised]
	}
	return work
}

// siftRound looks at one entry for each position, and moves to the front those with another to come.
func siftRound(window []byte, entries []uint64, positions, cursors []uint32, suspects []suspect) (left, raised int) {
	for i, position := range positions {
		cursor := cursors[i]
		e := entry(entries[cursor])
		end := int(position) + e.toEnd()
		tag := tagOf(binary.LittleEndian.Uint64(window[end-e.tailLen():]), binary.LittleEndian.Uint64(window[end-8:]), e.tailLen())

		suspects[raised] = e.withEnd(end)
		raised += int(((tag ^ e.tag()) - 1) >> 31)
		positions[left], cursors[left] = position, cursor+1
		left += int(e & hasNext)
	}
	return left, raised
}
