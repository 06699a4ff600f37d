package folder

import (
	"context"
	"errors"
	"io/fs"

	"github.com/pinspot/pinspot/internal/input"
)

// omissions are an input.Tally as it is stored.
type omissions struct {
	Cause string `json:"cause"`
	Count int64  `json:"count"`
	Paths []Path `json:"paths"` // the first few
}

func (p Plan) omissionsName() string { return "plan/" + p.Name + ".passed-over.json" }

func (f *Folder) writeOmissions(ctx context.Context, plan Plan, ledger *input.Ledger) error {
	var stored []omissions
	for _, tally := range ledger.Tallies() {
		stored = append(stored, omissions{tally.Cause, tally.Count, convert[Path](tally.Names)})
	}
	if stored == nil {
		return nil
	}
	return f.putJSON(ctx, plan.omissionsName(), stored, f.Storage.Put)
}

// Omissions returns what the listing left out of a plan.
func (f *Folder) Omissions(ctx context.Context, plan Plan) (tallies []input.Tally, err error) {
	var stored []omissions
	err = f.getJSON(ctx, plan.omissionsName(), &stored)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, o := range stored {
		tallies = append(tallies, input.Tally{Cause: o.Cause, Count: o.Count, Names: convert[string](o.Paths)})
	}
	return tallies, err
}

func convert[To, From ~string](names []From) (converted []To) {
	for _, name := range names {
		converted = append(converted, To(name))
	}
	return converted
}
