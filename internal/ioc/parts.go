package ioc

import (
	"bytes"

	"golang.org/x/net/idna"
)

// Parts are those of a URL, or of an address with a port. Each is empty where there is none.
type Parts struct {
	Scheme []byte // with its "://"
	Host   []byte // with any user, and the brackets of IPv6
	Port   []byte // with its colon
	Path   []byte // with the query and the fragment
}

// Split takes a URL or an address apart.
func Split(value []byte) Parts {
	hostStart, hostEnd := schemeLen(value), pathStart(value)
	parts := Parts{Scheme: value[:hostStart], Host: value[hostStart:hostEnd], Path: value[hostEnd:]}
	if len(parts.Host) == 0 { // as in file:///etc/passwd
		return Parts{Host: parts.Scheme, Path: parts.Path}
	}
	portStart := bytes.LastIndexByte(parts.Host, ':')
	if portStart > 0 && consistsOf(parts.Host[portStart+1:], digit) && !isIPv6(parts.Host) {
		parts.Host, parts.Port = parts.Host[:portStart], parts.Host[portStart:]
	}
	return parts
}

// Address returns the host without the brackets of IPv6.
func (p Parts) Address() []byte { return bytes.Trim(p.Host, "[]") }

// SchemeBefore returns the length of the "http://" or the like with which text ends, or 0.
func SchemeBefore(text []byte) int {
	for _, scheme := range schemes {
		if HasSuffixFold(text, []byte(scheme)) {
			return len(scheme)
		}
	}
	return 0
}

var schemes = []string{"https://", "http://", "hxxps://", "hxxp://", "ftps://", "ftp://", "wss://", "ws://"}

// HasSuffixFold is bytes.HasSuffix in any letter case.
func HasSuffixFold(text, suffix []byte) bool {
	return len(text) >= len(suffix) && bytes.EqualFold(text[len(text)-len(suffix):], suffix)
}

// NameStart returns where the labels begin that stand before the name at start, as in "cdn.".
func NameStart(text []byte, start int) int {
	if !endsWith(text[:start], labelByte, dot) {
		return start
	}
	for limit := max(0, start-maxToken); start > limit && endsWith(text[:start], labelByte|dot); {
		start--
	}
	return start
}

// PortAt returns the ":80" with which text starts, or nothing.
func PortAt(text []byte) []byte {
	if !startsWith(text, colon, digit) {
		return nil
	}
	return text[:1+spanOf(text[1:], digit)]
}

// OtherScript returns the Punycode of an internationalized domain or the reverse, and otherwise nil.
func OtherScript(domain []byte) []byte {
	convert := idna.Lookup.ToASCII
	if classesOf(domain)&nonASCII == 0 {
		if !bytes.Contains(domain, []byte("xn--")) {
			return nil
		}
		convert = idna.Lookup.ToUnicode
	}
	other, err := convert(string(domain))
	if err != nil || other == "" {
		return nil // then DNS cannot carry it, and the value itself is all there is to find
	}
	return []byte(other)
}
