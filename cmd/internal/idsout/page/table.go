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
	if t.refs == nil {
		t.refs = map[string]ref{}
	}
	if text != "" && t.refs[text] == 0 {
		text = strings.Clone(text) // it may be a small part of a large one
		t.strings = append(t.strings, text)
		t.refs[text] = ref(len(t.strings))
		t.size += len(text)
	}
	return t.refs[text]
}

func (t *table) all() []string { return append([]string{""}, t.strings...) }

// text adds one to the page, without the codes that would hide or reorder what it shows.
func (p *Page) text(text string) ref { return p.texts.add(safetext.String(clip(text, maxValue))) }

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
