package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/report"
)

var (
	errNoProgram = errors.New("no program")
	errSkimmed   = errors.New("packed data past the first MiB, which starts as no program does")
)

// A sweep prints what is found as it comes, and accounts for every file.
type sweep struct {
	paths             []string
	text, diagnostics io.Writer
	color             bool

	reports    []*locate.Report // all that are not clean
	unknowns   unknownList
	passedOver input.Ledger

	programs, flagged, unknown, skimmed, withoutProgram int
	hasNamedFiles, hasFailed, isCutShort                bool
}

func (s *sweep) take(result inspection) error {
	s.hasNamedFiles = s.hasNamedFiles || result.file.Given
	omission, isOmission := errors.AsType[*input.Omission](result.err)
	switch {
	case result.report != nil:
		return s.takeReport(result.report, result.file.Given)
	case isOmission:
		s.passedOver.Add(omission.Name, omission.Cause)
	case errors.Is(result.err, locate.ErrNotELF):
		s.withoutProgram++
		s.passedOver.Add(result.file.Name, errNoProgram)
	default:
		s.hasFailed = true
		printError(s.diagnostics, result.err)
		return s.takeReport(unknownReport(result.file.Name, causeOf(result.err)), result.file.Given)
	}
	return nil
}

func causeOf(err error) string {
	failure, hasPath := errors.AsType[*fs.PathError](err)
	if hasPath {
		err = failure.Err
	}
	return "it cannot be read: " + err.Error()
}

func (s *sweep) takeReport(r *locate.Report, isNamed bool) error {
	s.programs += r.Programs
	if r.Skimmed {
		s.skimmed++
		s.passedOver.Add("part of "+r.Path, errSkimmed)
	}
	if r.Verdict == locate.Clean {
		return nil
	}
	s.reports = append(s.reports, r)
	if r.Verdict == locate.Unknown {
		s.unknown++
		return s.unknowns.print(s.text, r, isNamed)
	}
	s.flagged += countObjects(r.Findings)
	fmt.Fprintln(s.text, safetext.String(r.Path))
	err := locate.WriteText(s.text, r, s.color)
	fmt.Fprintln(s.text)
	return err
}

func countObjects(findings []locate.Finding) int {
	objects := map[string]bool{}
	for _, f := range findings {
		objects[f.Object] = true
	}
	return len(objects)
}

func (s *sweep) cutShort() {
	const cause = "the sweep was cut short, so files remain uninspected"
	s.isCutShort = true
	s.hasFailed = true
	printError(s.diagnostics, errors.New(cause))
	s.reports = append(s.reports, s.unknownPaths(cause))
}

// conclude prints the last lines, and returns the report on the whole sweep.
func (s *sweep) conclude() (*locate.Report, error) {
	if s.programs == 0 && len(s.reports) == 0 {
		s.reports = append(s.reports, s.unknownPaths("nothing was judged, as no program was found"))
	}
	whole := *locate.Merge(s.reports...)
	whole.Programs = s.programs
	whole.Skimmed = s.skimmed > 0
	account := s.account()
	if len(s.reports) != 1 {
		whole.Summary = account
	}
	printOmissions(s.diagnostics, &s.passedOver, staticRemedies)
	s.unknowns.printRest(s.text)
	_, err := fmt.Fprintf(s.text, "%s: %s\n", whole.Verdict, account)
	return &whole, err
}

func (s *sweep) account() string {
	account := fmt.Sprintf("the shape of an attack is in %d of %d programs and libraries", s.flagged, s.programs)
	var rest []string
	if s.unknown > 0 {
		rest = append(rest, fmt.Sprintf("%d unknown", s.unknown))
	}
	if s.skimmed > 0 {
		rest = append(rest, fmt.Sprintf("%d skimmed", s.skimmed))
	}
	if s.withoutProgram > 0 {
		rest = append(rest, fmt.Sprintf("%d with no program", s.withoutProgram))
	}
	if len(rest) > 0 {
		account += " (files: " + strings.Join(rest, ", ") + ")"
	}
	if s.isCutShort {
		account += "; the sweep was cut short"
	}
	return account
}

// unknownPaths returns a report on all that the command line names.
func (s *sweep) unknownPaths(cause string) *locate.Report {
	r := unknownReport(s.paths[0], cause)
	for _, path := range s.paths[1:] {
		r.Unread = append(r.Unread, report.Unread{Name: path, Cause: cause})
	}
	return r
}

func unknownReport(path, cause string) *locate.Report {
	return &locate.Report{
		Schema: report.Schema, Engine: report.EngineStatic, Verdict: locate.Unknown, Summary: cause,
		Path: path, Partial: true, PartialReason: cause, Unread: []report.Unread{{Name: path, Cause: cause}},
		Cache: report.Cache{Source: "none"}, Findings: []locate.Finding{},
	}
}
