package textview

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

func missRate(c report.Cache) string {
	return fmt.Sprintf("%s of %s miss", words.Percent(*c.MissRate), words.Plural(c.References.Value, cmp.Or(c.Level, "last-level")+" reference"))
}

func (p *page) cache(c report.Cache) {
	var rates, counts []string
	if c.MissRate != nil {
		rates = append(rates, missRate(c))
	}
	if c.MissesPerKilo != nil {
		rates = append(rates, fmt.Sprintf("%.1f unhidden misses per 1,000 instructions", *c.MissesPerKilo))
	}
	for _, count := range []struct {
		report.Figure
		one, many string
	}{
		{c.Instructions, "instruction", "instructions"},
		{c.Accesses, "access", "accesses"},
		{c.Flushes, "flush", "flushes"},
		{c.TimerReads, "timer read", "timer reads"},
		{c.Samples, "sample", "samples"},
	} {
		switch {
		case count.Value == 1:
			counts = append(counts, "1 "+count.one)
		case count.Measured:
			counts = append(counts, words.Number(count.Value)+" "+count.many)
		}
	}
	if rates == nil && counts == nil {
		return
	}

	p.gap()
	if rates == nil {
		p.line(bold, "Cache: not measured")
	} else {
		p.line(bold, fmt.Sprintf("Cache (%s): %s", c.Source, strings.Join(rates, "; ")))
	}
	if counts != nil {
		p.line(plain, indent+strings.Join(counts, ", "))
	}
	t := &table{headings: []string{"references", "misses", "prefetchable"}}
	for _, level := range c.Levels {
		t.add(plain, fmt.Sprintf("%s, %s KiB, %d-way", level.Name, words.Number(level.Size>>10), level.Ways),
			words.Number(level.References), words.Number(level.Misses), words.Number(level.Prefetched))
	}
	p.table(t)
}
