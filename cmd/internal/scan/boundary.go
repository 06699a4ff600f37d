package scan

import (
	"errors"
	"unicode"
	"unicode/utf8"
)

// Boundary is what has to lie on both sides of every match.
type Boundary int

// The boundaries of ripgrep's default, -w, -x, and -x with --crlf.
const (
	Anywhere Boundary = iota
	Word
	Line
	CRLFLine
)

// ErrMissedByCRLF is the warning for a scan that has called Options.OnCRLF.
var ErrMissedByCRLF = errors.New("-x left out lines that match but for the CR at their end (--crlf finds them)")

// Holds reports whether text[start:end] has this boundary. The ends of text count as line ends.
func (b Boundary) Holds(text []byte, start, end int) bool {
	return b.holdsAfter(text[:start]) && b.holdsBefore(text[end:])
}

// holdsAfter reports whether a match may start after text.
func (b Boundary) holdsAfter(text []byte) bool {
	if b == Word {
		last, _ := utf8.DecodeLastRune(text)
		return !isWordCharacter(last)
	}
	return b == Anywhere || len(text) == 0 || b.isLineEnd(text[len(text)-1])
}

// holdsBefore reports whether a match may end before text.
func (b Boundary) holdsBefore(text []byte) bool {
	if b == Word {
		first, _ := utf8.DecodeRune(text)
		return !isWordCharacter(first)
	}
	return b == Anywhere || len(text) == 0 || b.isLineEnd(text[0])
}

func (b Boundary) isLineEnd(c byte) bool { return c == '\n' || c == '\r' && b == CRLFLine }

// wordCharacters are \w as Unicode's Technical Standard 18 defines it.
var wordCharacters = []*unicode.RangeTable{
	unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control,
}

func isWordCharacter(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_'
	}
	return r != utf8.RuneError && unicode.In(r, wordCharacters...)
}
