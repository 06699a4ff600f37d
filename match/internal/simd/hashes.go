package simd

import "slices"

// The portable probes hash a chunk of keys and then look them all up, so that each loop has what it
// needs in registers. Hasher.Sum and Table.Add define what they compute.

// fold is the folding of Hasher.term, for two words.
func fold(words, caseBits uint64) uint64 { return words &^ (words >> 1 & caseBits) }

func sumOfTwo(words uint64, first, second uint32) uint32 {
	return uint32(words)*first + uint32(words>>32)*second
}

// sumRun fills hashes with those of the keys that lie stride bytes apart.
func (h *Hasher) sumRun(text []byte, stride int, hashes []uint32) {
	bytes, at := uncheck(text), 0
	m0, m1 := h.multipliers[0], h.multipliers[1]
	switch caseBits := inBothHalves(h.caseBits); {
	case caseBits != 0:
		for i := range hashes {
			hashes[i] = sumOfTwo(fold(load64(bytes, at), caseBits), m0, m1)
			at += stride
		}
	case h.keyLen > 4:
		for i := range hashes {
			hashes[i] = load32(bytes, at)*m0 + load32(bytes, at+4)*m1
			at += stride
		}
	default:
		for i := range hashes {
			hashes[i] = load32(bytes, at) * m0
			at += stride
		}
	}
}

// sumList fills hashes with those of the keys at the first positions.
func (h *Hasher) sumList(text []byte, positions, hashes []uint32) {
	bytes, positions := uncheck(text), positions[:len(hashes)]
	m0, m1, m2, m3 := h.multipliers[0], h.multipliers[1], h.multipliers[2], h.multipliers[3]
	switch caseBits := inBothHalves(h.caseBits); {
	case caseBits != 0 && h.keyLen > 8:
		for i, at := range positions {
			head, tail := load64(bytes, int(at)), load64(bytes, int(at)+8)
			hashes[i] = sumOfTwo(fold(head, caseBits), m0, m1) + sumOfTwo(fold(tail, caseBits), m2, m3)
		}
	case caseBits != 0:
		for i, at := range positions {
			hashes[i] = sumOfTwo(fold(load64(bytes, int(at)), caseBits), m0, m1)
		}
	case h.keyLen > 8:
		for i, at := range positions {
			hashes[i] = sumOfTwo(load64(bytes, int(at)), m0, m1) + sumOfTwo(load64(bytes, int(at)+8), m2, m3)
		}
	default:
		for i, at := range positions {
			hashes[i] = sumOfTwo(load64(bytes, int(at)), m0, m1)
		}
	}
}

// halfMask has the bits of half a remixed hash that bitsOf reads.
const halfMask = 0x0707

// otherBits holds the complement of bitsOf for each half of a remixed hash. Only 64 rows are ever read.
var otherBits = func() *[halfMask + 1]struct{ low, high uint32 } {
	rows := new([halfMask + 1]struct{ low, high uint32 })
	for half := range rows {
		two := uint32(1<<(half&7) | 1<<8<<(half>>8))
		rows[half].low, rows[half].high = ^two, ^(two << 16)
	}
	return rows
}()

// markHeld marks the hashes that the Bloom filter may hold.
func (t *Table) markHeld(hashes []uint32, bitmap []uint64) {
	for i := range bitmap[:wordsFor(len(hashes))] {
		bitmap[i] = t.held(hashes[64*i : min(64*i+64, len(hashes))])
	}
}

// held returns the marks of up to 64 hashes. It has no branch on them, so its cache misses overlap.
//
//go:noinline
func (t *Table) held(hashes []uint32) (marks uint64) {
	words, shift, rows := uncheck(t.words), t.shift%32, otherBits
	for _, hash := range slices.Backward(hashes) {
		mixed := remix(hash)
		present := *words.at(int(hash >> shift)) | rows[mixed&halfMask].low&rows[mixed>>16&halfMask].high
		marks = 2*marks + (uint64(present)+1)>>32
	}
	return marks
}
