package diff

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	maxRows    = 30
	maxColumns = 3
)

// Table is a diff in words, for a view to lay out.
type Table struct {
	Headings []string // of the metrics
	Lines    []Line   // the whole run first
	Notes    []string
	// Doubts are the findings of the later report that have two readings, and that the earlier lacks.
	Doubts []*report.Finding
}

// Line is a row of a Table.
type Line struct {
	Name, Remark string
	Cells        []Cell
}

// Cell is one figure before and after.
type Cell struct {
	Before, After, Change string
	Trend                 int // the sign of the change
}

// Table returns the greatest changes, in the metrics that say most.
func (d *Diff) Table() Table {
	var t Table
	columns := d.columns()
	for _, m := range columns {
		t.Headings = append(t.Headings, m.Label)
	}
	rows := d.Rows[:min(len(d.Rows), maxRows)]
	if len(columns) > 0 {
		whole := Row{&Side{Loop: report.Loop{Counts: d.Before.Tree.Counts}}, &Side{Loop: report.Loop{Counts: d.After.Tree.Counts}}}
		t.Lines = append(t.Lines, Line{Name: "the whole run", Cells: whole.cells(columns)})
	}
	for _, row := range rows {
		t.Lines = append(t.Lines, Line{row.name(), row.remark(), row.cells(columns)})
		t.Doubts = append(t.Doubts, row.newDoubts()...)
	}
	if rest := len(d.Rows) - len(rows); rest > 0 {
		t.Notes = append(t.Notes, words.Plural(uint64(rest), "more loop")+" changed by less")
	}
	t.Notes = slices.Concat(t.Notes, []string{words.Plural(uint64(d.Same), "loop") + " did not change"}, d.Caveats)
	return t
}

func (d *Diff) columns() (columns []report.Metric) {
	for i, m := range d.Metrics {
		isTelling := slices.Contains([]string{"misses", "l1_misses", "samples", "instructions"}, m.Name)
		if len(columns) < maxColumns && (i == 0 || isTelling) {
			columns = append(columns, m)
		}
	}
	return columns
}

func (r Row) name() string {
	side := cmp.Or(r.After, r.Before)
	if side.Function == "" {
		return "outside any loop"
	}
	return fmt.Sprintf("%v in %s", side.Location, side.Function)
}

func (r Row) remark() string {
	var remarks []string
	switch {
	case r.Before == nil:
		remarks = append(remarks, "new")
	case r.After == nil:
		remarks = append(remarks, "gone")
	case r.Before.Line != r.After.Line:
		remarks = append(remarks, fmt.Sprintf("was at line %d", r.Before.Line))
	}
	for _, title := range r.Before.findings() {
		if !slices.Contains(r.After.findings(), title) {
			remarks = append(remarks, "no longer: "+title)
		}
	}
	for _, title := range r.After.findings() {
		if !slices.Contains(r.Before.findings(), title) {
			remarks = append(remarks, "now: "+title)
		}
	}
	return strings.Join(remarks, "; ")
}

func (r Row) newDoubts() []*report.Finding {
	if r.After == nil || r.findingsChange() == 0 {
		return nil
	}
	return r.After.doubts
}

func (r Row) cells(columns []report.Metric) (cells []Cell) {
	for _, m := range columns {
		before, after := r.Before.Value(m), r.After.Value(m)
		cell := Cell{Before: words.Number(before), After: words.Number(after), Trend: cmp.Compare(after, before)}
		switch ratio := float64(after) / float64(before); {
		case before == after:
			cell.Change = "same"
		case math.Abs(ratio-1) < 0.0005:
			cell.Change, cell.Trend = "0.0%", 0
		case before == 0:
			cell.Change = "new"
		case ratio >= 10:
			cell.Change = fmt.Sprintf("×%.0f", ratio)
		default:
			cell.Change = fmt.Sprintf("%+.1f%%", 100*(ratio-1))
		}
		cells = append(cells, cell)
	}
	return cells
}

// WriteText writes the diff for a terminal.
func (d *Diff) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	plain := func(text string) string { return strings.ReplaceAll(safetext.String(text), "\t", " ") }
	for _, side := range []struct {
		label string
		*report.Report
	}{{"before", d.Before}, {"after ", d.After}} {
		fmt.Fprintf(out, "%s  %s\n", side.label, plain(fmt.Sprintf("%s: %s", side.Verdict, side.Summary)))
	}
	fmt.Fprintln(out)

	t := d.Table()
	for _, heading := range t.Headings {
		fmt.Fprintf(out, "%s before\tafter\t\t", heading)
	}
	fmt.Fprintln(out, "  loop")
	for _, line := range t.Lines {
		for _, cell := range line.Cells {
			fmt.Fprintf(out, "%s\t%s\t%s\t", cell.Before, cell.After, cell.Change)
		}
		if line.Remark != "" {
			line.Name += " (" + line.Remark + ")"
		}
		fmt.Fprintln(out, " ", plain(line.Name))
	}
	for _, f := range t.Doubts {
		fmt.Fprintf(out, "\n%s\n", plain(f.Title()+" in "+f.Where()))
		fmt.Fprintf(out, "   %s\n", plain(strings.Join(f.Evidence, " ")))
		fmt.Fprintf(out, "   Innocent reading: %s\n", plain(f.InnocentReading))
	}
	fmt.Fprintf(out, "\n%s.\n", plain(strings.Join(t.Notes, "; ")))
	return out.Flush()
}
