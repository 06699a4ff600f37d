package findings_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/judge/findings"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/report"
)

// oneLoop returns the profile of a function with one loop, whose callee has the given counts.
func oneLoop(counts profile.Counts) (p *profile.Profile, loop *profile.Node) {
	graphOf := func(addr uint64, code string) *controlflow.Graph {
		var graphs controlflow.Unbounded
		return graphs.GraphAt(addr, object.Range{Start: addr, End: addr + uint64(len(code))}, func(object.Range) []byte { return []byte(code) })
	}
	caller, callee := graphOf(0x1000, "\x90\xff\xd0\x75\xfc\xc3"), graphOf(0x2000, "\x8b\x07\xc3")
	p = &profile.Profile{
		Measured: profile.Entries | profile.Instructions | profile.Accesses | profile.FirstLevelMisses | profile.References | profile.LastLevelMisses,
		Cache:    profile.Cache{Source: profile.Simulated, Levels: make([]profile.Level, 3), Total: counts},
		Tree:     profile.NewTree("program"),
	}
	loop = p.Tree.Descend(p.Tree.Child(p.Tree.Root, caller.Root), caller.Root.Children[0])
	p.Tree.Child(loop, callee.Root).Self = counts
	p.Sites = []profile.Site{{Charged: loop.Scope, Misses: counts.Misses.Without(counts.Prefetched), Pattern: profile.Pattern{Kind: profile.Irregular}}}
	return p, loop
}

func toMemory(n uint64) profile.Misses { return profile.Misses{First: n, Inner: n, Last: n} }

func TestMissesDecideOnlyBetweenUnfriendlyAndClean(t *testing.T) {
	for name, c := range map[string]struct {
		counts profile.Counts
		want   report.Verdict
	}{
		"every access misses":      {profile.Counts{Instructions: 1e6, Accesses: 1e5, Misses: toMemory(1e5)}, report.CacheUnfriendly},
		"only L1 is overrun":       {profile.Counts{Instructions: 1e6, Accesses: 3e5, Misses: profile.Misses{First: 2e5}}, report.CacheUnfriendly},
		"too few to matter":        {profile.Counts{Instructions: 1e5, Accesses: 2e3, Misses: toMemory(2e3)}, report.Clean},
		"rare among instructions":  {profile.Counts{Instructions: 1e9, Accesses: 1e8, Misses: toMemory(1e5)}, report.Clean},
		"hidden by the prefetcher": {profile.Counts{Instructions: 1e6, Accesses: 1e5, Misses: toMemory(1e5), Prefetched: toMemory(99e3)}, report.Clean},
	} {
		p, _ := oneLoop(c.counts)
		if r := findings.Draw(p); r.Verdict != c.want || (len(r.Findings) == 0) != (c.want == report.Clean) {
			t.Errorf("%s: %s with %d findings, want %s", name, r.Verdict, len(r.Findings), c.want)
		}
	}
}

func TestCalleeMissesBelongToTheLoop(t *testing.T) {
	p, loop := oneLoop(profile.Counts{Instructions: 1e6, Accesses: 1e5, Misses: toMemory(1e5)})
	f := findings.Draw(p).Findings[0]
	if uint64(f.Address) != loop.Scope.Header || f.Misses.Value != 1e5 || *f.MissShare != 1 || f.Advice == "" || len(f.Disassembly) != 2 {
		t.Errorf("got %+v", f)
	}
}

func TestAttackNeedsRepeatsButNoMiss(t *testing.T) {
	for repeats, want := range map[uint64]report.Verdict{100: report.Clean, 500: report.Attack} {
		p, loop := oneLoop(profile.Counts{Instructions: 1e6})
		probe := profile.Probe{Technique: technique.FlushFlush, Node: loop, Repeats: repeats, Targets: []profile.Data{{Mapping: "[heap]", Offset: 64}}}
		p.Probes = []profile.Probe{probe, probe} // as from two contexts
		r := findings.Draw(p)
		if r.Verdict != want {
			t.Fatalf("twice %d repeats: %s", repeats, r.Verdict)
		}
		hasSum := func(sentence string) bool { return strings.Contains(sentence, "timed 1,000 of the flushes") }
		if want == report.Attack && (len(r.Findings) != 1 || len(r.Findings[0].Targets) != 1 || !slices.ContainsFunc(r.Findings[0].Evidence, hasSum)) {
			t.Errorf("the contexts are not merged: %+v", r.Findings)
		}
	}
}

func TestWhatWasNotMeasuredIsAbsent(t *testing.T) {
	p, _ := oneLoop(profile.Counts{Samples: 10})
	p.Measured, p.Cache.Source, p.Cache.Levels = profile.Samples, profile.NoSource, nil
	r := findings.Draw(p)
	var text strings.Builder
	if err := r.Write(&text); err != nil {
		t.Fatal(err)
	}
	if r.Verdict != report.Unknown || strings.Contains(text.String(), `"miss`) || strings.Contains(text.String(), `"entries"`) || !strings.Contains(text.String(), `"samples":10`) {
		t.Errorf("got %s", &text)
	}
}

func TestOneLoopGetsOneFinding(t *testing.T) {
	p, loop := oneLoop(profile.Counts{Instructions: 1e6})
	p.Probes = []profile.Probe{
		{Technique: technique.PrimeProbe, Node: loop, Repeats: 2000},
		{Technique: technique.FlushReload, Node: loop, Repeats: 1000},
	}
	found := findings.Draw(p).Findings
	if len(found) != 1 || found[0].Kind != report.FlushReload {
		t.Errorf("got %+v", found)
	}
}

func TestHalvesOnOneLineAreAnAttack(t *testing.T) {
	for flushed, want := range map[uint64]report.Verdict{72: report.Attack, 128: report.Suspicious} {
		p, loop := oneLoop(profile.Counts{Instructions: 1e6})
		p.Probes = []profile.Probe{
			{Technique: technique.TimedLoad, Node: loop, Repeats: 1000, Targets: []profile.Data{{Mapping: "/file", Offset: 64}}},
			{Technique: technique.FlushOnly, Node: loop, Repeats: 1000, Targets: []profile.Data{{Mapping: "/file", Offset: flushed}}},
		}
		got := findings.Draw(p).Verdict
		if got != want {
			t.Errorf("with a flush at %d: %s", flushed, got)
		}
	}
}
