package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pinspot/pinspot/internal/input"
)

// Plan is the sum of a hunt's shards.
type Plan struct {
	// Name is that of the first part. Workers of releases before parts find the shards by it.
	Name string `json:"name"`
	Amount
}

// Anchor is where an archive on disk lay when it was listed. That of an archive in S3 is zero.
type Anchor struct {
	Directory Path   `json:"directory,omitempty"` // absolute, and without links
	Name      Path   `json:"name,omitempty"`      // in that directory, if the archive is one file
	Inode     uint64 `json:"inode,omitempty"`     // of the directory
}

// A part of a plan is a run of shards, which can be searched while the listing goes on. Its Name is
// that of their list.
type part struct {
	Name string `json:"name"`
	Amount
	Shared  []Bundle `json:"bundles,omitempty"` // those of several shards
	Anchors []Anchor `json:"anchors,omitempty"` // only in the first
	remarks
}

// remarks are what a part says beside its shards.
type remarks struct {
	Hints
	IsLast     bool      `json:"last,omitempty"`
	PassedOver Omissions `json:"passed_over,omitempty"` // only in the last
}

func partName(number int) string { return fmt.Sprintf("plan/%03d.json", number) }

// Listing is the parts of a plan that were stored at some moment. There may be none.
type Listing struct {
	folder *Folder
	parts  []part
}

// Listing returns all that has been listed so far.
func (f *Folder) Listing(ctx context.Context) (*Listing, error) {
	l, err := f.listingUntil(ctx, func(Plan) bool { return false })
	if errors.Is(err, errNoPart) {
		return l, nil
	}
	return l, err
}

var errNoPart = errors.New("this part of the plan is missing")

// listingUpTo has the shard of that number, if the plan does.
func (f *Folder) listingUpTo(ctx context.Context, shard int) (*Listing, error) {
	return f.listingUntil(ctx, func(listed Plan) bool { return listed.Shards > shard })
}

// listingUntil reads parts until they are enough, or one is the last. It looks no further, since a
// share may remember for a while that a name was missing.
func (f *Folder) listingUntil(ctx context.Context, isEnough func(Plan) bool) (*Listing, error) {
	l := &Listing{folder: f}
	if known := f.knownParts.Load(); known != nil {
		l.parts = slices.Clip(*known)
	}
	for !l.IsWhole() && !isEnough(l.Plan()) {
		next, err := f.readPart(ctx, len(l.parts))
		if err != nil {
			return l, err
		}
		l.parts = append(l.parts, next)
		f.knownParts.Store(new(l.parts))
	}
	return l, nil
}

func (f *Folder) readPart(ctx context.Context, number int) (p part, err error) {
	name := partName(number)
	if !f.HasParts() {
		name = solePartName
	}
	err = f.getJSON(ctx, name, &p)
	if errors.Is(err, fs.ErrNotExist) {
		return p, f.fault(name, errNoPart)
	}
	if err == nil && !f.HasParts() {
		err = f.completeSolePart(ctx, &p)
	}
	hasAnchors := number == 0 && f.Version > 1 || p.Anchors != nil
	if err == nil && (p.Shards < 0 || !p.hasSoundBundles() || hasAnchors && len(p.Anchors) != len(f.Archives)) {
		err = f.fault(name, errors.New("not a plan of these archives"))
	}
	return p, err
}

// HasBegun reports whether any part is stored.
func (l *Listing) HasBegun() bool { return len(l.parts) > 0 }

// IsWhole reports whether the archives were listed to their end.
func (l *Listing) IsWhole() bool { return l.HasBegun() && l.parts[len(l.parts)-1].IsLast }

// Plan sums the parts up.
func (l *Listing) Plan() (plan Plan) {
	for _, p := range l.parts {
		plan.add(p.Amount)
	}
	if l.HasBegun() {
		plan.Name = l.parts[0].Name
	}
	return plan
}

// Anchors returns one for each archive, or none for a plan of version 1. The listing must have begun.
func (l *Listing) Anchors() []Anchor { return l.parts[0].Anchors }

// Hints returns those of the files that were searched as they were listed.
func (l *Listing) Hints() (hints Hints) {
	for _, p := range l.parts {
		hints.Add(p.Hints)
	}
	return hints
}

// Omissions returns what a whole listing has left out.
func (l *Listing) Omissions() []input.Tally {
	if !l.IsWhole() {
		return nil
	}
	return l.parts[len(l.parts)-1].PassedOver.Tallies()
}

// Anchors is that of the Listing, for a hunt that has a shard.
func (f *Folder) Anchors(ctx context.Context) ([]Anchor, error) {
	l, err := f.listingUpTo(ctx, 0)
	if err != nil {
		return nil, err
	}
	return l.Anchors(), nil
}
