package render

import (
	"bytes"
	"fmt"
	"io"
	"strconv"

	"github.com/pinspot/pinspot/internal/safetext"
)

const (
	matchMark        = ':'
	contextMark      = '-'
	contextSeparator = "--\n"
)

// These are ripgrep's colours, code for code.
const (
	plain       = "\x1b[0m"
	nameColor   = plain + "\x1b[35m"
	numberColor = plain + "\x1b[32m"
	matchColor  = plain + "\x1b[1m\x1b[31m"
)

// style spells out what a linePrinter has chosen to print.
type style struct {
	Format
	buffer
	name       string
	headingDue bool
}

func (s *style) begin(name string, out io.Writer) {
	s.name, s.out, s.err, s.headingDue = name, out, nil, s.hasHeading() && s.WithFilename
}

func (s *style) appendColor(code string) {
	if s.Color {
		s.text = append(s.text, code...)
	}
}

func (s *style) appendText(text []byte) {
	if s.Terminal {
		s.text = safetext.Append(s.text, text)
	} else {
		s.text = append(s.text, text...)
	}
}

func (s *style) appendName(terminator byte) {
	if s.Null {
		terminator = 0
	}
	s.appendColor(nameColor)
	s.appendText([]byte(s.name))
	s.appendColor(plain)
	s.text = append(s.text, terminator)
}

func (s *style) appendNumber(color string, n int64, mark byte) {
	s.appendColor(color)
	s.text = strconv.AppendInt(s.text, n, 10)
	s.appendColor(plain)
	s.text = append(s.text, mark)
}

func (s *style) appendCount(n int64, matched bool) {
	if !matched && !s.IncludeZero {
		return
	}
	if s.WithFilename {
		s.appendName(matchMark)
	}
	s.text = append(strconv.AppendInt(s.text, n, 10), '\n')
}

// appendPrefix leaves out a column of 0.
func (s *style) appendPrefix(number, column, offset int64, mark byte) {
	if s.headingDue {
		s.appendName('\n')
		s.headingDue = false
	} else if s.WithFilename && !s.Heading {
		s.appendName(mark)
	}
	if s.LineNumber {
		s.appendNumber(numberColor, number, mark)
	}
	if s.Column && column > 0 {
		s.appendNumber(plain, column, mark)
	}
	if s.ByteOffset {
		s.appendNumber(plain, offset, mark)
	}
}

func (s *style) appendMatch(l *line, match span, text []byte) {
	s.appendPrefix(l.number, match.start-l.start+1, match.start, matchMark)
	s.appendColor(matchColor)
	s.appendText(text)
	s.appendColor(plain)
	s.text = append(s.text, '\n')
}

func (s *style) appendLine(l *line, mark byte) {
	var column int64
	if l.matched {
		column = l.spans[0].start - l.start + 1
	}
	s.appendPrefix(l.number, column, l.start, mark)
	if omitted := l.textStart - l.start; omitted > 0 {
		s.text = fmt.Appendf(s.text, "[... %d bytes omitted] ", omitted)
	}
	text := l.text
	if s.Terminal {
		text = bytes.TrimSuffix(text, []byte{'\r'}) // or each line of a Windows log would end in \x0d
	}
	if s.Color {
		s.appendHighlighted(text, l.textStart, l.spans)
	} else {
		s.appendText(text)
	}
	if l.isCut() {
		s.text = append(s.text, " [... rest of long line omitted]"...)
	}
	s.text = append(s.text, '\n')
}

// appendHighlighted colours the spans of text, which lies at offset. Spans that touch are one.
func (s *style) appendHighlighted(text []byte, offset int64, spans []span) {
	at, end := offset, offset+int64(len(text))
	for len(spans) > 0 && spans[0].start < end {
		match := spans[0]
		for spans = spans[1:]; len(spans) > 0 && spans[0].start == match.end; spans = spans[1:] {
			match.end = spans[0].end
		}
		s.appendText(overlap(text, offset, at, match.start))
		s.appendColor(matchColor)
		s.appendText(overlap(text, offset, match.start, match.end))
		s.appendColor(plain)
		at = match.end
	}
	s.appendText(overlap(text, offset, at, end))
}
