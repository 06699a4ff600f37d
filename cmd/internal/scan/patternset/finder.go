package patternset

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/netset"
	"github.com/pinspot/pinspot/internal/ioc/spelling"
	"github.com/pinspot/pinspot/match"
)

// These many bytes around an occurrence of an indicator bear on it. They allow for UTF-16 in base64.
const (
	ContextBefore = ioc.ContextBefore
	ContextAfter  = 3 * ioc.ContextAfter
)

// maxWastedMatches is how many are passed over in a line that has its hit, before the matcher is
// started anew at the next line.
const maxWastedMatches = 1024

// An Occurrence is a pattern in a text.
type Occurrence struct {
	Start, End int
	Pattern    int
	Form       ioc.Form
	IsDoubtful bool
}

// FinderOptions say what a Finder is for.
type FinderOptions struct {
	Base64 bool
	// Scan runs the set's matcher, and gives the matches in order.
	Scan func(text []byte, handle match.Handler) error
	// OneALine says that one occurrence in a line is enough, if it is not doubtful.
	OneALine bool
	// Accept, if not nil, has the last word on each occurrence.
	Accept func(start, end int) bool
}

// A Query asks for the occurrences in Text with From < End <= To. The text reaches ContextAfter
// beyond them, and the set's MaxLen and ContextBefore back, unless the input ends sooner.
type Query struct {
	spelling.Piece
	From, To int
	Limit    int // of occurrences
}

// A Finder finds the patterns of a set, and its indicators in all their forms. It is for one
// goroutine at a time.
type Finder struct {
	set       *Set
	options   FinderOptions
	spellings *spelling.Reader
	addresses netset.Reader
	judge     ioc.Judge
	lower     []byte

	// The search in progress.
	query    Query
	found    []Occurrence
	cut      int            // how much of the query's text is left out at its start
	view     *spelling.View // nil for the text as it stands
	text     []byte
	base     int // where in the text the matcher began
	passed   int // the text up to here is in lines that have their hit
	wasted   int
	onView   func(*spelling.View)
	onMatch  match.Handler
	onNumber netset.Visitor
}

// NewFinder returns a finder for the set.
func (s *Set) NewFinder(options FinderOptions) *Finder {
	needs := s.survey.needs()
	needs.Margin = s.MaxLen() + ContextAfter
	needs.Base64 = options.Base64
	f := &Finder{set: s, options: options, spellings: spelling.NewReader(needs)}
	// These are bound once, to spare an allocation a call.
	f.onView = f.searchView
	f.onMatch = f.takeMatches
	f.onNumber = f.takeAddress
	return f
}

// Find returns the occurrences in order of End, Start and Pattern, until the next call. It gives up
// once there are more than the limit.
func (f *Finder) Find(q Query) (found []Occurrence, isComplete bool, err error) {
	f.query = q
	f.found = f.found[:0]
	f.cut = max(0, q.From-f.set.MaxLen()-ContextBefore)
	text := q.Text[f.cut:min(len(q.Text), q.To+ContextAfter)]
	err = f.searchVerbatim(text)
	f.spellings.Read(spelling.Piece{Text: text, Offset: q.Offset + int64(f.cut), WasUTF16: q.WasUTF16}, f.onView)
	if f.isFull() {
		return nil, false, err
	}
	return inOrder(f.found), true, err
}

// inOrder keeps the best reading of a pattern at each end: the surest, the longest, the simplest.
func inOrder(found []Occurrence) []Occurrence {
	slices.SortFunc(found, func(a, b Occurrence) int {
		if a.End != b.End {
			return cmp.Compare(a.End, b.End)
		}
		return cmp.Or(cmp.Compare(a.Pattern, b.Pattern), cmp.Compare(a.doubts(), b.doubts()),
			cmp.Compare(a.Start, b.Start), cmp.Compare(a.layers(), b.layers()), cmp.Compare(a.Form, b.Form))
	})
	found = slices.CompactFunc(found, func(a, b Occurrence) bool { return a.End == b.End && a.Pattern == b.Pattern })
	slices.SortStableFunc(found, func(a, b Occurrence) int { return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start)) })
	return found
}

func (o Occurrence) doubts() int {
	if o.IsDoubtful {
		return 1
	}
	return 0
}

func (o Occurrence) layers() int { return bits.OnesCount32(uint32(o.Form)) }

func (f *Finder) isFull() bool { return len(f.found) > f.query.Limit }

func (f *Finder) begin(view *spelling.View, text []byte) {
	f.view = view
	f.text = text
	f.base = 0
	f.passed = 0
	f.judge.Reset(text)
}

func (f *Finder) searchVerbatim(text []byte) error {
	f.begin(nil, text)
	reach := f.set.verbatimLen()
	if len(f.set.sites.ids) > 0 {
		reach += maxFieldGap // a host may be in an earlier field than its path
	}
	f.base = max(0, f.query.From-f.cut-reach)
	end := f.query.To - f.cut
	for f.set.matcher != nil && f.base < end {
		f.wasted = 0
		if err := f.options.Scan(text[f.base:end], f.onMatch); err != nil {
			return err
		}
		if f.wasted <= maxWastedMatches {
			break
		}
		f.base = f.passed
	}
	f.addresses.Read(f.set.networks, text, f.onNumber)
	return nil
}

