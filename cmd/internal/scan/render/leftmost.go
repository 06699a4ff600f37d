package render

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/cmd/internal/scan"
)

// leftmost picks the matches that a regular expression of alternatives would: the one that starts
// first, of those the earliest pattern, and then on from its end.
//
// Hits come in order of their ends, so one that starts earlier may still follow. Each waits until
// the scan is a longest pattern past its start.
type leftmost struct {
	maxLen  int64
	waiting []scan.Hit // from first on: the best hit for each start, in order
	first   int
	resume  int64 // the end of the last one picked
	picked  []scan.Hit
}

func (l *leftmost) reset() { l.waiting, l.first, l.resume = l.waiting[:0], 0, 0 }

// pick takes more hits, and returns those picked that start before horizon. No later hit may start
// before it.
func (l *leftmost) pick(hits []scan.Hit, horizon int64) []scan.Hit {
	l.picked = slices.Grow(l.picked[:0], len(hits))
	for _, hit := range hits {
		if l.settle(hit.End - l.maxLen); hit.Start >= l.resume {
			l.insert(hit)
		}
	}
	l.settle(horizon)
	return l.picked
}

func (l *leftmost) insert(hit scan.Hit) {
	waiting := l.waiting[l.first:]
	if n := len(waiting); n == 0 || waiting[n-1].Start < hit.Start {
		l.waiting = append(l.waiting, hit)
		return
	}
	i, found := slices.BinarySearchFunc(waiting, hit.Start, func(h scan.Hit, start int64) int { return cmp.Compare(h.Start, start) })
	if !found {
		l.waiting = slices.Insert(l.waiting, l.first+i, hit)
	} else if hit.Pattern < waiting[i].Pattern {
		waiting[i] = hit
	}
}

func (l *leftmost) settle(horizon int64) {
	for ; l.first < len(l.waiting) && l.waiting[l.first].Start < horizon; l.first++ {
		if hit := l.waiting[l.first]; hit.Start >= l.resume {
			l.picked, l.resume = append(l.picked, hit), hit.End
		}
	}
	if 2*l.first > len(l.waiting) {
		l.waiting, l.first = append(l.waiting[:0], l.waiting[l.first:]...), 0
	}
}
