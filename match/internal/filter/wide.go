package filter

import (
	"bytes"

	"github.com/pinspot/pinspot/match/internal/simd"
)

// A wide pattern holds ASCII in UTF-16, where every other byte is zero. Short keys tell such patterns
// apart badly, and long ones would take another pass over all the text. But little text is wide, and
// a gate finds that cheaply.

const (
	// wideKeyLen is four characters, and the least that makes a pattern wide.
	wideKeyLen = 8

	firstWideByte, lastWideByte = ' ', 0x7f // whole rows of the ASCII table, as a gate needs
)

// beginsWide is the test of the wideGate.
func beginsWide(text []byte) bool {
	isCharacter := func(b byte) bool { return firstWideByte <= b && b <= lastWideByte }
	return text[1] == 0 && text[3] == 0 && isCharacter(text[0]) && isCharacter(text[2])
}

var wideGate = func() (gate simd.Gate) {
	for offset := 0; offset < simd.GateWidth; offset += 2 {
		for b := byte(firstWideByte); b <= lastWideByte; b++ {
			gate.Allow(0, offset, b)
		}
		gate.Allow(0, offset+1, 0)
	}
	return gate
}()

// hasWideKey reports whether some key of this length in a tail passes the wideGate.
func hasWideKey(tail []byte, keyLen int) bool {
	firstZero := bytes.IndexByte(tail, 0)
	if firstZero < 0 {
		return false
	}
	for at := max(0, firstZero-1); at+keyLen <= len(tail); at++ {
		if beginsWide(tail[at:]) {
			return true
		}
	}
	return false
}

// planWide plans a pass for the wide patterns, and leaves the others to planByLength. It returns nil
// if none is wide.
func (m *model) planWide(ids []uint32) *Plan {
	if !m.hasWide {
		return nil
	}
	wides, rest := m.divideByWideKey(ids, wideKeyLen)
	if len(wides) == 0 {
		return nil
	}
	long, short := m.divideByWideKey(wides, simd.MaxKeyLen)
	pass, cost := m.widePass(tierPlan{keyLen: wideKeyLen, ids: wides})
	other, otherCost := m.widePass(tierPlan{keyLen: wideKeyLen, ids: short}, tierPlan{keyLen: simd.MaxKeyLen, ids: long})
	if otherCost < cost {
		pass, cost = other, otherCost
	}
	plan := m.planByLength(rest)
	plan.passes, plan.cost = append(plan.passes, pass), plan.cost+cost
	return plan
}

func (m *model) divideByWideKey(ids []uint32, keyLen int) (with, without []uint32) {
	return divide(m.set, ids, func(tail []byte) bool { return hasWideKey(tail, keyLen) })
}

func (m *model) widePass(tiers ...tierPlan) (pass passPlan, cost float64) {
	pass, cost = passPlan{selector: byGate, stride: 1, isWide: true}, m.costs.Gate
	for _, tier := range tiers {
		if len(tier.ids) > 0 {
			pass.tiers = append(pass.tiers, tier)
			cost += m.tierCost(tier, wideShare/2)
		}
	}
	return pass, cost
}
