package tables

import (
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/internal/hugepage"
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
	shift    uint32
	byteCost [256]int
}

func newRarityModel(keys *Keys, tier *Tier) *rarityModel {
	// Of a huge set, a sample is enough to show the grams that matter: those that are widely shared.
	const cellsPerGram, maxCells, maxSample = 16, 1 << 24, 8 << 20
	grams := 0
	for _, id := range tier.ids {
		grams += keys.set.Len(id) - tier.gramLength + 1
	}
	cells := ceilPowerOfTwo(min(grams, maxCells/cellsPerGram) * cellsPerGram)
	r := &rarityModel{tier: tier, sharing: hugepage.Make[uint8](cells), shift: HashShift(cells)}
	for ids := range slices.Chunk(tier.ids, grams/maxSample+1) {
		r.count(keys.set.Bytes(ids[mixForBucket(ids[0])>>16%uint32(len(ids))])) // at random, in case the list has a period
	}
	counts := countBytes(keys, tier.ids, tier.fold)
	for b := range r.byteCost {
		r.byteCost[b] = bits.Len(uint(counts[byte(b)|byte(tier.fold)]))
	}
	return r
}

// cells returns the cell of each of a key's grams. The callers visit them in a loop that does
// little else, so that the cache misses overlap.
func (r *rarityModel) cells(key []byte, room *[kernels.KeyLength]uint32) []uint32 {
	cells := room[:len(key)-r.tier.gramLength+1]
	for offset := range cells {
		cells[offset] = mixForBucket(r.tier.hash(key[offset:])) >> r.shift
	}
	return cells
}

func (r *rarityModel) count(key []byte) {
	var room [kernels.KeyLength]uint32
	for _, cell := range r.cells(key, &room) {
		r.sharing[cell] = uint8(min(uint(r.sharing[cell])+1, math.MaxUint8))
	}
}

// choose fills anchors with the key's rarest gram at each offset modulo the stride.
func (r *rarityModel) choose(key []byte, anchors []anchor) {
	const sharingCost = 8
	var room [kernels.KeyLength]uint32
	costs := r.cells(key, &room)
	for offset, cell := range costs {
		costs[offset] = sharingCost * uint32(r.sharing[cell])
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
	for residue := range anchors {
		least := costs[residue]
		for offset := residue; offset < len(costs); offset += len(anchors) {
			least = min(least, costs[offset])
		}
		offset := least % kernels.KeyLength
		anchors[residue] = anchor{r.tier.hash(key[offset:]), uint8(offset)}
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
