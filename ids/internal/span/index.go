package span

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
)

// An Index finds the sets that contain a point. Add to it, then Sort it, and then look points up.
type Index []indexed

type indexed struct {
	Range
	reach Point // the highest of this range and all before it
	id    int32
}

// Add adds a set under a number.
func (x *Index) Add(s Set, id int32) {
	for _, r := range s {
		*x = append(*x, indexed{Range: r, id: id})
	}
}

// Sort readies the index for look-ups.
func (x Index) Sort() {
	slices.SortFunc(x, func(a, b indexed) int {
		return cmp.Or(cmp.Compare(a.First.Hi, b.First.Hi), cmp.Compare(a.First.Lo, b.First.Lo))
	})
	var reach Point
	for i := range x {
		if reach.Less(x[i].Last) {
			reach = x[i].Last
		}
		x[i].reach = reach
	}
}

// MayContain is a quick test that AppendContaining is worth a call.
func (x Index) MayContain(p Point) bool { return len(x) > 0 && !x[len(x)-1].reach.Less(p) }

// AppendContaining appends the numbers of the sets that contain p.
func (x Index) AppendContaining(ids []int32, p Point) []int32 {
	after := sort.Search(len(x), func(i int) bool { return p.Less(x[i].First) })
	for i := after - 1; i >= 0 && !x[i].reach.Less(p); i-- {
		if !x[i].Last.Less(p) {
			ids = append(ids, x[i].id)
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
