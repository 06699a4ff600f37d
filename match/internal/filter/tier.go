package filter

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/pinspot/pinspot/match/internal/hugepage"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// A tier holds the patterns whose keys have one length and lie alike around the selected position.
type tier struct {
	back    int // from the position to the start of the key
	bloom   simd.Table
	buckets simd.Table // the index of the first entry
	entries []uint64   // entries[0] serves the empty buckets
}

// A key is an entry on its way into a tier.
type key struct {
	hash  uint32
	entry entry
}

func newTier(hasher simd.Hasher, back int, keys []key) tier {
	t := tier{
		back:    back,
		bloom:   simd.NewTable(hasher, hugepage.Make[uint32](bloomWords(len(keys)))),
		buckets: simd.NewTable(hasher, hugepage.Make[uint32](bucketCount(len(keys)))),
		entries: hugepage.Make[uint64](1 + len(keys)),
	}
	for _, k := range keys {
		t.bloom.Add(k.hash)
		*t.buckets.Word(k.hash)++
	}
	t.entries[0] = uint64(matchesNothing)
	// Each bucket is filled from its end, which is marked first.
	end := uint32(1)
	for i, size := range t.buckets.Words() {
		if size > 0 {
			for j := end; j < end+size-1; j++ {
				t.entries[j] = hasNext
			}
			end += size
			t.buckets.Words()[i] = end
		}
	}
	for _, k := range keys {
		bucket := t.buckets.Word(k.hash)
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

// bucketCount leaves most buckets empty, unless the set is huge: a common key makes all that share
// its bucket common too.
func bucketCount(keys int) int { return powerOfTwo(max(2, min(4*keys, 256<<10), keys/2)) }

func powerOfTwo(atLeast int) int { return 1 << bits.Len(uint(atLeast-1)) }

// probeRun probes and sifts n positions of a window, a stride apart from first on.
func (t *tier) probeRun(window []byte, first, n, stride, budget int, s *Scratch) (work int) {
	s.marks.ProbeRun(&t.bloom, window[first:], n, stride)
	candidates := s.marks.List(s.candidates[:])
	if stride > 1 {
		for i := range candidates {
			candidates[i] *= uint32(stride)
		}
	}
	return t.sift(window, first, candidates, budget, s)
}

// sift adds a suspect for each entry, in the buckets of the candidates, whose tag is in the text.
// The candidates are positions of the window, counted from first.
//
// It takes the first entry of every bucket, then the second of those that have one, and so on.
// Nothing then branches on the data, and the cache misses of many candidates overlap.
func (t *tier) sift(window []byte, first int, candidates []uint32, budget int, s *Scratch) (work int) {
	cursors := s.marks.LookUp(&t.buckets, window[first-t.back:], candidates, s.cursors[:])
	for len(candidates) > 0 {
		if work += roundCost + visitCost*len(candidates); work > budget {
			break
		}
		verdicts := s.verdicts[:len(candidates)]
		t.visit(window, first, candidates, cursors, verdicts)

		s.marks.MarkBit(verdicts, tagFoundBit)
		raised := s.marks.List(s.indexes[:])
		s.suspects = slices.Grow(s.suspects, len(raised))[:len(s.suspects)+len(raised)]
		suspects := s.suspects[len(s.suspects)-len(raised):]
		for to, from := range raised {
			e := entry(t.entries[cursors[from]])
			suspects[to] = suspect{id: e.id(), end: int32(first - margin + int(candidates[from]) + e.toEnd())}
		}

		s.marks.MarkBit(verdicts, hasNextBit)
		left := s.marks.List(s.indexes[:])
		for to, from := range left {
			candidates[to], cursors[to] = candidates[from], cursors[from]+1
		}
		candidates = candidates[:len(left)]
	}
	return work
}

// visit gives a verdict on the entry at each cursor. Whatever an entry holds, the window's margins
// keep the reads inside it.
func (t *tier) visit(window []byte, first int, candidates, cursors, verdicts []uint32) {
	base := unsafe.Pointer(&window[first])
	wordAt := func(at int) uint64 { return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(base, at))[:]) }
	entries, cursors, verdicts := t.entries, cursors[:len(candidates)], verdicts[:len(candidates)]
	for i, position := range candidates {
		e := entry(entries[cursors[i]])
		tag := tagOf(wordAt(int(position)+e.toEnd()-int(e.tagToEnd())), e.tagToEnd())
		verdicts[i] = e.verdictOn(tag)
	}
}
