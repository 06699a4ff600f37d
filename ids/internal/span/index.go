package span

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"
)

// An Index finds the sets that contain a point. Add to it, then Sort it, and then look points up.
type Index struct {
	ranges []indexed
	groups [][]int32        // the numbers that one set has been added under
	low    *lowPoints       // nil unless all ranges are of those, as ports are
	shared map[*Range]int32 // the group of each set, by its address
}

type lowPoints [1 << 16 / 64]uint64

type indexed struct {
	Range
	reach Point // the highest of this range and all before it
	group int32
}

// Add adds a set under a number. It is stored once, under however many it is added.
func (x *Index) Add(s Set, id int32) {
	if len(s) == 0 {
		return
	}
	if group, isKnown := x.shared[&s[0]]; isKnown {
		x.groups[group] = append(x.groups[group], id)
		return
	}
	group := int32(len(x.groups))
	x.groups = append(x.groups, []int32{id})
	if x.shared == nil {
		x.shared = map[*Range]int32{}
	}
	x.shared[&s[0]] = group
	for _, r := range s {
		x.ranges = append(x.ranges, indexed{Range: r, group: group})
	}
}

// Sort readies the index for look-ups.
func (x *Index) Sort() {
	x.shared = nil
	slices.SortFunc(x.ranges, func(a, b indexed) int {
		return cmp.Or(cmp.Compare(a.First.Hi, b.First.Hi), cmp.Compare(a.First.Lo, b.First.Lo))
	})
	var reach Point
	for i := range x.ranges {
		if reach.Less(x.ranges[i].Last) {
			reach = x.ranges[i].Last
		}
		x.ranges[i].reach = reach
	}
	if len(x.ranges) > 0 && !Port(math.MaxUint16).Less(reach) {
		x.markLowPoints()
	}
}

func (x *Index) markLowPoints() {
	x.low = new(lowPoints)
	var next uint64
	for _, r := range x.ranges {
		for next = max(next, r.First.Lo); next <= r.Last.Lo; next++ {
			x.low[next/64] |= 1 << (next % 64)
		}
	}
}

// IsEmpty reports whether nothing was added.
func (x *Index) IsEmpty() bool { return len(x.ranges) == 0 }

// MayContain is a quick test that AppendContaining is worth a call.
func (x *Index) MayContain(p Point) bool {
	if x.low != nil {
		return p.Hi == 0 && p.Lo <= math.MaxUint16 && x.low[p.Lo/64]>>(p.Lo%64)&1 != 0
	}
	return len(x.ranges) > 0 && !x.ranges[len(x.ranges)-1].reach.Less(p)
}

// AppendContaining appends the numbers of the sets that contain p.
func (x *Index) AppendContaining(ids []int32, p Point) []int32 {
	after := sort.Search(len(x.ranges), func(i int) bool { return p.Less(x.ranges[i].First) })
	for i := after - 1; i >= 0 && !x.ranges[i].reach.Less(p); i-- {
		if !x.ranges[i].Last.Less(p) {
			ids = append(ids, x.groups[x.ranges[i].group]...)
		}
	}
	return ids
}

// Size returns roughly how many points the set has.
func (s Set) Size() (size float64) {
	for _, r := range s {
		lo, borrow := bits.Sub64(r.Last.Lo, r.First.Lo, 0)
		size += float64(r.Last.Hi-r.First.Hi-borrow)*(1<<64) + float64(lo) + 1
	}
	return size
}
