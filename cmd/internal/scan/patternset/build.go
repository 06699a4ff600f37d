package patternset

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pinspot/pinspot/internal/feed"
	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/patternfile"
	"github.com/pinspot/pinspot/match"
)

// SourceKind is the form in which patterns are given.
type SourceKind int

// The kinds of source, and what a Source's Value is for each.
const (
	Literal       SourceKind = iota // the pattern itself
	PatternFile                     // the name of a file, or "-"
	IndicatorFile                   // the name of a file, or "-"
	Database                        // the name of a file that Save wrote
)

// Source is one place to take patterns from.
type Source struct {
	Kind  SourceKind
	Value string
}

// Options say how to read sources.
type Options struct {
	Hex        bool // literals and pattern files are in hex
	IgnoreCase bool
	SmartCase  bool // ignore case unless a literal or a pattern file has a capital letter
	Columns    feed.Options
	Warn       func(error) // may be nil
}

// ErrNoPatterns is the error of sources that hold no pattern.
var ErrNoPatterns = errors.New("no patterns")

// Load reads and compiles patterns. Their ids count on from one source to the next. A database by
// itself is opened as it is.
func Load(sources []Source, options Options) (*Set, error) {
	if len(sources) == 1 && sources[0].Kind == Database && !options.IgnoreCase {
		return Open(sources[0].Value)
	}
	if options.Warn == nil {
		options.Warn = func(error) {}
	}
	b := builder{options: options, labelIndex: map[string]uint32{"": 0}, set: Set{labels: []string{""}}}
	for _, source := range sources {
		if err := b.addSource(source); err != nil {
			return nil, err
		}
	}
	return b.compile(sources)
}

// builder first collects one entry for each spelling given, and adds those of other cases last.
type builder struct {
	options    Options
	set        Set
	entries    []match.Pattern
	labelIndex map[string]uint32
	hasCapital bool
	wantsEmpty bool // the empty pattern was asked for, not left in a file
}

func (b *builder) addSource(source Source) error {
	first := len(b.entries)
	var err error
	switch source.Kind {
	case Literal:
		err = b.addLiteral(source.Value)
	case PatternFile:
		err = b.addPatternFile(source.Value)
	case IndicatorFile:
		err = b.addIndicatorFile(source.Value)
	case Database:
		err = b.addDatabase(source.Value)
	}
	for i := first; i < len(b.entries) && err == nil; i++ {
		if text := b.entries[i].Bytes; len(text) > match.MaxPatternLen {
			err = fmt.Errorf("%.80s: pattern %d, %.20q..., has %d bytes, and the limit is %d",
				source.Value, i-first+1, text, len(text), match.MaxPatternLen)
		}
	}
	return err
}

func (b *builder) addLiteral(literal string) error {
	text := []byte(literal)
	if b.options.Hex {
		var err error
		if text, err = patternfile.DecodeHex(text); err != nil {
			return fmt.Errorf("pattern %.40q: %w", literal, err)
		}
	} else if strings.Contains(literal, "\n") {
		return fmt.Errorf("pattern %.40q holds a line feed: give each pattern its own -e, or use --hex to match across lines", literal)
	}
	if len(text) == 0 {
		b.set.HasEmpty, b.wantsEmpty = true, true
		return nil
	}
	b.addPlain(text)
	return nil
}

func (b *builder) addPatternFile(name string) error {
	file, err := patternfile.Read(name, b.options.Hex)
	if err != nil {
		return err
	}
	if file.EmptyLine > 0 && len(file.Patterns) > 0 {
		b.set.HasEmpty = true
		b.options.Warn(fmt.Errorf("%s: line %d is empty, and an empty pattern matches every line", name, file.EmptyLine))
	}
	if file.PaddedLine > 0 {
		b.options.Warn(fmt.Errorf("%s: line %d ends in white space, which is part of its pattern", name, file.PaddedLine))
	}
	b.reserve(len(file.Patterns))
	for _, text := range file.Patterns {
		b.addPlain(text)
	}
	return nil
}

func (b *builder) addPlain(text []byte) {
	b.set.Binary = b.options.Hex || b.set.Binary
	b.set.MultiLine = b.set.MultiLine || b.options.Hex && bytes.IndexByte(text, '\n') >= 0
	b.hasCapital = b.hasCapital || b.options.SmartCase && bytes.ContainsFunc(text, unicode.IsUpper)
	b.addPattern("")
	if b.options.Hex {
		b.addEntry(match.Pattern{Bytes: text}, rawBytes)
	} else {
		b.addEntry(match.Pattern{Bytes: text}, 0)
	}
}

func (b *builder) addIndicatorFile(name string) error {
	warnings, err := feed.Read(name, b.options.Columns, b.addIndicator)
	for _, warning := range warnings {
		b.options.Warn(warning)
	}
	return err
}

