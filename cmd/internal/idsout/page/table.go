package page

import (
	"strings"
	"unicode/utf8"

	"github.com/pinspot/pinspot/internal/safetext"
)

// A ref is the place of a string in a table. That of "" is 0.
type ref int32

// A table holds each string once, which keeps a page small and lets a search look at each only once.
type table struct {
	strings []string
	refs    map[string]ref
	size    int
}

func (t *table) add(text string) ref {
	known, isKnown := t.refs[text]
	if isKnown || text == "" {
		return known
	}
	if t.refs == nil {
		t.refs = map[string]ref{}
	}
	text = strings.Clone(text) // it may be a small part of a large one
	t.strings = append(t.strings, text)
	t.refs[text] = ref(len(t.strings))
	t.size += len(text)
	return ref(len(t.strings))
}

func (t *table) all() []string { return append([]string{""}, t.strings...) }

// text adds one to the page, without the codes that would hide or reorder what it shows.
func (p *Page) text(text string) ref {
	if known, isKnown := p.texts.refs[text]; isKnown {
		return known
	}
	return p.texts.add(safetext.String(clip(text, maxValue)))
}

// clip marks where it cuts.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	for most > 0 && !utf8.RuneStart(text[most]) {
		most--
	}
	return text[:most] + "… (" + count(len(text)-most, "more byte") + ")"
}
