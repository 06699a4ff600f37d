package findings

import (
	"cmp"
	"fmt"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/words"
)

// The limits at which a program is cache-unfriendly.
const (
	// minMisses is well above what loading and starting a small program costs.
	minMisses = 20_000
	// minMissRate is the share of its references that a level must miss to be called overrun.
	minMissRate = 0.2

	// At so many misses in a thousand instructions, they cost about as much time as all the instructions do.
	minLastLevelPerKilo = 4
	minL2PerKilo        = 10
	minL1PerKilo        = 100

	// minMissRateAlone takes the place of both limits where instructions were not counted.
	minMissRateAlone = 0.5

	// A change of layout removes the misses of strides and conflicts, so those are worth naming at a
	// fifth of L1's limits, where slow code spreads them thin.
	minStridedMissRate = 0.04
	minStridedPerKilo  = 20
)

const kilo = 1000

// pressure is the load on one level of the cache. Prefetched misses do not count as misses.
type pressure struct {
	level
	references, misses uint64
	instructions       uint64
}

// A level is one of the cache, and how to pick its figures.
type level struct {
	name       string
	minPerKilo float64
	missesIn   func(profile.Misses) uint64
}

var (
	lastLevel   = level{"last-level", minLastLevelPerKilo, func(m profile.Misses) uint64 { return m.Last }}
	secondLevel = level{"L2", minL2PerKilo, func(m profile.Misses) uint64 { return m.Inner }}
	firstLevel  = level{"L1", minL1PerKilo, func(m profile.Misses) uint64 { return m.First }}
)

// countedLevel returns the last level, or the inner one that the counters of some CPUs count in its place.
func countedLevel(name string) level {
	counted := lastLevel
	counted.name = cmp.Or(name, lastLevel.name)
	switch name {
	case "L2":
		counted.minPerKilo = minL2PerKilo
	case "L1 data":
		counted.minPerKilo = minL1PerKilo
	}
	return counted
}

func (p *pressure) rate() float64    { return ratio(p.misses, p.references) }
func (p *pressure) perKilo() float64 { return kilo * ratio(p.misses, p.instructions) }

func (p *pressure) isExcessive() bool {
	if p.instructions == 0 {
		return p.misses >= minMisses && p.rate() >= minMissRateAlone
	}
	return p.misses >= minMisses && p.rate() >= minMissRate && p.perKilo() >= p.minPerKilo
}

func (p *pressure) String() string {
	text := fmt.Sprintf("%s of %s references miss", words.Percent(p.rate()), p.name)
	if p.instructions > 0 {
		text += fmt.Sprintf(", %.1f per 1,000 instructions", p.perKilo())
	}
	return text
}

// worstPressure returns the outermost level that the program overruns, or nil.
func (d *drawing) worstPressure() *pressure {
	total := d.Cache.Total
	exposed := total.Misses.Without(total.Prefetched)
	on := func(l level, references uint64) *pressure {
		return &pressure{level: l, references: references, misses: l.missesIn(exposed), instructions: total.Instructions}
	}
	last := on(countedLevel(d.Cache.CountedLevel), exposed.Inner)
	second := on(secondLevel, exposed.First)
	first := on(firstLevel, total.Accesses)

	const withoutL2 = 2 // levels: the first and the last
	seesInnerLevels := d.Cache.Source != profile.Hardware
	switch {
	case last.isExcessive():
		return last
	case seesInnerLevels && len(d.Cache.Levels) > withoutL2 && second.isExcessive():
		return second
	case seesInnerLevels && first.isExcessive(), d.stridesOverrun(*first):
		return first
	}
	return nil
}

// stridesOverrun reports whether strides and conflicts alone put much load on the first level.
func (d *drawing) stridesOverrun(first pressure) bool {
	first.misses = 0
	for _, site := range d.Sites {
		if site.Pattern.Kind == profile.Strided || site.Pattern.Kind == profile.Conflicting {
			first.misses += site.Misses.First
		}
	}
	return first.misses >= minMisses && first.rate() >= minStridedMissRate && first.perKilo() >= minStridedPerKilo
}
