package folder

import (
	"context"
	"errors"
	"io/fs"
)

// Before partsVersion, a plan had one part, which lay in several objects. A hunt of such a version
// that is taken over before it has a plan still gets one in that form.
const solePartName = "plan.json"

// HasParts reports whether the plan can be stored before it is whole, and can hold records.
func (f *Folder) HasParts() bool { return f.Version >= partsVersion }

func anchorsName(p *part) string   { return "plan/" + p.Name + ".anchors.json" }
func omissionsName(p *part) string { return "plan/" + p.Name + ".passed-over.json" }

// completeSolePart adds what lies beside solePartName.
func (f *Folder) completeSolePart(ctx context.Context, p *part) error {
	p.IsLast = true
	err := f.getJSON(ctx, anchorsName(p), &p.Anchors)
	if err != nil && (f.Version > 1 || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	err = f.getJSON(ctx, omissionsName(p), &p.PassedOver)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (f *Folder) putSolePart(ctx context.Context, p *part) error {
	if p.PassedOver != nil {
		if err := f.putJSON(ctx, omissionsName(p), p.PassedOver, f.Storage.Put); err != nil {
			return err
		}
	}
	if err := f.putJSON(ctx, anchorsName(p), p.Anchors, f.Storage.Put); err != nil {
		return err
	}
	return f.putJSON(ctx, solePartName, Plan{p.Name, p.Amount}, f.Storage.PutNew)
}
