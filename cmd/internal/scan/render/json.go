package render

import (
	"cmp"
	"io"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/ioc"
)

// Record is a line of JSON output, for programs that read it back. The printer writes the same by
// hand, since a scan can have a match at every byte.
type Record struct {
	Path       string `json:"path"`
	PathHex    string `json:"path_hex,omitempty"` // as well as Path, if that is not UTF-8
	Start      int64  `json:"start"`
	End        int64  `json:"end"`
	Line       int64  `json:"line"` // 0 for a hit on a name or a hash
	ID         int    `json:"id"`
	Pattern    string `json:"pattern,omitempty"`
	PatternHex string `json:"pattern_hex,omitempty"` // instead of Pattern, if that is not UTF-8
	Label      string `json:"label,omitempty"`
	Member     string `json:"member,omitempty"`
	MemberHex  string `json:"member_hex,omitempty"` // as well as Member, if that is not UTF-8
	Form       string `json:"form,omitempty"`
	Feed       string `json:"feed,omitempty"`
	IsDoubtful bool   `json:"doubtful,omitempty"`
	Text       string `json:"text"`
}

type jsonPrinter struct {
	buffer
	set                      *patternset.Set
	maxLines                 int64
	dropsMark, hasIndicators bool

	place           scan.Place
	opening         []byte // of each record of this input; made at the first
	quoted          []byte // the text of the hit at hand, as a JSON string
	lines, lastLine int64
}

func (p *jsonPrinter) Begin(place scan.Place, out io.Writer) {
	p.place, p.out, p.err = place, out, nil
	p.opening, p.lines = p.opening[:0], 0
}

func (p *jsonPrinter) limitReached() bool { return p.maxLines > 0 && p.lines == p.maxLines }

func (p *jsonPrinter) Take(w *scan.Window) bool {
	for _, hit := range w.Hits {
		if line := onOneLine(w, hit).Line; p.lines == 0 || line > p.lastLine {
			if p.limitReached() {
				break
			}
			p.lines, p.lastLine = p.lines+1, line
		}
		if !p.appendRecords(hit, quoteOf(w, hit, p.dropsMark)) {
			return false
		}
	}
	isDone := p.limitReached() && w.LineFeeds >= p.lastLine && !p.set.MultiLine
	return p.flush() && !isDone
}

func (p *jsonPrinter) TakeWhole(hit scan.Hit) {
	if p.limitReached() {
		return
	}
	p.lines++
	text := p.set.Text(hit.Pattern)
	if hit.Form&ioc.FileName != 0 {
		text = []byte(cmp.Or(p.place.Member, p.place.Path))
	}
	p.appendRecords(hit, text)
	p.flush()
}

func (p *jsonPrinter) End() (matched bool, err error) { return p.lines > 0, p.err }

// appendRecords gives one to each pattern that a hit stands for, and reports whether output still works.
func (p *jsonPrinter) appendRecords(hit scan.Hit, text []byte) bool {
	if len(p.opening) == 0 {
		p.opening = appendNameField(append(p.opening, '{'), "path", p.place.Path)
	}
	p.quoted = appendString(p.quoted[:0], text)
	for id := range p.set.Duplicates(hit.Pattern) {
		p.text = p.appendRecord(p.text, hit, id)
		if !p.flushIfFull() {
			return false
		}
	}
	return true
}

func (p *jsonPrinter) appendRecord(dst []byte, hit scan.Hit, id int) []byte {
	dst = append(dst, p.opening...)
	dst = appendNumberField(dst, "start", hit.Start)
	dst = appendNumberField(dst, "end", hit.End)
	dst = appendNumberField(dst, "line", hit.Line)
	dst = appendPatternFields(dst, p.set, id, hit.Form)
	if p.place.Member != "" {
		dst = appendNameField(dst, "member", p.place.Member)
	}
	if p.hasIndicators && p.set.IsIndicator(id) {
		dst = appendOptionalField(dst, "form", hit.Form.String())
		dst = appendOptionalField(dst, "feed", p.set.Feed(id))
	}
	if hit.IsDoubtful {
		dst = append(appendKey(dst, "doubtful"), "true"...)
	}
	dst = append(appendKey(dst, "text"), p.quoted...)
	return append(dst, "}\n"...)
}
