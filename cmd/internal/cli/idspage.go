package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/cmd/internal/atomicfile"
	"github.com/pinspot/pinspot/cmd/internal/idsout"
	"github.com/pinspot/pinspot/cmd/internal/idsout/outlet"
	"github.com/pinspot/pinspot/cmd/internal/idsout/page"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/input"
)

// A pageFile is the page of --html, on its way. A nil one does nothing.
type pageFile struct {
	path     string
	captures *captureFlags
	page     *page.Page
	run      page.Run

	mutex    sync.Mutex
	warnings []string
	surplus  int
}

// newPageFile finds a path that cannot be written before a long run rather than after.
func newPageFile(flags *idsFlags) (*pageFile, error) {
	switch {
	case flags.html == "":
		return nil, nil
	case flags.isLive():
		return nil, errors.New("--html sums up a capture that has ended, and live traffic does not end: record it, and read that with -r")
	}
	path, err := replaceablePath(flags.html, flags.captures.paths)
	if err != nil {
		return nil, fmt.Errorf("--html: %w", err)
	}
	return &pageFile{path: path, captures: &flags.captures, page: page.New()}, nil
}

// replaceablePath follows links, and refuses what a new file must not take the place of.
func replaceablePath(path string, captures []string) (string, error) {
	if path == "-" {
		return "", errors.New("the page goes to a file, and not to standard output")
	}
	if info, err := os.Stat(path); err == nil {
		switch {
		case !info.Mode().IsRegular():
			return "", fmt.Errorf("%s is not a regular file", path)
		case slices.ContainsFunc(captures, func(capture string) bool { return isSameFile(capture, path) }):
			return "", fmt.Errorf("%s is a capture that is to be read", path)
		}
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return "", err
		}
	}
	trial, err := os.CreateTemp(filepath.Dir(path), ".pinspot")
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		return "", fmt.Errorf("cannot write %s: %w", path, cause.Err)
	}
	if err != nil {
		return "", err
	}
	return path, errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// begin takes what the traffic is held against. The indicators may be nil.
func (f *pageFile) begin(rules *ids.Rules, indicators *ids.Indicators) {
	if f == nil {
		return
	}
	f.run.Rules, f.run.Indicators = rules, indicators
	if indicators != nil {
		for _, warning := range indicators.Warnings() {
			f.hear(warning)
		}
	}
}

func (f *pageFile) note(e *ids.Event) {
	if f != nil {
		f.page.Note(e)
	}
}

// overhear returns a Warn for the engine that also tells the page.
func (f *pageFile) overhear(warn func(error)) func(error) {
	if f == nil {
		return warn
	}
	return func(err error) {
		warn(err)
		if _, isTallied := errors.AsType[*ids.Omission](err); !isTallied {
			f.hear(err)
		}
	}
}

func (f *pageFile) hear(warning error) {
	const most = 20
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.warnings) < most {
		f.warnings = append(f.warnings, warning.Error())
	} else {
		f.surplus++
	}
}

// write writes the page of a run that failed too, so that no older one is taken for it.
func (f *pageFile) write(stats ids.Stats, failure error) error {
	if f == nil {
		return nil
	}
	run := &f.run
	run.Captures, run.Stats, run.Err = f.captures.paths, stats, failure
	if slices.Contains(run.Captures, input.Stdin) {
		run.Captures = []string{"standard input"}
	}
	run.Warnings = slices.Concat(omissionLines(&f.captures.passedOver, captureRemedies), passedOverRules(run.Rules), f.heard())
	err := atomicfile.Replace(f.path, outlet.FileMode, func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		return errors.Join(f.page.Write(buffered, run), buffered.Flush())
	})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return nil
}

func (f *pageFile) heard() []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.surplus > 0 {
		return append(f.warnings, idsout.Count(f.surplus, "more warning")+" on standard error")
	}
	return f.warnings
}

func passedOverRules(rules *ids.Rules) []string {
	var ledger input.Ledger
	for _, omission := range rules.PassedOver() {
		ledger.Add(omission.Name, omission.Cause)
	}
	return omissionLines(&ledger, ruleRemedies)
}

func omissionLines(ledger *input.Ledger, remedies input.Remedies) (lines []string) {
	const shownNames = 2
	for _, tally := range ledger.Tallies() {
		tally.Names = tally.Names[:min(len(tally.Names), shownNames)]
		lines = append(lines, tally.Line(remedies))
	}
	return lines
}
