package folder

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io/fs"
	"slices"

	"github.com/pinspot/pinspot/internal/input"
)

// errOvertaken keeps all results to one plan: two listings of an archive may differ.
var errOvertaken = errors.New("another attempt has gone on with the listing")

// PlanWriter adds parts to a Listing. It must be closed.
type PlanWriter struct {
	listing *Listing
	anchors []Anchor

	// The part that is being written, if list is not nil.
	part        part
	list, index *draft
	offset      uint64
}

// Continue returns a writer of the parts that follow. The first part of a plan stores the anchors.
func (l *Listing) Continue(anchors []Anchor) *PlanWriter {
	return &PlanWriter{listing: l, anchors: anchors}
}

// Parts returns how many are stored.
func (w *PlanWriter) Parts() int { return len(w.listing.parts) }

func (w *PlanWriter) begin() (err error) {
	if w.list != nil {
		return nil
	}
	f := w.listing.folder
	w.part = part{Name: rand.Text()}
	w.offset = 0
	w.index, err = f.newDraft(indexName(w.part))
	if err != nil {
		return err
	}
	w.list, err = f.newDraft(f.listName(w.part))
	if err != nil {
		return err
	}
	return binary.Write(w.index, binary.LittleEndian, w.offset)
}

// Add puts a shard in the next part, and if it joins the one before it there, in the same bundle.
func (w *PlanWriter) Add(shard Shard, joins bool) error {
	if err := w.begin(); err != nil {
		return err
	}
	data, err := w.listing.folder.encodeShard(shard)
	if err != nil {
		return err
	}
	if joins {
		w.part.bundleNext()
	}
	w.part.add(shard.Amount())
	w.offset += uint64(len(data))
	_, err = w.list.Write(data)
	return errors.Join(err, binary.Write(w.index, binary.LittleEndian, w.offset))
}

// Publish stores the shards so far as a part, with the hints of their records. It fails if another writer has stored that part.
func (w *PlanWriter) Publish(ctx context.Context, hints Hints) error {
	return w.store(ctx, remarks{Hints: hints})
}

// Finish is Publish for the last part.
func (w *PlanWriter) Finish(ctx context.Context, hints Hints, passedOver *input.Ledger) error {
	return w.store(ctx, remarks{Hints: hints, IsLast: true, PassedOver: OmissionsOf(passedOver)})
}

func (w *PlanWriter) store(ctx context.Context, r remarks) error {
	defer w.Close()
	err := w.begin()
	if err != nil {
		return err
	}
	for _, d := range []*draft{w.list, w.index} {
		if err := d.commit(ctx); err != nil {
			return err
		}
	}
	w.part.remarks = r
	if !w.listing.HasBegun() {
		w.part.Anchors = w.anchors
	}
	if f := w.listing.folder; f.HasParts() {
		err = f.putJSON(ctx, partName(w.Parts()), w.part, f.Storage.PutNew)
	} else {
		err = f.putSolePart(ctx, &w.part)
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return errOvertaken
	case err != nil:
		return err
	}
	w.listing.parts = append(slices.Clip(w.listing.parts), w.part)
	return nil
}

// Close drops the shards that are not stored.
func (w *PlanWriter) Close() {
	for _, d := range []*draft{w.list, w.index} {
		if d != nil {
			d.discard()
		}
	}
	w.list = nil
	w.index = nil
}
