// Package ioc knows the kinds of indicators of compromise: how analysts write each, and where it
// begins and ends in a text.
package ioc

import (
	"bytes"
	"unicode"
)

// Indicator is something to look for.
type Indicator struct {
	Value []byte // refanged; a domain or a hash is in lower case
	Kind  Kind
}

// Parse makes an indicator of a cell, which it rewrites. The value is empty if the cell is.
func Parse(cell []byte) Indicator {
	value := trim(cell)
	kind := classify(value)
	isOneAddress := kind == Network && (bytes.HasSuffix(value, []byte("/32")) || bytes.HasSuffix(value, []byte("/128")))
	if kind == Other || kind == URL || kind == Email || isOneAddress {
		value, kind = undisguise(value, kind)
	}
	if kind == Domain || kind == Hash {
		lowerASCII(value)
	}
	return Indicator{Value: value, Kind: kind}
}

// trim also removes the invisible characters that come with text copied from a page or a report.
func trim(text []byte) []byte {
	text = bytes.TrimSpace(text)
	if startsWith(text, nonASCII) || endsWith(text, nonASCII) {
		return bytes.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	}
	return text
}

// wrappings are what spreadsheets, block lists and zone files put around a value.
var wrappings = []struct{ prefix, suffix string }{
	{`="`, `"`}, {`"`, `"`}, {`'`, `'`}, {`'`, ""}, {"<", ">"}, {"[", "]"},
	{"*.", ""}, {".", ""}, {"", "."}, {"||", "^"}, {"", "/32"}, {"", "/128"},
}

// undisguise refangs and unwraps a value, if that reveals an indicator. Other text, such as the
// mutex "x[.]y z", stays as it is.
func undisguise(value []byte, kind Kind) ([]byte, Kind) {
	plain := refang(value)
	for _, w := range wrappings {
		inner, opened := bytes.CutPrefix(plain, []byte(w.prefix))
		inner, closed := bytes.CutSuffix(inner, []byte(w.suffix))
		if !opened || !closed {
			continue
		}
		inner = refang(inner)
		innerKind := classify(inner)
		isAddress := innerKind == IPv4 && w.suffix == "/32" || innerKind == IPv6 && w.suffix == "/128"
		if isAddress || innerKind != Other && kind != URL && w.suffix != "/32" && w.suffix != "/128" {
			return inner, innerKind
		}
	}
	if plainKind := classify(plain); plainKind != Other {
		return plain, plainKind
	}
	return value, kind
}

func lowerASCII(text []byte) {
	for i, b := range text {
		if b-'A' <= 'Z'-'A' {
			text[i] = b | 0x20
		}
	}
}

// KindOf classifies a cell, and leaves it as it is.
func KindOf[T string | []byte](cell T) Kind {
	return Parse(append([]byte(nil), cell...)).Kind
}
