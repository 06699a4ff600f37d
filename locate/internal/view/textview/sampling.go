package textview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	maxHotObjects   = 8
	maxHotAddresses = 3
)

func (p *page) sampling(s *report.Sampling) {
	if s == nil {
		return
	}
	heading := "Counted at native speed"
	if slices.ContainsFunc(s.Events, func(e report.Event) bool { return e.Samples.Measured }) {
		heading = fmt.Sprintf("Sampled at native speed: %s, %s lost", words.Plural(s.Samples, "sample"), words.Number(s.Lost))
	}
	p.gap()
	p.line(bold, heading)
	p.field("cpu", s.CPU)
	if s.Native != nil && s.Native.MissRate != nil {
		p.field("counters", missRate(*s.Native))
	}
	t := &table{headings: []string{"samples", "count"}}
	for _, e := range s.Events {
		t.add(plain, describeEvent(e), measured(e.Samples), measured(e.Count))
	}
	p.table(t)
	p.hotObjects(s)
}

func measured(f report.Figure) string {
	if !f.Measured {
		return ""
	}
	return words.Number(f.Value)
}

func describeEvent(e report.Event) string {
	facts := []string{e.Name}
	if e.Frequency > 0 {
		facts = append(facts, fmt.Sprintf("at %s Hz", words.Number(e.Frequency)))
	}
	if e.Precision > 0 {
		facts = append(facts, fmt.Sprintf("precision %d of 3", e.Precision))
	}
	if e.Coverage != nil {
		facts = append(facts, fmt.Sprintf("scaled up from %s of the time", words.Percent(*e.Coverage)))
	}
	return strings.Join(facts, ", ")
}

// hotObjects stands in for the loops, where binaries that matter were not to be had.
func (p *page) hotObjects(s *report.Sampling) {
	if !slices.ContainsFunc(s.Objects, func(o report.HotObject) bool {
		return !o.Analysed && float64(o.Samples) >= minShare*float64(s.Samples)
	}) {
		return
	}
	t := &table{headings: []string{"samples", "misses"}}
	for _, o := range s.Objects[:min(len(s.Objects), maxHotObjects)] {
		t.add(plain, o.Object, nonZero(o.Samples), nonZero(o.Misses))
		for _, a := range o.Addresses[:min(len(o.Addresses), maxHotAddresses)] {
			t.add(faint, "  "+a.Address.String(), nonZero(a.Samples), nonZero(a.Misses))
		}
	}
	p.gap()
	p.line(bold, fmt.Sprintf("Hot objects and addresses (%d of %d)", min(len(s.Objects), maxHotObjects), len(s.Objects)))
	p.table(t)
}
