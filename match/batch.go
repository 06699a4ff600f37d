package match

import "github.com/pinspot/pinspot/match/internal/filter"

// Small buffers are copied end to end into a pack and scanned as one text, so that the engines run
// on full blocks.
const (
	packSize     = filter.MaxBlock
	maxPackedLen = packSize / 4
	maxPacked    = 2048 // buffers
)

// ScanBatch is like [Matcher.Scan] on each buffer in turn, and much faster if they are small. No
// match crosses from one buffer to the next.
func (m *Matcher) ScanBatch(buffers [][]byte, handle Handler) (finished bool) {
	s := m.newScan()
	defer s.release()
	return s.runBatch(buffers, 0, handle)
}

// runBatch scans the buffers from index first on.
func (s *scan) runBatch(buffers [][]byte, first int, handle Handler) bool {
	for first < len(buffers) {
		text, count := buffers[first], 1
		s.startText(first)
		if len(text) <= maxPackedLen {
			text, count = s.fillPack(buffers[first:])
		}
		if !s.run(text, 0, handle) {
			return false
		}
		first += count
	}
	return true
}

func (s *scan) startText(buffer int) {
	s.buffer, s.seams, s.seam, s.stateIsCurrent = buffer, s.seams[:0], 0, false
}

func (s *scan) fillPack(buffers [][]byte) (pack []byte, count int) {
	pack, s.seams = s.filterScratch.Room(), append(s.seams, 0)
	for _, buffer := range buffers[:min(len(buffers), maxPacked)] {
		if len(pack)+len(buffer) > packSize {
			break
		}
		pack = append(pack, buffer...)
		s.seams = append(s.seams, len(pack))
	}
	return pack, len(s.seams) - 1
}
