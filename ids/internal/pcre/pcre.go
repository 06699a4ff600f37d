// Package pcre runs the Perl-style regular expressions of rules on bytes.
//
// The engine, regexp2, works on Unicode text in .NET's syntax. So a pattern is translated first, and
// bytes from 0x80 up become private-use characters, which have no case and belong to no class.
package pcre

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/dlclark/regexp2/v2"
	"github.com/dlclark/regexp2/v2/syntax"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// Flags are the letters after a pattern that change what it matches.
type Flags struct {
	IgnoreCase, DotAll, Multiline, Extended bool // i, s, m, x
	Anchored, DollarAtEnd, Ungreedy         bool // A, E, G
}

// A Regex is safe for concurrent use.
type Regex struct {
	Anchored bool // what it matches may depend on where the subject starts
	compiled func() (*regexp2.Regexp, error)
}

// Compile checks a pattern. Most never meet their literal, so the code is made at the first use.
func Compile(pattern string, flags Flags) (*Regex, error) {
	translated, plain, err := translate(pattern, flags)
	if err == nil && !plain {
		_, err = syntax.Parse(translated, syntax.ParseOptions{MaintainCaptureOrder: true})
	}
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		fault.Expr = pattern
	}
	if err != nil {
		return nil, err
	}
	anchored := strings.Count(translated, "^") > strings.Count(translated, "[^") || strings.Contains(translated, `\A`) || strings.Contains(translated, `\G`)
	return &Regex{anchored, sync.OnceValues(func() (*regexp2.Regexp, error) {
		re, err := regexp2.Compile(translated, regexp2.OptionMaintainCaptureOrder(), regexp2.OptionMaxBacktrackingStackSize(limit.MaxRegexStack))
		if err == nil {
			re.MatchTimeout = limit.MaxRegexTime
		}
		return re, err
	})}, nil
}

// A Subject is bytes in the form that the engine reads.
type Subject []rune

const highBytes = 0xe000

var characters = func() (table [256]rune) {
	for b := range table {
		if table[b] = rune(b); b >= 0x80 {
			table[b] += highBytes
		}
	}
	return table
}()

// Load replaces the subject's content with data.
func (s *Subject) Load(data []byte) {
	text := slices.Grow((*s)[:0], len(data))[:len(data)]
	for i, b := range data {
		text[i] = characters[b]
	}
	*s = text
}

// Find returns the first match that starts at from or later; start is negative if there is none.
// An error means that the search hit its bound.
func (re *Regex) Find(subject Subject, from int) (start, end int, err error) {
	engine, err := re.compiled()
	if start = -1; err != nil || from > len(subject) {
		return start, 0, err
	}
	err = engine.FindRunesMatches(subject, from, func(m regexp2.MatchView) bool {
		at, length, _ := m.GroupRange(0)
		start, end = at, at+length
		return false
	})
	return start, end, err
}
