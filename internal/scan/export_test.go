package scan

import (
	"slices"

	"github.com/pinspot/pinspot/match"
)

// WithLimits makes pieces and their hits few, so that a short input crosses every edge.
func (o Options) WithLimits(pieceSize, maxHits int) Options {
	o.pieceSize, o.maxHits = pieceSize, maxHits
	return o
}

// Disorder makes the scanner's engine deliver its matches backwards.
func (s *Scanner) Disorder() {
	if s.engine != nil {
		s.engine = backwards{s.engine}
	}
}

type backwards struct{ engine }

func (backwards) Ordered() bool { return false }

func (b backwards) Scan(buffers [][]byte, threads int, handle match.Handler) error {
	var all []match.Match
	err := b.engine.Scan(buffers, threads, func(matches []match.Match) bool {
		all = append(all, matches...)
		return true
	})
	slices.Reverse(all)
	for batch := range slices.Chunk(all, 3) {
		if !handle(batch) {
			break
		}
	}
	return err
}
