// Package textview writes a report for a terminal: the verdict and its loops first, then the figures
// and the part of the tree that matters. A figure that was not measured is left out.
package textview

import (
	"fmt"
	"io"
	"strings"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/report"
)

// Write writes the report.
func Write(w io.Writer, r *report.Report, color bool) error {
	p := &page{color: color}
	p.verdict(r)
	p.findings(r.Findings)
	p.unread(r)
	p.cache(r.Cache)
	p.sampling(r.Sampling)
	p.tree(r.Tree)
	p.run(r)
	_, err := io.WriteString(w, p.text.String())
	return err
}

// A style is the parameters of an ANSI escape.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

type page struct {
	text  strings.Builder
	color bool
}

// line is the only way onto the page, so no text from the program reaches the terminal as a code.
func (p *page) line(s style, text string) {
	text = strings.TrimRight(safetext.String(text), " ")
	if p.color && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	p.text.WriteString(text + "\n")
}

func (p *page) gap() { p.text.WriteByte('\n') }

func (p *page) verdict(r *report.Report) {
	s := yellow
	switch r.Verdict {
	case report.Attack, report.Suspicious:
		s = red
	case report.Clean:
		s = green
	}
	p.line(s, fmt.Sprintf("%s: %s", r.Verdict, r.Summary))
	if r.Partial && r.PartialReason != r.Summary {
		p.line(yellow, "partial: "+r.PartialReason)
	}
}

func (p *page) unread(r *report.Report) {
	const maxUnread = 50
	if len(r.Unread) == 0 {
		return
	}
	p.gap()
	for _, part := range r.Unread[:min(len(r.Unread), maxUnread)] {
		p.line(yellow, "unknown: "+part.String())
	}
	if len(r.Unread) > maxUnread {
		p.line(faint, fmt.Sprintf("%d more are in the JSON report.", len(r.Unread)-maxUnread))
	}
}

func (p *page) run(r *report.Report) {
	summary := strings.Join(r.Facts(), ", ")
	if len(r.Command) > 0 {
		summary = shorten(strings.Join(r.Command, " "), maxNameLength) + ": " + summary
	}
	p.gap()
	p.line(faint, summary)
	for _, warning := range r.Warnings {
		p.line(yellow, "warning: "+warning)
	}
}

const maxNameLength = 80

func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
