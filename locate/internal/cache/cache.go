// Package cache simulates a data cache: set-associative levels that replace their least recently
// used line, indexed by virtual address. A line that misses is placed in every level that it missed.
package cache

import "github.com/pinspot/pinspot/locate/internal/profile"

// Hierarchy is a cache. It knows a line by its address divided by LineSize, and takes line 0 to be
// always present.
type Hierarchy struct {
	levels []level
	// newest repeats the first way of each set of the first level, where most accesses end.
	newest []uint64
}

type level struct {
	lines []uint64 // set by set, the most recent first
	ways  uint64
	sets  uint64
}

// New returns an empty cache of a valid geometry.
func New(g Geometry) *Hierarchy {
	h := &Hierarchy{newest: make([]uint64, sets(g[0]))}
	for _, l := range g {
		h.levels = append(h.levels, level{make([]uint64, l.Size/LineSize), uint64(l.Ways), sets(l)})
	}
	return h
}

// Newest returns the line last used in each set of the first level, indexed by a line's low bits.
// To access such a line changes nothing, so a caller can skip it. The slice stays current.
func (h *Hierarchy) Newest() []uint64 { return h.newest }

// FirstLevelSet returns the set of the first level that a line falls in.
func (h *Hierarchy) FirstLevelSet(line uint64) uint64 { return line & uint64(len(h.newest)-1) }

// Access uses a line, and returns the number of levels that did not have it.
func (h *Hierarchy) Access(line uint64) int {
	h.newest[h.FirstLevelSet(line)] = line
	for i := range h.levels {
		set, displaced := h.levels[i].set(line), line
		for way, held := range set {
			set[way], displaced = displaced, held
			if held == line {
				return i
			}
		}
	}
	return len(h.levels)
}

func (l *level) set(line uint64) []uint64 {
	index := line & (l.sets - 1)
	if l.sets&(l.sets-1) != 0 {
		index = line % l.sets
	}
	return l.lines[index*l.ways:][:l.ways]
}

// Flush removes a line from every level.
func (h *Hierarchy) Flush(line uint64) {
	for i := range h.levels {
		set := h.levels[i].set(line)
		for way, held := range set {
			if held == line {
				copy(set[way:], set[way+1:])
				set[len(set)-1] = 0
				break
			}
		}
	}
	h.newest[h.FirstLevelSet(line)] = h.levels[0].set(line)[0]
}

// Misses counts one access that missed the given number of levels.
func (h *Hierarchy) Misses(levels int) (m profile.Misses) {
	if levels >= 1 {
		m.First = 1
	}
	if levels >= len(h.levels)-1 {
		m.Inner = 1
	}
	if levels == len(h.levels) {
		m.Last = 1
	}
	return m
}
