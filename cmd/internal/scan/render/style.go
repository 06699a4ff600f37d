package render

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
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

const noteColor = plain + "\x1b[33m"

// style spells out what a linePrinter has chosen to print.
type style struct {
	Format
	buffer
	set        *patternset.Set
	showsNotes bool

	place        scan.Place
	textStart    int64      // ripgrep's offsets do not count a byte-order mark
	hasPrinted   bool       // for this place
	firstPrinted scan.Place // of the places in the latest file that had output
}

func (s *style) begin(place scan.Place, out io.Writer) {
	s.place, s.out, s.err = place, out, nil
	s.textStart, s.hasPrinted = 0, false
}

func (s *style) showsName() bool { return s.WithFilename || s.WithMemberName && s.place.Member != "" }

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
	s.appendText([]byte(s.place.String()))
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
	if s.showsName() {
		s.appendName(matchMark)
	}
	s.text = append(strconv.AppendInt(s.text, n, 10), '\n')
}

// appendOpening comes before the first line of a place. The scan parts one file from the next, and
// this the members of one file.
func (s *style) appendOpening() {
	if s.place.Path == s.firstPrinted.Path && s.place != s.firstPrinted {
		s.text = append(s.text, s.Separator()...)
	} else {
		s.firstPrinted = s.place
	}
	if s.Heading && s.showsName() {
		s.appendName('\n')
	}
}

func (s *style) appendPlace(mark byte) {
	if !s.hasPrinted {
		s.hasPrinted = true
		s.appendOpening()
	}
	if !s.Heading && s.showsName() {
		s.appendName(mark)
	}
}

// appendPrefix leaves out a column of 0.
func (s *style) appendPrefix(number, column, offset int64, mark byte) {
	s.appendPlace(mark)
	if s.LineNumber {
		s.appendNumber(numberColor, number, mark)
	}
	if s.Column && column > 0 {
		s.appendNumber(plain, column, mark)
	}
	if s.ByteOffset {
		s.appendNumber(plain, offset-s.textStart, mark)
	}
}

func (s *style) appendMatch(l *line, hit *scan.Hit, text []byte) {
	s.appendPrefix(l.number, hit.Start-l.start+1, hit.Start, matchMark)
	if order := byteOrderOf(hit.Form); order != nil && s.Terminal {
		text = appendDecoded(nil, text, order)
	}
	s.appendColor(matchColor)
	s.appendText(text)
	s.appendColor(plain)
	if s.showsNotes {
		s.appendNote(noteOf(s.set, hit))
	}
	s.text = append(s.text, '\n')
}

// appendWhole gives a hit on a name or a hash a line, the likes of "file-md5 matches HASH [LABEL]".
func (s *style) appendWhole(hit *scan.Hit) {
	s.appendPlace(matchMark)
	if !s.OnlyMatching {
		s.text = fmt.Appendf(s.text, "%s matches ", hit.Form)
	}
	s.appendColor(matchColor)
	s.appendText(s.set.Text(hit.Pattern))
	s.appendColor(plain)
	n := noteOf(s.set, hit)
	if !s.OnlyMatching && !hit.IsDoubtful {
		n.id = shownAsItIs
	}
	if !s.OnlyMatching || s.showsNotes {
		s.appendNote(n)
	}
	s.text = append(s.text, '\n')
}

func (s *style) appendNote(n note) {
	if !n.isEmpty() {
		s.appendBracketed(n.describe(s.set))
	}
}

func (s *style) appendBracketed(text string) {
	s.text = append(s.text, ' ')
	s.appendColor(noteColor)
	s.text = fmt.Appendf(s.text, "[%s]", text)
	s.appendColor(plain)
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
	text, offset, spans := l.text, l.textStart, l.spans
	if s.showsNotes && slices.ContainsFunc(spans, span.isWide) {
		text, spans = readable(text, offset, spans)
		offset = 0
	}
	if s.Terminal {
		text = bytes.TrimSuffix(text, []byte{'\r'}) // or each line of a Windows log would end in \x0d
	}
	if s.Color {
		s.appendHighlighted(text, offset, spans)
	} else {
		s.appendText(text)
	}
	if l.isCut() {
		s.text = append(s.text, " [... rest of long line omitted]"...)
	}
	for _, n := range l.notes {
		s.appendNote(n)
	}
	if l.hasMore {
		s.appendBracketed("and more: see --json")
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