func (b *builder) addIndicator(indicator feed.Entry) {
	r := rule(indicator.Kind)
	switch indicator.Kind {
	case ioc.URL:
		r |= exactPath
	case ioc.Other:
		b.set.MultiLine = b.set.MultiLine || bytes.IndexByte(indicator.Value, '\n') >= 0
	}
	b.addPattern(indicator.Label)
	b.addEntry(match.Pattern{Bytes: indicator.Value, IgnoreCase: indicator.Kind.IgnoresCase()}, r)
	if indicator.Alias != nil {
		b.addEntry(match.Pattern{Bytes: indicator.Alias, IgnoreCase: true}, r)
	}
}

func (b *builder) addDatabase(name string) error {
	saved, err := Open(name)
	if err != nil {
		return err
	}
	b.set.HasEmpty = b.set.HasEmpty || saved.HasEmpty
	b.set.MultiLine = b.set.MultiLine || saved.MultiLine
	b.set.Binary = b.set.Binary || saved.Binary
	b.reserve(len(saved.rules))
	for entry, r := range saved.rules {
		if entry == 0 || saved.ID(entry) != saved.ID(entry-1) {
			b.addPattern(saved.Label(saved.ID(entry)))
		} else if bytes.Equal(saved.entryText(entry), saved.entryText(entry-1)) {
			continue // another spelling of the same end, which compile makes anew
		}
		b.addEntry(match.Pattern{Bytes: saved.entryText(entry), IgnoreCase: saved.matcher.Pattern(entry).IgnoreCase}, r&^tailOnly)
	}
	return nil
}

func (b *builder) reserve(patterns int) {
	patterns = min(patterns, match.MaxPatterns)
	b.entries = slices.Grow(b.entries, patterns)
	b.set.rules = slices.Grow(b.set.rules, patterns)
	b.set.ids = slices.Grow(b.set.ids, patterns)
	b.set.labelOf = slices.Grow(b.set.labelOf, patterns)
}

// addPattern opens a pattern, to which the next entries belong.
func (b *builder) addPattern(label string) {
	var index uint32
	if label != "" {
		if index = b.labelIndex[label]; index == 0 {
			label = strings.Clone(label) // it may be part of a long row
			index = uint32(len(b.set.labels))
			b.labelIndex[label], b.set.labels = index, append(b.set.labels, label)
		}
	}
	b.set.labelOf = append(b.set.labelOf, index)
	b.set.count++
}

func (b *builder) addEntry(entry match.Pattern, r rule) {
	b.entries = append(b.entries, entry)
	b.set.rules = append(b.set.rules, r)
	b.set.ids = append(b.set.ids, uint32(b.set.count-1))
}

func (b *builder) compile(sources []Source) (*Set, error) {
	if len(b.entries) == 0 && !b.wantsEmpty {
		if len(sources) == 1 {
			return nil, fmt.Errorf("%s: %w", sources[0].Value, ErrNoPatterns)
		}
		return nil, ErrNoPatterns
	}
	if b.options.IgnoreCase || b.options.SmartCase && !b.hasCapital {
		for i := range b.entries {
			b.entries[i].IgnoreCase = true
			b.set.rules[i] &^= exactPath
		}
	}
	b.spellOtherCases()
	set := b.set
	if len(set.ids) == set.count {
		set.ids = nil
	}
	if len(set.labels) == 1 {
		set.labelOf = nil
	}
	var err error
	if len(b.entries) > 0 {
		set.matcher, err = match.Compile(b.entries)
	}
	if err != nil {
		return nil, err
	}
	return &set, nil
}

// spellOtherCases replaces each entry that the matcher cannot fold by the spellings of its end.
func (b *builder) spellOtherCases() {
	entries, rules, ids := b.entries, b.set.rules, b.set.ids
	needsSpellings := func(i int) bool {
		return entries[i].IgnoreCase && rules[i]&rawBytes == 0 && hasCaseBeyondASCII(entries[i].Bytes)
	}
	first := 0
	for first < len(entries) && !needsSpellings(first) {
		first++
	}
	b.entries, b.set.rules, b.set.ids = entries[:first:first], rules[:first:first], ids[:first:first]
	b.set.whole = map[int][]byte{}
	for i := first; i < len(entries); i++ {
		spellings, r := [][]byte{entries[i].Bytes}, rules[i]
		if needsSpellings(i) {
			spellings, r = tailSpellings(entries[i].Bytes), r|tailOnly
		}
		for _, spelling := range spellings {
			if r&tailOnly != 0 {
				b.set.whole[len(b.entries)] = entries[i].Bytes
			}
			b.entries = append(b.entries, match.Pattern{Bytes: spelling, IgnoreCase: entries[i].IgnoreCase})
			b.set.rules, b.set.ids = append(b.set.rules, r), append(b.set.ids, ids[i])
		}
	}
}
