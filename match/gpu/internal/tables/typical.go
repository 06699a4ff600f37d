package tables

import "github.com/pinspot/pinspot/match/internal/rarity"

// The keys alone say little of the text. Programs, logs and traffic are full of padding and small
// numbers, however few of the keys hold such a thing.

const (
	// common takes in a run of any byte, and a small number among zeros.
	common = 12 * rarity.Bit
	// rare grams cost next to nothing. The keys tell them apart better than typical text does.
	rare = 16 * rarity.Bit
)

// rarityOf returns, up to rare, how rare the gram that data begins with is in typical text. A run
// counts as its first byte: where there is one, it tends to be long.
func (t *Tier) rarityOf(data []byte, gramLength int) rarity.Rarity {
	var room [maxGramLength]byte
	changes := append(room[:0], data[0])
	for i := 1; i < gramLength; i++ {
		if t.fold.ofByte(data[i]) != t.fold.ofByte(data[i-1]) {
			changes = append(changes, data[i])
		}
	}
	return min(rarity.Of(changes, t.fold != 0), rare)
}

// anchorRarity returns the rarity of a key's commonest anchor, if it has the best that grams of a
// length allow at a stride.
func (t *Tier) anchorRarity(key []byte, gramLength, stride int) rarity.Rarity {
	commonest := rare
	for residue := range stride {
		var rarest rarity.Rarity
		for offset := residue; offset+gramLength <= len(key) && rarest < rare; offset += stride {
			rarest = max(rarest, t.rarityOf(key[offset:], gramLength))
		}
		commonest = min(commonest, rarest)
	}
	return commonest
}

// isMisfit reports whether a key belongs in the refuge. Such a key is mostly padding: however its
// few telling bytes lie, one of its anchors here misses them.
func (t *Tier) isMisfit(key []byte) bool {
	const leastGain = 2 * rarity.Bit
	here := t.anchorRarity(key, t.gramLength, t.Stride)
	return here <= common && t.anchorRarity(key, tierFloors[refuge], 1) >= here+leastGain
}
