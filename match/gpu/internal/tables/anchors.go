package tables

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/internal/hugepage"
)

// anchors are the grams by which a tier's keys are found: Stride of them for each key in turn.
type anchors struct {
	hashes, mixed []uint32 // for the Bloom filter, and for the buckets
	offsets       []uint8  // in the key
}

// A rarityModel guesses how common a gram is in the text. What is common in typical text comes last.
// Beyond that, the only sample at hand is the keys: a gram that many of them share is probably common,
// and would make a long bucket besides. Among grams that are shared equally, the one of rarer bytes
// is the better guess.
type rarityModel struct {
	tier     *Tier
	sharing  []uint8 // how often the keys hold each gram, by its hash, up to 255
	shift    uint32
	byteCost [256]int
}

// sharingCost is what a gram costs for each key that holds it. A byte costs the logarithm of its count.
const sharingCost = 8

func newRarityModel(keys *keySet, tier *Tier) *rarityModel {
	const cellsPerGram, maxCells = 16, 1 << 24
	grams := tier.gramsIn(keys, tier.sample)
	cells := ceilPowerOfTwo(min(grams*cellsPerGram, maxCells))
	r := &rarityModel{tier: tier, sharing: hugepage.Make[uint8](cells), shift: HashShift(cells)}
	r.count(keys, grams)
	for b := range r.byteCost {
		r.byteCost[b] = bits.Len(uint(tier.byteCounts[tier.fold.ofByte(byte(b))]))
	}
	return r
}

// hashes puts the mixed hash of each of a key's grams at the front of room, and returns that part.
// The callers visit their cells in a loop that does little else, so that the cache misses overlap.
func (r *rarityModel) hashes(key []byte, room []uint32) []uint32 {
	hashes := room[:len(key)-r.tier.gramLength+1]
	for offset := range hashes {
		hashes[offset] = mixForBucket(r.tier.hash(key[offset:]))
	}
	return hashes
}

// count fills sharing from the sample, which has so many grams.
func (r *rarityModel) count(keys *keySet, grams int) {
	hashes := hugepage.Make[uint32](grams)
	var taken atomic.Int64
	inShares(len(r.tier.sample), func(from, to int) {
		ids := r.tier.sample[from:to]
		size := int64(r.tier.gramsIn(keys, ids))
		room := hashes[taken.Add(size)-size:]
		for _, id := range ids {
			room = room[len(r.hashes(keys.set.Bytes(id), room)):]
		}
	})
	byOwner(hashes, func(indices []uint32) {
		for _, i := range indices {
			cell := &r.sharing[hashes[i]>>r.shift]
			*cell = uint8(min(uint(*cell)+1, math.MaxUint8))
		}
	})
}

// choose anchors the tier's key of this index on its rarest gram at each offset modulo the stride.
func (r *rarityModel) choose(key []byte, a *anchors, index int) {
	var room [kernels.KeyLength]uint32
	costs := r.hashes(key, room[:])
	for offset, hash := range costs {
		costs[offset] = sharingCost * uint32(r.sharing[hash>>r.shift])
	}
	last, bytesCost := r.tier.gramLength-1, 0
	for _, b := range key[:last] {
		bytesCost += r.byteCost[b]
	}
	for offset := range costs {
		bytesCost += r.byteCost[key[offset+last]]
		costs[offset] = (costs[offset]+uint32(bytesCost))<<kernels.OffsetBits | uint32(offset) // the least brings its offset along
		bytesCost -= r.byteCost[key[offset]]
	}
	stride := r.tier.Stride
	for residue := range stride {
		offset, i := r.cheapest(key, costs, residue), index*stride+residue
		hash := r.tier.hash(key[offset:])
		a.hashes[i], a.mixed[i], a.offsets[i] = hash, mixForBucket(hash), uint8(offset)
	}
}

// cheapest returns the offset of the best gram at a residue; each cost has its offset in its low bits.
// It adds what typical text says of each gram, which can only matter if the keys' own choice is common.
func (r *rarityModel) cheapest(key []byte, costs []uint32, residue int) int {
	least := costs[residue]
	for offset := residue; offset < len(costs); offset += r.tier.Stride {
		least = min(least, costs[offset])
	}
	choice := int(least % kernels.KeyLength)
	if r.typicalCost(key[choice:]) == 0 {
		return choice
	}
	least = math.MaxUint32
	for offset := residue; offset < len(costs); offset += r.tier.Stride {
		least = min(least, costs[offset]+r.typicalCost(key[offset:])<<kernels.OffsetBits)
	}
	return int(least % kernels.KeyLength)
}

// typicalCost returns the cost of the gram that data begins with.
func (r *rarityModel) typicalCost(data []byte) uint32 {
	const weight = 4 * sharingCost // so that it outweighs all but the widest sharing
	return weight * uint32(rare-r.tier.rarityOf(data, r.tier.gramLength))
}

func chooseAnchors(keys *keySet, tier *Tier) *anchors {
	model, n := newRarityModel(keys, tier), tier.grams()
	a := &anchors{hugepage.Make[uint32](n), hugepage.Make[uint32](n), hugepage.Make[uint8](n)}
	inShares(len(tier.ids), func(from, to int) {
		for i := from; i < to; i++ {
			model.choose(keys.set.Bytes(tier.ids[i]), a, i)
		}
	})
	return a
}
