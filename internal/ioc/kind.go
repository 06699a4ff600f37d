package ioc

import (
	"bytes"
	"net/netip"
)

// Kind is the kind of an indicator. Its values are stored in databases: add new ones at the end.
type Kind uint8

// The kinds of indicator.
const (
	Other Kind = iota // matches as it is, anywhere
	Domain
	IPv4 // with or without a port
	IPv6 // likewise
	Hash
	URL // with or without a scheme
	Email
	Network // as a prefix or as a range, of IPv4 or IPv6
)

// IgnoresCase reports whether letter case means nothing in this kind. A URL's path is the
// exception.
func (k Kind) IgnoresCase() bool { return k != Other }

// Classes of bytes.
const (
	digit = 1 << iota
	hexLetter
	otherLetter
	joiner // - and _
	dot
	colon
	nonASCII
	other

	hexDigit     = digit | hexLetter
	alphanumeric = hexDigit | otherLetter
	labelByte    = alphanumeric | joiner
)

var classes = func() (table [256]uint8) {
	for b := range table {
		switch lower := b | 0x20; {
		case b >= 0x80:
			table[b] = nonASCII
		case '0' <= b && b <= '9':
			table[b] = digit
		case 'a' <= lower && lower <= 'f':
			table[b] = hexLetter
		case 'g' <= lower && lower <= 'z':
			table[b] = otherLetter
		default:
			table[b] = other
		}
	}
	table['-'], table['_'], table['.'], table[':'] = joiner, joiner, dot, colon
	return table
}()

// IsLabelByte reports whether a byte may be in a label of a domain.
func IsLabelByte(b byte) bool { return classes[b]&labelByte != 0 }

// classesOf returns the union of the classes of the bytes of text.
func classesOf(text []byte) (union uint8) {
	for _, b := range text {
		union |= classes[b]
	}
	return union
}

func consistsOf(text []byte, allowed uint8) bool {
	return len(text) > 0 && classesOf(text)&^allowed == 0
}

// hasSpace is several times faster than bytes.ContainsAny, and runs on every line of a list.
func hasSpace(text []byte) bool {
	return bytes.IndexByte(text, ' ') >= 0 || bytes.IndexByte(text, '\t') >= 0
}

// minHashDigits is the length of an MD5 sum. Shorter hex is too often something else.
const minHashDigits = 32

func classify(value []byte) Kind {
	switch union := classesOf(value); {
	case union&^hexDigit == 0 && len(value) >= minHashDigits:
		return Hash
	case isNetwork(value, union):
		return Network
	case union&(colon|other) == 0:
		return classifyHost(value, union)
	case union&^(hexDigit|colon|dot) == 0 && isIPv6(value):
		return IPv6
	case bytes.HasPrefix(value, []byte("[")) && isIPv6WithPort(value):
		return IPv6
	case hasSpace(value):
		return Other
	case schemeLen(value) > 0:
		return URL
	}
	authority := value[:pathStart(value)]
	if user, host, found := bytes.Cut(value, []byte{'@'}); found && len(user) > 0 && len(authority) == len(value) {
		if hostKind(host) == Domain {
			return Email
		}
		return Other
	}
	host, port, hasPort := bytes.Cut(authority, []byte{':'})
	switch kind := hostKind(host); {
	case kind == Other || hasPort && !consistsOf(port, digit):
		return Other
	case kind == IPv4 && len(authority) == len(value):
		return IPv4
	}
	return URL
}

func hostKind(host []byte) Kind { return classifyHost(host, classesOf(host)) }

func classifyHost(host []byte, union uint8) Kind {
	lastDot := bytes.LastIndexByte(host, '.')
	switch {
	case union&(colon|other) != 0 || lastDot <= 0 || lastDot == len(host)-1 || host[0] == '.':
		return Other
	case union == digit|dot && bytes.Count(host, []byte{'.'}) == 3:
		return IPv4
	case classes[host[lastDot+1]]&(hexLetter|otherLetter|nonASCII) != 0:
		return Domain
	}
	return Other
}

func isIPv6(value []byte) bool {
	if bytes.Count(value, []byte{':'}) < 2 {
		return false
	}
	_, err := netip.ParseAddr(string(value))
	return err == nil
}

func isIPv6WithPort(value []byte) bool {
	_, err := netip.ParseAddrPort(string(value))
	return err == nil
}

// schemeLen returns the length of the "scheme://" that opens url, or 0.
func schemeLen(url []byte) int {
	scheme, rest, _ := bytes.Cut(url, []byte{':'})
	if consistsOf(scheme, labelByte) && len(rest) > 2 && rest[0] == '/' && rest[1] == '/' {
		return len(scheme) + len("://")
	}
	return 0
}

// pathStart returns where the part of a URL begins in which letter case counts.
func pathStart(url []byte) int {
	for i := schemeLen(url); i < len(url); i++ {
		if url[i] == '/' || url[i] == '?' || url[i] == '#' {
			return i
		}
	}
	return len(url)
}
