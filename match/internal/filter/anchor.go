package filter

import (
	"bytes"
	"iter"
	"math/bits"
	"slices"
)

// anchoredKeyLens are tried in turn, each on the patterns that the longer keys did not fit.
var anchoredKeyLens = []int{16, 11, 8, 6, 4}

// planAnchored plans a pass that probes only at one byte, and leaves the patterns that do not hold
// it to planByLength. It returns nil if no byte is held by nearly all the short patterns: only then
// does it save the probing of every position.
func (m *model) planAnchored(ids []uint32) *Plan {
	anchor, ok := m.findAnchor()
	if !ok {
		return nil
	}
	pass := passPlan{selector: byAnchor, stride: 1, anchor: anchor}
	cost := m.costs.Byte
	holders, rest := divide(m.set, ids, func(tail []byte) bool { return bytes.IndexByte(tail, anchor) >= 0 })
	for _, keyLen := range anchoredKeyLens {
		var tier tierPlan
		if tier, holders = m.planAnchoredTier(anchor, keyLen, holders); len(tier.ids) > 0 {
			cost += m.tierCost(tier, m.shareOf(anchor))
			pass.tiers = append(pass.tiers, tier)
		}
	}
	if len(pass.tiers) == 0 {
		return nil
	}
	plan := m.planByLength(append(rest, holders...))
	plan.passes, plan.cost = append(plan.passes, pass), plan.cost+cost
	return plan
}

func (m *model) findAnchor() (anchor byte, ok bool) {
	var holders [256]int
	short := 0
	for _, tail := range m.sample {
		if len(tail) >= longLen {
			continue
		}
		short++
		for at, b := range tail {
			if bytes.IndexByte(tail, b) == at {
				holders[b]++
			}
		}
	}
	most := slices.Max(holders[:])
	return byte(slices.Index(holders[:], most)), short > 0 && 10*most >= 9*short
}

// planAnchoredTier places the anchor in the key so that most patterns fit, and returns the others.
func (m *model) planAnchoredTier(anchor byte, keyLen int, ids []uint32) (tier tierPlan, misfits []uint32) {
	fits := make([]uint16, len(ids)) // a bit for each place in the key that the anchor can take
	var votes [16]int
	for i, id := range ids {
		tail := tailOf(m.set, id)
		for at := range indexesOf(anchor, tail) {
			if lowest, highest := max(0, at+keyLen-len(tail)), min(at, keyLen-1); lowest <= highest {
				fits[i] |= 2<<highest - 1<<lowest
			}
		}
		if i%(len(ids)/4096|1) == 0 {
			for places := fits[i]; places != 0; places &= places - 1 {
				votes[bits.TrailingZeros16(places)]++
			}
		}
	}

	tier = tierPlan{keyLen: keyLen, back: slices.Index(votes[:], slices.Max(votes[:]))}
	for i, id := range ids {
		if fits[i]>>tier.back&1 != 0 {
			tier.ids = append(tier.ids, id)
		} else {
			misfits = append(misfits, id)
		}
	}
	return tier, misfits
}

func indexesOf(b byte, text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			skip := bytes.IndexByte(text[at:], b)
			if at += skip; skip < 0 || !yield(at) {
				return
			}
		}
	}
}
