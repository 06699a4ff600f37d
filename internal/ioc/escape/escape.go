// Package escape reads the ways in which logs write one character as several.
package escape

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// An Escape is a character as it is written. Its Size is 0 if there is none.
type Escape struct {
	Value  rune // or Nothing
	Size   int
	isByte bool // a Value above ASCII is a byte of UTF-8, not a character
}

// Nothing is the value of a line break that only wraps a line.
const Nothing = -1

// Append adds the bytes that the escape stands for.
func (e Escape) Append(text []byte) []byte {
	switch {
	case e.Value == Nothing:
		return text
	case e.isByte:
		return append(text, byte(e.Value))
	}
	return utf8.AppendRune(text, e.Value)
}

const (
	controlLetters = "abefnrtv"
	controls       = "\a\b\x1b\f\n\r\t\v"
	// SelfEscaped stand for themselves after a backslash. A dot does not, for the sake of C:\Users\x\.ssh.
	SelfEscaped = `\/"'=|&?:; `
)

// Backslash reads an escape of JSON, C or CEF at the start of text.
func Backslash(text []byte) Escape {
	if len(text) < 2 || text[0] != '\\' {
		return Escape{}
	}
	switch next := text[1]; {
	case next == 'u':
		return unicodeEscape(text)
	case next == 'x':
		return byteAt(text, 2, 2, 16)
	case '0' <= next && next <= '3':
		return byteAt(text, 1, 3, 8)
	case strings.IndexByte(SelfEscaped, next) >= 0:
		return Escape{Value: rune(next), Size: 2}
	case strings.IndexByte(controlLetters, next) >= 0:
		return Escape{Value: rune(controls[strings.IndexByte(controlLetters, next)]), Size: 2}
	}
	return Escape{}
}

// unicodeEscape reads \uXXXX or %uXXXX, or a pair of them.
func unicodeEscape(text []byte) Escape {
	first := number(text, 2, 4, 16)
	if !utf16.IsSurrogate(first.Value) || !bytes.HasPrefix(text[first.Size:], text[:2]) {
		return first
	}
	second := number(text[first.Size:], 2, 4, 16)
	joined := utf16.DecodeRune(first.Value, second.Value)
	if joined == unicode.ReplacementChar {
		return first
	}
	return Escape{Value: joined, Size: first.Size + second.Size}
}

// Percent reads an escape of a URL.
func Percent(text []byte) Escape {
	switch {
	case len(text) < 2 || text[0] != '%':
		return Escape{}
	case text[1] == 'u':
		return unicodeEscape(text)
	}
	return byteAt(text, 1, 2, 16)
}

// Plus reads the space of a form, or of the logs of IIS.
func Plus(text []byte) Escape {
	if len(text) == 0 || text[0] != '+' {
		return Escape{}
	}
	return Escape{Value: ' ', Size: 1}
}

var entities = []struct {
	name  string
	value rune
}{{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}}

// XML reads a reference to a character.
func XML(text []byte) Escape {
	for _, entity := range entities {
		if bytes.HasPrefix(text, []byte(entity.name)) {
			return Escape{Value: entity.value, Size: len(entity.name)}
		}
	}
	const longest = len("&#x0010ffff;")
	end := bytes.IndexByte(text[:min(len(text), longest)], ';')
	if end < len("&#0") || !bytes.HasPrefix(text, []byte("&#")) {
		return Escape{}
	}
	start, base := len("&#"), rune(10)
	if text[start]|0x20 == 'x' {
		start, base = start+1, 16
	}
	reference := number(text, start, end-start, base)
	if reference.Size == 0 || start == end {
		return Escape{}
	}
	reference.Size++
	return reference
}

// QuotedPrintable reads an escape of mail, whose digits are capitals.
func QuotedPrintable(text []byte) Escape {
	switch {
	case len(text) < 2 || text[0] != '=':
		return Escape{}
	case text[1] == '\n':
		return Escape{Value: Nothing, Size: 2}
	case bytes.HasPrefix(text, []byte("=\r\n")):
		return Escape{Value: Nothing, Size: 3}
	case len(text) < 3 || text[1] >= 'a' || text[2] >= 'a':
		return Escape{}
	}
	return byteAt(text, 1, 2, 16)
}

func byteAt(text []byte, start, digits int, base rune) Escape {
	e := number(text, start, digits, base)
	e.isByte = true
	return e
}

// number reads an escape that ends with its digits.
func number(text []byte, start, digits int, base rune) Escape {
	if len(text) < start+digits {
		return Escape{}
	}
	var value rune
	for _, b := range text[start : start+digits] {
		digit := digitValue(b)
		value = value*base + digit
		if digit >= base || value > unicode.MaxRune {
			return Escape{}
		}
	}
	return Escape{Value: value, Size: start + digits}
}

func digitValue(b byte) rune {
	switch lower := b | 0x20; {
	case '0' <= b && b <= '9':
		return rune(b - '0')
	case 'a' <= lower && lower <= 'f':
		return rune(lower-'a') + 10
	}
	return utf8.RuneSelf
}
