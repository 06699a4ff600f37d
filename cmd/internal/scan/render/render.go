// Package render turns the hits of a scan into output: ripgrep's lines, counts and file names, or
// a JSON record for every match, or a summary for each pattern.
//
// Hits arrive in order of their ends and overlap. For lines they pass through three stages:
// leftmost picks those that ripgrep would report, splitter gathers them into lines, and
// linePrinter prints those with their context.
package render

import (
	"io"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
)

// Mode is the kind of output.
type Mode int

// The modes, and the flags that choose them.
const (
	Lines             Mode = iota
	JSON                   // --json
	Count                  // -c
	CountMatches           // --count-matches
	FilesWithMatches       // -l
	FilesWithoutMatch      // --files-without-match
	Quiet                  // -q
)

// Format describes the output. Its fields mean what ripgrep's flags of the same names do.
type Format struct {
	Mode          Mode
	Boundary      scan.Boundary
	Raw           bool // as in scan.Options
	Invert        bool
	OnlyMatching  bool
	MaxCount      int64 // 0 is no limit
	Before, After int

	WithFilename, Heading, Null    bool
	WithMemberName                 bool // WithFilename, for the members of archives
	LineNumber, Column, ByteOffset bool
	IncludeZero                    bool
	Color                          bool
	Terminal                       bool // control codes are spelled out, and lines get their labels

	Summary *Summary // if not nil, takes the hits in place of the output
	Doubts  *Doubts  // may be nil
}

// ScanOptions returns the options under which a scan gives this format all it needs and no more.
func (f Format) ScanOptions(set *patternset.Set) scan.Options {
	if f.Summary != nil {
		return scan.Options{Boundary: f.Boundary, Raw: f.Raw}
	}
	options := scan.Options{
		Boundary:    f.Boundary,
		Raw:         f.Raw,
		LineNumbers: f.Mode == JSON || f.Mode == Lines && f.LineNumber && !f.Invert && !f.hasContext(),
		Wanted:      f.wanted(set),
	}
	if f.Mode == JSON {
		options.Context = quoteContext
	}
	return options
}

func (f Format) wanted(set *patternset.Set) scan.Wanted {
	switch {
	case f.Mode == JSON || f.showsNotes(set):
		return scan.EveryHit
	case f.needsOneLine() && !f.Invert:
		return scan.FirstOfInput
	case f.needsEveryMatch(set):
		return scan.Leftmost
	}
	return scan.FirstOfLine
}

// Separator returns what goes between the outputs of two files.
func (f Format) Separator() string {
	switch {
	case f.hasHeading():
		return "\n"
	case f.hasContext():
		return contextSeparator
	}
	return ""
}

// NewPrinter returns a printer for the hits of set.
func (f Format) NewPrinter(set *patternset.Set) scan.Printer {
	if f.Summary != nil {
		return &summaryPrinter{summary: f.Summary}
	}
	if f.Mode == JSON {
		return &jsonPrinter{set: set, maxLines: f.MaxCount, dropsMark: scan.DropsMark(set, f.Raw), hasIndicators: set.HasIndicators()}
	}
	return newLinePrinter(f.normal(), set)
}

// normal settles what is counted.
func (f Format) normal() Format {
	if f.Mode == Count && f.OnlyMatching {
		f.Mode = CountMatches
	}
	if f.Invert && f.Mode == CountMatches {
		f.Mode = Count
	}
	return f
}

// listsMatches reports whether matches, and not lines, are what is printed or counted.
func (f Format) listsMatches() bool {
	return f.Mode == CountMatches || f.Mode == Lines && f.OnlyMatching && !f.Invert
}

func (f Format) showsNotes(set *patternset.Set) bool {
	return f.Mode == Lines && f.Terminal && set.HasIndicators()
}

func (f Format) hasContext() bool { return f.Mode == Lines && (f.Before > 0 || f.After > 0) }
func (f Format) hasHeading() bool { return f.Mode == Lines && f.Heading }

func (f Format) needsEveryMatch(set *patternset.Set) bool {
	return f.Mode == CountMatches || f.OnlyMatching || set.MultiLine ||
		f.Mode == Lines && (f.Color || f.Column) || f.showsNotes(set)
}

func (f Format) needsOneLine() bool {
	return f.Mode == FilesWithMatches || f.Mode == FilesWithoutMatch || f.Mode == Quiet
}

const flushSize = 64 << 10

// buffer gathers output. Printers flush it after each window, so nothing waits on a slow input.
type buffer struct {
	out  io.Writer
	text []byte
	err  error
}

// flush reports whether output still works.
func (b *buffer) flush() bool {
	if len(b.text) > 0 && b.err == nil {
		_, b.err = b.out.Write(b.text)
	}
	b.text = b.text[:0]
	return b.err == nil
}

func (b *buffer) flushIfFull() bool { return len(b.text) < flushSize || b.flush() }
