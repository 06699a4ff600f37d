package findings_test

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/judge/findings"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/report"
)

func TestAttackNeedsFiveHundredRepeats(t *testing.T) {
	for repeats, want := range map[uint64]report.Verdict{499: report.Clean, 500: report.Attack} {
		p, loop := oneLoop(profile.Counts{Instructions: 1e6})
		p.Probes = []profile.Probe{{Technique: technique.Hammer, Node: loop, Repeats: repeats}}
		if got := findings.Draw(p).Verdict; got != want {
			t.Errorf("%d repeats: got %s", repeats, got)
		}
	}
}

func TestUnfriendlinessAtItsEdges(t *testing.T) {
	simulated := func(*profile.Profile) {}
	strided := func(p *profile.Profile) { p.Sites[0].Pattern.Kind = profile.Strided }
	counted := func(level string) func(*profile.Profile) {
		return func(p *profile.Profile) {
			p.Cache = profile.Cache{Source: profile.Hardware, CountedLevel: level, Total: p.Cache.Total}
		}
	}
	atLast := func(n uint64) profile.Misses { return profile.Misses{Inner: 200_000, Last: n} }
	allAtLast := func(n uint64) profile.Misses { return profile.Misses{Inner: n, Last: n} }
	allAtL2 := func(n uint64) profile.Misses { return profile.Misses{First: n, Inner: n} }
	atL1 := func(n uint64) profile.Misses { return profile.Misses{First: n} }

	for _, edge := range []struct {
		limit                  string
		adjust                 func(*profile.Profile)
		instructions, accesses uint64
		misses                 func(uint64) profile.Misses
		fewest                 uint64 // misses that are unfriendly
	}{
		{"minMisses", simulated, 1e5, 0, allAtLast, 20_000},
		{"minMissRate", simulated, 1e5, 0, atLast, 40_000},
		{"minLastLevelPerKilo", simulated, 1e7, 0, allAtLast, 40_000},
		{"minL2PerKilo", simulated, 1e7, 0, allAtL2, 100_000},
		{"minL1PerKilo", simulated, 1e6, 2e5, atL1, 100_000},
		{"minMisses, of strides", strided, 5e5, 2e5, atL1, 20_000},
		{"minStridedMissRate", strided, 1e6, 1e6, atL1, 40_000},
		{"minStridedPerKilo", strided, 2e6, 2e5, atL1, 40_000},
		{"minMisses, without instructions", counted(""), 0, 0, allAtLast, 20_000},
		{"minMissRateAlone", counted(""), 0, 0, atLast, 100_000},
		{"counters of L2", counted("L2"), 1e7, 0, allAtLast, 100_000},
		{"counters of L1", counted("L1 data"), 1e6, 0, allAtLast, 100_000},
	} {
		for misses, want := range map[uint64]report.Verdict{edge.fewest: report.CacheUnfriendly, edge.fewest - 1: report.Clean} {
			p, _ := oneLoop(profile.Counts{Instructions: edge.instructions, Accesses: edge.accesses, Misses: edge.misses(misses)})
			edge.adjust(p)
			if r := findings.Draw(p); r.Verdict != want {
				t.Errorf("%s: %d misses give %s: %s", edge.limit, misses, r.Verdict, r.Summary)
			}
		}
	}
}

func TestHotspotsAtTheirEdges(t *testing.T) {
	hotspots := func(misses ...uint64) int {
		p, _ := oneLoop(profile.Counts{Instructions: 1e6, Misses: toMemory(1e5)})
		p.Sites = nil
		for _, n := range misses {
			code := object.Range{Start: 0x1000, End: 0x1001}
			graph := new(controlflow.Unbounded).GraphAt(code.Start, code, func(object.Range) []byte { return []byte("\xc3") })
			p.Tree.Child(p.Tree.Root, graph.Root)
			p.Sites = append(p.Sites, profile.Site{Charged: graph.Root, Misses: toMemory(n)})
		}
		return len(findings.Draw(p).Findings)
	}
	if with, without := hotspots(95_000, 5000), hotspots(95_001, 4999); with != 2 || without != 1 {
		t.Errorf("got %d hotspots with 5%% in the second, and %d with less", with, without)
	}
	if got := hotspots(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1); got != 10 {
		t.Errorf("got %d of 11 hotspots", got)
	}
}
