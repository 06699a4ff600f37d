package probe_test

import (
	"slices"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

const (
	stack       = 0x7ffc << 32 // in the first set, and on every stride
	outerStride = 64 << 10
)

// onlyProbe returns what a program was found to do, with the addresses of its targets for their offsets.
func onlyProbe(t *testing.T, p *program, kind technique.Kind) profile.Probe {
	t.Helper()
	probes := p.detector.Conclude(func(s layout.Spot) profile.Data { return profile.Data{Offset: s.Addr} }).Probes
	if len(probes) != 1 || probes[0].Technique != kind {
		t.Fatalf("want %s: %+v", kind, probes)
	}
	return probes[0]
}

func TestAVariableThatFallsInASetIsNoPartOfIt(t *testing.T) {
	for name, c := range map[string]struct{ set, strays []uint64 }{
		"on the stack":           {spaced(pool, 16, outerStride), []uint64{stack + page + 8}},
		"and on the stride":      {spaced(pool, 16, outerStride), []uint64{stack + 8}},
		"beside a first level's": {colliding(8), []uint64{stack}},
		"beside the smallest":    {spaced(pool, 4, outerStride), []uint64{stack + page}},
		"beside the largest":     {colliding(40), []uint64{stack}},
		"in the same array":      {spaced(pool, 16, outerStride), []uint64{pool + page}},
		"of each kind":           {spaced(stack, 16, outerStride), []uint64{pool, stack + page, 2 * stack}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProgram()
			p.rounds(usual, func(int) {
				p.timed(func() {
					p.store(c.strays...)
					p.load(c.set...)
				})
			})
			found := onlyProbe(t, p, technique.PrimeProbe)
			isAt := func(target profile.Data, addr uint64) bool { return target.Offset == addr }
			if !slices.EqualFunc(found.Targets, c.set, isAt) || found.SetSize != len(c.set) {
				t.Errorf("%d lines: %+v", found.SetSize, found.Targets)
			}
		})
	}
}

func TestASetKeepsTheLinesThatOnlySeemToStray(t *testing.T) {
	for name, set := range map[string][]uint64{
		"too small without it": append(colliding(5), stack),
		"in two places":        slices.Concat(colliding(8), spaced(stack, 4, page)),
		"uneven":               append(colliding(7), pool+1000*page),
	} {
		p := newProgram()
		timedWalk(p, set)
		if found := onlyProbe(t, p, technique.PrimeProbe); found.SetSize != len(set) {
			t.Errorf("%s: %d lines of %d", name, found.SetSize, len(set))
		}
	}
}

func TestAVariableIsNoPartOfTheSetThatEvicts(t *testing.T) {
	p := newProgram()
	evictReload(p, []uint64{watched}, func() { p.load(append(spaced(pool, 16, outerStride), stack+page)...) })
	if found := onlyProbe(t, p, technique.EvictReload); found.SetSize != 16 {
		t.Error(found.SetSize)
	}
}