func (f *Finder) searchView(view *spelling.View) {
	if f.isFull() {
		return
	}
	f.begin(view, view.Text)
	if f.set.matcher != nil {
		f.set.matcher.Scan(view.Text, f.onMatch)
	}
	f.addresses.Read(f.set.networks, view.Text, f.onNumber)
}

func (f *Finder) takeMatches(matches []match.Match) bool {
	for _, m := range matches {
		end := f.base + int(m.End)
		if end <= f.passed {
			f.wasted++
			continue
		}
		start, confirmed := f.set.Confirm(m.Pattern, f.text, f.base+int(m.Start), end)
		if confirmed {
			f.takeEntry(m.Pattern, start, end)
		}
	}
	return !f.isFull() && (f.view != nil || f.wasted <= maxWastedMatches)
}

func (f *Finder) takeEntry(entry, start, end int) {
	o := Occurrence{Start: start, End: end, Pattern: f.set.ID(entry)}
	switch f.set.roles[entry] &^ tailOnly {
	case itself:
		f.takeWhole(o)
	case inOtherScript:
		o.Form = ioc.Punycode
		f.takeWhole(o)
	case addressOfPort, canonicalAddress:
		f.takeAddressOf(o)
	case host:
		f.takeHost(o.Pattern, start, end, 0)
	case hostInOtherScript:
		f.takeHost(o.Pattern, start, end, ioc.Punycode)
	case littleEndian, bigEndian:
		f.takeWide(o, f.set.roles[entry])
	}
}

func (f *Finder) takeWhole(o Occurrence) {
	r := f.set.rules[o.Pattern]
	isTooEarly := f.view == nil && f.cut+o.End <= f.query.From
	if isTooEarly || f.view != nil && r&isIndicator == 0 {
		return
	}
	verdict := f.judge.Verdict(r.kind(), o.Start, o.End)
	switch {
	case verdict == ioc.PartOfOther || r.kind() == ioc.Domain && f.isAllowed(o):
		return
	case r.kind() == ioc.Hash && ioc.IsPadded(f.text, o.Start, o.End):
		o.Form |= ioc.Padded
	}
	f.add(o, verdict)
}

func (f *Finder) isAllowed(name Occurrence) bool {
	if len(f.set.allowed.domains) == 0 {
		return false
	}
	f.lower = appendLower(f.lower[:0], f.text[ioc.NameStart(f.text, name.Start):name.End])
	return f.set.allowed.domains.covers(f.lower)
}

// takeWide takes an indicator beyond ASCII in UTF-16. Within one script the two orders differ only
// in where they start, so the commoner one is preferred.
func (f *Finder) takeWide(o Occurrence, order role) {
	found := f.text[o.Start:o.End]
	low := 0
	o.Form = ioc.UTF16LE
	if order == bigEndian {
		low = 1
		o.Form = ioc.UTF16BE
		if isAlsoLittleEndian(found, f.text[o.End:]) {
			return
		}
	}
	extends := func(unit int) bool {
		return unit >= 0 && unit+1 < len(f.text) && f.text[unit+1-low] == 0 && ioc.IsLabelByte(f.text[unit+low])
	}
	if f.set.rules[o.Pattern].kind() == ioc.Other || !extends(o.Start-2) && !extends(o.End) {
		f.add(o, ioc.Alone)
	}
}

func isAlsoLittleEndian(found, after []byte) bool {
	for at := 2; at < len(found); at += 2 {
		if found[at] != found[0] {
			return false
		}
	}
	return bytes.HasPrefix(after, found[:1])
}

// add takes an occurrence in the text that is being searched, unless it is part of something else.
func (f *Finder) add(o Occurrence, verdict ioc.Verdict) {
	if verdict == ioc.PartOfOther {
		return
	}
	o.IsDoubtful = verdict == ioc.Doubtful
	if f.view != nil {
		place, isNew := f.view.Trace(o.Start, o.End)
		if !isNew {
			return
		}
		o = Occurrence{place.Start, place.End, o.Pattern, o.Form | place.Form, o.IsDoubtful || place.IsDoubtful}
	}
	end := o.End
	o.Start += f.cut
	o.End += f.cut
	isWanted := f.query.From < o.End && o.End <= f.query.To && o.End-o.Start <= f.set.MaxLen()
	if !isWanted || f.options.Accept != nil && !f.options.Accept(o.Start, o.End) {
		return
	}
	f.found = append(f.found, o)
	if f.options.OneALine && f.view == nil && !o.IsDoubtful && end > f.passed {
		f.passLine(end - 1)
	}
}

func (f *Finder) passLine(at int) {
	rest := bytes.IndexByte(f.text[at:], '\n')
	if rest < 0 {
		rest = len(f.text) - at
	}
	f.passed = at + rest
	f.wasted = 0
}
