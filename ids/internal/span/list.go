package span

import "slices"

// A List is the points that some sets include and that others do not exclude. Large sets are never copied into it,
// so a thousand lists can have one in common and store it once.
type List struct {
	included, excluded []Set
	size               float64
}

// largeSet is the number of ranges from which a set is worth sharing.
const largeSet = 64

func isLarge(s Set) bool { return len(s) >= largeSet }

// NewList takes over two lists from Gather.
func NewList(included, excluded []Set) List {
	l := List{included: included, excluded: excluded}
	if !slices.ContainsFunc(included, isLarge) && !slices.ContainsFunc(excluded, isLarge) {
		l = List{included: []Set{l.Flat()}}
	}
	for _, s := range l.included {
		l.size += s.Size()
	}
	return l
}

// Gather joins the small ones among some sets.
func Gather(sets []Set) (gathered []Set) {
	var small []Range
	for _, s := range sets {
		if !isLarge(s) {
			small = append(small, s...)
		} else if !slices.ContainsFunc(gathered, func(known Set) bool { return &known[0] == &s[0] }) {
			gathered = append(gathered, s)
		}
	}
	if len(small) > 0 {
		gathered = append(gathered, Union(small))
	}
	return gathered
}

// Flat returns the list as one set.
func (l *List) Flat() Set {
	if len(l.included) == 1 && len(l.excluded) == 0 {
		return l.included[0]
	}
	return Union(slices.Concat(l.included...)).Minus(Union(slices.Concat(l.excluded...)))
}

// Contains reports whether p is in the list.
func (l *List) Contains(p Point) bool {
	return anyContains(l.included, p) && !anyContains(l.excluded, p)
}

func anyContains(sets []Set, p Point) bool {
	for _, s := range sets {
		if s.Contains(p) {
			return true
		}
	}
	return false
}

// IsEmpty reports whether the list has no point.
func (l *List) IsEmpty() bool {
	hasAnEnd := func(s Set) bool { return len(s) > 0 && (l.Contains(s[0].First) || l.Contains(s[len(s)-1].Last)) }
	return !slices.ContainsFunc(l.included, hasAnEnd) && len(l.Flat()) == 0
}

// Cover returns sets that together have every point of the list, and roughly how many points they have.
func (l *List) Cover() (sets []Set, size float64) { return l.included, l.size }
