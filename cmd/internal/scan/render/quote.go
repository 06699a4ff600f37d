package render

import (
	"bytes"
	"unicode/utf8"

	"github.com/pinspot/pinspot/cmd/internal/scan"
)

// A record quotes its line whole up to maxQuote bytes. Of a longer line it quotes the hit, as far as
// that fits, with quoteMargin bytes on each side.
const (
	maxQuote    = 1024
	quoteMargin = 128
	// quoteContext is enough to tell the length of a line, in UTF-16 too, less its mark and its CR.
	quoteContext = unitSize * (maxQuote + 2)
)

// A quote is some text with a hit in it.
type quote struct {
	text       []byte
	start, end int
}

// quoteOf returns the line of a hit, or an excerpt. It looks no further than every window is sure
// to reach, so the pieces of a scan do not show in it.
func quoteOf(w *scan.Window, hit scan.Hit, dropsMark bool) []byte {
	from := max(w.Offset, hit.Start-quoteContext)
	q := quote{w.Bytes(from, hit.End+quoteContext), int(hit.Start - from), int(hit.End - from)}
	if from == 0 && dropsMark && bytes.HasPrefix(q.text[:q.start], []byte(scan.ByteOrderMark)) {
		q = q.slice(len(scan.ByteOrderMark), len(q.text))
	}
	q = q.line()
	if order := byteOrderOf(hit.Form); order != nil {
		q = q.decodeWide(order)
	}
	return q.withoutLineEnd().excerpt()
}

// slice may cut off the end of the hit, but not its start.
func (q quote) slice(from, to int) quote {
	return quote{q.text[from:to], q.start - from, min(q.end, to) - from}
}

// line narrows the text to the lines that the hit touches.
func (q quote) line() quote {
	to := len(q.text)
	if rest := bytes.IndexByte(q.text[q.end-1:], '\n'); rest >= 0 {
		to = q.end + rest
	}
	return q.slice(lastLineFeed(q.text[:q.start])+1, to)
}

func (q quote) withoutLineEnd() quote {
	text := bytes.TrimSuffix(q.text, []byte{'\n'})
	text = bytes.TrimSuffix(text, []byte{'\r'})
	return quote{text, min(q.start, len(text)), min(q.end, len(text))}
}

func (q quote) excerpt() []byte {
	if len(q.text) <= maxQuote {
		return q.text
	}
	from := max(0, q.start-quoteMargin)
	to := min(q.end+quoteMargin, from+maxQuote, len(q.text))
	return q.text[characterStart(q.text, from):characterStart(q.text, to)]
}

// characterStart returns where the character that holds text[at] begins.
func characterStart(text []byte, at int) int {
	for start := at; start < len(text) && start >= 0 && start > at-utf8.UTFMax; start-- {
		if utf8.RuneStart(text[start]) {
			return start
		}
	}
	return at
}
