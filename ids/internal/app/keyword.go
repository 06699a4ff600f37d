package app

import (
	"errors"
	"strings"
)

// A Keyword is an option with a value that a protocol adds to the rule language, beyond the names of its
// buffers and numbers.
type Keyword struct {
	Name  string
	Parse func(r Rule, value string) error

	// Bare says that it may come without a value.
	Bare bool

	// Classic says that Snort 3 lacks the keyword, so that a rule with it is not in that dialect.
	Classic bool
}

// A Rule is one that is being parsed, as a Keyword sees it. Each method adds a test of a buffer.
type Rule interface {
	// Content takes the value of a content keyword. That keyword's modifiers may follow.
	Content(b *Buffer, value string) error

	// Regex takes the value of a pcre keyword.
	Regex(b *Buffer, value string) error

	// Size compares the buffer's size with integers of so many bits, as in "1<>9".
	Size(b *Buffer, comparison string, bits int) error

	// Compare takes what the number's own keyword would: a comparison, or one of its names. After a comma may come
	// which of several values is meant: any, all, or an index from 0 or from -1.
	Compare(n *Number, comparison string) error

	// Where asks that a value of the buffer pass a test, which must be quick and keep no state.
	Where(b *Buffer, test func(value []byte) bool) error

	// OneOf asks that a number lie in one of the ranges or, if negated, in none.
	OneOf(n *Number, ranges []Range, negated bool) error
}

// A Range is the numbers from Low to High, with both.
type Range struct{ Low, High uint64 }

// ContentIn returns the keyword that stands for a content in a buffer.
func ContentIn(name string, b *Buffer) Keyword {
	return Keyword{Name: name, Classic: true, Parse: func(r Rule, value string) error { return r.Content(b, value) }}
}

// Alternatives splits a keyword's list at its commas. A ! negates the list, and must stand before each item.
func Alternatives(value string) (items []string, negated bool, err error) {
	for item := range strings.SplitSeq(strings.Trim(value, `"`), ",") {
		item, hasNegation := strings.CutPrefix(strings.TrimSpace(item), "!")
		if len(items) > 0 && hasNegation != negated {
			return nil, false, errors.New("all of the list must be negated, or none of it")
		}
		negated = hasNegation
		items = append(items, strings.TrimSpace(item))
	}
	return items, negated, nil
}
