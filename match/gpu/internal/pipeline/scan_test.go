package pipeline

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/gputest"
	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/tables"
)

// smallSizes bring on many jobs, full result buffers and divided windows with a few KiB of text.
var smallSizes = Sizes{Job: 3000, LongJob: 5000, Records: 256, Published: 16, MinDirect: 500, MinWindow: 100}

// ways are all the ways in which a card can scan.
var ways = map[string]Options{
	"auto":             {},
	"auto, mapped":     {Mapped: true},
	"filter":           {Only: Filter},
	"automaton":        {Only: Automaton},
	"automaton,mapped": {Only: Automaton, Mapped: true},
}

func open(t *testing.T, sizes Sizes) *Pool {
	t.Helper()
	pool, err := Open(sizes)
	check(t, err)
	t.Cleanup(func() { check(t, pool.Close()) })
	return pool
}

func load(t *testing.T, pool *Pool, patterns []match.Pattern, options Options) *Scanner {
	t.Helper()
	m, err := match.Compile(patterns)
	check(t, err)
	s, err := pool.Load(tables.New(m), options)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pinned returns a pinned copy of text that begins skew bytes into a page.
func pinned(t *testing.T, pool *Pool, text []byte, skew int) []byte {
	t.Helper()
	memory := Alloc(skew + len(text))
	check(t, pool.Pin(memory))
	return append(memory[skew:skew], text...)
}

// agree holds a scan equal to the naive search.
func agree(t *testing.T, s *Scanner, patterns []match.Pattern, threads int, buffers ...[]byte) {
	t.Helper()
	var got matchtest.Collector
	check(t, s.Scan(buffers, threads, got.Handle))
	matchtest.Equal(t, s.Engines(), got.Sorted(), matchtest.Naive(patterns, buffers...))
}

func wantEngines(t *testing.T, s *Scanner, want string) {
	t.Helper()
	if got := s.Engines(); got != want {
		t.Errorf("engines used: %s, want %s", got, want)
	}
}

func TestCases(t *testing.T) {
	gputest.AnyCard(t)
	pool := open(t, DefaultSizes)
	for _, c := range matchtest.Cases() {
		for way, options := range ways {
			t.Run(c.Name+"/"+way, func(t *testing.T) {
				agree(t, load(t, pool, c.Patterns, options), c.Patterns, 1, c.Text)
			})
		}
	}
}

// TestRandom varies the patterns, the kernel, the feed, every size of the pipeline, the alignment,
// the cut into buffers and the number of threads.
func TestRandom(t *testing.T) {
	gputest.AnyCard(t)
	open(t, DefaultSizes) // keeps a real card started between the seeds
	seeds := 150
	if testing.Short() {
		seeds = 30
	}
	for seed := range seeds {
		c, r := matchtest.Random(seed, 20_000), matchtest.Rand(seed)
		sizes := Sizes{Job: 1000 + r.IntN(1<<(10+r.IntN(6))), Records: 128 << r.IntN(8), MinDirect: 1 + r.IntN(2000), MinWindow: 500}
		sizes.LongJob, sizes.Published = sizes.Job<<r.IntN(3), 2*r.IntN(65)
		t.Run(c.Name, func(t *testing.T) {
			pool := open(t, sizes)
			inPlace := pinned(t, pool, c.Text, r.IntN(300))
			for _, only := range []Engine{0, Automaton} {
				s := load(t, pool, c.Patterns, Options{Only: only, Mapped: r.IntN(2) == 0})
				text := [][]byte{c.Text, inPlace}[r.IntN(2)]
				agree(t, s, c.Patterns, 1+r.IntN(4), text)
				agree(t, s, c.Patterns, 1+r.IntN(4), matchtest.Cut(r, text)...)
			}
		})
	}
}

// TestEveryBoundary lays keys of every tier across each edge of a lane's bytes, a warp's rows and
// tiles, a thread's chunk and a block's tile, at every remainder of the stride.
func TestEveryBoundary(t *testing.T) {
	gputest.AnyCard(t)
	pool, r := open(t, DefaultSizes), matchtest.Rand(1)
	for _, length := range []int{1, 2, 3, 4, 5, 7, 8, 10, 11, 16, 17, 18, 63, 64, 65} {
		patterns := []match.Pattern{{Bytes: randomBytes(r, length)}}
		unit := slices.Concat(patterns[0].Bytes, []byte("..")[:1+length%2]) // of odd length, so it drifts
		text := bytes.Repeat(unit, 200_000/len(unit))
		for _, only := range []Engine{Filter, Automaton} {
			s := load(t, pool, patterns, Options{Only: only})
			agree(t, s, patterns, 1, text[:len(text)-len(unit)+length])
			wantEngines(t, s, map[Engine]string{Filter: "filter", Automaton: "automaton"}[only])
		}
	}
}

func randomBytes(r *rand.Rand, n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return data
}

// TestLargeSet has more keys than the filter in shared memory holds.
func TestLargeSet(t *testing.T) {
	gputest.AnyCard(t)
	r := matchtest.Rand(2)
	patterns := make([]match.Pattern, 200_000)
	for id := range patterns {
		patterns[id] = match.Pattern{Bytes: randomBytes(r, 4+r.IntN(12)), IgnoreCase: id%7 == 0}
	}
	var text []byte
	for len(text) < 100_000 {
		text = append(append(text, patterns[r.IntN(len(patterns))].Bytes...), randomBytes(r, r.IntN(50))...)
	}
	s := load(t, open(t, DefaultSizes), patterns, Options{})
	var got, want matchtest.Collector
	check(t, s.Scan([][]byte{text}, 1, got.Handle))
	s.matcher.Scan(text, want.Handle) // the naive search would take minutes
	matchtest.Equal(t, "filter", got.Sorted(), want.Sorted())
	wantEngines(t, s, "filter")
}

// twoLetterWords returns every word of a length over two letters. Their grams tell nothing apart.
func twoLetterWords(length int) []match.Pattern {
	var words []string
	for n := range 1 << length {
		words = append(words, strings.NewReplacer("0", "a", "1", "b").Replace(fmt.Sprintf("%0*b", length, n)))
	}
	return matchtest.Exact(words...)
}

func TestFallbacks(t *testing.T) {
	gputest.AnyCard(t)
	run := strings.Repeat("a", 5000)
	nearMisses := []byte(strings.Repeat("abbabaabbba.", 1500) + "abbabaabbbab")
	for _, c := range []struct {
		matchtest.Case
		options Options
		engines string
	}{
		{matchtest.Case{Name: "defeated filter", Patterns: twoLetterWords(12), Text: nearMisses}, Options{}, "automaton"},
		{matchtest.Case{Name: "no automaton", Patterns: twoLetterWords(15), Text: nearMisses[:6000]}, Options{Only: Filter}, "cpu"},
		{matchtest.Case{Name: "full result buffer", Patterns: matchtest.Exact("a"), Text: []byte(run)}, Options{}, "filter"},
		{matchtest.Case{Name: "full at any size", Patterns: matchtest.Exact("a", "a", "a", "a"), Text: []byte(run[:3000])}, Options{Only: Automaton}, "cpu"},
		{matchtest.Case{Name: "long pattern's key everywhere", Patterns: matchtest.Exact(run), Text: []byte(run + run)}, Options{}, "cpu"},
	} {
		t.Run(c.Name, func(t *testing.T) {
			s := load(t, open(t, smallSizes), c.Patterns, c.options)
			agree(t, s, c.Patterns, 1, c.Text)
			if !strings.HasSuffix(s.Engines(), c.engines) {
				t.Errorf("engines used: %s, want the last to be %s", s.Engines(), c.engines)
			}
		})
	}
}

func TestMegabytePattern(t *testing.T) {
	gputest.AnyCard(t)
	long := randomBytes(matchtest.Rand(3), 1<<20)
	patterns := []match.Pattern{{Bytes: long}, {Bytes: long, IgnoreCase: true}}
	s := load(t, open(t, Sizes{Job: 300_000, LongJob: 300_000, Records: 256, MinDirect: 1, MinWindow: 100}), patterns, Options{})
	agree(t, s, patterns, 2, slices.Concat(long[1:], long))
	wantEngines(t, s, "filter")
}

func TestJobsFollowTheDensity(t *testing.T) {
	standIn := gputest.Install(t, gputest.Config{Cards: 1})
	sizes := Sizes{Job: 1000, LongJob: 8000, Records: 256, MinDirect: 1, MinWindow: 100}
	pool, patterns := open(t, sizes), matchtest.Exact("x")
	for _, c := range []struct {
		unit     string
		launches int
	}{
		{strings.Repeat(".", 999) + "x", 30}, // where short jobs would take 80
		{"x.", 330},                          // where overflowing first would take 400
	} {
		text, before := pinned(t, pool, bytes.Repeat([]byte(c.unit), 80_000/len(c.unit)), 0), standIn.Launches(0, "filter")
		agree(t, load(t, pool, patterns, Options{}), patterns, 1, text)
		if launches := standIn.Launches(0, "filter") - before; launches > c.launches {
			t.Errorf("a match in %d bytes: %d launches, want at most %d", len(c.unit), launches, c.launches)
		}
	}
}

func TestStop(t *testing.T) {
	gputest.AnyCard(t)
	patterns, text := matchtest.Exact("ab"), bytes.Repeat([]byte("ab................"), 2000)
	s := load(t, open(t, smallSizes), patterns, Options{})
	calls := 0
	check(t, s.Scan([][]byte{text}, 1, func([]match.Match) bool { calls++; return false }))
	if calls != 1 {
		t.Errorf("the handler was called %d times, after asking to stop at the first", calls)
	}
	agree(t, s, patterns, 1, text[1:]) // the abandoned jobs have left nothing in the lanes
}

func TestHandlerMayScan(t *testing.T) {
	gputest.AnyCard(t)
	patterns, text := matchtest.Exact("ab"), bytes.Repeat([]byte("ab................"), 1000)
	s := load(t, open(t, smallSizes), patterns, Options{})
	check(t, s.Scan([][]byte{text}, 1, func([]match.Match) bool {
		agree(t, s, patterns, 1, text[:100])
		return true
	}))
}

func TestConcurrentCallersAndMatchers(t *testing.T) {
	gputest.AnyCard(t)
	pool := open(t, smallSizes)
	var callers sync.WaitGroup
	defer callers.Wait()
	for seed := range 4 {
		c := matchtest.Random(seed, 20_000)
		s, want := load(t, pool, c.Patterns, Options{}), matchtest.Naive(c.Patterns, c.Text)
		for range 4 {
			text := pinned(t, pool, c.Text, 0)
			callers.Go(func() {
				var got matchtest.Collector
				if err := s.Scan([][]byte{text}, 2, got.Handle); err != nil || !slices.Equal(got.Sorted(), want) {
					t.Errorf("%s: %d matches, want %d; error %v", c.Name, len(got.Matches), len(want), err)
				}
			})
		}
	}
}
