package findings

import (
	"cmp"
	"fmt"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	// minMisses is well above what loading and starting a small program costs.
	minMisses = 20_000
	// minMissRate is the share of its references that a level must miss to be called overrun.
	minMissRate = 0.2
	// minMissRateAlone takes the place of both limits where instructions were not counted.
	minMissRateAlone = 0.5

	minStridedMissRate, minStridedPerKilo = 0.04, 20

	minHotspotShare = 0.05
	maxHotspots     = 10
)

// pressure is the load on one level of the cache. Prefetched misses do not count as misses.
type pressure struct {
	level              string
	references, misses uint64
	instructions       uint64
	// perKiloLimit is where the misses cost about as much time as all the instructions do.
	perKiloLimit float64
	of           func(profile.Misses) uint64
}

func (p *pressure) rate() float64    { return ratio(p.misses, p.references) }
func (p *pressure) perKilo() float64 { return 1000 * ratio(p.misses, p.instructions) }

func (p *pressure) isExcessive() bool {
	if p.instructions == 0 {
		return p.misses >= minMisses && p.rate() >= minMissRateAlone
	}
	return p.misses >= minMisses && p.rate() >= minMissRate && p.perKilo() >= p.perKiloLimit
}

func (p *pressure) String() string {
	text := fmt.Sprintf("%s of %s references miss", words.Percent(p.rate()), p.level)
	if p.instructions > 0 {
		text += fmt.Sprintf(", %.1f per 1,000 instructions", p.perKilo())
	}
	return text
}

// countedLimits are those of the inner levels that the counters of some CPUs count.
var countedLimits = map[string]float64{"L2": 10, "L1 data": 100}

// worstPressure returns the outermost level that the program overruns, or nil.
func (d *drawing) worstPressure() *pressure {
	total := d.Cache.Total
	exposed := total.Misses.Without(total.Prefetched)
	levels := []pressure{
		{level: cmp.Or(d.Cache.CountedLevel, "last-level"), references: exposed.Inner, perKiloLimit: 4, of: func(m profile.Misses) uint64 { return m.Last }},
		{level: "L2", references: exposed.First, perKiloLimit: 10, of: func(m profile.Misses) uint64 { return m.Inner }},
		{level: "L1", references: total.Accesses, perKiloLimit: 100, of: func(m profile.Misses) uint64 { return m.First }},
	}
	if d.Cache.Source == profile.Hardware {
		levels = levels[:1]
		levels[0].perKiloLimit = cmp.Or(countedLimits[levels[0].level], levels[0].perKiloLimit)
	}
	for _, level := range levels {
		level.misses, level.instructions = level.of(exposed), total.Instructions
		if level.level == "L2" && d.Cache.Source != profile.Hardware && len(d.Cache.Levels) < 3 {
			continue
		}
		if level.isExcessive() {
			return &level
		}
	}
	return d.stridedPressure()
}

// stridedPressure returns the load on L1 if strides and conflicts cause much of it. A change of
// layout removes those misses, so they are worth naming even where slow code spreads them thin.
func (d *drawing) stridedPressure() *pressure {
	total := d.Cache.Total
	level := pressure{level: "L1", references: total.Accesses, instructions: total.Instructions, of: func(m profile.Misses) uint64 { return m.First }}
	for _, site := range d.Sites {
		if site.Pattern.Kind == profile.Strided || site.Pattern.Kind == profile.Conflicting {
			level.misses += site.Misses.First
		}
	}
	if level.misses < minMisses || level.rate() < minStridedMissRate || level.perKilo() < minStridedPerKilo {
		return nil
	}
	level.misses = total.Misses.First - total.Prefetched.First
	return &level
}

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
	finding := report.Finding{Kind: report.MissHotspot, Loop: d.describe(l), Evidence: []string{}}
	finding.Targets = finding.Data
	if misses := worst.of(l.exposed); misses > 0 {
		share := min(1, ratio(misses, worst.misses))
		finding.MissShare = &share
		finding.Evidence = append(finding.Evidence, fmt.Sprintf(
			"It causes %s %s misses that no prefetcher would hide, %s of the program's.", words.Number(misses), worst.level, words.Percent(share)))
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
		return "Make the inner loop walk adjacent elements: swap the loops, tile them, or keep the fields that it reads in arrays of their own."
	case pattern.Kind == profile.Conflicting:
		return "The data lies at multiples of a large power of two and competes for the same sets: offset each piece by a cache line."
	case pattern.Kind == profile.AfterFlush:
		return "The loop fetches lines that the program flushed: flush less often, or write back with clwb, which keeps the line."
	}
	return "Keep what is used together close together: store nodes in visiting order, shrink them, or batch and prefetch the look-ups."
}

func ratio(part, whole uint64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
