package netset

import (
	"bytes"
	"net/netip"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc/escape"
	"github.com/pinspot/pinspot/internal/ioc/sieve"
)

const (
	digits    = "0123456789"
	hexDigits = digits + "ABCDEFabcdef"

	maxOctet, maxOctetDigits = 255, 3
	// maxToken holds the longest IPv6 address, with a word before it and a port after it.
	maxToken = 64
	// maxEscapeDigits is how much of an escape, such as \u0027, can pass for a part of an address.
	maxEscapeDigits = 4
)

var (
	ipv4Sieve = sieve.New(sieve.Rule{digits, ".", digits})
	ipv6Sieve = sieve.New(sieve.Rule{hexDigits, ":", digits + ":"}, sieve.Rule{hexDigits, ":", "ABCDEFabcdef"}, sieve.Rule{":", ":"})
)

// A Visitor takes text[start:end], an address that a table may hold. Whether it stands alone is the
// visitor's to judge: where digits could be cut in several ways, it gets each.
type Visitor func(start, end int, address Address)

// A Reader finds addresses in any notation. It is for one goroutine at a time.
type Reader struct{ marks sieve.Bitmap }

// Read visits the addresses of text that the table may hold.
func (r *Reader) Read(t *Table, text []byte, visit Visitor) {
	if t.Has4 {
		r.marks = ipv4Sieve.Mark(text, r.marks)
		for at := r.marks.Next(0); at >= 0; {
			at = r.marks.Next(t.readIPv4(text, at+1, visit))
		}
	}
	if t.Has6 {
		r.marks = ipv6Sieve.Mark(text, r.marks)
		for at := r.marks.Next(0); at >= 0; {
			at = r.marks.Next(max(at+1, t.readIPv6(text, at, visit)))
		}
	}
}

func isDigit(text []byte, at int) bool { return uint(at) < uint(len(text)) && text[at]-'0' <= 9 }

// octetAt reads up to three digits.
func octetAt(text []byte, start int) (value uint64, end int) {
	for end = start; end < start+maxOctetDigits && isDigit(text, end); end++ {
		value = 10*value + uint64(text[end]-'0')
	}
	return value, end
}

// readIPv4 reads the address whose first dot this may be, and returns where to look for the next.
func (t *Table) readIPv4(text []byte, dot int, visit Visitor) (next int) {
	var middle uint64
	at := dot
	for range 2 {
		octet, end := octetAt(text, at+1)
		if end == at+1 || octet > maxOctet || !isDigit(text, end+1) || text[end] != '.' {
			return dot
		}
		middle = middle<<8 | octet
		at = end
	}
	lastStart := at + 1
	start := dot
	for start > dot-maxOctetDigits && isDigit(text, start-1) {
		start--
	}
	first, _ := octetAt(text, start)
	last, end := octetAt(text, lastStart)
	if first <= maxOctet && last <= maxOctet && !mayLeadDigits(text, start-1) && !mayLeadDigits(text, end) {
		t.offer(start, end, Address{Low: ipv4Prefix | first<<24 | middle<<8 | last}, visit)
		return end
	}
	for ; start < dot; start++ {
		first, _ = octetAt(text, start)
		for cut := end; cut > lastStart; cut-- {
			last, _ = octetAt(text[:cut], lastStart)
			if first <= maxOctet && last <= maxOctet {
				t.offer(start, cut, Address{Low: ipv4Prefix | first<<24 | middle<<8 | last}, visit)
			}
		}
	}
	return dot
}

// leadsDigits are the bytes whose neighbouring digits may be those of an escape or of another column.
var leadsDigits = func() (is [256]bool) {
	for _, b := range []byte(digits + `.%#\x`) {
		is[b] = true
	}
	return is
}()

func mayLeadDigits(text []byte, at int) bool {
	return uint(at) < uint(len(text)) && leadsDigits[text[at]]
}

func (t *Table) offer(start, end int, address Address, visit Visitor) {
	if t.mayHold(address) {
		visit(start, end, address)
	}
}

var inIPv6 = func() (is [256]bool) {
	for _, b := range []byte(hexDigits + ":.") {
		is[b] = true
	}
	return is
}()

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
