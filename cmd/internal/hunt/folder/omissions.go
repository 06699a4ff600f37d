package folder

import (
	"slices"

	"github.com/pinspot/pinspot/internal/input"
)

// Omissions are the tallies of an input.Ledger, as they are stored.
type Omissions []omission

type omission struct {
	Cause string `json:"cause"`
	Count int64  `json:"count"`
	Paths []Path `json:"paths"` // the first few
}

// maxOmittedPaths is as many as a ledger keeps.
const maxOmittedPaths = 10

// OmissionsOf returns what a ledger has counted.
func OmissionsOf(ledger *input.Ledger) (o Omissions) {
	for _, tally := range ledger.Tallies() {
		o = append(o, omission{tally.Cause, tally.Count, convert[Path](tally.Names)})
	}
	return o
}

// Add counts other in.
func (o *Omissions) Add(other Omissions) {
	for _, more := range other {
		i := slices.IndexFunc(*o, func(known omission) bool { return known.Cause == more.Cause })
		if i < 0 {
			i = len(*o)
			*o = append(*o, omission{Cause: more.Cause})
		}
		sum := &(*o)[i]
		sum.Count += more.Count
		sum.Paths = append(sum.Paths, more.Paths[:min(len(more.Paths), maxOmittedPaths-len(sum.Paths))]...)
	}
}

// Tallies undoes OmissionsOf.
func (o Omissions) Tallies() (tallies []input.Tally) {
	for _, each := range o {
		tallies = append(tallies, input.Tally{Cause: each.Cause, Count: each.Count, Names: convert[string](each.Paths)})
	}
	return tallies
}

func convert[To, From ~string](names []From) (converted []To) {
	for _, name := range names {
		converted = append(converted, To(name))
	}
	return converted
}
