package locate_test

import (
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/report"
)

func TestTracingAndSamplingJudgeSpecimens(t *testing.T) {
	for i, s := range slices.Concat(specimen.Attacks, specimen.Lookalikes) {
		if testing.Short() && i%8 != 0 {
			continue
		}
		t.Run(s.Name(), func(t *testing.T) {
			t.Parallel()
			// Each is sampled in one of its builds, which keeps the test short.
			sampleOptimised := i%2 == 0 || s.IsGo()
			if !s.IsGo() {
				program := s.Build(t, specimen.Unoptimised...)
				traced := traceWhole(t, program)
				if checkSpecimen(t, s, traced); !sampleOptimised {
					checkSampling(t, s, program, traced)
				}
			}
			program := s.Build(t, specimen.Optimised...)
			whole := traceWhole(t, program)
			if checkSpecimen(t, s, whole); sampleOptimised {
				checkSampling(t, s, program, whole)
			}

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

func TestTracingJudgesVariations(t *testing.T) {
	kinds := map[string]string{
		"flush_reload": "flush+reload", "flush_flush": "flush+flush", "hammer": "hammer", "prime_probe": "prime+probe", "evict_reload": "evict+reload", "benign": "",
	}
	definition := regexp.MustCompile(`(?m)^void ((` + strings.Join(slices.Collect(maps.Keys(kinds)), "|") + `)_\w+)\(`)
	for _, source := range []string{"variations/attacks.c", "variations/lookalikes.c"} {
		text, err := os.ReadFile(specimen.Path(t, source))
		if err != nil {
			t.Fatal(err)
		}
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(source+level, func(t *testing.T) {
				if t.Parallel(); testing.Short() {
					t.Skip("slow")
				}
				program := specimen.Build(t, source, "-g", "-rdynamic", level)
				for _, match := range definition.FindAllStringSubmatch(string(text), -1) {
					if r := traceWhole(t, program, match[1]); attackKinds(r) != kinds[match[2]] {
						t.Errorf("%s:\n%s", match[1], textOf(t, r))
					}
				}
			})
		}
	}
}

// attackKinds lists the kinds of attack that a report finds.
func attackKinds(r *locate.Report) string {
	var kinds []string
	for _, f := range r.Findings {
		if f.Kind != report.MissHotspot {
			kinds = append(kinds, f.Kind)
		}
	}
	return strings.Join(slices.Compact(kinds), " ")
}

func TestMissesThatAPrefetcherHidesAreNotUnfriendly(t *testing.T) {
	t.Parallel()
	program := specimen.Build(t, "lookalikes/column_walk.c", "-g", "-O2", "-DBY_ROWS")
	if r := traceWhole(t, program); r.Verdict != locate.Clean || 10*r.Cache.Prefetched.Value < 9*r.Cache.Misses.Value {
		t.Errorf("a sequential scan:\n%s", textOf(t, r))
	}
	if r, _ := trace(t, locate.Options{Cache: commonCache, NoPrefetch: true}, program); r.Verdict != locate.CacheUnfriendly || r.Cache.Prefetched.Value != 0 {
		t.Errorf("a sequential scan without a prefetcher:\n%s", textOf(t, r))
	}
}

func TestStrideThatOnlyOverrunsL1IsUnfriendly(t *testing.T) {
	t.Parallel()
	r := traceWhole(t, specimen.Build(t, "lookalikes/column_walk.c", "-g", "-O0", "-DCOLUMNS=1000"))
	if r.Verdict != locate.CacheUnfriendly || r.Findings[0].Pattern.String() != "stride of 4000 bytes" {
		t.Errorf("got\n%s", textOf(t, r))
	}
}

func TestFlushesAreHonoured(t *testing.T) {
	// The header of the log is fetched again for each record, unless it is only written back.
	const records = 1 << 14
	for defines, misses := range map[string]uint64{"": 2 * records, "USE_CLFLUSHOPT": 2 * records, "USE_CLWB": records} {
		t.Run(defines, func(t *testing.T) {
			t.Parallel()
			r := traceWhole(t, specimen.Specimen{Source: "lookalikes/persistent_log.c", Defines: defines}.Build(t, "-O2"))
			main := nodesWhere(r.Tree, func(n *locate.Node) bool { return n.Name == "main" })[0]
			if main.Flushes.Value != 2*records || main.Misses.Value-misses > 10 {
				t.Errorf("want %d flushes and %d misses:\n%s", 2*records, misses, textOf(t, r))
			}
		})
	}
}
