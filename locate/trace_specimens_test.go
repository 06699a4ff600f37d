package locate_test

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/internal/testenv"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/internal/report"
	"github.com/pinspot/pinspot/locate/internal/specimen"
)

func TestTracingJudgesSpecimens(t *testing.T) {
	for i, s := range slices.Concat(specimen.Attacks, specimen.Lookalikes) {
		if testing.Short() && i%8 != 0 {
			continue
		}
		t.Run(s.Name(), func(t *testing.T) {
			t.Parallel()
			if !s.IsGo() {
				checkSpecimen(t, s, traceWhole(t, s.Build(t, specimen.Unoptimised...)))
			}
			program := s.Build(t, specimen.Optimised...)
			whole := traceWhole(t, program)
			checkSpecimen(t, s, whole)

			if output, err := exec.Command(testenv.Program(t, "strip"), program).CombinedOutput(); err != nil {
				t.Fatalf("strip: %v: %s", err, output)
			}
			checkStripped(t, s, whole, traceWhole(t, program))
		})
	}
}

func checkSpecimen(t *testing.T, s specimen.Specimen, r *locate.Report) {
	t.Helper()
	verdict := locate.Attack
	switch s.Kind {
	case "":
		if r.Verdict == locate.Attack {
			t.Errorf("a look-alike is called an attack:\n%s", textOf(t, r))
		}
		return
	case report.MissHotspot:
		verdict = locate.CacheUnfriendly
	}
	if r.Verdict != verdict || len(r.Findings) == 0 {
		t.Fatalf("want the verdict %s:\n%s", verdict, textOf(t, r))
	}
	f := r.Findings[0]
	isOtherTarget := func(target report.Target) bool { return target.Symbol != s.Target }
	isOtherAttack := func(other locate.Finding) bool { return other.Kind != report.MissHotspot }
	if f.Kind != s.Kind || f.Function != s.Function || f.Line != s.Line(t) || len(f.Targets) == 0 || slices.ContainsFunc(f.Targets, isOtherTarget) ||
		s.Pattern != "" && (f.Pattern == nil || f.Pattern.String() != s.Pattern || f.Advice == "") || slices.ContainsFunc(r.Findings[1:], isOtherAttack) {
		t.Errorf("want only %+v at line %d:\n%s", s, s.Line(t), textOf(t, r))
	}
}

// checkStripped wants the same finding, by its addresses.
func checkStripped(t *testing.T, s specimen.Specimen, whole, stripped *locate.Report) {
	t.Helper()
	if s.Kind == "" {
		checkSpecimen(t, s, stripped)
		return
	}
	if stripped.Verdict != whole.Verdict || len(stripped.Findings) == 0 || len(whole.Findings) == 0 {
		t.Fatalf("stripped, want the verdict %s:\n%s", whole.Verdict, textOf(t, stripped))
	}
	got, want := stripped.Findings[0], whole.Findings[0]
	isSamePlace := func(a, b report.Target) bool { return a.Address == b.Address }
	if got.Kind != want.Kind || got.Address != want.Address || s.Kind != report.MissHotspot && !slices.EqualFunc(got.Targets, want.Targets, isSamePlace) {
		t.Errorf("stripped, got\n%s\nwant\n%s", textOf(t, stripped), textOf(t, whole))
	}
}
