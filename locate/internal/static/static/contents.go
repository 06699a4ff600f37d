package static

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/saved"
	"github.com/pinspot/pinspot/locate/internal/static/container"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

// These keep the report on a crafted archive to some tens of MiB.
const maxFindings, maxUnread = 2000, 2000

var errTooManyFindings = fmt.Errorf("the search ended at %d findings", maxFindings)

// InspectAll returns one report on all the programs in a file, or object.ErrNotELF if it has none.
// If the file itself is a damaged or foreign program, that is an error beside the report.
func InspectAll(ctx context.Context, file container.File, options container.Options) (*report.Report, error) {
	c := &contents{path: file.Name}
	container.Walk(ctx, file, options, c)
	if c.programs == 0 && len(c.unread) == 0 && !c.isSkimmed {
		return nil, fmt.Errorf("%s: %w", file.Name, object.ErrNotELF)
	}
	return c.conclude(), c.refusal
}

// contents gathers what a file holds.
type contents struct {
	path      string
	programs  int
	findings  int
	reports   []*report.Report // with findings
	warnings  []string         // of the file itself, if it has no finding
	unread    []report.Unread
	unlisted  uint64
	refusal   error
	isSkimmed bool
}

func (c *contents) Program(place container.Place, file *object.File) error {
	r := Inspect(file)
	c.programs++
	if r.Partial {
		c.Unread(place, errors.New(r.PartialReason))
	}
	for i := range r.Findings {
		r.Findings[i].Container = c.containerOf(place)
	}
	c.findings += len(r.Findings)
	switch {
	case len(r.Findings) > 0:
		c.reports = append(c.reports, r)
	case place.Depth == 0:
		c.warnings = r.Warnings
	}
	if c.findings >= maxFindings {
		return errTooManyFindings
	}
	return nil
}

func (c *contents) Unread(place container.Place, cause error) {
	text := strings.TrimPrefix(cause.Error(), place.Name+": ")
	isRefusal := errors.Is(cause, object.ErrForeign) || errors.Is(cause, object.ErrDamaged)
	if place.Depth == 0 && isRefusal {
		c.refusal = cause
	}
	if len(c.unread) >= maxUnread && place.Depth > 0 {
		c.unlisted++
		return
	}
	c.unread = append(c.unread, report.Unread{Name: place.Name, Container: c.containerOf(place), Cause: text})
}

func (c *contents) Skimmed() { c.isSkimmed = true }

func (c *contents) containerOf(place container.Place) string {
	if place.Depth == 0 {
		return ""
	}
	return c.path
}

func (c *contents) conclude() *report.Report {
	r := saved.Merge(c.reports)
	r.Path = c.path
	r.Programs = c.programs
	r.Skimmed = c.isSkimmed
	r.Warnings = append(r.Warnings, c.warnings...)
	if len(c.reports) != 1 {
		r.Tree.Name = filepath.Base(c.path)
	}
	if len(c.reports) > 1 {
		r.Summary = fmt.Sprintf("the shape of an attack in %d of %d programs", len(c.reports), c.programs)
	}
	if len(c.unread) == 0 {
		return r
	}
	r.Partial = true
	r.PartialReason = c.whyPartial()
	r.Unread = c.unread
	if c.unlisted > 0 {
		r.Unread = append(r.Unread, report.Unread{Name: c.path, Cause: words.Plural(c.unlisted, "more part") + " went unread"})
	}
	if len(r.Findings) == 0 {
		r.Verdict = report.Unknown
		r.Summary = r.PartialReason
	}
	return r
}

// whyPartial gives the first cause, and counts the rest.
func (c *contents) whyPartial() string {
	first := c.unread[0]
	reason := first.Cause
	if first.Name != c.path {
		member := strings.TrimPrefix(first.Name[len(c.path):], "/")
		reason = member + ": " + reason
	}
	more := uint64(len(c.unread)-1) + c.unlisted
	if more > 0 {
		reason += " (and " + words.Plural(more, "more part") + ")"
	}
	return reason
}
