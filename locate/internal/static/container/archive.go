package container

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

const (
	// An archive up to this size is read at once, which saves several system calls for each member.
	maxPreloaded = 16 << 20
	// minGap is more than the padding and the optional fields between two members.
	minGap = 128
)

func (w *walker) archive(place Place, format *input.Format, content *io.SectionReader) {
	if format.IsSequential() {
		w.members(place, format.Members(place.Name, content))
		return
	}
	if place.Depth == 0 && content.Size() <= maxPreloaded {
		held, err := w.budget.hold(io.NewSectionReader(content, 0, content.Size()))
		defer held.release()
		if err != nil {
			w.unread(place, err)
		}
		content = held.section()
	}
	taken := w.members(place, format.Members(place.Name, content))
	// The index may be damaged, or may leave out what lies between or after the members.
	for _, gap := range gaps(taken, content.Size()) {
		gap.Start = max(gap.Start, 1) // the archive's own magic is no lead
		w.search(place, content, gap)
	}
}

// members returns the extents of those that it visited.
func (w *walker) members(place Place, list iter.Seq2[input.File, error]) (taken []input.Extent) {
	var objects []object.Member
	for member, err := range list {
		if !member.IsMember() {
			w.damaged(place, err)
			continue
		}
		inner := place.inner(member.Name)
		section := member.Section()
		switch {
		case err != nil:
			w.unopened(inner, err)
		case w.skims(member.Name):
			w.budget.spend(partCost)
		case section == nil:
			w.packedMember(inner, member)
		case !w.enter(inner):
		case isObject(section):
			objects = append(objects, object.Member{Name: strings.TrimPrefix(member.Name, place.Name+"/"), Content: section})
			w.search(inner, section, input.Extent{Start: 1, End: section.Size()})
		default:
			w.stored(inner, section)
		}
		if err == nil && member.IsSolid() { // or else the library unpacks the rest, beyond the budget's reach
			rest, _ := member.Open()                         // that of a member neither fails nor needs closing
			_, _ = io.Copy(io.Discard, w.budget.meter(rest)) // whoever wanted it has met any error
		}
		taken = append(taken, member.Extents()...)
		if w.budget.end != nil {
			return taken
		}
	}
	if len(objects) > 0 {
		w.load(place, func() (*object.File, error) { return object.Link(place.Name, objects) })
	}
	return taken
}

func (w *walker) packedMember(place Place, member input.File) {
	content, err := member.Open()
	if err != nil {
		w.unread(place, err)
		return
	}
	defer content.Close() //nolint:errcheck // it was only read
	w.streamed(place, content)
}

// damaged takes an error of the archive as a whole.
func (w *walker) damaged(archive Place, err error) {
	omission, isOmission := errors.AsType[*input.Omission](err)
	if isOmission {
		err = errors.New("passed over " + omission.Cause.Error())
	}
	w.unread(archive, err)
}

func (w *walker) unopened(member Place, err error) {
	_, isOmission := errors.AsType[*input.Omission](err)
	switch {
	case isOmission: // a directory, a link or a device has no content
		w.budget.spend(partCost)
	case w.enter(member):
		w.unread(member, err)
	}
}

func isObject(content io.ReaderAt) bool {
	head := make([]byte, object.HeadSize)
	n, _ := content.ReadAt(head, 0) // whoever reads it next meets the error
	return object.IsObject(head[:n])
}

// gaps returns what the extents leave of a file, but for the small change.
func gaps(taken []input.Extent, size int64) (list []input.Extent) {
	slices.SortFunc(taken, func(a, b input.Extent) int { return cmp.Compare(a.Start, b.Start) })
	var reached int64
	for _, next := range append(taken, input.Extent{Start: size}) {
		start := min(next.Start, size)
		if start-reached >= minGap {
			list = append(list, input.Extent{Start: reached, End: start})
		}
		reached = max(reached, next.End)
	}
	return list
}
