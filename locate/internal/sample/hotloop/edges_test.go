package hotloop

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/replay"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

const codeStart = 0x1000

func graphOf(code string) *controlflow.Graph {
	bounds := object.Range{Start: codeStart, End: codeStart + uint64(len(code))}
	return new(controlflow.Unbounded).GraphAt(codeStart, bounds, func(object.Range) []byte { return []byte(code) })
}

// sampled returns a judge that has seen some samples in a Flush+Reload loop, and others in no code.
func sampled(inLoop, elsewhere int) (*Judge, *controlflow.Scope) {
	// rdtsc; mov esi, eax; mov al, [rdi]; rdtsc; sub eax, esi; clflush [rdi]; dec rcx; jnz; ret
	graph := graphOf("\x0f\x31\x89\xc6\x8a\x07\x0f\x31\x29\xf0\x0f\xae\x3f\x48\xff\xc9\x75\xee\xc3")
	place := &space.Place{Scope: graph.ScopeAt(codeStart), Block: graph.BlockAt(codeStart)}
	j := NewJudge()
	for range inLoop {
		j.Observe(nil, &space.Stack{Frames: []space.Frame{{Place: place}}})
	}
	for range elsewhere {
		j.Observe(nil, &space.Stack{})
	}
	return j, place.Scope
}

func isFound(j *Judge) bool {
	found, _ := j.Conclude()
	return len(found) > 0
}

// isFoundAfter reports whether the shape of the loop stands, once replays gave its flush a history.
func isFoundAfter(history flushHistory) bool { return isFoundWith(100, history) }

func isFoundWith(samples int, history flushHistory) bool {
	j, loop := sampled(samples, 0)
	const flushAt = codeStart + 10
	j.replays.flushes[operation{profile.Place{Addr: flushAt}, loop}] = &history
	return isFound(j)
}

func TestLimitsAtTheirEdges(t *testing.T) {
	for _, edge := range []struct {
		limit           string
		inside, outside int
		holds           func(n int) bool
	}{
		{"MinSamples", 2, 1, func(n int) bool { return isFoundWith(n, flushHistory{hasRecurred: true}) }},
		{"MinUnprovenSamples", 10, 9, func(n int) bool { return isFoundWith(n, flushHistory{}) }},
		{"MaxProbesPerSample, over 500 lines", 40, 39, func(n int) bool { return isFoundWith(n, flushHistory{longestSweep: 500}) }},
		{"MinSamples in the probing", 2, 1, func(n int) bool {
			j, loop := sampled(10, 0)
			j.counts.blocks[blockInLoop{loop.Graph.BlockAt(codeStart), loop}] = uint64(n)
			return isFound(j)
		}},
		{"write-backs, beside 10 clean flushes", 10, 11, func(n int) bool { return isFoundAfter(flushHistory{clean: 10, dirty: n}) }},
		{"MaxWatchedLines", 1023, 1024, func(n int) bool { return isFoundAfter(flushHistory{longestSweep: n}) }},
		{"MinReplayedEvictions", 300, 299, func(n int) bool {
			return isConvincing(&profile.Probe{Repeats: uint64(n)}, &replay.Replay{})
		}},
		{"explainedShare", 51, 50, func(n int) bool {
			j, loop := sampled(n, 100-n)
			j.replays.probes[probeKey{loop, technique.FlushReload}] = &replayedProbe{}
			return j.isMostlyExplained()
		}},
		{"ordinaryCredit", 257, 256, func(samples int) bool {
			b := newReplayBudget()
			for range samples - 1 {
				b.accountOf(0, nil, false)
			}
			return b.allows(b.accountOf(0, nil, false))
		}},
	} {
		if !edge.holds(edge.inside) || edge.holds(edge.outside) {
			t.Errorf("%s: got %v inside, and %v outside", edge.limit, edge.holds(edge.inside), edge.holds(edge.outside))
		}
	}
}

func TestTenSamplesAtATimerEarnTheSearchForEviction(t *testing.T) {
	file, err := object.Open(specimen.Build(t, "attacks/prime_probe.c", specimen.Optimised...))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close() //nolint:errcheck // only read
	program := controlflow.NewProgram(file)
	judge := shape.NewJudge(program)
	binary := &space.Binary{Program: program, Judge: judge, Shapes: judge.All}
	scope := judge.All()[0].Loop
	for samples, want := range map[uint64]int{9: 0, 10: 1} {
		if got := newShapeReader().shapesOf(&loop{scope: scope, binary: binary, nearTimer: samples}); len(got) != want {
			t.Errorf("%d samples give %d shapes", samples, len(got))
		}
	}
}

func TestPartsOfAnAttack(t *testing.T) {
	// An outer loop that holds an inner one, and then another loop.
	root := graphOf("\x90" + "\x90\x75\xfd" + "\x75\xfa" + "\x90\x75\xfd" + "\xc3").Root
	outer, other := root.Children[0], root.Children[1]
	inner := outer.Children[0]
	in := func(loop *controlflow.Scope, kind technique.Kind, flushAt uint64) Finding {
		return Finding{Loop: loop, Probe: profile.Probe{Technique: kind, FlushAt: profile.Place{Addr: flushAt}}}
	}
	reload := in(inner, technique.FlushReload, 1)
	eviction := in(inner, technique.EvictReload, 0)
	for name, test := range map[string]struct {
		part, whole Finding
		want        bool
	}{
		"a peeled iteration":           {in(outer, technique.FlushReload, 2), reload, true},
		"a second attack":              {in(other, technique.FlushReload, 2), reload, false},
		"hammering beside a probe":     {in(outer, technique.Hammer, 2), reload, true},
		"hammering by a probe's flush": {in(other, technique.Hammer, 1), reload, true},
		"hammering elsewhere":          {in(other, technique.Hammer, 2), reload, false},
		"hammering beside an eviction": {in(outer, technique.Hammer, 2), eviction, false},
		"the gap between two reloads":  {in(outer, technique.FlushFlush, 1), reload, true},
		"a timed flush of other lines": {in(outer, technique.FlushFlush, 2), reload, false},
		"the walk that evicts":         {in(outer, technique.PrimeProbe, 0), eviction, true},
		"a timed walk that lies apart": {in(other, technique.PrimeProbe, 0), eviction, false},
	} {
		if test.part.isPartOf(test.whole) != test.want {
			t.Errorf("%s: got %v", name, !test.want)
		}
	}
}
