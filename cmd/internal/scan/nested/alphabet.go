package nested

import (
	"unicode"
	"unicode/utf8"
)

// Folding says which letters match in either case.
type Folding int

// FoldUnicode is for patterns in valid UTF-8. It folds no letter into ASCII from beyond it.
const (
	FoldNone Folding = iota
	FoldASCII
	FoldUnicode
)

// An Alphabet reads patterns and text as symbols, so that a pattern matches where they are equal.
type Alphabet struct {
	Folding Folding
	// MayEnd reports whether a match may end before rest, or is nil if it always may. The answer is
	// part of each symbol, so a match that ends in the wrong place is never found, and costs nothing.
	// It must be true of no text, and within a pattern must not depend on what follows the pattern.
	MayEnd func(rest []byte) bool
}

// A symbol is a byte or a character in one case, with these flags.
type symbol int32

const (
	notUTF8 symbol = 1 << 29
	mayEnd  symbol = 1 << 30
)

// last returns the last symbol of text[:end], and its bytes.
func (a *Alphabet) last(text []byte, end int) (s symbol, size int) {
	s, size = symbol(text[end-1]), 1
	switch {
	case a.Folding != FoldNone && 'A' <= s && s <= 'Z':
		s += 'a' - 'A'
	case a.Folding == FoldUnicode && s >= utf8.RuneSelf:
		s, size = lastCharacter(text[:end])
	}
	if a.MayEnd != nil && a.MayEnd(text[end:]) {
		s |= mayEnd
	}
	return s, size
}

func lastCharacter(text []byte) (s symbol, size int) {
	r, size := utf8.DecodeLastRune(text)
	if size == 1 {
		return notUTF8, size
	}
	least := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if other >= utf8.RuneSelf {
			least = min(least, other)
		}
	}
	return symbol(least), size
}
