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
	AllowFile                       // like IndicatorFile, for indicators that must not hit
)

// IsList reports whether a source of this kind is a file that a user wrote, or "-".
func (k SourceKind) IsList() bool { return k == PatternFile || k == IndicatorFile || k == AllowFile }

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
	l := newList(options)
	for _, source := range sources {
		if err := l.addSource(source); err != nil {
			return nil, err
		}
	}
	switch {
	case len(l.texts) > 0 || l.wantsEmpty:
		return l.compile()
	case len(sources) == 1:
		return nil, fmt.Errorf("%s: %w", sources[0].Value, ErrNoPatterns)
	}
	return nil, ErrNoPatterns
}

// A list is the patterns as their sources give them, by id.
type list struct {
	options    Options
	set        *Set // has what needs no compiling
	texts      [][]byte
	allowed    allowList
	labelIndex map[string]uint32
	hasCapital bool
	wantsEmpty bool // the empty pattern was asked for, not left in a file
}

func newList(options Options) *list {
	if options.Warn == nil {
		options.Warn = func(error) {}
	}
	return &list{options: options, set: &Set{labels: []string{""}}, labelIndex: map[string]uint32{"": 0}}
}

func (l *list) addSource(source Source) error {
	first := len(l.texts)
	var err error
	switch source.Kind {
	case Literal:
		err = l.addLiteral(source.Value)
	case PatternFile:
		err = l.addPatternFile(source.Value)
	case IndicatorFile:
		options := l.options.Columns
		options.Expect = l.reserve
		err = l.readFeed(source.Value, options, l.addIndicator)
	case AllowFile:
		err = l.readFeed(source.Value, feed.Options{IsAllowList: true}, func(entry feed.Entry) { l.allowed.add(entry.Indicator) })
	case Database:
		err = l.addDatabase(source.Value)
	}
	if err != nil {
		return err
	}
	for i, text := range l.texts[first:] {
		if len(text) > match.MaxPatternLen {
			return fmt.Errorf("%.80s: pattern %d, %.20q..., has %d bytes, and the limit is %d",
				source.Value, i+1, text, len(text), match.MaxPatternLen)
		}
	}
	return nil
}

func (l *list) addLiteral(literal string) error {
	text := []byte(literal)
	if l.options.Hex {
		var err error
		text, err = patternfile.DecodeHex(text)
		if err != nil {
			return fmt.Errorf("pattern %.40q: %w", literal, err)
		}
	} else if strings.Contains(literal, "\n") {
		return fmt.Errorf("pattern %.40q holds a line feed: give each pattern its own -e, or use --hex to match across lines", literal)
	}
	if len(text) == 0 {
		l.set.HasEmpty, l.wantsEmpty = true, true
		return nil
	}
	l.addPlain(text)
	return nil
}

func (l *list) addPatternFile(name string) error {
	file, err := patternfile.Read(name, l.options.Hex)
	if err != nil {
		return err
	}
	if file.EmptyLine > 0 && len(file.Patterns) > 0 {
		l.set.HasEmpty = true
		l.options.Warn(fmt.Errorf("%s: line %d is empty, and an empty pattern matches every line", name, file.EmptyLine))
	}
	if file.PaddedLine > 0 {
		l.options.Warn(fmt.Errorf("%s: line %d ends in white space, which is part of its pattern", name, file.PaddedLine))
	}
	l.reserve(len(file.Patterns))
	for _, text := range file.Patterns {
		l.addPlain(text)
	}
	return nil
}

func (l *list) addPlain(text []byte) {
	l.set.Binary = l.options.Hex || l.set.Binary
	l.set.MultiLine = l.set.MultiLine || l.options.Hex && bytes.IndexByte(text, '\n') >= 0
	l.hasCapital = l.hasCapital || l.options.SmartCase && bytes.ContainsFunc(text, unicode.IsUpper)
	var r rule
	if l.options.Hex {
		r = rawBytes
	}
	l.add(text, r, "", "")
}

func (l *list) readFeed(name string, options feed.Options, add func(feed.Entry)) error {
	warnings, err := feed.Read(name, options, add)
	for _, warning := range warnings {
		l.options.Warn(warning)
	}
	return err
}

func (l *list) addIndicator(entry feed.Entry) {
	l.set.MultiLine = l.set.MultiLine || entry.Kind == ioc.Other && bytes.IndexByte(entry.Value, '\n') >= 0
	l.add(entry.Value, rule(entry.Kind)|isIndicator, entry.Label, entry.Feed)
}

func (l *list) addDatabase(name string) error {
	saved, err := Open(name)
	if err != nil {
		return err
	}
	l.addSet(saved)
	return nil
}

func (l *list) addSet(saved *Set) {
	l.set.HasEmpty = l.set.HasEmpty || saved.HasEmpty
	l.set.MultiLine = l.set.MultiLine || saved.MultiLine
	l.set.Binary = l.set.Binary || saved.Binary
	l.allowed.addExceptions(saved.allowed)
	l.reserve(saved.Len())
	for id, r := range saved.rules {
		l.add(saved.Text(id), r, saved.Label(id), saved.Feed(id))
	}
}

func (l *list) reserve(patterns int) {
	patterns = min(patterns, match.MaxPatterns)
	l.texts = slices.Grow(l.texts, patterns)
	l.set.rules = slices.Grow(l.set.rules, patterns)
	l.set.labelOf = slices.Grow(l.set.labelOf, patterns)
}

func (l *list) add(text []byte, r rule, label, feedName string) {
	s := l.set
	var lastFeed string
	if len(s.feeds) > 0 {
		lastFeed = s.feeds[len(s.feeds)-1].name
	}
	if feedName != lastFeed {
		s.feeds = append(s.feeds, feedStart{len(l.texts), strings.Clone(feedName)})
	}
	l.texts = append(l.texts, text)
	s.rules = append(s.rules, r)
	s.labelOf = append(s.labelOf, l.indexOfLabel(label))
}

func (l *list) indexOfLabel(label string) uint32 {
	if label == "" {
		return 0
	}
	index, isKnown := l.labelIndex[label]
	if !isKnown {
		label = strings.Clone(label) // it may be part of a long row
		index = uint32(len(l.set.labels))
		l.labelIndex[label] = index
		l.set.labels = append(l.set.labels, label)
	}
	return index
}
