package patternset

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"
)

// The matcher folds only ASCII, and a word of n other letters has 2ⁿ spellings. So the matcher
// gets every spelling of the pattern's end, and the rest is compared when one of those is found.
const (
	maxSpellings  = 16
	maxFoldGrowth = 2 // no letter has another case of more than twice its bytes
)

// otherCases returns the other letters that r matches, by Unicode's simple case folding. Two
// letters fold to ASCII, the Kelvin sign and the long s; they are left to match only themselves,
// so that an ASCII pattern remains one entry.
func otherCases(r rune) (cases []rune) {
	for c := unicode.SimpleFold(r); c != r; c = unicode.SimpleFold(c) {
		if c < utf8.RuneSelf || r < utf8.RuneSelf {
			return nil
		}
		cases = append(cases, c)
	}
	return cases
}

func hasCaseBeyondASCII(pattern []byte) bool {
	if isASCII(pattern) || !utf8.Valid(pattern) {
		return false
	}
	return slices.ContainsFunc([]rune(string(pattern)), func(r rune) bool { return otherCases(r) != nil })
}

func isASCII(text []byte) bool {
	var union uint64
	for ; len(text) >= 8; text = text[8:] {
		union |= binary.LittleEndian.Uint64(text)
	}
	for _, b := range text {
		union |= uint64(b)
	}
	return union&0x8080808080808080 == 0
}

// tailSpellings returns all the spellings of the longest end of pattern that has few enough.
func tailSpellings(pattern []byte) [][]byte {
	spellings, start := 1, len(pattern)
	for start > 0 {
		r, size := utf8.DecodeLastRune(pattern[:start])
		if spellings *= 1 + len(otherCases(r)); spellings > maxSpellings {
			break
		}
		start -= size
	}
	tails := [][]byte{nil}
	for _, r := range string(pattern[start:]) {
		shorter := len(tails)
		for _, c := range otherCases(r) {
			for _, tail := range tails[:shorter] {
				tails = append(tails, utf8.AppendRune(slices.Clone(tail), c))
			}
		}
		for i := range shorter {
			tails[i] = utf8.AppendRune(tails[i], r)
		}
	}
	return tails
}

// foldedSuffix reports whether text ends with pattern in any case, and where that starts.
func foldedSuffix(text, pattern []byte) (start int, found bool) {
	for len(pattern) > 0 {
		want, wantSize := utf8.DecodeLastRune(pattern)
		got, gotSize := utf8.DecodeLastRune(text)
		if gotSize == 0 || got == utf8.RuneError && gotSize == 1 || !sameLetter(got, want) {
			return 0, false
		}
		text, pattern = text[:len(text)-gotSize], pattern[:len(pattern)-wantSize]
	}
	return len(text), true
}

func sameLetter(a, b rune) bool {
	if (a < utf8.RuneSelf) != (b < utf8.RuneSelf) {
		return false
	}
	c := a
	for c != b {
		if c = unicode.SimpleFold(c); c == a {
			return false
		}
	}
	return true
}
