package findings

import (
	"fmt"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/report"
)

func (d *drawing) figure(which profile.Figures, value uint64) report.Figure {
	if d.Measured&which == 0 {
		return report.Figure{}
	}
	return report.Figure{Value: value, Measured: true}
}

func (d *drawing) counts(c profile.Counts) report.Counts {
	return report.Counts{
		Instructions: d.figure(profile.Instructions, c.Instructions),
		Accesses:     d.figure(profile.Accesses, c.Accesses),
		L1Misses:     d.figure(profile.FirstLevelMisses, c.Misses.First),
		References:   d.figure(profile.References, c.Misses.Inner),
		Misses:       d.figure(profile.LastLevelMisses, c.Misses.Last),
		Prefetched:   d.figure(profile.Prefetched, c.Prefetched.Last),
		Flushes:      d.figure(profile.Flushes, c.Flushes),
		TimerReads:   d.figure(profile.TimerReads, c.TimerReads),
		Samples:      d.figure(profile.Samples, c.Samples),
		NativeMisses: d.figure(profile.NativeMisses, c.NativeMisses),
	}
}

// Cache returns the figures of a whole run.
func Cache(p *profile.Profile) report.Cache {
	d := &drawing{Profile: &profile.Profile{Measured: p.Measured | p.Cache.Counted, Cache: p.Cache}}
	total := d.Cache.Total
	cache := report.Cache{Source: string(d.Cache.Source), Level: d.Cache.CountedLevel, Counts: d.counts(total)}
	if cache.Misses.Measured && cache.References.Measured {
		cache.MissRate = new(ratio(total.Misses.Last, total.Misses.Inner))
	}
	if cache.Misses.Measured && cache.Instructions.Measured {
		cache.MissesPerKilo = new(kilo * ratio(total.Misses.Last-total.Prefetched.Last, total.Instructions))
	}

	references := total.Accesses
	for i, level := range d.Cache.Levels {
		misses, prefetched := total.Misses.Inner, total.Prefetched.Inner
		switch i {
		case 0:
			misses, prefetched = total.Misses.First, total.Prefetched.First
		case len(d.Cache.Levels) - 1:
			misses, prefetched = total.Misses.Last, total.Prefetched.Last
		}
		cache.Levels = append(cache.Levels, report.Level{
			Name:       fmt.Sprintf("L%d", i+1),
			Size:       level.Size,
			Ways:       level.Ways,
			References: references,
			Misses:     misses,
			Prefetched: prefetched,
		})
		references = misses
	}
	return cache
}
