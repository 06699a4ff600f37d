package netset

import (
	"bytes"
	"net/netip"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc/escape"
	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

const (
	hexLetters = "ABCDEFabcdef"
	hexDigits  = digits + hexLetters
	// maxToken holds the longest IPv6 address, with a word before it and a port after it.
	maxToken = 64
	// maxEscapeDigits is how much of an escape, such as \u0027, can pass for a part of an address.
	maxEscapeDigits = 4
)

var ipv6Sieve = sieve.New(sieve.Rule{hexDigits, ":", digits + ":"}, sieve.Rule{hexDigits, ":", hexLetters}, sieve.Rule{":", ":"})

func (r *Reader) readAllIPv6(t *Table, text []byte, visit Visitor) {
	r.marks = ipv6Sieve.Mark(text, r.marks)
	for at := r.marks.Next(0); at >= 0; {
		at = r.marks.Next(max(at+1, t.readIPv6(text, at, visit)))
	}
}

var inIPv6 = sieve.ClassOf(hexDigits + ":.")

// readIPv6 reads the addresses in the token around a place, and returns where that ends.
func (t *Table) readIPv6(text []byte, at int, visit Visitor) (end int) {
	start, end := at, at
	for start > 0 && inIPv6[text[start-1]] && at-start < maxToken {
		start--
	}
	for end < len(text) && inIPv6[text[end]] {
		end++
	}
	const fewestColons = 6 // before the IPv4 at the end of an address in full
	token := text[start:end]
	if len(token) > maxToken || !bytes.Contains(token, []byte("::")) && bytes.Count(token, []byte{':'}) < fewestColons {
		return end
	}
	firstColon := start + bytes.IndexByte(token, ':')
	for from := start; from <= firstColon+1; from++ {
		followsWord := from > start && strings.IndexByte(":.", text[from-1]) >= 0
		followsEscape := from-start <= maxEscapeDigits && escape.Last(text[:from]).Size > 0
		if from == start || followsWord || followsEscape {
			t.offerIPv6(text[:end], from, visit)
		}
	}
	return end
}

// offerIPv6 takes the longest address from start, before a port or the end of a sentence.
func (t *Table) offerIPv6(text []byte, start int, visit Visitor) {
	const maxCuts = 2
	for range maxCuts + 1 {
		address, err := netip.ParseAddr(string(text[start:]))
		if err == nil && address.Is6() {
			t.offer(start, len(text), AddressOf(address), visit)
			return
		}
		text = text[:max(start, bytes.LastIndexAny(text, ":."))]
	}
}
