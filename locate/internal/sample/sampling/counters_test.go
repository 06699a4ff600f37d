package sampling

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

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
		clock := r.Sampling.Events[0]
		if clock.Name != perf.CPUClock.Name || clock.Frequency > DefaultFrequency/clockShare {
			t.Errorf("the clock is not sampled slowly beside the misses: %+v", r.Sampling.Events)
		}
	}
}

// standIn returns a software event in the role of one of the cache.
func standIn(event perf.Event, name string, role perf.Role) perf.Event {
	event.Name, event.Role = name, role
	return event
}

func hasWarning(r *report.Report, part string) bool {
	return slices.ContainsFunc(r.Warnings, func(warning string) bool { return strings.Contains(warning, part) })
}

func TestCountersThatStayAtZeroMeasureNothing(t *testing.T) {
	misses := standIn(perf.Dummy, "misses", perf.Misses)
	references := standIn(perf.Dummy, "references", perf.References)
	instructions := standIn(perf.PageFaults, "instructions", perf.Instructions)
	filtered := &Counters{Counted: []perf.Event{misses, references, instructions}, Sampled: misses}
	program := specimen.Build(t, "sampled/faults.c", specimen.Optimised...)
	for _, countOnly := range []bool{true, false} {
		r := observeCommand(t, Options{Counters: filtered, CountOnly: countOnly}, program, "20")
		c := r.Cache
		if r.Verdict != report.Unknown || c.Source != "none" || c.Misses.Measured || c.MissRate != nil || !hasWarning(r, "misses and references stayed at zero") {
			t.Errorf("counting only: %v: got %+v", countOnly, r)
		}
	}
}

func TestMissesThatAreCountedButNeverSampled(t *testing.T) {
	counted := []perf.Event{standIn(perf.MinorFaults, "misses", perf.Misses), standIn(perf.PageFaults, "references", perf.References)}
	silent := &Counters{Counted: counted, Sampled: standIn(perf.Dummy, "misses", perf.Misses)}
	r := observeCommand(t, Options{Counters: silent}, specimen.Build(t, "sampled/faults.c", specimen.Optimised...), "100")
	clock := r.Sampling.Events[0]
	if !hasWarning(r, "none was sampled") || !r.Cache.Misses.Measured || r.Tree.Misses.Measured || clock.Frequency != uint64(AllowedFrequency(DefaultFrequency)) {
		t.Errorf("got %+v, with the clock %+v", r, clock)
	}
}

func TestRunThatIsCutShortIsNeverClean(t *testing.T) {
	sampletest.NeedsEvents(t)
	misses := standIn(perf.MinorFaults, "misses", perf.Misses)
	counters := &Counters{Counted: []perf.Event{misses, standIn(perf.PageFaults, "references", perf.References)}, Sampled: misses}
	options := Options{Counters: counters, Frequency: DefaultFrequency}
	r := observeCommand(t, options, "sh", "-c", "exit")
	if r.Verdict != report.Clean {
		t.Errorf("a whole run: got %+v", r)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	p, release, err := Run(ctx, launch.Command{Args: []string{"sleep", "60"}}, options)
	if err != nil {
		t.Fatal(err)
	}
	defer release() //nolint:errcheck // only read
	r = findings.Draw(p)
	if r.Verdict != report.Unknown {
		t.Errorf("a run that timed out: got %+v", r)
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
		if !countOnly && r.Tree.Misses.Value < reloads/10 {
			t.Errorf("the samples stand for %d misses: %q", r.Tree.Misses.Value, r.Warnings)
		}
	}
}
