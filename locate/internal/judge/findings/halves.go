package findings

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// joinHalves makes one Flush+Reload of a loop that only times some lines and another that only flushes
// them. An engine sees those apart if they run in different processes, or are replayed one by one.
func joinHalves(probes []profile.Probe) []profile.Probe {
	joined := slices.Clone(probes)
	isPartner := map[*profile.Node]bool{}
	for i := range joined {
		reload := &joined[i]
		if reload.Technique != technique.TimedLoad {
			continue
		}
		for _, flush := range probes {
			if flush.Technique == technique.FlushOnly && !isRare(&flush) && shareALine(&flush, reload) {
				isPartner[flush.Node] = true
				reload.Technique = technique.FlushReload
				reload.FlushAt = flush.FlushAt
				reload.Flushes = max(reload.Flushes, flush.Flushes)
			}
		}
		if reload.Technique == technique.FlushReload {
			reload.Notes = append(slices.Clip(reload.Notes), "Another loop does nothing but flush the same lines.")
		}
	}
	return slices.DeleteFunc(joined, func(p profile.Probe) bool { return p.Technique == technique.FlushOnly && isPartner[p.Node] })
}

func shareALine(a, b *profile.Probe) bool {
	return slices.ContainsFunc(a.Targets, func(one profile.Data) bool {
		return slices.ContainsFunc(b.Targets, func(other profile.Data) bool {
			return one.Mapping == other.Mapping && one.Offset/cache.LineSize == other.Offset/cache.LineSize
		})
	})
}
