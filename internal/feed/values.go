package feed

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/internal/ioc"
)

// words is a set of words in lower case.
type words map[string]bool

func wordsOf(list string) words {
	set := words{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// lazily compiles a pattern when it is first used, so that commands without a feed do not start later for it.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func hasPrefix(text []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
	})
}

func isComment(line []byte) bool {
	return len(line) > 0 && (line[0] == '#' || line[0] == ';' || bytes.HasPrefix(line, []byte("//")))
}

// cutWord splits a line at its first run of spaces or tabs.
func cutWord(line []byte) (first, rest []byte) {
	for i, b := range line {
		if b == ' ' || b == '\t' {
			return line[:i], bytes.TrimSpace(line[i:])
		}
	}
	return line, nil
}

func isFieldBreak(r rune) bool { return r == ' ' || r == '\n' || r == '\r' || isCellBreak(r) }

func fieldsOf(line []byte) [][]byte { return bytes.FieldsFunc(line, isFieldBreak) }

func isIndicator[T string | []byte](cell T) bool { return ioc.KindOf(cell) != ioc.Other }

// fileExtensions are those that a feed's file names have, and that are not also a top-level domain.
var fileExtensions = wordsOf(`exe dll sys scr cpl ocx msi bat cmd ps1 psm1 vbs vbe js jse wsf hta lnk jar apk elf bin
	dylib dat tmp log txt ini cfg conf json xml htm html php asp aspx jsp doc docx docm xls xlsx xlsm xlsb ppt pptx
	rtf pdf rar 7z gz tar iso img dmg png jpg jpeg gif csv db plist`)

// isFileName recognises the likes of cmd.exe, which has the shape of a domain.
func isFileName(value []byte) bool {
	return fileExtensions[extension(string(value))] && ioc.KindOf(value) == ioc.Domain
}

// isSure reports whether a value is an indicator by its shape alone.
func isSure(value []byte) bool { return isIndicator(value) && !isFileName(value) }

// isNumber recognises ports, counts, scores and dates. A longer run of digits may be a phone's number.
func isNumber(value string) bool {
	const maxDigits = 6
	if strings.Trim(value, "0123456789") == "" {
		return value != "" && len(value) <= maxDigits
	}
	const maxSize = len("2006-01-02T15:04:05.000000+07:00")
	isNumeric := strings.Trim(strings.TrimSuffix(value, "UTC"), "0123456789.,:/-+%TZ ") == ""
	return isNumeric && len(value) <= maxSize && value[0]-'0' <= 9 && !isIndicator(value)
}

// placeholders stand in a table for a missing value. As patterns they would match all over.
var placeholders = wordsOf(`- -- – — ? n/a na #n/a nan none null unknown`)

func isPlaceholder(cell string) bool {
	cell = strings.TrimSpace(cell)
	return len(cell) <= len("unknown") && (cell == "" || placeholders[strings.ToLower(cell)])
}

// isRuler recognises the lines that are drawn under headings.
func isRuler(text []byte) bool {
	const minSize = 3
	return len(text) >= minSize && len(bytes.Trim(text, "-=_*~:+| ")) == 0
}
