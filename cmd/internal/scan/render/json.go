package render

import (
	"encoding/hex"
	"fmt"
	"io"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
)

// Record is a line of JSON output, for programs that read it back. The printer writes the same by
// hand, since a scan can have a match at every byte.
type Record struct {
	Path       string `json:"path"`
	PathHex    string `json:"path_hex,omitempty"` // as well as Path, if that is not UTF-8
	Start      int64  `json:"start"`
	End        int64  `json:"end"`
	Line       int64  `json:"line"`
	ID         int    `json:"id"`
	Pattern    string `json:"pattern,omitempty"`
	PatternHex string `json:"pattern_hex,omitempty"` // instead of Pattern, if that is not UTF-8
	Label      string `json:"label,omitempty"`
}

type jsonPrinter struct {
	buffer
	set      *patternset.Set
	maxLines int64

	name            string
	opening         []byte // of each record of this input; made at the first
	lines, lastLine int64
}

func (p *jsonPrinter) Begin(place scan.Place, out io.Writer) {
	p.name, p.out, p.opening, p.lines, p.err = place.Path, out, p.opening[:0], 0, nil
}

func (p *jsonPrinter) TakeWhole(hit scan.Hit) {
	p.lines++
	p.appendRecord(hit)
	p.flush()
}

func (p *jsonPrinter) End() (matched bool, err error) { return p.lines > 0, p.err }

func (p *jsonPrinter) Take(w *scan.Window) bool {
	for _, hit := range w.Hits {
		if p.lines == 0 || hit.Line > p.lastLine {
			if p.maxLines > 0 && p.lines == p.maxLines {
				break
			}
			p.lines, p.lastLine = p.lines+1, hit.Line
		}
		if p.appendRecord(hit); !p.flushIfFull() {
			return false
		}
	}
	limitReached := p.maxLines > 0 && p.lines == p.maxLines && w.LineFeeds >= p.lastLine && !p.set.MultiLine
	return p.flush() && !limitReached
}

func (p *jsonPrinter) appendRecord(hit scan.Hit) {
	if len(p.opening) == 0 {
		p.opening = appendString(append(p.opening, `{"path":`...), []byte(p.name))
		if !utf8.ValidString(p.name) {
			p.opening = appendHex(append(p.opening, `,"path_hex":`...), []byte(p.name))
		}
	}
	text := p.text
	text = append(text, p.opening...)
	text = strconv.AppendInt(append(text, `,"start":`...), hit.Start, 10)
	text = strconv.AppendInt(append(text, `,"end":`...), hit.End, 10)
	text = strconv.AppendInt(append(text, `,"line":`...), hit.Line, 10)
	text = strconv.AppendInt(append(text, `,"id":`...), int64(hit.Pattern), 10)
	if pattern := p.set.Text(hit.Pattern); utf8.Valid(pattern) {
		text = appendString(append(text, `,"pattern":`...), pattern)
	} else {
		text = appendHex(append(text, `,"pattern_hex":`...), pattern)
	}
	if label := p.set.Label(hit.Pattern); label != "" {
		text = appendString(append(text, `,"label":`...), []byte(label))
	}
	text = append(text, "}\n"...)
	p.text = text
}

func appendHex(dst, data []byte) []byte {
	return append(hex.AppendEncode(append(dst, '"'), data), '"')
}

// appendString escapes more than JSON asks for: all that a terminal could act on.
func appendString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, r := range string(text) {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case ' ' <= r && r <= '~':
			dst = append(dst, byte(r))
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
