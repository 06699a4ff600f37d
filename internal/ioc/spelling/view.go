package spelling

import (
	"bytes"
	"sort"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/escape"
	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

// A View is the stretches of a text that are in one encoding, decoded, with a line feed between them.
type View struct {
	Text []byte

	parent   *View // nil for the text itself
	form     ioc.Form
	segments []segment
	stretch  int32
	doubtful bool    // the stretch that is being added
	labels   []label // of the name that is being added

	isOdd    bool // the text itself starts at an odd offset
	wasUTF16 bool // the text itself has been converted
	hasZeros bool
	oddities []int32 // where an escape or the like may start
	marks    sieve.Bitmap
}

// A segment is bytes of a view that come from its parent at a steady rate.
type segment struct {
	at, from int32 // where it starts in the view, and in the parent
	stretch  int32
	rate     rate
	doubtful bool
}

// A rate says that `source` bytes give `decoded` ones. The first starts `lead` parts in `decoded` late.
type rate struct{ source, decoded, lead uint8 }

var verbatim = rate{source: 1, decoded: 1}

// A Place is where a part of a view stands in the text, and how it is spelt there.
type Place struct {
	Start, End int
	Form       ioc.Form
	IsDoubtful bool
}

// Trace finds v.Text[start:end] in the text. It fails for what one of the views on the way has not
// changed, since that is found without it.
func (v *View) Trace(start, end int) (p Place, ok bool) {
	p = Place{Start: start, End: end}
	for ; v.parent != nil; v = v.parent {
		inner := p
		first, last := v.segmentAt(p.Start), v.segmentAt(p.End-1)
		p.Start = first.sourceOf(p.Start, 0)
		p.End = last.sourceOf(p.End, int(last.rate.decoded)-1)
		p.IsDoubtful = p.IsDoubtful || first.doubtful
		form := v.form
		if form == ioc.UTF16LE && v.parent.isBigEndian(p.Start, p.End) {
			form = ioc.UTF16BE
			p.Start--
			p.End--
		}
		p.Form |= form
		if first.stretch != last.stretch || p.Start < 0 || p.Start >= p.End || p.End > len(v.parent.Text) {
			return Place{}, false
		}
		if bytes.Equal(v.Text[inner.Start:inner.End], v.parent.Text[p.Start:p.End]) && !v.followsEscapedEscape(inner.Start) {
			return Place{}, false
		}
	}
	return p, true
}

// followsEscapedEscape reports whether a place has a boundary that only this view shows, as after %5Cn.
func (v *View) followsEscapedEscape(at int) bool {
	size := escape.Last(v.Text[:at]).Size
	return size > 0 && v.segmentAt(at-size).rate.source > shortEscape
}

func (v *View) segmentAt(at int) *segment {
	next := sort.Search(len(v.segments), func(i int) bool { return int(v.segments[i].at) > at })
	return &v.segments[next-1]
}

func (s *segment) sourceOf(at, rounding int) int {
	parts := (at-int(s.at))*int(s.rate.source) + int(s.rate.lead)
	return int(s.from) + (parts+rounding)/int(s.rate.decoded)
}

func (v *View) reset(parent *View, form ioc.Form) {
	v.parent = parent
	v.form = form
	v.Text = v.Text[:0]
	v.segments = v.segments[:0]
}

// survey takes the one look at a view that most decoders need.
func (v *View) survey(oddities *sieve.Sieve) {
	v.hasZeros = bytes.IndexByte(v.Text, 0) >= 0
	v.marks = oddities.Mark(v.Text, v.marks)
	v.oddities = v.oddities[:0]
	for at := v.marks.Next(0); at >= 0; at = v.marks.Next(at + 1) {
		v.oddities = append(v.oddities, int32(at))
	}
}

func (v *View) beginStretch() {
	if len(v.Text) > 0 {
		v.Text = append(v.Text, '\n')
	}
	v.stretch++
	v.doubtful = false
}

// beginSegment says that the next bytes come from this place of the parent.
func (v *View) beginSegment(from int, r rate) {
	v.segments = append(v.segments, segment{int32(len(v.Text)), int32(from), v.stretch, r, v.doubtful})
}

func (v *View) copy(start, end int) {
	if start < end {
		v.beginSegment(start, verbatim)
		v.Text = append(v.Text, v.parent.Text[start:end]...)
	}
}
