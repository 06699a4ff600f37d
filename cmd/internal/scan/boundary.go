package scan

import (
	"unicode"
	"unicode/utf8"
)

// Boundary is what has to lie on both sides of every match.
type Boundary int

// The boundaries of ripgrep's default, -w and -x.
const (
	Anywhere Boundary = iota
	Word
	Line
)

// Holds reports whether text[start:end] has this boundary. The ends of text count as line ends.
func (b Boundary) Holds(text []byte, start, end int) bool {
	switch b {
	case Word:
		before, _ := utf8.DecodeLastRune(text[:start])
		after, _ := utf8.DecodeRune(text[end:])
		return !isWordCharacter(before) && !isWordCharacter(after)
	case Line:
		return (start == 0 || text[start-1] == '\n') && (end == len(text) || text[end] == '\n')
	default:
		return true
	}
}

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
