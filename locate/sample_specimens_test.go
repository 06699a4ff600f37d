package locate_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/internal/sample/sampletest"
	"github.com/pinspot/pinspot/locate/report"
)

// sampleRunning starts a program, and joins it until there are enough samples to judge it by.
func sampleRunning(t *testing.T, program string) *locate.Report {
	t.Helper()
	pid, stop := sampletest.Start(t, program, sampletest.Long)
	defer stop()
	for work := 40 * time.Millisecond; ; work *= 2 {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			sampletest.AwaitWork(pid, work)
			cancel()
		}()
		r, err := locate.Run(ctx, locate.Options{Engine: locate.Sample, PID: pid})
		if err != nil {
			t.Fatal(err)
		}
		if r.Sampling.Samples >= 150 || work > time.Second {
			return r
		}
	}
}

func attacksIn(r *locate.Report) []locate.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f locate.Finding) bool { return f.Kind == report.MissHotspot })
}

// checkSampling wants from sampling alone the attacks that tracing found: loop, kind and lines.
func checkSampling(t *testing.T, s specimen.Specimen, program string, traced *locate.Report) {
	t.Helper()
	if s.Kind == "evict+reload" && strings.Contains(s.Defines, "STRIDE=64 ") {
		return // eviction by sheer volume is too long to replay
	}
	sampled := sampleRunning(t, program)
	isSameLine := func(a, b report.Target) bool {
		isNameless := a.Symbol == "" && a.Address == 0 // a temporary file's name differs from run to run
		return isNameless && a.Offset/64 == b.Offset/64 || a.Object == b.Object && a.Symbol == b.Symbol && a.Address/64 == b.Address/64
	}
	// A replay cannot follow Go's scheduler or much other work into the next round, so it sees only
	// the lines from its sample to the end of one round.
	seesOneRound := s.IsGo() || strings.Contains(s.Defines, "DILUTED")
	areSameLines := func(got, want []report.Target) bool {
		if seesOneRound {
			return len(got) > 0 && !slices.ContainsFunc(got, func(a report.Target) bool {
				return !slices.ContainsFunc(want, func(b report.Target) bool { return isSameLine(a, b) })
			})
		}
		return slices.EqualFunc(got, want, isSameLine)
	}
	if !slices.EqualFunc(attacksIn(sampled), attacksIn(traced), func(a, b locate.Finding) bool {
		return a.Kind == b.Kind && a.Line == b.Line && (a.Address == b.Address || a.Object == "[generated]") && areSameLines(a.Targets, b.Targets)
	}) {
		t.Errorf("sampled, got\n%s\nwant\n%s", textOf(t, sampled), textOf(t, traced))
	}
}

func TestSamplingSeesWhatInstructionsAloneHide(t *testing.T) {
	for _, test := range []struct {
		source string
		flags  []string
		lines  int
	}{
		{"sampled/dispatched.c", []string{"-g", "-O2", "-DUSE_CLOCK"}, 3},
		{"sampled/generated.c", specimen.Optimised, 1},
		{"sampled/hidden_write.c", specimen.Optimised, 0},
		{"sampled/hidden_write.c", []string{"-O2", "-DBY_READ"}, 0},
		{"sampled/memory_latency.c", specimen.Unoptimised, 0},
		{"sampled/dormant.c", specimen.Unoptimised, 0},
		{"attacks/flush_reload_siblings.c", []string{"-s", "-O2", "-static", "-fno-asynchronous-unwind-tables"}, 64},
	} {
		t.Run(filepath.Base(test.source), func(t *testing.T) {
			t.Parallel()
			r := sampleRunning(t, specimen.Build(t, test.source, test.flags...))
			found := attacksIn(r)
			if len(found) != min(1, test.lines) || test.lines > 0 && (found[0].Kind != "flush+reload" || len(found[0].Targets) != test.lines) {
				t.Errorf("want %d watched lines:\n%s", test.lines, textOf(t, r))
			}
		})
	}
}

func TestSamplingNamesAFunctionOfALibrary(t *testing.T) {
	t.Parallel()
	library := specimen.Build(t, "sampled/library.c", "-O2", "-DLIBRARY", "-shared", "-fPIC")
	r := sampleRunning(t, specimen.Build(t, "sampled/library.c", "-g", "-O2", library))
	found := attacksIn(r)
	if len(found) != 1 || found[0].Line != specimen.Line(t, "sampled/library.c", "the loop") || len(found[0].Targets) != 1 ||
		found[0].Targets[0].String() != "square+0x0 in "+library || !found[0].Targets[0].Shared {
		t.Errorf("got\n%s", textOf(t, r))
	}
}
