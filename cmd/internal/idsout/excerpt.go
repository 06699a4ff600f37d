package idsout

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/safetext"
)

// PrintError writes why a rule was skipped, over an excerpt of it.
func (p Painter) PrintError(w io.Writer, f ids.Fault) { p.printFault(w, red, "error", f) }

// PrintWarning is like PrintError.
func (p Painter) PrintWarning(w io.Writer, f ids.Fault) { p.printFault(w, yellow, "warning", f) }

func (p Painter) printFault(w io.Writer, color, label string, f ids.Fault) {
	fmt.Fprintf(w, "%s:%d: %s %s\n", safetext.String(f.File), f.Line, p.paint(color, label+":"), shorten(safetext.String(f.Message), 300))
	p.underline(w, color, f.Text, f.Start, f.End)
	fmt.Fprintln(w)
}

// underline writes a part of text with some of its surroundings, and marks it.
func (p Painter) underline(w io.Writer, color, text string, start, end int) {
	const around, widest = 30, 70
	tame := func(part string) string { return strings.ReplaceAll(safetext.String(part), "\t", " ") }
	before, marked := []rune(tame(text[:start])), shorten(tame(strings.TrimRight(text[start:end], " \t")), widest)
	if len(before) > around {
		before = append([]rune("..."), before[len(before)-around:]...)
	}
	after := shorten(tame(text[start+len(strings.TrimRight(text[start:end], " \t")):]), around)
	marks := strings.Repeat("^", max(utf8.RuneCountInString(marked), 1))
	fmt.Fprintf(w, "    %s%s%s\n    %*s%s\n", string(before), marked, after, len(before), "", p.paint(color, marks))
}

// PrintExplanation writes how a rule fared.
func (p Painter) PrintExplanation(w io.Writer, x *ids.Explanation) {
	fmt.Fprintf(w, "%s:%d: %s\n    %s\n", safetext.String(x.File), x.Line, p.paint(bold, Count(x.Alerts, "alert")), safetext.String(x.Text))
	for _, outcome := range x.Outcomes {
		fmt.Fprintf(w, "\n%s\n", p.paint(bold, outcome.Reason))
		if outcome.Start < outcome.End {
			p.underline(w, yellow, x.Text, outcome.Start, outcome.End)
		}
		for _, example := range outcome.Examples {
			fmt.Fprintln(w, "   ", example)
		}
	}
	if lines := unseenLines(&x.Stats); len(lines) > 0 {
		fmt.Fprintf(w, "\n%s\n    %s\n", p.paint(bold, "what no rule got to see"), strings.Join(lines, "\n    "))
	}
}
