package render

import (
	"encoding/hex"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/ioc"
)

// appendKey goes after an earlier field, or after the opening brace.
func appendKey(dst []byte, key string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	dst = append(dst, '"')
	dst = append(dst, key...)
	return append(dst, '"', ':')
}

func appendNumberField(dst []byte, key string, n int64) []byte {
	return strconv.AppendInt(appendKey(dst, key), n, 10)
}

// appendOptionalField leaves out an empty value.
func appendOptionalField(dst []byte, key, value string) []byte {
	if value == "" {
		return dst
	}
	return appendString(appendKey(dst, key), []byte(value))
}

// appendNameField adds the bytes of a name that is not UTF-8.
func appendNameField(dst []byte, key, name string) []byte {
	dst = appendString(appendKey(dst, key), []byte(name))
	if utf8.ValidString(name) {
		return dst
	}
	return appendHex(appendKey(dst, key+"_hex"), []byte(name))
}

func appendPatternFields(dst []byte, set *patternset.Set, id int, form ioc.Form) []byte {
	dst = appendNumberField(dst, "id", int64(id))
	pattern := set.TextIn(id, form)
	if utf8.Valid(pattern) {
		dst = appendString(appendKey(dst, "pattern"), pattern)
	} else {
		dst = appendHex(appendKey(dst, "pattern_hex"), pattern)
	}
	return appendOptionalField(dst, "label", set.Label(id))
}

func appendHex(dst, data []byte) []byte {
	dst = append(dst, '"')
	dst = hex.AppendEncode(dst, data)
	return append(dst, '"')
}

// appendString escapes more than JSON asks for: all that a terminal could act on. A byte that is
// not UTF-8 becomes U+FFFD.
func appendString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for {
		plain := 0
		for plain < len(text) && needsNoEscape[text[plain]] {
			plain++
		}
		dst = append(dst, text[:plain]...)
		if plain == len(text) {
			return append(dst, '"')
		}
		r, size := utf8.DecodeRune(text[plain:])
		dst = appendCharacter(dst, r)
		text = text[plain+size:]
	}
}

var needsNoEscape = func() (table [256]bool) {
	for b := ' '; b <= '~'; b++ {
		table[b] = b != '"' && b != '\\'
	}
	return table
}()

func appendCharacter(dst []byte, r rune) []byte {
	switch {
	case r == '"' || r == '\\':
		return append(dst, '\\', byte(r))
	case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
		return hex.AppendEncode(append(dst, `\u`...), []byte{byte(r >> 8), byte(r)})
	}
	return utf8.AppendRune(dst, r)
}
