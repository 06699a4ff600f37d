// Package feed reads indicators of compromise as they are published.
//
// A list has one indicator a line, or is a table with commas, semicolons or tabs. Reading takes
// three steps: the opening rows give the layout, the layout gives cells, and each cell is refanged
// and classified. A layout that could be read in two ways is an error, never a guess.
package feed

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/internal/ioc"
	"github.com/pinspot/pinspot/internal/patternfile"
)

// Entry is one indicator of a feed. Its Value is the caller's to keep, and its strings are not.
type Entry struct {
	ioc.Indicator
	Label string
	Feed  string // the file that lists it
}

// Read calls add for each indicator of the named feed, in order, or of standard input for "-". The
// warnings name entries that will not match as their author meant.
func Read(name string, options Options, add func(Entry)) (warnings []error, err error) {
	text, err := patternfile.ReadText(name)
	if err != nil {
		return nil, err
	}
	warnings, err = parse(text, options, func(entry Entry) {
		entry.Feed = name
		add(entry)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for i, warning := range warnings {
		warnings[i] = fmt.Errorf("%s: %w", name, warning)
	}
	return warnings, nil
}

// Options name the columns of a table, by header or by number from 1. Empty ones are found from
// the header.
type Options struct {
	ValueColumn string
	LabelColumn string
}

// parse rewrites text, whose memory the indicators share.
func parse(text []byte, options Options, add func(Entry)) (warnings []error, err error) {
	if bytes.HasPrefix(text, []byte("PK\x03\x04")) || bytes.IndexByte(text, 0) >= 0 {
		return nil, errNotText
	}
	layout, err := findLayout(text, options)
	if err != nil {
		return nil, err
	}
	p := parser{add: add}
	if layout.unknownHeader {
		p.note(isHeaderGuess, layout.linesBefore, []byte(strings.Join(layout.header, string(layout.separator))))
	}
	if layout.separator == 0 {
		p.readList(text, layout)
	} else {
		err = p.readTable(text, layout)
	}
	return p.warnings(), err
}

type parser struct {
	add    func(Entry)
	doubts [len(doubtTexts)]tally
}

// tally counts the lines with one kind of doubt, so that a long list gets a short warning.
type tally struct {
	count, firstLine int
	example          string
}

func (p *parser) note(d doubt, line int, text []byte) {
	t := &p.doubts[d]
	if t.count++; t.count == 1 {
		t.firstLine, t.example = line, fmt.Sprintf("%.60q", text)
	}
}

func (p *parser) warnings() (warnings []error) {
	for d, t := range p.doubts {
		if t.count == 0 {
			continue
		}
		warning := fmt.Errorf("line %d: %s %s", t.firstLine, t.example, doubtTexts[d])
		if t.count > 1 {
			warning = fmt.Errorf("%w (and %d more like it)", warning, t.count-1)
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

// addCell reports whether the cell held an indicator.
func (p *parser) addCell(cell []byte, label string, line int) bool {
	indicator := ioc.Parse(cell)
	if len(indicator.Value) == 0 {
		return false
	}
	if d, doubtful := doubtAbout(indicator); doubtful {
		p.note(d, line, indicator.Value)
	}
	p.add(Entry{Indicator: indicator, Label: label})
	return true
}

func (p *parser) readList(text []byte, l layout) {
	number := l.linesBefore
	for line := range bytes.Lines(text[l.start:]) {
		number++
		if entry := listEntry(line); len(entry) > 0 {
			p.addCell(entry, "", number)
		}
	}
}
