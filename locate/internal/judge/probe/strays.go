package probe

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// Any variable that is used beside an eviction set lies in its set of the first level once in 64 runs.
// Such a stray would add to the set's size and spoil its stride.

// strayGap is how many times the extent of a set a stray lies from it, as a stack does from a heap.
const strayGap = 1024

// withoutStrays takes sorted addresses, one in each line of a set. It leaves out a few that lie far
// from the others, or off a stride that only an outer level asks for.
func withoutStrays(addrs []uint64) []uint64 {
	if len(addrs) <= technique.MinWays {
		return addrs
	}
	fewest := max(technique.MinWays, len(addrs)-technique.StrayShare.Of(len(addrs)))
	return onOuterStride(withoutDistant(addrs, fewest), fewest)
}

// withoutDistant returns the closest run of at least fewest addresses that is far from all the others.
func withoutDistant(addrs []uint64, fewest int) []uint64 {
	// Every such run holds the middle, from which it is grown.
	spare := len(addrs) - fewest
	first, last := spare, len(addrs)-1-spare
	isNear := func(gap uint64) bool { return gap/strayGap <= addrs[last]-addrs[first] }
	for {
		switch {
		case first > 0 && isNear(addrs[first]-addrs[first-1]):
			first--
		case last+1 < len(addrs) && isNear(addrs[last+1]-addrs[last]):
			last++
		case last+1-first < fewest:
			return addrs
		default:
			return addrs[first : last+1]
		}
	}
}

// onOuterStride returns those that lie multiples of MinOuterStride apart if they are at least fewest, or else all.
func onOuterStride(addrs []uint64, fewest int) []uint64 {
	const phases = technique.MinOuterStride / (setCount * cache.LineSize)
	phaseOf := func(addr uint64) int { return int(lineOf(addr) / setCount % phases) }
	var lines [phases]int
	for _, addr := range addrs {
		lines[phaseOf(addr)]++
	}
	most := slices.Max(lines[:])
	if most < fewest || most == len(addrs) {
		return addrs
	}
	return slices.DeleteFunc(slices.Clone(addrs), func(addr uint64) bool { return lines[phaseOf(addr)] < most })
}
