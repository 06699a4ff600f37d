package model

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

const (
	maxSites = 500_000
	// minNamedMisses spares the many sites that hardly miss the naming of their data.
	minNamedMisses = 16
	// Past its first misses, a site's pattern is studied in bursts.
	allStudied, studyBurst, studyPeriod = 4096, 256, 4096
	// A stride that is a multiple of conflictStride reaches an eighth of the sets, or fewer.
	conflictStride = 8 * cache.LineSize
)

// sites gathers the misses that no prefetcher would hide, by instruction and by the loop to blame.
type sites struct {
	all     []*site // the first is for whatever is past the limit
	indices map[siteKey]int32
}

type siteKey struct {
	charged *controlflow.Scope
	place   profile.Place
}

type site struct {
	siteKey
	misses profile.Misses

	lastAddr     uint64
	step, stride int64 // the last distance, and the one that leads the vote
	lead         uint64
	// How many misses were studied, and of those how many kept the step, fell in the set of the miss before, and followed a flush.
	studied, steady, crowded, flushed uint64

	spots    [4]layout.Spot // samples, ever further apart
	sampled  int
	sampleAt uint64
}

func newSites() sites { return sites{all: []*site{{}}, indices: map[siteKey]int32{}} }

func (s *sites) at(charged *controlflow.Scope, b *record.Block, op *record.Op) *site {
	if known := s.all[op.Memo]; op.Memo != 0 && known.charged == charged {
		return known
	}
	key := siteKey{charged, place(b, op)}
	if op.Memo = s.indices[key]; op.Memo == 0 && len(s.all) < maxSites {
		op.Memo, s.all = int32(len(s.all)), append(s.all, &site{siteKey: key})
		s.indices[key] = op.Memo
	}
	return s.all[op.Memo]
}

type missOf struct {
	addr                  uint64
	misses                profile.Misses
	wasFlushed, isCrowded bool
}

func (s *site) add(m missOf, in *layout.Layout) {
	s.misses.Add(m.misses)
	count := s.misses.First
	if count >= max(s.sampleAt, minNamedMisses) {
		s.spots[s.sampled%len(s.spots)] = in.Spot(m.addr)
		s.sampled, s.sampleAt = s.sampled+1, count+count/4
	}
	if count < allStudied || count%studyPeriod < studyBurst {
		s.study(m)
	}
}

func (s *site) study(m missOf) {
	s.studied++
	step := int64(m.addr - s.lastAddr)
	if step == s.step {
		s.steady++
	}
	switch {
	case step == s.stride:
		s.lead++
	case s.lead > 0:
		s.lead--
	default:
		s.stride = step
	}
	s.lastAddr, s.step = m.addr, step
	if m.isCrowded {
		s.crowded++
	}
	if m.wasFlushed {
		s.flushed++
	}
}

func (s *site) pattern() profile.Pattern {
	isUsual := func(count uint64) bool { return 2*count > s.studied }
	withinLine := max(s.stride, -s.stride) < cache.LineSize
	switch {
	case s.misses.First < minNamedMisses:
		return profile.Pattern{}
	case isUsual(s.flushed):
		return profile.Pattern{Kind: profile.AfterFlush}
	case isUsual(s.steady) && !withinLine:
		return profile.Pattern{Kind: profile.Strided, Stride: s.stride, SetConflicts: s.stride%conflictStride == 0}
	case isUsual(s.crowded), isUsual(s.steady): // a line that misses again at once was pushed out
		return profile.Pattern{Kind: profile.Conflicting, SetConflicts: true}
	}
	return profile.Pattern{Kind: profile.Irregular}
}

func (s *sites) describe(files *layout.Files) (described []profile.Site) {
	for _, site := range s.all[1:] {
		d := profile.Site{Charged: site.charged, Instruction: site.place, Misses: site.misses, Pattern: site.pattern()}
		for _, spot := range site.spots[:min(site.sampled, len(site.spots))] {
			d.Data = append(d.Data, files.Data(spot))
		}
		slices.SortFunc(d.Data, func(a, b profile.Data) int {
			return cmp.Or(cmp.Compare(a.Mapping, b.Mapping), cmp.Compare(a.Offset, b.Offset))
		})
		described = append(described, d)
	}
	return described
}
