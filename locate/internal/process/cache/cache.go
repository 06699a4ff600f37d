// Package cache simulates a data cache: set-associative levels that replace their least recently
// used line, indexed by virtual address. A line that misses is placed in every level that it missed.
//
// No outer level affects the first, so the two parts can run on different cores.
package cache

import "github.com/pinspot/pinspot/locate/internal/profile"

// OuterLevels is all of a cache but its first level.
type OuterLevels struct{ levels []level }

// New returns the two parts of an empty cache of a valid geometry.
func New(g Geometry) (*FirstLevel, *OuterLevels) {
	outer := &OuterLevels{}
	for _, l := range g[1:] {
		outer.levels = append(outer.levels, level{make([]uint64, l.Size/LineSize), uint64(l.Ways), sets(l)})
	}
	return newFirstLevel(sets(g[0]), uint64(g[0].Ways)), outer
}

// Fetch takes a line that the first level missed, and counts that one access.
func (o *OuterLevels) Fetch(line uint64) profile.Misses {
	switch last := len(o.levels) - 1; {
	case last > 0 && o.levels[0].use(line):
		return profile.Misses{First: 1}
	case o.levels[last].use(line):
		return profile.Misses{First: 1, Inner: 1}
	}
	return profile.Misses{First: 1, Inner: 1, Last: 1}
}

// Flush removes a line.
func (o *OuterLevels) Flush(line uint64) {
	for i := range o.levels {
		set := o.levels[i].set(line)
		for way, held := range set {
			if held == line {
				copy(set[way:], set[way+1:])
				set[len(set)-1] = 0
				break
			}
		}
	}
}

type level struct {
	lines      []uint64 // set by set, the most recent first
	ways, sets uint64
}

func (l *level) set(line uint64) []uint64 {
	index := line & (l.sets - 1)
	if l.sets&(l.sets-1) != 0 {
		index = line % l.sets
	}
	return l.lines[index*l.ways:][:l.ways]
}

// use makes a line the most recent of its set, and reports whether it was there.
func (l *level) use(line uint64) bool {
	set, displaced := l.set(line), line
	for way, held := range set {
		set[way], displaced = displaced, held
		if held == line {
			return true
		}
	}
	return false
}
