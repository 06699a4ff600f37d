package match_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/internal/simd"
)

func compile(t testing.TB, patterns []match.Pattern, options ...match.Option) *match.Matcher {
	t.Helper()
	m, err := match.Compile(patterns, options...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// checkEveryWay holds each engine, vector level and way of scanning to the naive search.
func checkEveryWay(t *testing.T, c matchtest.Case, seed int) {
	t.Helper()
	r := matchtest.Rand(seed)
	pieces := matchtest.Cut(r, c.Text)
	wantWhole, wantApart := matchtest.Naive(c.Patterns, c.Text), matchtest.Naive(c.Patterns, pieces...)
	for engine, m := range match.EveryEngine(t, c.Patterns) {
		simd.ForEachLevel(func(simd.Level) {
			what := fmt.Sprintf("%s, %s (%s), ", c.Name, engine, m.Engine())
			shifted := append(make([]byte, r.IntN(64), 64+len(c.Text)), c.Text...)
			matchtest.Equal(t, what+"block", slices.Collect(m.All(shifted[len(shifted)-len(c.Text):])), wantWhole)

			var streamed, batched matchtest.Collector
			stream := m.NewStream()
			for _, piece := range pieces {
				stream.Scan(piece, streamed.Handle)
			}
			matchtest.Equal(t, what+"stream", streamed.Matches, wantWhole)

			m.ScanBatch(pieces, batched.Handle)
			matchtest.Equal(t, what+"batch", batched.Matches, wantApart)
		})
	}
}

func TestCases(t *testing.T) {
	for seed, c := range matchtest.Cases() {
		checkEveryWay(t, c, seed)
	}
}

func TestRandomCases(t *testing.T) {
	seeds := 250
	if testing.Short() {
		seeds = 25
	}
	for seed := range seeds {
		checkEveryWay(t, matchtest.Random(seed, 40_000), seed)
	}
}

func FuzzScan(f *testing.F) {
	f.Add("he,She,his,hers", []byte("ushers"), 0)
	f.Fuzz(func(t *testing.T, list string, text []byte, seed int) {
		patterns := matchtest.Exact(strings.FieldsFunc(list, func(r rune) bool { return r == ',' })...)
		if len(patterns) == 0 {
			t.Skip()
		}
		for i := range patterns {
			patterns[i].IgnoreCase = seed>>(i%32)&1 != 0
		}
		checkEveryWay(t, matchtest.Case{Patterns: patterns, Text: text}, seed)
	})
}

func TestMatchAtEveryOffsetAroundVectorAndBlockEdges(t *testing.T) {
	patterns := matchtest.Exact("needle.in", "a.much.longer.needle.than.the.other.one")
	for engine, m := range match.EveryEngine(t, patterns) {
		simd.ForEachLevel(func(simd.Level) {
			for _, edge := range []int{0, 1040, 16 << 10, 16640} {
				for at := max(0, edge-70); at < edge+70; at++ {
					text := slices.Concat(make([]byte, at), patterns[at%2].Bytes, make([]byte, at%3*8000))
					want := match.Match{Pattern: at % 2, Start: int64(at), End: int64(at + len(patterns[at%2].Bytes))}
					matchtest.Equal(t, engine, slices.Collect(m.All(text)), []match.Match{want})
				}
			}
		})
	}
}

func TestEveryThreadCount(t *testing.T) {
	for seed := range 12 {
		c := matchtest.Random(seed, 600_000)
		c.Patterns = c.Patterns[:min(len(c.Patterns), 30)]
		buffers := slices.Concat([][]byte{nil, c.Text}, matchtest.Cut(matchtest.Rand(seed), c.Text), [][]byte{c.Text[:len(c.Text)/3]})
		want := matchtest.Naive(c.Patterns, buffers...)
		for engine, m := range match.EveryEngine(t, c.Patterns) {
			var got matchtest.Collector
			threads := seed % 9
			if !m.ScanParallel(buffers, threads, got.Handle) {
				t.Fatal("the scan did not finish")
			}
			matchtest.Equal(t, fmt.Sprint(c.Name, ", ", engine, ", threads ", threads), got.Sorted(), want)
		}
	}
}

func TestHandlerStopsEveryKindOfScan(t *testing.T) {
	text := bytes.Repeat([]byte("a needle in some hay, "), 100_000)
	for engine, m := range match.EveryEngine(t, matchtest.Exact("needle")) {
		stream := m.NewStream()
		for name, scan := range map[string]func(match.Handler) bool{
			"block":    func(h match.Handler) bool { return m.Scan(text, h) },
			"batch":    func(h match.Handler) bool { return m.ScanBatch([][]byte{text[:99], text}, h) },
			"parallel": func(h match.Handler) bool { return m.ScanParallel([][]byte{text}, 2, h) },
			"stream":   func(h match.Handler) bool { return stream.Scan(text, h) || stream.Scan(text[:99], h) },
		} {
			var calls atomic.Int32
			finished := scan(func([]match.Match) bool { calls.Add(1); return false })
			if finished || calls.Load() > 1 && name != "parallel" || calls.Load() > 2 {
				t.Errorf("%s, %s: finished is %v after %d calls", engine, name, finished, calls.Load())
			}
		}

		var got matchtest.Collector
		stream.Reset()
		stream.Scan([]byte("dle needle"), got.Handle)
		matchtest.Equal(t, "after Reset", got.Matches, []match.Match{{Start: 4, End: 10}})
	}
}

// Text that defeats the filter also makes the goroutines race to build the automaton.
func TestGoroutinesShareAMatcherThroughItsFallBack(t *testing.T) {
	run := strings.Repeat("A", 400)
	patterns := matchtest.Exact("b"+run, "needle")
	calm := strings.Repeat("hay and a needle, ", 5000)
	text := []byte(calm + strings.Repeat(run, 200) + "b" + run + calm)
	want := matchtest.Naive(patterns, text)

	m := match.EveryEngine(t, patterns)["filter"]
	before := m.Size()
	if m.Scan([]byte(calm), func([]match.Match) bool { return true }); m.Size() != before {
		t.Error("calm text built the automaton")
	}
	results := make([][]match.Match, 4)
	var scans sync.WaitGroup
	for i := range results {
		scans.Go(func() { results[i] = slices.Collect(m.All(text)) })
	}
	scans.Wait()
	for _, got := range results {
		matchtest.Equal(t, "shared scan", got, want)
	}
	if m.Size() == before {
		t.Error("hostile text did not build the automaton")
	}
}

// A quadratic scan of these would take hours.
func TestMebibytePatternOnItsOwnNearMisses(t *testing.T) {
	const size = 1 << 20
	run := bytes.Repeat([]byte("a"), 3*size)
	patterns := []match.Pattern{{Bytes: append([]byte("A"), run[:size-1]...)}, {Bytes: []byte("b"), IgnoreCase: true}}
	text := slices.Concat(run, []byte("A"), run)
	want := []match.Match{{Start: 3 * size, End: 4 * size}}

	m := match.EveryEngine(t, patterns)["filter"]
	matchtest.Equal(t, "block", slices.Collect(m.All(text)), want)
	var got matchtest.Collector
	stream := m.NewStream()
	for piece := range slices.Chunk(text, 61) {
		stream.Scan(piece, got.Handle)
	}
	matchtest.Equal(t, "stream", got.Matches, want)
}
