package locate_test

import (
	"cmp"
	"flag"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/internal/sample/sampletest"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/report"
)

var runsEveryLevel = flag.Bool("every-level", false, "trace and sample each specimen at every level of optimisation")

func TestEveryEngineOnEverySpecimen(t *testing.T) {
	const shortStep = 16
	var inspected sync.Map
	for i, s := range specimen.Catalogue {
		if testing.Short() && i%shortStep != 0 {
			continue
		}
		for _, level := range s.Levels() {
			t.Run(s.Name()+level, func(t *testing.T) {
				t.Parallel()
				b := &build{Specimen: s, level: level, program: s.Build(t, "-g", level)}
				t.Run("static", func(t *testing.T) { b.checkStatic(t, &inspected) })
				if cmp.Or(s.RunLevel, level) != level && !*runsEveryLevel {
					return
				}
				t.Run("trace", b.checkTrace)
				t.Run("sample", b.checkSample)
				if level == "-O2" && s.Case == "" {
					t.Run("stripped", b.checkStrippedTrace)
				}
			})
		}
	}
}

// A build is a specimen at one level of optimisation.
type build struct {
	specimen.Specimen
	level, program string
	traced         *locate.Report // once it has been
}

func attacksIn(r *locate.Report) []locate.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f locate.Finding) bool { return !f.IsAttack() })
}

// inDoubt follows the kind of a whole attack that has an innocent reading. A half always has one.
const inDoubt = "?"

func isHalf(kind string) bool { return technique.Kind(kind).IsHalf() }

func doubted(kind string) string {
	if isHalf(kind) {
		return kind
	}
	return kind + inDoubt
}

func kindsOf(findings []locate.Finding) string {
	var kinds []string
	for _, f := range findings {
		kind := f.Kind
		if f.InnocentReading != "" {
			kind = doubted(kind)
		}
		kinds = append(kinds, kind)
	}
	slices.Sort(kinds)
	return strings.Join(slices.Compact(kinds), " ")
}

// kindsIn spells what an exception expects as kindsOf does.
func kindsIn(exception specimen.Exception) string {
	kinds := strings.Fields(exception.Got)
	if exception.Outcome == specimen.Suspects {
		for i, kind := range kinds {
			kinds[i] = doubted(kind)
		}
	}
	return strings.Join(kinds, " ")
}

func (b *build) mayRun(t *testing.T, engine specimen.Engine) bool {
	exception := b.ExceptionFor(engine, b.level)
	if exception.Outcome == specimen.NotRun {
		t.Log("not run:", exception.Why)
	}
	return exception.Outcome != specimen.NotRun
}

// checkKinds holds an engine to the catalogue, and reports whether it found the specimen's attack.
func (b *build) checkKinds(t *testing.T, engine specimen.Engine, r *locate.Report) bool {
	t.Helper()
	got := kindsOf(attacksIn(r))
	want := b.Attack()
	exception := b.ExceptionFor(engine, b.level)
	isWrong := slices.Contains([]specimen.Outcome{specimen.Misses, specimen.Reports, specimen.Suspects}, exception.Outcome)
	switch {
	case exception.ByChance && (got == want || got == ""):
		want = got
	case isWrong:
		want = kindsIn(exception)
	}
	if got != want {
		t.Fatalf("got the attacks %q, want %q (%s):\n%s", got, want, cmp.Or(exception.Why, "the truth"), textOf(t, r))
	}
	return got != "" && got == b.Attack()
}

// checkLoop wants the first finding to be the specimen's loop, and no other to be an attack.
func (b *build) checkLoop(t *testing.T, r *locate.Report) {
	t.Helper()
	if b.Function == "" {
		return
	}
	f := r.Findings[0]
	isOtherTarget := func(target report.Target) bool { return target.Symbol != b.Target }
	isItsLoop := f.Kind == b.Kind && f.Function == b.Function && f.Line == b.Line(t)
	hasOtherAttack := slices.ContainsFunc(r.Findings[1:], func(other locate.Finding) bool { return other.IsAttack() })
	if !isItsLoop || slices.ContainsFunc(f.Targets, isOtherTarget) || hasOtherAttack {
		t.Errorf("want only %s at line %d of %s, on %q:\n%s", b.Kind, b.Line(t), b.Function, b.Target, textOf(t, r))
	}
}

// checkStatic reads a program that holds many cases only once.
func (b *build) checkStatic(t *testing.T, inspected *sync.Map) {
	inspect := sync.OnceValues(func() (*locate.Report, error) { return locate.InspectFile(b.program) })
	if b.Case != "" {
		first, _ := inspected.LoadOrStore(b.Source+b.level, inspect)
		inspect = first.(func() (*locate.Report, error))
	}
	whole, err := inspect()
	if err != nil {
		t.Fatal(err)
	}
	if whole.Partial {
		t.Error(whole.PartialReason)
	}
	r := *whole
	r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f locate.Finding) bool {
		return b.Case != "" && !slices.ContainsFunc(f.CallPath, func(step report.Step) bool { return step.Name == b.Case })
	})
	if b.checkKinds(t, specimen.Static, &r) {
		b.checkLoop(t, &r)
	}
}

