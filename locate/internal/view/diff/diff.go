// Package diff compares two reports loop by loop, to show what a change to the code did.
package diff

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pinspot/pinspot/locate/report"
)

// Diff is how one report differs from an earlier one.
type Diff struct {
	Before, After *report.Report
	// Metrics are those that both measured, the one that ranks the rows first.
	Metrics []report.Metric
	Rows    []Row // the loops that differ, the greatest change first
	Same    int   // how many others there are
	// Caveats say why the figures may differ without any change to the code.
	Caveats []string
}

// Row is one loop in both reports, or the work outside any loop.
type Row struct {
	Before, After *Side // nil where it did not run
}

// Side is a loop in one report: all the machine's loops for one statement.
type Side struct {
	report.Loop
	Findings []string          // their titles
	doubts   []*report.Finding // those with an innocent reading
	text     string            // of the statement, where the report has it
}

// Compare ranks the loops by a metric, or by the one that suits the reports if its name is "".
func Compare(before, after *report.Report, metricName string) (*Diff, error) {
	d := &Diff{Before: before, After: after, Caveats: caveats(before, after)}
	// A change is usually made for the sake of what was found before it.
	lead, err := before.Weighing(metricName)
	if err != nil {
		return nil, err
	}
	if _, err := after.Weighing(metricName); err != nil {
		return nil, err
	}
	for _, m := range before.Measured() {
		switch {
		case after.Tree == nil || !m.Of(&after.Tree.Counts).Measured:
		case m.Name == lead.Name:
			d.Metrics = slices.Insert(d.Metrics, 0, m)
		default:
			d.Metrics = append(d.Metrics, m)
		}
	}

	earlier, outsideBefore := sidesOf(before)
	later, outsideAfter := sidesOf(after)
	for _, row := range pair(earlier, later) {
		if d.differs(row) {
			d.Rows = append(d.Rows, row)
		} else {
			d.Same++
		}
	}
	if outside := (Row{outsideBefore, outsideAfter}); d.differs(outside) {
		d.Rows = append(d.Rows, outside)
	}
	slices.SortStableFunc(d.Rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.findingsChange(), a.findingsChange()), cmp.Compare(d.size(b), d.size(a)))
	})
	return d, nil
}

func caveats(before, after *report.Report) (list []string) {
	if before.Engine != after.Engine {
		list = append(list, fmt.Sprintf("the engines differ (%s, then %s), so only what both measured is compared", before.Engine, after.Engine))
	} else if !slices.EqualFunc(before.Cache.Levels, after.Cache.Levels, func(a, b report.Level) bool { return a.Size == b.Size && a.Ways == b.Ways }) {
		list = append(list, "the simulated caches differ")
	}
	if before.Partial {
		list = append(list, "the earlier report is partial: "+before.PartialReason)
	}
	if after.Partial {
		list = append(list, "the later report is partial, so a loop that is gone may only be unseen: "+after.PartialReason)
	}
	if before.Tree == nil || after.Tree == nil {
		list = append(list, "a report has no tree, and so no loops")
	}
	return list
}

func (d *Diff) differs(row Row) bool {
	return row.Before == nil || row.After == nil || row.findingsChange() != 0 || row.Before.Iterations != row.After.Iterations && d.Before.Engine == d.After.Engine ||
		slices.ContainsFunc(d.Metrics, func(m report.Metric) bool { return row.Before.Value(m) != row.After.Value(m) })
}

func (d *Diff) size(row Row) float64 {
	if len(d.Metrics) == 0 {
		return 0
	}
	return math.Abs(float64(row.After.Value(d.Metrics[0])) - float64(row.Before.Value(d.Metrics[0])))
}

func (r Row) findingsChange() int {
	if slices.Equal(r.Before.findings(), r.After.findings()) {
		return 0
	}
	return 1
}

// Value returns a count, which is 0 for a loop that did not run.
func (s *Side) Value(m report.Metric) uint64 {
	if s == nil {
		return 0
	}
	return m.Of(&s.Counts).Value
}

func (s *Side) findings() []string {
	if s == nil {
		return nil
	}
	return s.Findings
}
