package locate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/sample/sampletest"
	"github.com/pinspot/pinspot/locate/report"
)

func sample(t *testing.T, options locate.Options, command ...string) (*locate.Report, string) {
	t.Helper()
	sampletest.NeedsEvents(t)
	if options.Engine == "" {
		options.Engine = locate.Sample
	}
	return trace(t, options, command...)
}

func pathOf(steps []report.Step) string {
	var names []string
	for _, step := range steps {
		if step.Kind == report.LoopKind {
			step.Name = "loop"
		}
		names = append(names, step.Name)
	}
	return strings.Join(names, " ")
}

func TestSamplesAreUnwoundWithoutFramePointers(t *testing.T) {
	for name, flags := range map[string][]string{
		"tables":    {"-g", "-O2", "-fomit-frame-pointer"},
		"no tables": {"-g", "-O2", "-fomit-frame-pointer", "-fno-asynchronous-unwind-tables", "-DALIGNMENT=16"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, _ := sample(t, locate.Options{}, specimen.Build(t, "sampled/contexts.c", flags...), "100000000")
			const want = "_start main loop recursive realigned compare handler spin loop"
			hottest := r.Loops[0]
			if got := pathOf(hottest.CallPath); got != want || hottest.Line != specimen.Line(t, "sampled/contexts.c", "the loop") ||
				10*hottest.Samples.Value < 9*r.Sampling.Samples {
				t.Errorf("got the path %q, want %q:\n%s", got, want, textOf(t, r))
			}
		})
	}
}

func TestSampledCommandKeepsItsStreamsAndStatus(t *testing.T) {
	t.Parallel()
	r, output := sample(t, locate.Options{Env: []string{"WORD=kept"}}, "sh", "-c", "echo $WORD; (sleep 0.05; echo late) & exit 7")
	if output != "kept\nlate\n" || *r.ExitStatus != 7 || r.Partial || r.Processes < 2 || r.Verdict == locate.Attack {
		t.Errorf("got %q and\n%s", output, textOf(t, r))
	}
	if r.Cache.Source == "none" && (r.Cache.MissRate != nil || r.Cache.Misses.Measured || !strings.Contains(strings.Join(r.Warnings, "\n"), "CPU clock")) {
		t.Errorf("without counters, got\n%s", textOf(t, r))
	}
}

func TestSampledCommandThatCrashesOrTimesOut(t *testing.T) {
	t.Parallel()
	if r, _ := sample(t, locate.Options{}, "sh", "-c", "kill -SEGV $$"); !r.Partial || r.Signal != "SIGSEGV" {
		t.Errorf("got\n%s", textOf(t, r))
	}
	r, output := sample(t, locate.Options{Timeout: 500 * time.Millisecond}, "sh", "-c", "(sleep 60 & echo $!); sleep 60")
	orphan, err := strconv.Atoi(strings.TrimSpace(output))
	if err != nil || procfs.Host.IsRunning(orphan) || !strings.Contains(r.PartialReason, "timed out") {
		t.Errorf("process %q is left, or the report is not partial:\n%s", output, textOf(t, r))
	}
}

// A process with much memory lingers after its exit has been recorded.
func TestSamplingWaitsForWhatItHasKilled(t *testing.T) {
	t.Parallel()
	const script = "(dd if=/dev/zero of=/dev/null bs=512M & echo $!); sleep 60"
	_, output := sample(t, locate.Options{Timeout: 500 * time.Millisecond}, "sh", "-c", script)
	orphan, err := strconv.Atoi(strings.TrimSpace(output))
	if err != nil || procfs.Host.IsRunning(orphan) {
		t.Errorf("process %q is left", output)
	}
}

func TestProcessThatEndsInMidSampleGetsItsReport(t *testing.T) {
	t.Parallel()
	program := specimen.Build(t, "attacks/flush_reload.c", "-g", "-O2", "-DIN_THREAD")
	pid, _ := sampletest.Start(t, "sh", "-c", fmt.Sprintf("sleep 0.5; exec %s 20000", program))
	r, err := locate.Run(t.Context(), locate.Options{Engine: locate.Sample, PID: pid, Duration: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != locate.Attack || r.Findings[0].Targets[0].Symbol != "watched" || !strings.Contains(r.PartialReason, "ended") || r.ExitStatus != nil {
		t.Errorf("got\n%s", textOf(t, r))
	}
}

func TestJoinedProcessIsLeftRunningThoughItsFileIsGone(t *testing.T) {
	t.Parallel()
	program := specimen.Build(t, "attacks/flush_flush.c", specimen.Optimised...)
	pid, _ := sampletest.Start(t, program, sampletest.Long)
	if err := os.Remove(program); err != nil {
		t.Fatal(err)
	}
	r, err := locate.Run(t.Context(), locate.Options{Engine: locate.Sample, PID: pid, Duration: 300 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	if r.Partial || r.Verdict != locate.Attack || r.Findings[0].Object != program || !procfs.Host.IsRunning(pid) {
		t.Errorf("got\n%s", textOf(t, r))
	}
}

func TestBothLaysSamplesOverTheTracedTree(t *testing.T) {
	t.Parallel()
	input := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(input, []byte("5000\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	stdin, err := os.Open(input)
	if err != nil {
		t.Fatal(err)
	}
	defer stdin.Close() //nolint:errcheck // only read
	program := specimen.Build(t, "attacks/flush_reload.c", specimen.Optimised...)
	r, output := sample(t, locate.Options{Engine: locate.Both, Stdin: stdin}, "sh", "-c", `read n; echo $n; exec "$0" $n`, program)
	if output != "5000\n5000\n" || r.Engine != "both" || r.Cache.Source != "simulated" || r.Verdict != locate.Attack {
		t.Fatalf("got %q and\n%s", output, textOf(t, r))
	}
	f := r.Findings[0]
	hasSamples := func(line report.SourceLine) bool { return line.Samples > 0 }
	if f.Iterations.Value != 80_000 || 2*f.Samples.Value < r.Sampling.Samples || r.Tree.Samples.Value != r.Sampling.Samples || !slices.ContainsFunc(f.Source, hasSamples) {
		t.Errorf("got\n%s", textOf(t, r))
	}
}
