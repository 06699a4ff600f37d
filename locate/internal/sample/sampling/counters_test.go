package sampling

import (
	"errors"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/judge/findings"
	"github.com/pinspot/pinspot/locate/internal/process/launch"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/sampletest"
	"github.com/pinspot/pinspot/locate/report"
)

func observeCommand(t *testing.T, options Options, args ...string) *report.Report {
	t.Helper()
	sampletest.NeedsEvents(t)
	options.Frequency = DefaultFrequency
	p, release, err := Run(t.Context(), launch.Command{Args: args}, options)
	if err != nil {
		t.Fatal(err)
	}
	defer release() //nolint:errcheck // only read
	return findings.Draw(p)
}

// Page faults stand in for cache misses, so the hardware path runs on every machine.
func TestTableOfEventsWithPageFaults(t *testing.T) {
	misses, references := perf.MinorFaults, perf.PageFaults
	misses.Role, references.Role = perf.Misses, perf.References
	faults := &Counters{Level: "page", Counted: []perf.Event{misses, references}, Sampled: misses}
	const source, want, startUp = "sampled/faults.c", 100 * 256, 1000
	program := specimen.Build(t, source, specimen.Optimised...)

	for _, countOnly := range []bool{true, false} {
		r := observeCommand(t, Options{Counters: faults, CountOnly: countOnly}, program, "100")
		if c := r.Cache; c.Source != "hardware" || c.Level != "page" || c.Misses.Value-want > startUp || *c.MissRate < 0.99 || c.Instructions.Measured ||
			r.Verdict != report.CacheUnfriendly || r.Processes != 2 || r.Threads != 3 || c.Samples.Measured == countOnly {
			t.Fatalf("counting only: %v: got %+v", countOnly, r)
		}
		if countOnly {
			continue
		}
		f := r.Findings[0]
		if f.Kind != report.MissHotspot || f.Line != specimen.Line(t, source, "the loop") || f.Targets[0].Symbol != "fresh" ||
			f.Misses.Value < want/2 || f.References.Measured {
			t.Errorf("got %+v", f)
		}
		if !slices.ContainsFunc(r.Sampling.Events, func(e report.Event) bool { return e.Name == perf.CPUClock.Name }) {
			t.Errorf("the clock is not sampled beside the misses: %+v", r.Sampling.Events)
		}
	}
}

func TestCountingNeedsCounters(t *testing.T) {
	_, _, err := Run(t.Context(), launch.Command{Args: []string{"true"}}, Options{Counters: &Counters{}, CountOnly: true})
	if !errors.Is(err, ErrNoCounters) {
		t.Errorf("got %v", err)
	}
}

func TestRealCounters(t *testing.T) {
	sampletest.NeedsEvents(t)
	counters, err := FindCounters()
	if err != nil {
		t.Fatal(err)
	}
	if len(counters.Counted) == 0 {
		t.Skip("this machine has no hardware cache counters")
	}
	const source, reloads = "attacks/flush_reload.c", 16 * 50_000
	program := specimen.Build(t, source, specimen.Optimised...)
	for _, countOnly := range []bool{true, false} {
		r := observeCommand(t, Options{Counters: counters, CountOnly: countOnly}, program, "50000")
		// Prefetchers and the CPU's own idea of a miss move the count, but not tenfold.
		if c := r.Cache; c.Source != "hardware" || c.Misses.Value < reloads/10 || c.References.Value == 0 || c.Instructions.Value < 10*reloads {
			t.Errorf("counting only: %v: got %+v", countOnly, c)
		}
		if !countOnly && (r.Verdict != report.Attack || r.Findings[0].Line != specimen.Line(t, source, "the loop")) {
			t.Errorf("got %+v", r)
		}
	}
}
