package locate_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/report"
)

// loopCounts sums a loop's entries and iterations over its contexts.
func loopCounts(t *testing.T, r *locate.Report, source, comment string) (entries, iterations uint64) {
	t.Helper()
	line := specimen.Line(t, source, comment)
	for _, node := range nodesWhere(r.Tree, func(n *locate.Node) bool {
		return n.Kind == report.LoopKind && n.Line == line && strings.Contains(n.Path, source)
	}) {
		entries, iterations = entries+node.Entries.Value, iterations+node.Iterations.Value
	}
	return entries, iterations
}

func checkLoop(t *testing.T, r *locate.Report, source, comment string, wantEntries, wantIterations uint64) {
	t.Helper()
	if entries, iterations := loopCounts(t, r, source, comment); entries != wantEntries || iterations != wantIterations {
		t.Errorf("loop %q: %d entries and %d iterations, want %d and %d", comment, entries, iterations, wantEntries, wantIterations)
	}
}

func TestTracedProgramsPassTheirOwnChecks(t *testing.T) {
	for _, source := range []string{"faults.c", "waits.c", "rewriting.c"} {
		for _, flags := range [][]string{specimen.Optimised, {"-O0", "-no-pie"}} {
			t.Run(source+strings.Join(flags, ""), func(t *testing.T) {
				t.Parallel()
				traceWhole(t, specimen.Build(t, "hardships/"+source, flags...))
			})
		}
	}
}

func TestSignalsLeaveResultsAndCountsExact(t *testing.T) {
	t.Parallel()
	const source = "hardships/interruptions.c"
	r, output := trace(t, locate.Options{}, specimen.Build(t, source, specimen.Optimised...))
	var runs, steps uint64
	if _, err := fmt.Sscan(output, &runs, &steps); err != nil || *r.ExitStatus != 0 {
		t.Fatalf("it failed: %s\n%s", output, textOf(t, r))
	}
	checkLoop(t, r, source, "the loop", runs, steps)
}

func TestThreadsAndChildrenAreFollowed(t *testing.T) {
	for _, linking := range []string{"-pie", "-static"} {
		t.Run(linking, func(t *testing.T) {
			t.Parallel()
			const source = "hardships/family.c"
			r := traceWhole(t, specimen.Build(t, source, "-g", "-O2", linking))
			checkLoop(t, r, source, "the loop", 100, 100*1000+99*100/2)
			if r.Processes != 6 || r.Threads != 107 {
				t.Errorf("%d processes and %d threads, want 6 and 107", r.Processes, r.Threads)
			}
		})
	}
}

func TestExceptionsAndCoroutinesKeepTheTree(t *testing.T) {
	t.Parallel()
	const source = "hardships/escapes.cpp"
	r := traceWhole(t, specimen.Build(t, source, "-g", "-O1"))
	checkLoop(t, r, source, "retried", 1, 5)
	checkLoop(t, r, source, "abandoned", 5, 20)
	checkLoop(t, r, source, "producing", 1, 5)
	checkLoop(t, r, source, "consuming", 1, 6)
}

func TestGoRuntimeKeepsTheCounts(t *testing.T) {
	t.Parallel()
	const source = "hardships/go_runtime"
	r := traceWhole(t, specimen.Build(t, source))
	// Go tests a loop's condition in its header, once more than the body runs. A goroutine that
	// changes threads can seem to enter its loops anew, but that is the exception.
	for comment, want := range map[string][2]uint64{"working": {8, 8 * 11}, "spinning": {80, 80 * 100_001}} {
		if entries, iterations := loopCounts(t, r, source, comment); entries < want[0] || entries > 2*want[0] || iterations != want[1] {
			t.Errorf("loop %q: %d entries and %d iterations, want %v", comment, entries, iterations, want)
		}
	}
}

func TestEveryOperandFindsItsLines(t *testing.T) {
	t.Parallel()
	r := traceWhole(t, specimen.Build(t, "hardships/operands.c", "-g", "-O1"))
	named := regexp.MustCompile(`_(\d+)_line`)
	functions := nodesWhere(r.Tree, func(n *locate.Node) bool { return n.Kind == report.FunctionKind && named.MatchString(n.Name) })
	if len(functions) < 7 {
		t.Fatalf("only %d of the functions ran", len(functions))
	}
	for _, f := range functions {
		if got, want := strconv.FormatUint(f.Misses.Value, 10), named.FindStringSubmatch(f.Name)[1]; got != want {
			t.Errorf("%s misses %s times", f.Name, got)
		}
	}
}

func TestThreadThatTakesGSRunsOnUntraced(t *testing.T) {
	t.Parallel()
	r, output := trace(t, locate.Options{}, specimen.Build(t, "hardships/own_segment.c", "-O2"))
	if *r.ExitStatus != 0 || !r.Partial || r.Verdict != locate.Unknown || !strings.Contains(textOf(t, r), "GS segment") {
		t.Errorf("want a success, a partial report and its cause:\n%s%s", output, textOf(t, r))
	}
}
