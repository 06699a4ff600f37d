package unpack

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/input"
)

// filler stands for the bytes of members. It is ASCII's substitute, which is part of no word or address.
const filler = 0x1a

// Remains are an archive with holes where the names and the content of its members were.
type Remains struct {
	size  int64
	holes []hole // in order, and apart

	file *io.SectionReader // all of the archive, if it is at hand
	kept func() io.Reader  // or else the bytes between the holes
}

type hole struct {
	input.Extent
	lineFeeds int64 // known only where the file is not at hand
}

func (r *Remains) addHole(next hole) {
	last := len(r.holes) - 1
	switch {
	case next.Start >= next.End:
	case last >= 0 && next.Start <= r.holes[last].End:
		r.holes[last].End = max(r.holes[last].End, next.End)
		r.holes[last].lineFeeds += next.lineFeeds
	default:
		r.holes = append(r.holes, next)
	}
}

// Brief returns the remains with a line feed for each hole. That is enough to tell whether they hold something.
func (r *Remains) Brief() io.Reader {
	return r.reader(func(hole) io.Reader { return strings.NewReader("\n") })
}

// Whole returns the remains at their own offsets and on their own lines. See IsWhole for what to make of a find.
func (r *Remains) Whole() io.Reader {
	return r.reader(func(h hole) io.Reader {
		size := h.End - h.Start
		if r.file != nil {
			var count lineCounter
			_, _ = io.Copy(&count, io.NewSectionReader(r.file, h.Start, size)) // it has been read before
			h.lineFeeds = int64(count)
		}
		// The line feeds go to the edges, so that the lines on either side have little filler in them.
		first := min(1, h.lineFeeds/2)
		return io.MultiReader(repeat('\n', first), repeat(filler, size-h.lineFeeds), repeat('\n', h.lineFeeds-first))
	})
}

// IsWhole reports whether the bytes from start up to end are all the archive's own.
func (r *Remains) IsWhole(start, end int64) bool {
	next, _ := slices.BinarySearchFunc(r.holes, start+1, func(h hole, offset int64) int { return cmp.Compare(h.End, offset) })
	return next == len(r.holes) || r.holes[next].Start >= end
}

func (r *Remains) reader(fill func(hole) io.Reader) io.Reader {
	var kept io.Reader
	if r.file == nil {
		kept = r.kept()
	}
	var offset int64
	holes := r.holes
	return &chain{next: func() io.Reader {
		start := offset
		switch {
		case start == r.size:
			return nil
		case len(holes) == 0:
			offset = r.size
		case start < holes[0].Start:
			offset = holes[0].Start
		default:
			h := holes[0]
			offset, holes = h.End, holes[1:]
			return fill(h)
		}
		if r.file != nil {
			return io.NewSectionReader(r.file, start, offset-start)
		}
		return io.LimitReader(kept, offset-start)
	}}
}

// A chain is a MultiReader whose readers are made as they are needed, until next returns nil.
type chain struct {
	next    func() io.Reader
	current io.Reader
}

func (c *chain) Read(p []byte) (int, error) {
	if c.current == nil {
		c.current = c.next()
	}
	if c.current == nil {
		return 0, io.EOF
	}
	n, err := c.current.Read(p)
	if err == io.EOF {
		c.current, err = nil, nil
	}
	return n, err
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for filled := copy(p, []byte{byte(e)}); filled < len(p); {
		filled += copy(p[filled:], p[:filled])
	}
	return len(p), nil
}

func repeat(b byte, count int64) io.Reader { return io.LimitReader(endless(b), count) }

type lineCounter int64

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(countLines(p))
	return len(p), nil
}

func countLines(data []byte) int64 { return int64(bytes.Count(data, []byte{'\n'})) }

func byStart(a, b input.Extent) int { return cmp.Compare(a.Start, b.Start) }

// extents is the bookkeeper of an archive that stays at hand.
type extents struct {
	shift int64 // where in the file the archive starts
	taken []input.Extent
}

func (e *extents) begin(member input.File) { e.taken = append(e.taken, member.Labels()...) }

// end leaves damaged data in the remains, since some of it may be legible as it is.
func (e *extents) end(member input.File, isRead bool) {
	if isRead || member.IsStored() {
		e.taken = append(e.taken, member.Data()...)
	}
}

func (e *extents) remainsOf(file *io.SectionReader) *Remains {
	slices.SortFunc(e.taken, byStart)
	remains := &Remains{size: file.Size(), file: file}
	for _, taken := range e.taken {
		remains.addHole(hole{Extent: input.Extent{Start: max(0, taken.Start+e.shift), End: min(taken.End+e.shift, file.Size())}})
	}
	return remains
}
