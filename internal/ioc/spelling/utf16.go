package spelling

import (
	"bytes"
	"unicode/utf8"

	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

// ASCII in UTF-16 is characters with zeros between them, in either order of bytes. The orders differ
// only in the zero at one end, so a view takes the characters, and Trace settles the order.

const (
	// minWideRun is how many characters with a zero after them are taken for UTF-16.
	minWideRun = 3
	// orderReach is how far the ends of a run are looked for, to tell its order.
	orderReach = 256
)

var (
	textBytes  = sieve.Span(' ', '~') + "\t\n\r\x1b"
	isText     = sieve.ClassOf(textBytes)
	textSieve  = sieve.Of(textBytes)
	zeroSieve  = sieve.Of("\x00")
	wideToText = rate{source: 2, decoded: 1}
)

func (r *Reader) decodeUTF16(v *View) {
	if !v.parent.hasZeros {
		return
	}
	text := v.parent.Text
	runs := r.mark(0, textSieve, text)
	runs.And(r.mark(1, zeroSieve, text), 1)
	runs.KeepRuns(minWideRun, 2)
	for first := runs.Next(0); first >= 0; {
		last := lastOfRun(text, first, len(text))
		if !v.parent.hasCopied(first + 1) { // or else it has been read from there
			v.addRun(first, last, r.needs.Margin&^1)
		}
		first = runs.Next(last + 1)
	}
}

// addRun also reads a run without a character that lacks its outer zero, and so may as well belong
// to the bytes beside it. That matters only within an even margin of that end.
func (v *View) addRun(first, last, margin int) {
	v.beginStretch()
	v.addWide(first, last)
	if mayLeadBigEndian(v.parent.Text, first, last) {
		v.addDoubtfulWide(first+2, min(last, first+margin))
	}
	if mayFollowLittleEndian(v.parent.Text, first, last) {
		v.addDoubtfulWide(max(first, last-margin), last-2)
	}
}

// mayLeadBigEndian reports whether the first character of a run could be the last byte before it.
func mayLeadBigEndian(text []byte, first, last int) bool {
	if first == 0 || text[first-1] == 0 || text[first-1] == '\n' || !isLabelByte[text[first]] {
		return false
	}
	after := text[last+1:]
	endsBig := !bytes.HasPrefix(after, []byte{0})
	return endsBig || isText[text[first-1]] && bytes.HasPrefix(after, []byte{0, 0})
}

// mayFollowLittleEndian reports whether the last character of a run could be the first byte after it.
func mayFollowLittleEndian(text []byte, first, last int) bool {
	if last+1 == len(text) || text[last+1] == 0 || !isLabelByte[text[last]] {
		return false
	}
	before, opensBig := bytes.CutSuffix(text[:first], []byte{0})
	// That zero may also be padding, or end a string of C.
	return !opensBig || len(before) > 0 && (before[len(before)-1] == 0 || isAlphanumeric[before[len(before)-1]])
}

func lastOfRun(text []byte, at, limit int) int {
	for at+2 < limit && text[at+1] == 0 && isText[text[at+2]] {
		at += 2
	}
	return at
}

func (v *View) addDoubtfulWide(first, last int) {
	v.beginStretch()
	v.doubtful = true
	v.addWide(first, last)
}

func (v *View) addWide(first, last int) {
	v.beginSegment(first, wideToText)
	decoded, source := v.Text, v.parent.Text[:last+1]
	for at := first; at < len(source); at += 2 {
		decoded = append(decoded, source[at])
	}
	v.Text = decoded
}

// isBigEndian tells the order of the characters that stand at every other byte from start up to end.
// Where the zeros at the ends of their run do not settle it, their alignment does.
func (v *View) isBigEndian(start, end int) bool {
	text := v.Text
	isZero := func(at int) bool { return 0 <= at && at < len(text) && text[at] == 0 }
	first := start
	for first >= 2 && start-first < orderReach && text[first-1] == 0 && isText[text[first-2]] {
		first -= 2
	}
	last := lastOfRun(text, end-2, min(len(text), end+orderReach))
	opensLittle, endsBig := !isZero(first-1), !isZero(last+1)
	switch {
	case !isZero(start - 1):
		return false
	case !isZero(end - 1), last == len(text)-1:
		return true
	case opensLittle != endsBig:
		return endsBig
	case isZero(first-2) || v.parent != nil:
		return false
	}
	return (start%2 != 0) != v.isOdd
}

// A file that opens with the mark of UTF-16 reaches the search converted. ASCII that was appended to
// it has then been folded into Chinese characters, two bytes to each.

const minFoldedRun = 3

var (
	continuation = sieve.Span(0x80, 0xbf)
	foldedPairs  = sieve.New(sieve.Rule{sieve.Span(0xe0, 0xe7), continuation, continuation})
	pairToBytes  = rate{source: 3, decoded: 2}
)

func (r *Reader) unfoldPairs(v *View) {
	if !v.parent.wasUTF16 {
		return
	}
	text := v.parent.Text
	var end int
	pairs := r.mark(0, foldedPairs, text)
	for start := pairs.Next(0); start >= 0; start = pairs.Next(max(end, start+1)) {
		end = start
		for isFolded(text[end:]) {
			end += int(pairToBytes.source)
		}
		if end-start < minFoldedRun*int(pairToBytes.source) {
			continue
		}
		before := len(v.Text)
		v.addUnfolded(start, end, 0)
		if bytes.IndexByte(v.Text[before:], 0) < 0 { // UTF-16 reads the same with its bytes swapped
			v.addUnfolded(start, end, 8)
		}
	}
}

// isFolded allows a zero too, for UTF-16 that follows an odd number of appended bytes.
func isFolded(text []byte) bool {
	pair, size := utf8.DecodeRune(text)
	return size == int(pairToBytes.source) && isText[byte(pair>>8)] && (isText[byte(pair)] || byte(pair) == 0)
}

func (v *View) addUnfolded(start, end, firstShift int) {
	v.beginStretch()
	v.beginSegment(start, pairToBytes)
	for _, pair := range string(v.parent.Text[start:end]) {
		v.Text = append(v.Text, byte(pair>>firstShift), byte(pair>>(8-firstShift)))
	}
}
