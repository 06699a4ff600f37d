package spelling

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/escape"
	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

// A family is a notation of escapes. Each has a view of its own, since the text of one may hold
// what looks like another: C:\new in XML, or %20 in JSON.
type family struct {
	form ioc.Form
	lead byte
	read func([]byte) escape.Escape
}

// families are in the order of their forms.
var families = [...]family{
	{ioc.QuotedPrintable, '=', escape.QuotedPrintable},
	{ioc.JSON, '\\', escape.Backslash},
	{ioc.XML, '&', escape.XML},
	{ioc.Percent, '%', escape.Percent},
	{ioc.Plus, '+', escape.Plus},
}

// shortEscape is the size of \\ and \n.
const shortEscape = 2

// isSign has the bytes by which one notation shows within another.
var isSign = sieve.ClassOf("\x00\x1b\\%&=#([")

// escapeRules mark the escapes that may matter.
func (r *Reader) escapeRules() []sieve.Rule {
	afterBackslash := []byte("ux0123")
	for _, b := range []byte(escape.SelfEscaped + "nrt") {
		if r.needs.Alphabet[escape.Backslash([]byte{'\\', b}).Value] {
			afterBackslash = append(afterBackslash, b)
		}
	}
	rules := []sieve.Rule{
		{"=", "\r\n"},
		{"=", "23CDE", "ABCDEF"},
		{"=", "CDE", digits},
		{`\`, string(afterBackslash)},
		{"&", "#agql"},
		{"%", hexDigits + "u", hexDigits},
	}
	if r.needs.Alphabet[' '] {
		rules = append(rules, sieve.Rule{"+"})
	}
	return rules
}

// decode takes each line that has an escape which matters, or of a long line the margin around it.
func (f *family) decode(r *Reader, v *View) {
	text := v.parent.Text
	start, end := 0, 0
	for _, oddity := range v.parent.oddities {
		at := int(oddity)
		isCovered := at < end && (end == len(text) || text[end] == '\n')
		if text[at] != f.lead || isCovered || !f.matters(r, v.parent, at) {
			continue
		}
		if at >= end {
			lineStart := f.lineStart(text, max(end, at-r.needs.Margin), at)
			if lineStart > end {
				f.unescape(v, start, end)
				start = lineStart
			}
		}
		end = f.lineEnd(text, max(at, end), min(len(text), at+r.needs.Margin))
	}
	f.unescape(v, start, end)
}

func (f *family) matters(r *Reader, parent *View, at int) bool {
	e := f.read(parent.Text[at:])
	switch {
	case e.Size == 0 || f.isRepeat(parent, at):
		return false
	case e.Value == escape.Nothing:
		return true
	case f.form == ioc.QuotedPrintable && parent.Text[at+1] <= '9' && parent.Text[at+2] <= '9':
		return false // status=30 and its like are everywhere
	case e.Value >= utf8.RuneSelf:
		var character [utf8.UTFMax]byte
		return r.needs.Alphabet[e.Append(character[:0])[0]]
	}
	return r.needs.Alphabet[e.Value] || e.Size > shortEscape && isSign[e.Value]
}

// isRepeat reports whether an escape in a view was one in its parent already, where its family came
// first. Decoding it now would give the same again, in another order.
func (f *family) isRepeat(v *View, at int) bool {
	return f.form <= v.form && v.hasCopied(at)
}

// hasCopied reports whether a view of escapes has a byte as it stood in its parent.
func (v *View) hasCopied(at int) bool {
	isUnescaped := slices.ContainsFunc(families[:], func(f family) bool { return f.form == v.form })
	return isUnescaped && v.segmentAt(at).rate == verbatim
}

func (f *family) lineStart(text []byte, limit, at int) int {
	for {
		feed := bytes.LastIndexByte(text[limit:at], '\n')
		if feed < 0 {
			return limit
		}
		at = limit + feed
		if !f.wraps(text[:at]) {
			return at + 1
		}
	}
}

func (f *family) lineEnd(text []byte, at, limit int) int {
	for at < limit {
		feed := bytes.IndexByte(text[at:limit], '\n')
		if feed < 0 {
			break
		}
		if !f.wraps(text[:at+feed]) {
			return at + feed
		}
		at += feed + 1
	}
	if limit < len(text) && text[limit] == '\n' && f.wraps(text[:limit]) {
		return f.lineEnd(text, limit+1, limit+1) // only the end of a line may be a line feed
	}
	return max(at, limit)
}

// wraps reports whether the line goes on after a line feed.
func (f *family) wraps(line []byte) bool {
	return f.form == ioc.QuotedPrintable && bytes.HasSuffix(bytes.TrimSuffix(line, []byte{'\r'}), []byte{'='})
}

func (f *family) unescape(v *View, start, end int) {
	if start == end {
		return
	}
	v.beginStretch()
	text := v.parent.Text[:end]
	for at := start; ; {
		next := bytes.IndexByte(text[at:], f.lead)
		if next < 0 {
			break
		}
		at += next
		e := f.read(text[at:])
		if e.Size == 0 {
			at++
			continue
		}
		v.copy(start, at)
		v.addEscape(at, e)
		at += e.Size
		start = at
	}
	v.copy(start, end)
}

func (v *View) addEscape(at int, e escape.Escape) {
	var memory [utf8.UTFMax]byte
	character := e.Append(memory[:0])
	if len(character) > 0 {
		v.beginSegment(at, rate{source: uint8(e.Size), decoded: uint8(len(character))})
		v.Text = append(v.Text, character...)
	}
}
