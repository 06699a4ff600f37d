// Package safetext makes text from packets, files and binaries harmless to a terminal.
//
// Control codes, bidirectional overrides and bytes that are not UTF-8 become \xNN, byte by byte.
// Tabs and all other text pass unchanged.
package safetext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const hexDigits = "0123456789abcdef"

// Append appends the harmless form of text to dst.
func Append(dst, text []byte) []byte {
	for len(text) > 0 {
		plain := printable(text)
		dst, text = append(dst, text[:plain]...), text[plain:]

		r, size := utf8.DecodeRune(text)
		if isHarmless(r, size) {
			dst = append(dst, text[:size]...)
		} else {
			for _, b := range text[:size] {
				dst = append(dst, '\\', 'x', hexDigits[b>>4], hexDigits[b&15])
			}
		}
		text = text[size:]
	}
	return dst
}

func isHarmless(r rune, size int) bool {
	if r == utf8.RuneError && size == 1 {
		return false
	}
	return r == '\t' || !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r)
}

// String returns the harmless form of text, on one line.
func String(text string) string {
	if printable(text) == len(text) {
		return text
	}
	return string(Append(nil, []byte(text)))
}

// Bytes is String for bytes.
func Bytes(text []byte) string {
	if printable(text) == len(text) {
		return string(text)
	}
	var room [256]byte
	return string(Append(room[:0], text))
}

// printable returns how many of the first bytes are ASCII and no control code.
func printable[Text string | []byte](text Text) (size int) {
	for size < len(text) && text[size]-' ' <= '~'-' ' {
		size++
	}
	return size
}

// Lines is like String, but keeps line feeds.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = String(line)
	}
	return strings.Join(lines, "\n")
}
