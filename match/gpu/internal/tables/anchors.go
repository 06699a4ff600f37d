package tables

import (
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
)

// An anchor is a gram by which a key is found.
type anchor struct {
	hash   uint32
	offset uint8
}

// A rarityModel guesses how common a gram is in the text, from the only sample at hand: the keys.
// A gram that many keys share is probably common, and would make a long bucket besides. Among grams
// that are shared equally, the one of rarer bytes is the better guess.
type rarityModel struct {
	tier     *Tier
	sharing  []uint8 // how often the keys hold each gram, by its hash, up to 255
	shift    int
	byteCost [256]int
}

func newRarityModel(keys *Keys, tier *Tier) *rarityModel {
	const cellsPerGram, maxCells = 16, 1 << 26
	grams := 0
	for _, id := range tier.ids {
		grams += keys.set.Len(id) - tier.gramLength + 1
	}
	cells := ceilPowerOfTwo(min(grams, maxCells/cellsPerGram) * cellsPerGram)
	r := &rarityModel{tier: tier, sharing: make([]uint8, cells), shift: int(HashShift(cells))}
	for _, id := range tier.ids {
		for key := keys.set.Bytes(id); len(key) >= tier.gramLength; key = key[1:] {
			cell := r.cell(tier.hash(key))
			*cell += uint8(1 - (int(*cell)+1)>>8) // without a branch, so that the cache misses overlap
		}
	}
	counts := countBytes(keys, tier.ids, tier.fold)
	for b := range r.byteCost {
		r.byteCost[b] = bits.Len(uint(counts[byte(b)|byte(tier.fold)]))
	}
	return r
}

func (r *rarityModel) cell(hash uint32) *uint8 { return &r.sharing[mixForBucket(hash)>>r.shift] }

// choose fills anchors with the key's rarest gram at each offset modulo the stride.
func (r *rarityModel) choose(key []byte, anchors []anchor) {
	const sharingCost = 8
	length := r.tier.gramLength
	var hashes [kernels.KeyLength]uint32
	var costs [kernels.KeyLength]int
	bytesCost := 0
	for _, b := range key[:length-1] {
		bytesCost += r.byteCost[b]
	}
	for offset := range len(key) - length + 1 {
		bytesCost += r.byteCost[key[offset+length-1]]
		hashes[offset] = r.tier.hash(key[offset:])
		costs[offset] = sharingCost*int(*r.cell(hashes[offset])) + bytesCost
		bytesCost -= r.byteCost[key[offset]]
	}
	for residue := range anchors {
		least := math.MaxInt
		for offset := residue; offset+length <= len(key); offset += len(anchors) {
			if costs[offset] < least {
				least, anchors[residue] = costs[offset], anchor{hashes[offset], uint8(offset)}
			}
		}
	}
}

// chooseAnchors returns tier.Stride anchors for each of the tier's keys in turn.
func chooseAnchors(keys *Keys, tier *Tier) []anchor {
	const leastShare = 1 << 12
	model := newRarityModel(keys, tier)
	anchors := make([]anchor, tier.grams())
	var workers sync.WaitGroup
	rest := anchors
	for ids := range slices.Chunk(tier.ids, max(leastShare, len(tier.ids)/runtime.GOMAXPROCS(0)+1)) {
		share := rest
		rest = rest[len(ids)*tier.Stride:]
		workers.Go(func() {
			for i, id := range ids {
				model.choose(keys.set.Bytes(id), share[i*tier.Stride:][:tier.Stride])
			}
		})
	}
	workers.Wait()
	return anchors
}
