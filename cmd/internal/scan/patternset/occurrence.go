package patternset

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc"
)

// An Occurrence is a pattern in a text.
type Occurrence struct {
	Start, End int
	Pattern    int
	Form       ioc.Form
	IsDoubtful bool
}

// inOrder keeps the best reading of a pattern at each end: the surest, the longest, the simplest.
func inOrder(found []Occurrence) []Occurrence {
	slices.SortFunc(found, func(a, b Occurrence) int {
		if a.End != b.End {
			return cmp.Compare(a.End, b.End)
		}
		return cmp.Or(cmp.Compare(a.Pattern, b.Pattern), cmp.Compare(a.doubts(), b.doubts()),
			cmp.Compare(a.Start, b.Start), cmp.Compare(a.layers(), b.layers()), cmp.Compare(a.Form, b.Form))
	})
	found = slices.CompactFunc(found, func(a, b Occurrence) bool { return a.End == b.End && a.Pattern == b.Pattern })
	slices.SortStableFunc(found, func(a, b Occurrence) int { return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start)) })
	return found
}

func (o Occurrence) doubts() int {
	if o.IsDoubtful {
		return 1
	}
	return 0
}

func (o Occurrence) layers() int { return bits.OnesCount32(uint32(o.Form)) }
