// Package netset finds the IP addresses of a text in a table of ranges, which may overlap.
package netset

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"net/netip"
)

// An Address is IPv6 as a number. IPv4 is its part ::ffff:0:0/96.
type Address struct{ High, Low uint64 }

const ipv4Prefix = 0xffff << 32

// AddressOf converts an address.
func AddressOf(address netip.Addr) Address {
	b := address.As16()
	return Address{binary.BigEndian.Uint64(b[:8]), binary.BigEndian.Uint64(b[8:])}
}

// Is4 reports whether the address is IPv4.
func (a Address) Is4() bool { return a.High == 0 && a.Low>>32 == ipv4Prefix>>32 }

func (a Address) less(b Address) bool { return a.High < b.High || a.High == b.High && a.Low < b.Low }

func (a Address) next() Address {
	low, carry := bits.Add64(a.Low, 1, 0)
	return Address{a.High + carry, low}
}

func (a Address) previous() Address {
	low, borrow := bits.Sub64(a.Low, 1, 0)
	return Address{a.High - borrow, low}
}

// A Range is the addresses from First to Last, both included.
type Range struct {
	First, Last Address
	ID          uint32
}

// A table rules out a block of IPv4 with one bit, and searches only the ranges of a region.
const blockBits, regionBits = 8, 16

// A Table is immutable.
type Table struct {
	ranges []Range // in order of First
	// wider leads from a range to the nearest one before it that ends later, or is -1. The ranges
	// between the two cannot hold an address that this one falls short of.
	wider      []int32
	blocks     []uint64 // a bit for each block of IPv4 that some range touches
	regions    []uint32 // for each /16 of IPv4 and one more: how many ranges start before it
	has4, has6 bool
}

// New returns the table of these ranges, which it keeps.
func New(ranges []Range) *Table {
	sortRanges(ranges)
	t := &Table{ranges: ranges, wider: make([]int32, len(ranges))}
	var marked uint64 // the blocks before this one are done
	for i, r := range ranges {
		wider := int32(i - 1)
		for wider >= 0 && !r.Last.less(ranges[wider].Last) {
			wider = t.wider[wider]
		}
		t.wider[i] = wider
		if r.First.Is4() && r.Last.Is4() {
			marked = t.markBlocks(max(marked, blockOf(r.First)), blockOf(r.Last))
		} else {
			t.has6 = true
		}
	}
	if t.has4 {
		t.indexRegions()
	}
	return t
}

func (t *Table) indexRegions() {
	t.regions = make([]uint32, 1<<(32-regionBits)+1)
	count := 0
	for region := range t.regions {
		first := Address{Low: ipv4Prefix + uint64(region)<<regionBits}
		for count < len(t.ranges) && t.ranges[count].First.less(first) {
			count++
		}
		t.regions[region] = uint32(count)
	}
}

func blockOf(a Address) uint64 { return uint64(uint32(a.Low)) >> blockBits }

func (t *Table) markBlocks(first, last uint64) (next uint64) {
	if !t.has4 {
		t.has4 = true
		t.blocks = make([]uint64, 1<<(32-blockBits)/64)
	}
	for ; first <= last; first++ {
		t.blocks[first/64] |= 1 << (first % 64)
	}
	return first
}

// Ranges returns them in order. The caller must not change them.
func (t *Table) Ranges() []Range { return t.ranges }

// mayHold is a quick test, which spares most addresses of IPv4 the search.
func (t *Table) mayHold(a Address) bool {
	if !a.Is4() {
		return t.has6
	}
	return t.has4 && t.touches(blockOf(a))
}

func (t *Table) touches(block uint64) bool { return t.blocks[block/64]&(1<<(block%64)) != 0 }

// Holding yields the ranges that hold an address.
func (t *Table) Holding(a Address) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		if !t.mayHold(a) {
			return
		}
		for i := t.countUpTo(a) - 1; i >= 0; {
			r := &t.ranges[i]
			if r.Last.less(a) {
				i = int(t.wider[i])
				continue
			}
			if r.First.Is4() == a.Is4() && !yield(*r) { // ::/8 is not meant for IPv4
				return
			}
			i--
		}
	}
}

// countUpTo returns how many ranges start at or before an address.
func (t *Table) countUpTo(a Address) int {
	low, high := 0, len(t.ranges)
	if t.has4 && a.Is4() {
		region := uint32(a.Low) >> regionBits
		low, high = int(t.regions[region]), int(t.regions[region+1])
	}
	for low < high {
		middle := int(uint(low+high) / 2)
		if a.less(t.ranges[middle].First) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// Merge returns a table of the same addresses, in ranges that do not overlap.
func Merge(ranges []Range) *Table {
	sortRanges(ranges)
	var merged []Range
	for _, r := range ranges {
		n := len(merged)
		if n == 0 || merged[n-1].Last.less(r.First) {
			merged = append(merged, r)
		} else if merged[n-1].Last.less(r.Last) {
			merged[n-1].Last = r.Last
		}
	}
	return New(merged)
}

// AppendOutside adds the parts of r that a table from Merge does not hold.
func (t *Table) AppendOutside(parts []Range, r Range) []Range {
	for _, hole := range t.ranges[max(0, t.countUpTo(r.First)-1):] {
		if r.Last.less(hole.First) {
			break
		}
		if hole.Last.less(r.First) {
			continue
		}
		if r.First.less(hole.First) {
			parts = append(parts, Range{r.First, hole.First.previous(), r.ID})
		}
		if !hole.Last.less(r.Last) {
			return parts
		}
		r.First = hole.Last.next()
	}
	return append(parts, r)
}
