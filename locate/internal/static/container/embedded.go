package container

import (
	"bytes"
	"errors"
	"io"
	"path"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/input/gzipmember"
	"github.com/pinspot/pinspot/internal/input/xz"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

func (w *walker) followProgram(f find) {
	if !object.StartsProgram(f.rest, 0) || w.mapped.Has(f.rest) || !w.enter(f.place()) {
		return
	}
	w.load(f.place(), func() (*object.File, error) {
		file, err := object.NewFile(f.rest, f.place().Name)
		if err == nil {
			w.budget.spend(file.ContentEnd()) // many headers may claim the same code
		}
		return file, err
	})
}

func (w *walker) followFormat(f find) {
	head := make([]byte, input.FormatHeadSize)
	n, _ := f.rest.ReadAt(head, 0) // the search meets any error itself
	format := input.IdentifyEmbedded(head[:n])
	switch {
	case format == nil:
	case format.IsCompression():
		w.followCompression(f, head)
	case !w.enter(f.place()):
	case format.IsArchive():
		w.members(f.place(), format.Members(f.place().Name, f.rest))
	default:
		w.unread(f.place(), notOpened(format))
	}
}

// followCompression reads streams that lie back to back as one, so it passes over the later ones.
func (w *walker) followCompression(f find, head []byte) {
	// A decoder has taken no more than this from its source without decoding it.
	const maxReadAhead = 256 << 10
	if f.offset < f.decodedTo {
		return
	}
	cost := int64(decoderCost)
	if bytes.HasPrefix(head, []byte(gzipmember.Magic)) {
		cost = deflateCost
	}
	isVisited, err := w.embeddedStream(f.place(), f.rest, cost)
	if isVisited {
		taken, _ := f.rest.Seek(0, io.SeekCurrent) // that cannot fail
		f.decodedTo = f.offset + taken - maxReadAhead
	}
	if err != nil && xz.HasHeader(head) { // only its header is beyond chance
		w.unread(f.place(), err)
	}
}

func (w *walker) followZipMember(f find) {
	member, ok := input.ReadZipHeader(f.rest)
	if !ok || member.IsStored() || w.skims(member.Name) { // the search sees stored bytes anyway
		return
	}
	place := f.place()
	place.Name += "/" + path.Clean(member.Name)
	content, err := member.Open(f.rest)
	switch {
	case err == nil:
		_, _ = w.embeddedStream(place, content, deflateCost) // the header may be there by chance
	case w.enter(place):
		w.unread(place, err)
	}
}

// embeddedStream cannot know where a stream ends, or that it is one at all. So it takes what cannot be
// decoded for the end, and passes over a scrap, such as a text that quotes how programs start. It
// returns the error of a stream that gives nothing.
func (w *walker) embeddedStream(place Place, stream io.Reader, cost int64) (isVisited bool, err error) {
	const minSize = 256
	if !w.budget.spend(cost) {
		return false, nil
	}
	content, err := input.DecompressFrugally(w.budget.meter(stream))
	if err != nil {
		return false, err
	}
	defer content.Close() //nolint:errcheck // it only frees memory
	head := make([]byte, minSize)
	n, err := io.ReadFull(content, head)
	switch {
	case err == nil:
		w.streamed(place, io.MultiReader(bytes.NewReader(head), &untilError{source: content}))
		return true, nil
	case n == 0 && !errors.Is(err, io.EOF):
		return false, err
	}
	return false, nil
}

type untilError struct {
	source io.Reader
	ended  bool
}

func (u *untilError) Read(p []byte) (int, error) {
	if u.ended {
		return 0, io.EOF
	}
	n, err := u.source.Read(p)
	u.ended = err != nil
	return n, nil
}