func (b *build) trace(t *testing.T, program string) *locate.Report {
	return traceWhole(t, append([]string{program}, b.Args()...)...)
}

func (b *build) checkTrace(t *testing.T) {
	if !b.mayRun(t, specimen.Trace) {
		return
	}
	r := b.trace(t, b.program)
	b.traced = r
	isAttack := b.checkKinds(t, specimen.Trace, r)
	if !isAttack && b.Kind != locate.MissHotspot {
		return
	}
	verdict := locate.CacheUnfriendly
	if isAttack {
		verdict = locate.Attack
	}
	if isHalf(b.Kind) {
		verdict = locate.Suspicious
	}
	if r.Verdict != verdict || len(r.Findings) == 0 || len(r.Findings[0].Targets) == 0 {
		t.Fatalf("want the verdict %s, and its targets:\n%s", verdict, textOf(t, r))
	}
	b.checkLoop(t, r)
	f := r.Findings[0]
	if b.Lines > 0 && len(f.Targets) != b.Lines || b.IsShared && !f.Targets[0].Shared {
		t.Errorf("want %d lines, shared: %v:\n%s", b.Lines, b.IsShared, textOf(t, r))
	}
	if b.Pattern != "" && (f.Pattern == nil || f.Pattern.String() != b.Pattern || f.Advice == "") {
		t.Errorf("want advice, and the pattern %q:\n%s", b.Pattern, textOf(t, r))
	}
}

// checkSample wants the loop and the lines that tracing found, where the catalogue says what they are.
func (b *build) checkSample(t *testing.T) {
	if !b.mayRun(t, specimen.Sample) {
		return
	}
	exception := b.ExceptionFor(specimen.Sample, b.level)
	expectsAttack := b.Attack() != "" && exception.Outcome != specimen.Misses && !exception.ByChance
	r := sampleRunning(t, expectsAttack, append([]string{b.program}, b.LongArgs(sampletest.Long)...)...)
	if !b.checkKinds(t, specimen.Sample, r) || b.Function == "" && b.Lines == 0 || b.traced == nil {
		return
	}
	wantsAll := exception.Outcome != specimen.SomeLines
	isSame := func(got, want locate.Finding) bool {
		isSameLoop := got.Line == want.Line && (got.Address == want.Address || got.Object == "[generated]")
		hasEnough := len(got.Targets) == len(want.Targets) || !wantsAll && len(got.Targets) > 0
		return isSameLoop && hasEnough && areAmong(got.Targets, want.Targets)
	}
	if !slices.EqualFunc(attacksIn(r), attacksIn(b.traced), isSame) {
		t.Errorf("got\n%s\nwant\n%s", textOf(t, r), textOf(t, b.traced))
	}
}

func areAmong(some, all []report.Target) bool {
	const lineSize = 64
	for _, a := range some {
		isSameLine := func(b report.Target) bool {
			if a.Symbol == "" && a.Address == 0 { // a temporary file's name differs from run to run
				return a.Offset/lineSize == b.Offset/lineSize
			}
			return a.Object == b.Object && a.Symbol == b.Symbol && a.Shared == b.Shared && a.Address/lineSize == b.Address/lineSize
		}
		if !slices.ContainsFunc(all, isSameLine) {
			return false
		}
	}
	return true
}

// checkStrippedTrace wants the same finding, by its addresses.
func (b *build) checkStrippedTrace(t *testing.T) {
	if b.traced == nil {
		return
	}
	stripped := b.program + ".stripped" // a sampled child that is still exiting keeps the original busy
	if output, err := exec.Command(testenv.Program(t, "strip"), "-o", stripped, b.program).CombinedOutput(); err != nil {
		t.Fatalf("strip: %v: %s", err, output)
	}
	r := b.trace(t, stripped)
	b.checkKinds(t, specimen.Trace, r)
	if b.Function == "" {
		return
	}
	if r.Verdict != b.traced.Verdict || len(r.Findings) == 0 || len(b.traced.Findings) == 0 {
		t.Fatalf("want the verdict %s:\n%s", b.traced.Verdict, textOf(t, r))
	}
	got, want := r.Findings[0], b.traced.Findings[0]
	isSamePlace := func(a, b report.Target) bool { return a.Address == b.Address }
	hasSameTargets := !want.IsAttack() || slices.EqualFunc(got.Targets, want.Targets, isSamePlace)
	if got.Kind != want.Kind || got.Address != want.Address || !hasSameTargets {
		t.Errorf("got\n%s\nwant\n%s", textOf(t, r), textOf(t, b.traced))
	}
}
