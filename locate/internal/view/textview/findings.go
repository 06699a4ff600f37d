package textview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/view/remark"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	maxFindings     = 10
	maxListings     = 3 // the rest of the findings go without their code
	maxRegions      = 4
	maxOffsets      = 8
	maxListingLines = 24
	maxPathSteps    = 8
	indent          = "   "
)

func (p *page) findings(findings []report.Finding) {
	for i := range findings[:min(len(findings), maxFindings)] {
		p.finding(i+1, &findings[i])
	}
	if len(findings) > maxFindings {
		p.gap()
		p.line(faint, fmt.Sprintf("%d more findings are in the JSON report.", len(findings)-maxFindings))
	}
}

func (p *page) finding(number int, f *report.Finding) {
	p.gap()
	p.line(bold, fmt.Sprintf("%d. %s in %s", number, f.Title(), f.Where())+remark.InBrackets(f))
	for _, sentence := range f.Evidence {
		p.line(plain, indent+sentence)
	}
	if f.InnocentReading != "" {
		p.gap()
		p.line(yellow, indent+"As an attack: "+f.Explanation())
		p.line(yellow, indent+"Innocent reading: "+f.InnocentReading)
	}
	p.gap()
	label := technique.Kind(f.Kind).Class().Verb()
	for _, region := range regions(f) {
		p.field(label, region)
		label = ""
	}
	if f.Iterations.Value > 0 {
		p.field("ran", words.Plural(f.Iterations.Value, "iteration")+", entered "+words.Plural(f.Entries.Value, "time"))
	}
	if f.Object != "" {
		p.field("code", f.Object+"+"+f.Address.String())
	}
	for _, call := range f.Inlined {
		p.field("inlined", fmt.Sprintf("%s at %s:%d", call.Function, call.File, call.Line))
	}
	p.field("path", path(f.CallPath))
	p.field("advice", f.Advice)
	if number <= maxListings {
		p.listing(&f.Loop)
	}
}

func (p *page) field(label, value string) {
	if value != "" {
		p.line(plain, fmt.Sprintf("%s%-10s%s", indent, label, value))
	}
}

// regions lists the targets by variable or mapping, those of an attack with their offsets.
func regions(f *report.Finding) (lines []string) {
	var names []string
	offsets := map[string][]string{}
	for _, target := range f.Targets {
		name := target.Region()
		if offsets[name] == nil {
			names = append(names, name)
		}
		offsets[name] = append(offsets[name], "+"+target.Offset.String())
	}
	for _, name := range abridge(names, maxRegions) {
		if f.IsAttack() && offsets[name] != nil {
			name += ", at " + strings.Join(abridge(offsets[name], maxOffsets), " ")
		}
		lines = append(lines, name)
	}
	return lines
}

func abridge(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	return append(items[:limit:limit], fmt.Sprintf("and %d more", len(items)-limit))
}

func path(steps []report.Step) string {
	var names []string
	for _, step := range steps {
		names = append(names, shorten(step.String(), maxNameLength))
	}
	if len(names) > maxPathSteps {
		names = slices.Replace(names, 1, len(names)-maxPathSteps+2, "…")
	}
	return strings.Join(names, " > ")
}

// listing shows a loop's source, or without that its instructions.
func (p *page) listing(l *report.Loop) {
	t := &table{headings: []string{"L1 misses", "LL misses", "samples"}}
	focus, heaviest := 0, uint64(0)
	add := func(marked bool, text string, c report.Charge) {
		s, mark := plain, "  "
		if marked {
			s, mark = bold, "> "
		}
		if weight := c.L1Misses + c.Misses + c.Samples; weight > heaviest {
			focus, heaviest = len(t.rows), weight
		}
		t.add(s, mark+strings.ReplaceAll(text, "\t", "    "), nonZero(c.L1Misses), nonZero(c.Misses), nonZero(c.Samples))
	}
	for _, line := range l.Source {
		add(line.Line == l.Line, fmt.Sprintf("%4d  %s", line.Line, line.Text), line.Charge)
	}
	if len(l.Source) == 0 {
		for _, in := range l.Disassembly {
			add(in.Role != "", fmt.Sprintf("%v  %s", in.Address, in.Text), in.Charge)
		}
	}
	if len(t.rows) == 0 {
		return
	}
	if total := len(t.rows); total > maxListingLines {
		first := max(0, min(focus-maxListingLines/2, total-maxListingLines))
		t.rows = t.rows[first : first+maxListingLines]
		t.add(faint, fmt.Sprintf("  (%d of %d lines)", maxListingLines, total))
	}
	p.gap()
	p.table(t)
}
