package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/patternset"
	"github.com/pinspot/pinspot/cmd/internal/scan/render"
	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/input"
)

type scanFlags struct {
	patterns PatternFlags
	globs    input.Globs
	format   render.Format
	backend  backend.Kind
	color    term.Color

	threads, maxDepth, maxCount, context, before, after   uint
	lineNumber, withFilename, heading                     setting
	follow, quiet, deep, crlf, summary, stats, noMessages bool

	given func(name string) bool
}

// setting is a pair of opposite switches whose default depends on the circumstances.
type setting int

const (
	settingOn setting = iota + 1
	settingOff
)

func (s setting) or(byDefault bool) bool { return s == settingOn || s != settingOff && byDefault }

func (f *scanFlags) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	f.given = flags.Changed
	f.patterns.Register(flags)
	RegisterBoundary(flags, &f.format.Boundary)
	flags.BoolVar(&f.crlf, "crlf", false, "with -x, a line may end in CRLF")
	flags.BoolVarP(&f.format.Invert, "invert-match", "v", false, "select the lines that do not match")
	flags.UintVarP(&f.maxCount, "max-count", "m", 0, "stop each file after `N` lines")
	f.registerInput(flags)
	f.registerOutput(flags)
	flags.UintVarP(&f.threads, "threads", "j", 0, "use `N` threads (default: one a core)")
	flags.Var(&f.backend, "backend", "where to match: auto, cpu or gpu")

	// These ask ripgrep for what scan always does.
	for name, shorthand := range map[string]string{
		"fixed-strings": "F", "search-zip": "z", "text": "a", "unrestricted": "u", "hidden": ".",
		"no-ignore": "", "binary": "", "no-config": "", "line-buffered": "",
	} {
		flags.BoolP(name, shorthand, false, "")
		flags.Lookup(name).Hidden = true
	}
}

func (f *scanFlags) registerInput(flags *pflag.FlagSet) {
	flags.FuncP("glob", "g", "scan only files that match `GLOB`, or with ! those that do not",
		func(glob string) error { return f.globs.Add(glob, false) })
	flags.Func("iglob", "like --glob, ignoring the case of `GLOB`",
		func(glob string) error { return f.globs.Add(glob, true) })
	flags.BoolVarP(&f.follow, "follow", "L", false, "follow symbolic links in directories")
	flags.UintVarP(&f.maxDepth, "max-depth", "d", 0, "descend at most `N` directories")
	flags.BoolVar(&f.deep, "deep", false, "open archives, compare the hashes and names of files, and read base64")
	flags.BoolVar(&f.format.Raw, "raw", false, "neither decompress files nor convert them from UTF-16")
}

func (f *scanFlags) walkOptions() input.Options {
	options := input.Options{Globs: &f.globs, CommandLine: true}
	if f.follow {
		options.Links = input.AllLinks
	}
	if f.given("max-depth") {
		options.Levels = asInt(f.maxDepth) + 1
	}
	return options
}

