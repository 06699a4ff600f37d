package pipeline

import (
	"errors"
	"sync"

	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/gpu/internal/tables"
)

// An image is one matcher's tables on one card.
type image struct {
	memory   allocations
	keys     cuda.Pointer
	filter   kernels.Filter
	machines func() ([]kernels.Automaton, error) // uploads them on first use
}

// newImage uploads the keys and the filter.
func newImage(c *card, t *tables.Tables, blooms *tables.Blooms, automaton func() *tables.Automaton) (*image, error) {
	im := &image{memory: allocations{card: c}}
	im.keys = upload(&im.memory, t.Keys)
	im.uploadFilter(t.Filter, blooms)
	if err := im.memory.err; err != nil {
		return nil, errors.Join(err, im.memory.free())
	}
	im.machines = sync.OnceValues(func() ([]kernels.Automaton, error) {
		machines := im.uploadAutomaton(automaton())
		return machines, im.memory.err
	})
	return im, nil
}

func (im *image) uploadFilter(f *tables.Filter, blooms *tables.Blooms) {
	im.filter = kernels.Filter{
		SharedBloom: upload(&im.memory, blooms.Shared),
		Buckets:     upload(&im.memory, f.Buckets),
		Entries:     upload(&im.memory, f.Entries),
		TierCount:   uint32(len(f.Tiers)),
		SharedWords: uint32(len(blooms.Shared)),
		BucketShift: tables.HashShift(len(f.Buckets) - 1),
		Fold:        uint32(f.Fold),
	}
	for i, tier := range f.Tiers {
		im.filter.Tiers[i] = kernels.Tier{
			Bloom:  upload(&im.memory, blooms.Own[i]),
			Shift:  tables.HashShift(len(blooms.Of(i))),
			Stride: uint32(tier.Stride),
			Low:    tier.Low,
			High:   tier.High,
		}
	}
}

func (im *image) uploadAutomaton(a *tables.Automaton) []kernels.Automaton {
	outputs := upload(&im.memory, a.Outputs)
	machines := make([]kernels.Automaton, len(a.Machines))
	for i, table := range a.Machines {
		machines[i] = kernels.Automaton{
			Rows:    upload(&im.memory, table.Cells),
			Outputs: outputs,
			ClassOf: upload(&im.memory, table.ClassOf[:]),
			Classes: uint32(table.Classes),
			Overlap: uint32(a.Overlap),
			Chunk:   uint32(a.Chunk),
		}
	}
	return machines
}
