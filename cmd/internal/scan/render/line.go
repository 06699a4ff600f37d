package render

import "github.com/pinspot/pinspot/internal/ioc"

// A line longer than maxLine is printed as an excerpt, which opens excerptLead bytes before its
// first match.
const (
	maxLine     = 1 << 20
	excerptLead = 100
	excerptSize = 400
)

type span struct {
	start, end int64
	form       ioc.Form
}

// line is a line as far as it has been seen, without its line feed.
type line struct {
	number     int64
	start, end int64
	matched    bool
	spans      []span // the matches that text may show; at least the first
	text       []byte // all of the line, or an excerpt
	textStart  int64
	evidence   // only of a set with indicators
}

func (l *line) reset(start int64) {
	l.start, l.end, l.textStart = start, start, start
	l.matched, l.spans, l.text = false, l.spans[:0], l.text[:0]
	l.evidence.reset()
}

func (l *line) copyFrom(other *line) {
	spans, text, notes := l.spans[:0], l.text[:0], l.notes[:0]
	*l = *other
	l.spans, l.text, l.notes = spans, text, notes
	l.spans = append(l.spans, other.spans...)
	l.text = append(l.text, other.text...)
	l.notes = append(l.notes, other.notes...)
}

func (l *line) isLong() bool { return l.end-l.start > maxLine }

// isCut reports whether the line goes on past its excerpt, so that no more of it matters.
func (l *line) isCut() bool { return l.isLong() && l.textStart+int64(len(l.text)) < l.end }

// addSpan comes before the text that it starts in.
func (l *line) addSpan(s span) {
	if !l.matched || s.start < max(l.start+maxLine, l.spans[0].start+excerptSize) {
		l.matched, l.spans = true, append(l.spans, s)
	}
}

// extend adds text to the line, and keeps what may have to be printed.
func (l *line) extend(text []byte) {
	textStart := l.end
	if l.end += int64(len(text)); !l.isLong() {
		l.text = append(l.text, text...)
		return
	}
	from := l.end - excerptLead
	if l.matched {
		from = max(l.start, l.spans[0].start-excerptLead)
	}
	kept := overlap(l.text, l.textStart, from, from+excerptSize)
	l.text = append(append(l.text[:0], kept...), overlap(text, textStart, from, from+excerptSize)...)
	l.textStart = from
}

// overlap returns the part of text, which lies at offset, between from and to.
func overlap(text []byte, offset, from, to int64) []byte {
	clamp := func(at int64) int64 { return min(max(at-offset, 0), int64(len(text))) }
	return text[clamp(from):clamp(to)]
}
