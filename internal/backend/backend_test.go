package backend

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/gputest"
	"github.com/pinspot/pinspot/match"
)

const needles = 1000

// session is a backend with one matcher, and a text that holds so many needles.
type session struct {
	*testing.T
	*Scanner
	text     []byte
	warnings []error
}

// freeGPU makes Auto begin to move at its first call.
var freeGPU = costs{}

func begin(t *testing.T, options Options, costs costs) *session {
	t.Helper()
	s := &session{T: t}
	options.Warn = func(err error) { s.warnings = append(s.warnings, err) }
	b := open(options, func() bool { return true }, costs)
	m, err := match.Compile([]match.Pattern{{Bytes: []byte("needle")}})
	s.check(err)
	s.text = b.Alloc(160 * needles)
	copy(s.text, bytes.Repeat([]byte("needle"+strings.Repeat(".", 154)), needles))
	s.Scanner, err = b.Prepare(m)
	s.check(err)
	t.Cleanup(func() {
		s.backend.settle()
		s.check(s.Close())
		s.check(b.Close())
	})
	return s
}

func (s *session) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// settle waits for cards that are starting.
func (b *Backend) settle() {
	b.starting.Lock()
	defer b.starting.Unlock()
}

func (s *session) scan() {
	s.Helper()
	var found atomic.Int64
	s.check(s.Scan([][]byte{s.text}, 2, func(matches []match.Match) bool { return found.Add(int64(len(matches))) > 0 }))
	if found.Load() != needles {
		s.Errorf("%d matches on %s, want %d", found.Load(), s.Engine(), needles)
	}
	s.backend.settle()
}

// scanOften gives Auto a call to start the cards, one to load the tables, and one to use them.
func (s *session) scanOften() {
	s.Helper()
	for range 3 {
		s.scan()
	}
}

func (s *session) wantWarning(want string) {
	s.Helper()
	if len(s.warnings) != 1 || !strings.Contains(s.warnings[0].Error(), want) {
		s.Errorf("warnings %v, want one that says %q", s.warnings, want)
	}
}

func TestKinds(t *testing.T) {
	for _, c := range []struct {
		name    string
		options Options
		costs   costs
		useGPU  bool
	}{
		{"cpu", Options{Kind: CPU, ExpectedBytes: -1}, freeGPU, false},
		{"gpu", Options{Kind: GPU}, defaultCosts, true},
		{"auto, small job", Options{ExpectedBytes: 1 << 20}, defaultCosts, false},
		{"auto, dear GPU", Options{ExpectedBytes: -1}, costs{setback: time.Hour}, false},
		{"auto, cheap GPU", Options{ExpectedBytes: -1}, freeGPU, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			standIn := gputest.Install(t, gputest.Config{Cards: 1})
			s := begin(t, c.options, c.costs)
			s.scanOften()
			if used := standIn.Launches(0, "filter") > 0; used != c.useGPU || s.warnings != nil {
				t.Errorf("used the GPU: %t, warnings: %v", used, s.warnings)
			}
		})
	}
}

func TestAutoOutlivesItsCard(t *testing.T) {
	standIn := gputest.Install(t, gputest.Config{Cards: 1})
	s := begin(t, Options{ExpectedBytes: -1}, freeGPU)
	s.scanOften()
	standIn.FailAfter(0, 2)
	s.scan()
	s.scan()
	s.wantWarning("launch failure (CUDA error 719); scanning on the CPU instead")
}

func TestWithoutCard(t *testing.T) {
	gputest.Install(t, gputest.Config{Cards: 0})
	s := begin(t, Options{ExpectedBytes: -1}, freeGPU)
	s.scanOften()
	s.wantWarning("no CUDA-capable device")

	b := Open(Options{Kind: GPU})
	if _, err := b.Prepare(s.matcher); err == nil || !strings.Contains(err.Error(), "no CUDA-capable device") {
		t.Errorf("asking for a GPU without one: %v", err)
	}
	s.check(b.Close())
}

func TestSurveyFindsTheSize(t *testing.T) {
	gputest.Install(t, gputest.Config{Cards: 1})
	s := begin(t, Options{ExpectedBytes: -1, Survey: func() int64 { return 1 << 62 }}, costs{setback: time.Hour})
	for calls := 0; s.GPU() == nil; calls++ {
		if calls == 10_000 {
			t.Fatal("still on the CPU, with exabytes to scan")
		}
		s.scan()
	}
}

