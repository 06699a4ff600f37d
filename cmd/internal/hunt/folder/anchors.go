package folder

import (
	"context"
	"errors"
	"io/fs"
)

// Anchor is where an archive on disk lay when it was listed. That of an archive in S3 is zero.
type Anchor struct {
	Directory Path   `json:"directory,omitempty"` // absolute, and without links
	Name      Path   `json:"name,omitempty"`      // in that directory, if the archive is one file
	Inode     uint64 `json:"inode,omitempty"`     // of the directory
}

func (p Plan) anchorsName() string { return "plan/" + p.Name + ".anchors.json" }

// Anchors returns one for each archive, or none for a plan of version 1.
func (f *Folder) Anchors(ctx context.Context, plan Plan) (anchors []Anchor, err error) {
	err = f.getJSON(ctx, plan.anchorsName(), &anchors)
	switch {
	case f.Version == 1 && errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && len(anchors) != len(f.Archives):
		return nil, f.fault(plan.anchorsName(), errors.New("the anchors are not those of the archives"))
	}
	return anchors, err
}
