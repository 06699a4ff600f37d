package detect

import (
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/internal/backend"
)

// A search finds the literals in the inspections of one worker, on whichever side the back end says.
type search struct {
	screen *backend.Screen
	onCPU  prefilter
	onGPU  offload
}

func (s *search) load(program *Program, screen *backend.Screen) {
	s.screen = screen
	s.onCPU.load(program)
	s.onGPU.dealer.program = program
}

func (s *search) crowd() int {
	const (
		onCPU = 512  // few enough to stay in the cache
		onGPU = 1024 // enough that some can be judged while the rest are under way
	)
	if s.onGPU.screen != nil {
		return onGPU
	}
	return onCPU
}

// begin lets a GPU begin on the inspections that are yet to be judged.
func (s *search) begin(inspections []flow.Inspection) error {
	if s.onGPU.screen == nil {
		return nil
	}
	return s.survive(s.onGPU.feed(inspections))
}

// next returns the hits of the first of the inspections that are yet to be judged, and how many those are.
func (s *search) next(inspections []flow.Inspection) (count int, hits []hit, err error) {
	if s.onGPU.screen == nil {
		s.onGPU.screen = s.screen.GPU()
	}
	if s.onGPU.screen == nil {
		s.screen.OnCPU(func() { hits = s.onCPU.scan(inspections) }, func() int { return sizeOf(inspections) })
		return len(inspections), hits, nil
	}
	count, hits, ok, err := s.onGPU.next(inspections)
	switch {
	case err != nil:
		return 0, nil, s.survive(err)
	case !ok:
		hits = s.onCPU.scan(inspections[:count])
	}
	return count, hits, nil
}

// survive leaves a GPU that has failed, and returns nil if the CPU takes over.
func (s *search) survive(err error) error {
	if err == nil {
		return nil
	}
	_ = s.onGPU.leave() // which can only repeat the failure
	return s.screen.Survive(err)
}

func sizeOf(inspections []flow.Inspection) (bytes int) {
	for i := range inspections {
		if p := inspections[i].Packet; p != nil {
			bytes += int(p.Size)
		}
	}
	return bytes
}
