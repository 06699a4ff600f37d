package findings

import (
	"fmt"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	// A loop after the costliest is a hotspot if it has minHotspotShare of the cost. Curing a smaller
	// one would be lost in the noise of a measurement.
	minHotspotShare = 0.05
	// maxHotspots is as many as a reader works through.
	maxHotspots = 10
)

// findHotspots adds the loops to blame if the program is cache-unfriendly, and says why it is.
func (d *drawing) findHotspots() *pressure {
	worst := d.worstPressure()
	if worst == nil {
		return nil
	}
	var total uint64
	for _, loop := range d.ranked {
		total += loop.weight()
	}
	for i, loop := range d.ranked[:min(len(d.ranked), maxHotspots)] {
		if loop.weight() == 0 || i > 0 && ratio(loop.weight(), total) < minHotspotShare {
			break
		}
		if !loop.attacks {
			d.add(d.hotspot(loop, worst), loop.nodes)
		}
	}
	return worst
}

func (d *drawing) hotspot(l *loop, worst *pressure) report.Finding {
	finding := report.Finding{Kind: string(technique.MissHotspot), Loop: d.describe(l), Evidence: []string{}}
	finding.Targets = finding.Data
	if misses := worst.missesIn(l.exposed); misses > 0 {
		share := min(1, ratio(misses, worst.misses))
		finding.MissShare = &share
		finding.Evidence = append(finding.Evidence, fmt.Sprintf(
			"It causes %s %s misses that no prefetcher would hide, %s of the program's.",
			words.Number(misses), worst.name, words.Percent(share)))
	}
	if finding.Pattern != nil {
		finding.Evidence = append(finding.Evidence, fmt.Sprintf("Its access pattern: %v.", finding.Pattern))
		finding.Advice = advice(l.sites[0].Pattern)
	}
	return finding
}

func advice(pattern profile.Pattern) string {
	switch {
	case pattern.Kind == profile.Strided && pattern.SetConflicts:
		return "Make the inner loop walk adjacent elements, by swapping the loops or by tiling, or pad each row by a cache line."
	case pattern.Kind == profile.Strided:
		return "Make the inner loop walk adjacent elements: swap the loops, tile them, " +
			"or keep the fields that it reads in arrays of their own."
	case pattern.Kind == profile.Conflicting:
		return "The data lies at multiples of a large power of two and competes for the same sets: " +
			"offset each piece by a cache line."
	case pattern.Kind == profile.AfterFlush:
		return "The loop fetches lines that the program flushed: flush less often, or write back with clwb, which keeps the line."
	}
	return "Keep what is used together close together: store nodes in visiting order, " +
		"shrink them, or batch and prefetch the look-ups."
}

func ratio(part, whole uint64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
