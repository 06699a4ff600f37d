package netset

import (
	"cmp"
	"math/bits"
	"slices"
)

const (
	// fewRanges are sorted by insertion.
	fewRanges = 32
	digitBits = 8
)

func compareRanges(a, b Range) int {
	switch {
	case a.First == b.First:
		return cmp.Compare(a.ID, b.ID)
	case a.First.less(b.First):
		return -1
	}
	return 1
}

// sortRanges is slices.SortFunc with compareRanges, as a radix sort in place.
func sortRanges(ranges []Range) {
	if len(ranges) <= fewRanges {
		insertEach(ranges)
		return
	}
	var differs Address
	for i := range ranges {
		differs.High |= ranges[i].First.High ^ ranges[0].First.High
		differs.Low |= ranges[i].First.Low ^ ranges[0].First.Low
	}
	if differs == (Address{}) {
		slices.SortFunc(ranges, compareRanges)
		return
	}
	shift := max(0, bits.Len64(cmp.Or(differs.High, differs.Low))-digitBits)
	digitOf := func(r *Range) uint8 {
		if differs.High != 0 {
			return uint8(r.First.High >> shift)
		}
		return uint8(r.First.Low >> shift)
	}
	var next, ends [1 << digitBits]int
	for i := range ranges {
		ends[digitOf(&ranges[i])]++
	}
	for digit := 1; digit < len(ends); digit++ {
		next[digit] = ends[digit-1]
		ends[digit] += next[digit]
	}
	start := 0
	for digit, end := range ends {
		for next[digit] < end {
			r := &ranges[next[digit]]
			home := &next[digitOf(r)]
			*r, ranges[*home] = ranges[*home], *r
			*home++
		}
		sortRanges(ranges[start:end])
		start = end
	}
}

func insertEach(ranges []Range) {
	for i, r := range ranges {
		for ; i > 0 && compareRanges(r, ranges[i-1]) < 0; i-- {
			ranges[i] = ranges[i-1]
		}
		ranges[i] = r
	}
}
