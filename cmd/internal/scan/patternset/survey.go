package patternset

import (
	"unicode/utf8"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/ioc/spelling"
)

// A survey is what a search must know of all the patterns together. It is stored as it is.
type survey struct {
	HasIndicators bool
	Longest       uint32 // occurrence of a pattern as it stands
	Shortest      uint32 // each indicator has this many ASCII bytes in a row, in any form
	DigestSizes   uint64 // a bit for each size of hash up to 63 bytes
	Alphabet      [256]bool
}

const (
	addressBytes = "0123456789abcdef.:"
	// shortestAddress is less than any address that a feed would list.
	shortestAddress = uint32(len("a::1:1"))
	longestAddress  = len("[ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255]:65535")
)

func (v *survey) addIndicator(text []byte, kind ioc.Kind) {
	if !v.HasIndicators {
		v.HasIndicators = true
		v.Shortest = uint32(len(text))
		v.addBytes([]byte(addressBytes))
	}
	v.addBytes(text)
	switch kind {
	case ioc.Hash:
		v.DigestSizes |= 1 << (len(text) / 2)
	case ioc.IPv6, ioc.Network:
		v.Shortest = min(v.Shortest, shortestAddress)
		v.addLength(longestAddress)
	}
}

func (v *survey) addBytes(text []byte) {
	for _, b := range text {
		v.Alphabet[b] = true
	}
}

// addKey takes a part of an indicator that is enough for a hit.
func (v *survey) addKey(key []byte) {
	if isASCII(key) {
		v.Shortest = min(v.Shortest, uint32(len(key)))
		return
	}
	var run, longest uint32
	for _, b := range key {
		run++
		if b >= utf8.RuneSelf {
			run = 0
		}
		longest = max(longest, run)
	}
	v.Shortest = min(v.Shortest, longest)
}

func (v *survey) addLength(length int) { v.Longest = max(v.Longest, uint32(length)) }

// needs allows for any letter case.
func (v *survey) needs() spelling.Needs {
	needs := spelling.Needs{Alphabet: v.Alphabet, Shortest: int(v.Shortest), HasHashes: v.DigestSizes != 0}
	hasOtherLetters := false
	for b, isUsed := range v.Alphabet {
		hasOtherLetters = hasOtherLetters || isUsed && b >= utf8.RuneSelf
		if isUsed && 'a' <= b|0x20 && b|0x20 <= 'z' {
			needs.Alphabet[b^0x20] = true
		}
	}
	for b := utf8.RuneSelf; b < len(needs.Alphabet); b++ {
		needs.Alphabet[b] = hasOtherLetters
	}
	return needs
}

// speltLen bounds an occurrence in any form. A short one may have every byte escaped in UTF-16 and
// then be in base64. A long one may still be escaped throughout, or be in UTF-16 and base64.
func speltLen(verbatimLen int) int {
	const shortGrowth, longGrowth, short = 16, 3, 512
	return shortGrowth*min(verbatimLen, short) + longGrowth*(max(verbatimLen-short, 0)+maxFieldGap)
}
