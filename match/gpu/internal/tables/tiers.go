package tables

import (
	"math"
	"slices"

	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
)

const (
	maxGramLength = 8
	maxStride     = 4
)

// tierFloors are the least lengths of each tier's keys. A tier's grams can be no longer than its
// shortest key allows, so these keep short keys from spoiling the filter of long ones. From 11
// bytes on, a key has room for the longest gram at the widest stride.
var tierFloors = [kernels.MaxTiers]int{1, 4, 8, maxGramLength + maxStride - 1}

// refuge is the index of the tier that takes in the keys which a wide stride would anchor on
// something common. It then probes every offset, so a key needs only one good gram.
const refuge = 1

// A Tier is the keys of one range of lengths, and the way that the text is probed for them.
type Tier struct {
	Stride     int
	Low, High  uint32 // the hash's multipliers
	gramLength int
	fold       Fold
	ids        []uint32
	sample     []uint32    // of ids
	byteCounts *byteCounts // in the sample
	anchors    *anchors
}

// planTiers returns the tiers that have keys, shortest first.
func planTiers(keys *keySet, fold Fold) []*Tier {
	var members [kernels.MaxTiers][]uint32
	for id := range uint32(keys.set.Count()) {
		t := len(tierFloors) - 1
		for keys.set.Len(id) < tierFloors[t] {
			t--
		}
		members[t] = append(members[t], id)
	}
	var tiers []*Tier
	var misfits []uint32
	for t, ids := range slices.Backward(members[:]) {
		tier := planTier(keys, ids, fold, maxStride)
		if t >= refuge {
			misfits = append(misfits, tier.shedMisfits(keys)...)
		}
		if t == refuge && len(misfits) > 0 {
			tier = planTier(keys, append(tier.ids, misfits...), fold, 1)
		}
		if len(tier.ids) > 0 {
			tiers = slices.Insert(tiers, 0, tier)
		}
	}
	return tiers
}

// shedMisfits removes and returns the keys that belong in the refuge.
func (t *Tier) shedMisfits(keys *keySet) (misfits []uint32) {
	isMisfit := make([]bool, len(t.ids))
	inShares(len(t.ids), func(from, to int) {
		for i := from; i < to; i++ {
			isMisfit[i] = t.isMisfit(keys.set.Bytes(t.ids[i]))
		}
	})
	kept := t.ids[:0]
	for i, id := range t.ids {
		if isMisfit[i] {
			misfits = append(misfits, id)
		} else {
			kept = append(kept, id)
		}
	}
	t.ids = kept
	return misfits
}

// planTier takes the widest stride, up to a limit, that leaves the grams selective. Each step of stride
// saves probes, but shortens the gram that fits every key and adds a gram for each.
func planTier(keys *keySet, ids []uint32, fold Fold, widest int) *Tier {
	// spareBits of entropy beyond what tells the grams apart make a chance hit one in a thousand.
	const spareBits = 10
	if len(ids) == 0 {
		return new(Tier)
	}
	shortest := kernels.KeyLength
	for _, id := range ids {
		shortest = min(shortest, keys.set.Len(id))
	}
	t := &Tier{Stride: widest, fold: fold, ids: ids, sample: sampleOf(ids)}
	t.byteCounts = countBytes(keys, t.sample, fold)
	bitsPerByte := t.byteCounts.entropy()
	for ; ; t.Stride /= 2 {
		t.gramLength = min(maxGramLength, shortest-t.Stride+1)
		selective := float64(t.gramLength)*bitsPerByte >= math.Log2(float64(t.grams()))+spareBits
		if selective || t.gramLength == maxGramLength || t.Stride == 1 {
			break
		}
	}
	// Shifting a multiplier left drops the word's last bytes from the product.
	const low, high uint32 = 0x9e3779b1, 0x85ebca77
	t.Low = low << (8 * max(0, 4-t.gramLength))
	t.High = high << (8 * (maxGramLength - t.gramLength))
	return t
}

// sampleOf thins a huge set. What is left still shows the grams that matter: the widely shared.
func sampleOf(ids []uint32) (sample []uint32) {
	const maxSample = 1 << 18
	for some := range slices.Chunk(ids, len(ids)/maxSample+1) {
		sample = append(sample, some[mixForBucket(some[0])>>16%uint32(len(some))]) // at random, in case the list has a period
	}
	return sample
}

// grams returns how many the tier puts in the filter.
func (t *Tier) grams() int { return len(t.ids) * t.Stride }

// gramsIn returns how many there are to choose from in some of its keys.
func (t *Tier) gramsIn(keys *keySet, ids []uint32) (grams int) {
	for _, id := range ids {
		grams += keys.set.Len(id) - t.gramLength + 1
	}
	return grams
}

// hash is hashGram of filter.cu, for the gram that data begins with.
func (t *Tier) hash(data []byte) uint32 {
	gram := t.fold.of(firstWord(data))
	return uint32(gram)*t.Low + uint32(gram>>32)*t.High + (t.Low + t.High)
}

// byteCounts says how often each byte occurs in some keys, folded as the filter sees them.
type byteCounts [256]int

func countBytes(keys *keySet, ids []uint32, fold Fold) *byteCounts {
	counts := new(byteCounts)
	for _, id := range ids {
		for _, b := range keys.set.Bytes(id) {
			counts[fold.ofByte(b)]++
		}
	}
	return counts
}

// entropy returns the bits of information in a byte.
func (c *byteCounts) entropy() float64 {
	var total, weighted float64
	for _, count := range c {
		if count > 0 {
			total += float64(count)
			weighted += float64(count) * math.Log2(float64(count))
		}
	}
	return math.Log2(total) - weighted/total
}
