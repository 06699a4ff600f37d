package ioc

import (
	"bytes"
	"encoding/hex"
)

// Context is how many bytes on each side of an occurrence decide whether it stands alone. No rule
// looks past a line feed.
const Context = 8

// StandsAlone reports whether text[start:end], an occurrence of an indicator of this kind, is that
// indicator and not a part of a different one.
func (k Kind) StandsAlone(text []byte, start, end int) bool {
	before, value, after := text[:start], text[start:end], text[end:]
	switch k {
	case Domain:
		return opens(before, labelByte) && endsName(after)
	case IPv4:
		return opensIPv4(before) && !startsWith(after, digit) && !startsWith(after, dot, digit)
	case IPv6:
		return opensIPv6(before) && endsIPv6(after)
	case Hash:
		return opens(before, hexDigit) && !startsWith(after, hexDigit)
	case URL:
		return opensURL(before, value) && (!endsWith(value, labelByte) || endsName(after))
	case Email:
		return opens(before, labelByte) && !endsWith(before, labelByte, dot) && endsName(after)
	default:
		return true
	}
}

// opens reports whether a value may follow before, which must not end in a byte that would extend
// it. In a URL-encoded text such as "%2Fbad.example", that byte is the decoded one.
func opens(before []byte, extending uint8) bool {
	var decoded [1]byte
	if n := len(before); n >= 3 && before[n-3] == '%' {
		if _, err := hex.Decode(decoded[:], before[n-2:]); err == nil {
			return classes[decoded[0]]&extending == 0
		}
	}
	return !endsWith(before, extending)
}

// endsName allows the dot that ends a sentence or a fully qualified name.
func endsName(after []byte) bool {
	return !startsWith(after, labelByte) && !startsWith(after, dot, labelByte)
}

func opensIPv4(before []byte) bool {
	return opens(before, digit) && !endsWith(before, digit, dot)
}

func opensURL(before, url []byte) bool {
	if schemeLen(url) > 0 {
		return true // in memory and in binaries, any byte may come first
	}
	host, _, _ := bytes.Cut(url[:PathStart(url)], []byte{':'})
	return opens(before, labelByte) && (hostKind(host) != IPv4 || opensIPv4(before))
}

// opensIPv6 tells the group in "fe80:" from the word in "src:".
func opensIPv6(before []byte) bool {
	if !endsWith(before, colon) {
		return opens(before, hexDigit)
	}
	const groupDigits = 4
	rest := before[:len(before)-1]
	for digits := 0; digits <= groupDigits; digits++ {
		if !endsWith(rest, hexDigit) {
			return endsWith(rest, otherLetter|joiner) || digits == 0 && !endsWith(rest, colon)
		}
		rest = rest[:len(rest)-1]
	}
	return true
}

func endsIPv6(after []byte) bool {
	return !startsWith(after, hexDigit) && !startsWith(after, colon, hexDigit|colon) && !startsWith(after, dot, digit)
}

// startsWith reports whether the first bytes of text are of the given classes.
func startsWith(text []byte, sequence ...uint8) bool {
	for i, class := range sequence {
		if i >= len(text) || classes[text[i]]&class == 0 {
			return false
		}
	}
	return true
}

func endsWith(text []byte, sequence ...uint8) bool {
	return startsWith(text[max(0, len(text)-len(sequence)):], sequence...)
}
