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
)

// A sweep prints what is found as it comes, and accounts for every file.
type sweep struct {
	text, diagnostics io.Writer
	color             bool

	flagged    []*locate.Report
	passedOver input.Ledger

	inspected, partly                  int
	notELF, foreign, unlinked, damaged int
	failed, refusedByName              int
}

func (s *sweep) take(result inspection) error {
	if result.err != nil {
		s.skip(result)
		return nil
	}
	s.inspected++
	r := result.report
	if r.Partial {
		s.partly++
		printError(s.diagnostics, fmt.Errorf("%s: %s", r.Path, r.PartialReason))
	}
	if len(r.Findings) == 0 {
		return nil
	}
	s.flagged = append(s.flagged, r)
	fmt.Fprintln(s.text, safetext.String(r.Path))
	err := locate.WriteText(s.text, r, s.color)
	fmt.Fprintln(s.text)
	return err
}

func (s *sweep) skip(result inspection) {
	if omission, ok := errors.AsType[*input.Omission](result.err); ok {
		s.passedOver.Add(omission.Name, omission.Cause)
		return
	}
	if _, unreadable := errors.AsType[*fs.PathError](result.err); unreadable {
		s.failed++
		printError(s.diagnostics, result.err)
		return
	}
	var otherKind error
	switch {
	case errors.Is(result.err, locate.ErrNotELF):
		s.notELF++
		otherKind = locate.ErrNotELF
	case errors.Is(result.err, locate.ErrForeign):
		s.foreign++
		otherKind = locate.ErrForeign
	case errors.Is(result.err, locate.ErrNotLinked):
		s.unlinked++
		otherKind = locate.ErrNotLinked
	default:
		s.damaged++
	}
	if result.file.Given {
		s.refusedByName++
	}
	if result.file.Given || otherKind == nil {
		printError(s.diagnostics, result.err)
	} else {
		s.passedOver.Add(result.file.Name, otherKind)
	}
}

func (s *sweep) conclude() error {
	verdict := locate.Clean
	switch {
	case len(s.flagged) > 0:
		verdict = locate.Suspicious
	case s.inspected == 0:
		verdict = locate.Unknown
	}
	summary := fmt.Sprintf("%s: the shape of an attack is in %d of %d programs and libraries", verdict, len(s.flagged), s.inspected)
	if s.partly > 0 {
		summary += fmt.Sprintf(", %d of them judged only in part", s.partly)
	}
	var rest []string
	for _, group := range []struct {
		count int
		label string
	}{
		{s.notELF, "not ELF"}, {s.foreign, "not x86-64"},
		{s.unlinked, "not linked"}, {s.damaged, "damaged"}, {s.failed, "not read"},
	} {
		if group.count > 0 {
			rest = append(rest, fmt.Sprintf("%d %s", group.count, group.label))
		}
	}
	if len(rest) > 0 {
		summary += " (files left out: " + strings.Join(rest, ", ") + ")"
	}
	_, err := fmt.Fprintln(s.text, summary)
	return err
}
