package sampling

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/report"
)

// How much of a heatMap a report lists.
const (
	maxHotObjects   = 100
	maxHotAddresses = 20
)

// A heatMap holds the samples by object and address, which needs no binary.
type heatMap map[hotObject]map[uint64]report.Heat

type hotObject struct {
	name     string
	analysed bool
}

func (h heatMap) add(s *space.Space, sample *perf.Sample, counts profile.Counts) {
	object, addr := hotObject{name: kernelLabel}, sample.IP
	if sample.InUser {
		switch place := s.At(addr); {
		case place.Mapping == nil:
			object.name = unknownLabel
		case place.Binary != nil:
			object, addr = hotObject{place.Mapping.Name(), true}, place.Addr
		default:
			object, addr = hotObject{place.Mapping.Name(), place.Scope != nil}, place.Mapping.FileOffset(addr)
		}
	}
	if h[object] == nil {
		h[object] = map[uint64]report.Heat{}
	}
	h[object][addr] = warmer(h[object][addr], report.Heat{Samples: 1, Misses: counts.Misses.Last})
}

func warmer(a, b report.Heat) report.Heat {
	return report.Heat{Samples: a.Samples + b.Samples, Misses: a.Misses + b.Misses}
}

func hotterFirst(a, b report.Heat) int {
	return cmp.Or(cmp.Compare(b.Misses, a.Misses), cmp.Compare(b.Samples, a.Samples))
}

func (h heatMap) objects() (objects []report.HotObject) {
	for object, addresses := range h {
		listed := report.HotObject{Object: object.name, Analysed: object.analysed}
		for addr, heat := range addresses {
			listed.Heat = warmer(listed.Heat, heat)
			listed.Addresses = append(listed.Addresses, report.HotAddress{Address: report.Hex(addr), Heat: heat})
		}
		slices.SortFunc(listed.Addresses, func(a, b report.HotAddress) int {
			return cmp.Or(hotterFirst(a.Heat, b.Heat), cmp.Compare(a.Address, b.Address))
		})
		listed.Addresses = listed.Addresses[:min(len(addresses), maxHotAddresses)]
		objects = append(objects, listed)
	}
	slices.SortFunc(objects, func(a, b report.HotObject) int {
		return cmp.Or(hotterFirst(a.Heat, b.Heat), cmp.Compare(a.Object, b.Object), len(b.Addresses)-len(a.Addresses))
	})
	return objects[:min(len(objects), maxHotObjects)]
}

// unjudged returns how many samples fell in user code, and how many of those in code that was not
// to be had.
func (h heatMap) unjudged() (part, whole uint64) {
	for object, addresses := range h {
		for _, heat := range addresses {
			if object.name != kernelLabel {
				whole += heat.Samples
			}
			if object.name != kernelLabel && !object.analysed {
				part += heat.Samples
			}
		}
	}
	return part, whole
}
