package patternset

import (
	"bytes"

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
