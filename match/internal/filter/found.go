package filter

import "slices"

// A Found is a match in a block. From the high bit down it holds its end (16 bits), its length,
// negated (24), and its id (24), so that the order of matches is that of the numbers.
type Found uint64

const (
	lenShift = 24
	lenMask  = 1<<24 - 1
	endShift = 48
)

func newFound(id uint32, length, end int) Found {
	return Found(id) | Found(-length&lenMask)<<lenShift | Found(end)<<endShift
}

// ID returns the pattern.
func (f Found) ID() uint32 { return uint32(f) % (1 << lenShift) }

// Len returns the length of the pattern.
func (f Found) Len() int { return int(^f>>lenShift&lenMask) + 1 }

// End returns the offset of the end from the start of the block.
func (f Found) End() int { return int(f >> endShift) }

func (f Found) later(by int) Found { return f + Found(by)<<endShift }

// fewFound are sorted sooner by comparing them than by counting.
const fewFound = 24

// sortFound sorts matches with the help of a slice as long. It counts them out by the two bytes of
// their ends, so that nothing branches on the data, and compares only those that end together.
func sortFound(found, spare []Found) {
	if len(found) <= fewFound {
		slices.Sort(found)
		return
	}
	var low, high [256]uint32
	for _, f := range found {
		low[uint8(f.End())]++
		high[uint8(f.End()>>8)]++
	}
	var lowSum, highSum uint32
	for i := range 256 {
		low[i], lowSum = lowSum, lowSum+low[i]
		high[i], highSum = highSum, highSum+high[i]
	}
	for _, f := range found {
		place := &low[uint8(f.End())]
		spare[*place] = f
		*place++
	}
	for _, f := range spare {
		place := &high[uint8(f.End()>>8)]
		found[*place] = f
		*place++
	}
	sortTies(found)
}

// sortTies finishes the sorting of matches whose ends are in order.
func sortTies(found []Found) {
	for i := 1; i < len(found); i++ {
		if found[i-1] <= found[i] {
			continue
		}
		first, end := i-1, found[i].End()
		for first > 0 && found[first-1].End() == end {
			first--
		}
		for i+1 < len(found) && found[i+1].End() == end {
			i++
		}
		slices.Sort(found[first : i+1])
	}
}

// merge moves the ordered matches of b in among those of a.
func merge(a, b []Found) []Found {
	i, j := len(a), len(b)
	for a = append(a, b...); j > 0; j-- {
		for last := b[j-1]; i > 0 && last < a[i-1]; i-- {
			a[i+j-1] = a[i-1]
		}
		a[i+j-1] = b[j-1]
	}
	return a
}