func TestScanInOrder(t *testing.T) {
	gputest.AnyCard(t)
	var patterns []match.Pattern
	for _, text := range []string{"a", "aa", "ab", "bab", "ab", "b.a", "aaaaaaaaaaaa"} {
		patterns = append(patterns, match.Pattern{Bytes: []byte(text)})
	}
	m, err := match.Compile(patterns)
	s, b := &session{T: t}, Open(Options{Kind: GPU})
	s.check(err)
	s.Scanner, err = b.Prepare(m)
	s.check(err)
	defer func() { s.backend.settle(); s.check(errors.Join(s.Close(), b.Close())) }()

	r := rand.New(rand.NewPCG(1, 2))
	texts := [][]byte{nil, []byte("a"), []byte("...")}
	for _, alphabet := range []string{"ab", "aaaab.", "ab" + strings.Repeat(".", 100)} {
		text := make([]byte, 1+r.IntN(20_000))
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		texts = append(texts, text)
	}
	tooDense := bytes.Repeat([]byte("a"), maxSorted/2)
	for _, text := range append(texts, tooDense, texts[3]) {
		var got, want []match.Match
		s.check(s.ScanInOrder(text, func(found []match.Match) bool { got = append(got, found...); return true }))
		m.Scan(text, func(found []match.Match) bool { want = append(want, found...); return true })
		if !slices.Equal(got, want) {
			t.Errorf("%d bytes: %d matches, want %d in the CPU's order", len(text), len(got), len(want))
		}
	}
	if rests := s.gpuRests.Load(); rests != denseCalls-1 {
		t.Errorf("the GPU rests for %d more calls, want %d", rests, denseCalls-1)
	}
}

func TestForecastAtTheEnd(t *testing.T) {
	const gib = 1 << 30
	for expected, start := range map[int64]bool{4*gib - 1000: false, gib: true, -1: true} {
		f, now := forecast{costs: defaultCosts, expected: expected}, time.Now()
		for second := range 4 {
			began := now.Add(time.Duration(second) * time.Second)
			f.record(call{began, began.Add(time.Second), gib, 0, 1, 0})
		}
		if got := f.isPromising() && f.repaysStart(10); got != start {
			t.Errorf("after 4 GiB of an expected %d bytes: start the GPU: %t", expected, got)
		}
	}
}

func TestForecast(t *testing.T) {
	const gib, mib = 1 << 30, 1 << 20
	for _, c := range []struct {
		name              string
		expected          int64
		callers, callSize int
		gbpsEach          float64
		patterns, matches int
		start             bool
	}{
		{"slow CPU, much to do", 16 * gib, 16, mib, 0.5, 1e6, 0, true},
		{"slow CPU, little to do", gib, 16, mib, 0.5, 1e6, 0, false},
		{"done before the card is up", 5 * gib, 16, mib, 1, 10, 0, false},
		{"one slow thread", 2 * gib, 1, mib, 0.5, 1e6, 0, true},
		{"the CPUs outrun the link", 1000 * gib, 16, mib, 5, 10, 0, false},
		{"dense matches", 1000 * gib, 16, mib, 0.5, 10, 100_000, false},
		{"calls too small to send", 1000 * gib, 1, 10_000, 0.5, 10, 0, false},
		{"unknown size, just begun", -1, 1, mib, 0.5, 10, 0, false},
	} {
		f, now := forecast{costs: defaultCosts, expected: c.expected}, time.Now()
		length := time.Duration(float64(c.callSize) / c.gbpsEach)
		for elapsed := time.Duration(0); elapsed < 40*time.Millisecond; elapsed += length {
			if elapsed == 0 {
				f.record(call{now, now.Add(9 * time.Millisecond), 1, 0, 1000, 0}) // a cold start is not held against the CPU
			}
			for range c.callers {
				f.record(call{now.Add(elapsed), now.Add(elapsed + length), c.callSize, c.matches, 1, 0})
			}
		}
		if got := f.isPromising() && f.repaysStart(c.patterns); got != c.start {
			t.Errorf("%s: start the GPU: %t", c.name, got)
		}
	}
}
