package match_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/internal/simd"
)

func TestCompileRefusesWhatIsPastItsLimits(t *testing.T) {
	huge := make([]byte, match.MaxPatternLen+1)
	for want, patterns := range map[string][]match.Pattern{
		"no patterns":        nil,
		"pattern 1 is empty": matchtest.Exact("a", ""),
		"pattern 0 has 16777217 bytes, more than the limit of 16777216":            {{Bytes: huge}},
		"pattern 127 takes the patterns past the limit of 2147482624 bytes in all": slices.Repeat([]match.Pattern{{Bytes: huge[1:]}}, 200),
	} {
		_, err := match.Compile(patterns)
		if err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
		if _, ok := errors.AsType[*match.PatternError](err); ok != (patterns != nil) {
			t.Errorf("%s: is a PatternError: %v", want, ok)
		}
	}
}

func TestMatcherKeepsItsOwnCopyOfThePatterns(t *testing.T) {
	patterns := append(matchtest.Exact("one"), matchtest.Caseless("Three")...)
	m := compile(t, patterns)
	patterns[1].Bytes[0] = 'x'
	if p := m.Pattern(1); string(p.Bytes) != "Three" || !p.IgnoreCase || m.Len() != 2 || m.MaxLen() != 5 {
		t.Errorf("got %+v of %d patterns, the longest of %d bytes", p, m.Len(), m.MaxLen())
	}
}

// generate returns n patterns, each made by format from two random numbers.
func generate(n int, format string) []match.Pattern {
	r := matchtest.Rand(n)
	patterns := make([]match.Pattern, n)
	for i := range patterns {
		patterns[i].Bytes = fmt.Appendf(nil, format, r.Uint32()>>r.IntN(16), r.Uint32())
	}
	return patterns
}

func addresses(n int) []match.Pattern {
	r := matchtest.Rand(n)
	patterns := make([]match.Pattern, n)
	for i := range patterns {
		patterns[i].Bytes = fmt.Appendf(nil, "%d.%d.%d.%d", r.IntN(256), r.IntN(256), r.IntN(256), r.IntN(256))
	}
	return patterns
}

func TestEngineSuitsThePatterns(t *testing.T) {
	t.Cleanup(simd.AssumeAVX2Costs())
	for _, c := range []struct {
		want     string
		patterns []match.Pattern
		options  []match.Option
	}{
		{"gate", matchtest.Exact("password", "secret", "exploit"), nil},
		{"stride", generate(1000, "%08x%08x"), nil},
		{"alphabet", generate(20_000, "%016x%016x"), nil},
		{"runs", matchtest.Exact("password", "\x90\x90\x90\x90\x90"), nil},
		{"anchor", addresses(60_000), nil},
		{"dfa", matchtest.Exact(strings.Fields("a e i o u t n s the and")...), nil},
		{"dfa", matchtest.Exact("password"), []match.Option{match.AutomatonOnly()}},
	} {
		m := compile(t, c.patterns, c.options...)
		if !strings.Contains(m.Engine(), c.want) {
			t.Errorf("%d patterns like %q got the engine %s, want %s", m.Len(), c.patterns[0].Bytes, m.Engine(), c.want)
		}
		var text []byte
		for _, p := range c.patterns[:min(len(c.patterns), 300)] {
			text = append(append(text, p.Bytes...), ' ')
		}
		matchtest.Equal(t, m.Engine(), slices.Collect(m.All(text)), matchtest.Naive(c.patterns, text))
	}
}

func TestSteadyScanningAllocatesNothing(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector empties pools at random")
	}
	text := bytes.Repeat([]byte("a needle in some hay, "), 20_000)
	buffers := slices.Collect(slices.Chunk(text, 500))
	ignore := func([]match.Match) bool { return true }
	for engine, m := range match.EveryEngine(t, matchtest.Exact("needle", "hay")) {
		stream := m.NewStream()
		for name, scan := range map[string]func(){
			"block":    func() { m.Scan(text, ignore) },
			"batch":    func() { m.ScanBatch(buffers, ignore) },
			"parallel": func() { m.ScanParallel(buffers, 2, ignore) },
			"stream":   func() { stream.Scan(text, ignore) },
		} {
			if n := testing.AllocsPerRun(20, scan); n != 0 {
				t.Errorf("%s, %s: %v allocations a scan", engine, name, n)
			}
		}
	}
}
