package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/internal/feed"
)

// PatternFlags are the flags that say what to search for, which scan, compile and a hunt share.
type PatternFlags struct {
	sources    []patternset.Source // in the order given, which is that of the ids
	hex        bool
	letterCase letterCase
	columns    feed.Options
}

type letterCase int

const (
	caseSensitive letterCase = iota
	caseIgnored
	caseSmart
)

// Register adds the flags.
func (p *PatternFlags) Register(flags *pflag.FlagSet) {
	source := func(kind patternset.SourceKind) func(string) error {
		return func(value string) error {
			p.sources = append(p.sources, patternset.Source{Kind: kind, Value: value})
			return nil
		}
	}
	flags.FuncP("regexp", "e", "search for this literal `PATTERN`", source(patternset.Literal))
	flags.FuncP("file", "f", "search for each line of `FILE` (- is standard input)", source(patternset.PatternFile))
	flags.Func("ioc", "search for the indicators in `FILE`, a feed or a directory of feeds", source(patternset.IndicatorFile))
	flags.Func("ignore-ioc", "let no indicator hit that `FILE` lists", source(patternset.AllowFile))
	flags.Func("db", "search for the patterns that 'pinspot compile' saved in `FILE`", source(patternset.Database))
	flags.BoolVar(&p.hex, "hex", false, "the patterns of -e and -f are in hex")
	flags.StringVar(&p.columns.ValueColumn, "ioc-column", "", "the header or number of the `COLUMN` with the indicators")
	flags.StringVar(&p.columns.LabelColumn, "label-column", "", "the header or number of the `COLUMN` with their labels")
	choice(flags, &p.letterCase, caseIgnored, "ignore-case", "i", "ignore letter case")
	choice(flags, &p.letterCase, caseSensitive, "case-sensitive", "s", "respect letter case (the default)")
	choice(flags, &p.letterCase, caseSmart, "smart-case", "S", "ignore letter case if no pattern has a capital")
}

// Load reads and compiles the patterns.
func (p *PatternFlags) Load(warn func(error)) (*patternset.Set, error) {
	if !slices.ContainsFunc(p.sources, func(s patternset.Source) bool { return s.Kind != patternset.AllowFile }) {
		return nil, errors.New("no patterns: give them with -e, -f, --ioc or --db")
	}
	return patternset.Load(p.sources, patternset.Options{
		Hex:        p.hex,
		IgnoreCase: p.letterCase == caseIgnored,
		SmartCase:  p.letterCase == caseSmart,
		Columns:    p.columns,
		Warn:       warn,
	})
}

func (p *PatternFlags) readsStdin() bool {
	return slices.ContainsFunc(p.sources, func(s patternset.Source) bool {
		return s.Value == "-" && s.Kind.IsList()
	})
}

// RegisterBoundary adds -w and -x.
func RegisterBoundary(flags *pflag.FlagSet, boundary *scan.Boundary) {
	choice(flags, boundary, scan.Word, "word-regexp", "w", "match only whole words")
	choice(flags, boundary, scan.Line, "line-regexp", "x", "match only whole lines")
}

// warnTo returns a function that prints warnings.
func warnTo(w io.Writer) func(error) {
	return func(err error) { printError(w, fmt.Errorf("warning: %w", err)) }
}

// choice adds a switch that stores value in target. Of several with one target the last given
// wins, so that a command can override an alias.
func choice[T any](flags *pflag.FlagSet, target *T, value T, name, shorthand, usage string) {
	flags.BoolFuncP(name, shorthand, usage, func(text string) error {
		on, err := strconv.ParseBool(text)
		if on {
			*target = value
		}
		return err
	})
}