func (f *scanFlags) registerOutput(flags *pflag.FlagSet) {
	mode := &f.format.Mode
	choice(flags, mode, render.JSON, "json", "", "write a JSON line for every match, overlapping ones too")
	flags.BoolVar(&f.summary, "summary", false, "print a line for each pattern that hit, with its count and files")
	choice(flags, mode, render.Count, "count", "c", "count the matching lines of each file")
	choice(flags, mode, render.CountMatches, "count-matches", "", "count the matches of each file")
	choice(flags, mode, render.FilesWithMatches, "files-with-matches", "l", "name the files that match")
	choice(flags, mode, render.FilesWithoutMatch, "files-without-match", "", "name the files that do not")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print nothing, and stop at the first match")
	flags.BoolVarP(&f.format.OnlyMatching, "only-matching", "o", false, "print the matches and not their lines")
	choice(flags, &f.lineNumber, settingOn, "line-number", "n", "print line numbers (the default on a terminal)")
	choice(flags, &f.lineNumber, settingOff, "no-line-number", "N", "do not print line numbers")
	flags.BoolVarP(&f.format.ByteOffset, "byte-offset", "b", false, "print the offset of each line, or with -o of each match")
	flags.BoolVar(&f.format.Column, "column", false, "print the column of the first match")
	choice(flags, &f.withFilename, settingOn, "with-filename", "H", "print file names (the default for several files)")
	choice(flags, &f.withFilename, settingOff, "no-filename", "I", "do not print file names")
	choice(flags, &f.heading, settingOn, "heading", "", "print a file's name above its lines (the default on a terminal)")
	choice(flags, &f.heading, settingOff, "no-heading", "", "print a file's name on each line")
	flags.BoolVarP(&f.format.Null, "null", "0", false, "end file names with a NUL byte")
	flags.BoolVar(&f.format.IncludeZero, "include-zero", false, "with -c, list the files without a match too")
	flags.UintVarP(&f.after, "after-context", "A", 0, "print `N` lines after each match")
	flags.UintVarP(&f.before, "before-context", "B", 0, "print `N` lines before each match")
	flags.UintVarP(&f.context, "context", "C", 0, "print `N` lines around each match")
	flags.Var(&f.color, "color", "use colour: auto, always or never")
	flags.BoolVar(&f.noMessages, "no-messages", false, "do not name the files that cannot be read, or are passed over")
	flags.BoolVar(&f.stats, "stats", false, "print the engine, bytes and throughput to standard error")
}

// resolveFormat fills in what depends on where the output goes and on what is scanned.
func (f *scanFlags) resolveFormat(out io.Writer, paths []string) (render.Format, error) {
	format := f.format
	format.Terminal, format.Color = term.IsTerminal(out), f.color.Enabled(out)
	format.Heading = f.heading.or(format.Terminal)
	format.WithFilename = f.withFilename.or(len(paths) != 1 || isDirectory(paths[0]))
	format.WithMemberName = f.withFilename.or(true)
	format.LineNumber = f.lineNumber.or(format.Column || format.Terminal && !slices.Equal(paths, []string{input.Stdin}))
	format.MaxCount = int64(asInt(f.maxCount))
	format.Before, format.After = asInt(f.context), asInt(f.context)
	if f.given("before-context") {
		format.Before = asInt(f.before)
	}
	if f.given("after-context") {
		format.After = asInt(f.after)
	}
	if f.quiet {
		format.Mode = render.Quiet
	}
	if f.crlf && format.Boundary == scan.Line {
		format.Boundary = scan.CRLFLine
	}
	format.Doubts = new(render.Doubts)
	if f.summary {
		format.Summary = new(render.Summary)
		return format, f.checkSummary()
	}
	if format.Mode == render.JSON && (format.Invert || cmp.Or(format.Before, format.After) > 0) {
		return format, errors.New("--json lists matches and not lines, so it cannot go with -v, -A, -B or -C")
	}
	return format, nil
}

func (f *scanFlags) checkSummary() error {
	for _, name := range []string{
		"count", "count-matches", "files-with-matches", "files-without-match", "quiet",
		"only-matching", "invert-match", "max-count", "after-context", "before-context", "context",
	} {
		if f.given(name) {
			return fmt.Errorf("--summary counts every hit and prints no lines, so it cannot go with --%s", name)
		}
	}
	return nil
}

func (f *scanFlags) scanOptions(format render.Format, set *patternset.Set) scan.Options {
	options := format.ScanOptions(set)
	options.Threads = asInt(f.threads)
	options.Deep = f.deep
	if f.stats && options.Wanted != scan.FirstOfInput {
		options.Wanted = scan.EveryHit
	}
	return options
}

func asInt(n uint) int { return int(min(n, math.MaxInt-1)) }

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return path != input.Stdin && err == nil && info.IsDir()
}
