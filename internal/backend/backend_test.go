package backend

import (
	"bytes"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/gputest"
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

// freeGPU makes Auto move after its first call.
var freeGPU = costs{bytesPerNano: 1e9}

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
		s.settle()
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

// settle waits for what runs in the background.
func (s *session) settle() {
	s.backend.starting.Lock()
	defer s.backend.starting.Unlock()
}

func (s *session) scan() {
	s.Helper()
	var found atomic.Int64
	s.check(s.Scan([][]byte{s.text}, 2, func(matches []match.Match) bool { return found.Add(int64(len(matches))) > 0 }))
	if found.Load() != needles {
		s.Errorf("%d matches on %s, want %d", found.Load(), s.Engine(), needles)
	}
	s.settle()
}

func (s *session) wantWarning(want string) {
	s.Helper()
	if len(s.warnings) != 1 || !strings.Contains(s.warnings[0].Error(), want) {
		s.Errorf("warnings %v, want one that says %q", s.warnings, want)
	}
}

func TestKinds(t *testing.T) {
	for _, c := range []struct {
		name            string
		options         Options
		costs           costs
		ordered, useGPU bool
	}{
		{"cpu", Options{Kind: CPU, ExpectedBytes: -1}, freeGPU, true, false},
		{"gpu", Options{Kind: GPU}, defaultCosts, false, true},
		{"auto, small job", Options{ExpectedBytes: 1 << 20}, defaultCosts, true, false},
		{"auto, dear GPU", Options{ExpectedBytes: -1}, costs{start: time.Hour, bytesPerNano: 1}, false, false},
		{"auto, cheap GPU", Options{ExpectedBytes: -1}, freeGPU, false, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			standIn := gputest.Install(t, gputest.Config{Cards: 1})
			s := begin(t, c.options, c.costs)
			s.scan()
			s.scan()
			if used := standIn.Launches(0, "filter") > 0; used != c.useGPU || s.Ordered() != c.ordered || s.warnings != nil {
				t.Errorf("used the GPU: %t, ordered: %t, warnings: %v", used, s.Ordered(), s.warnings)
			}
		})
	}
}

func TestAutoOutlivesItsCard(t *testing.T) {
	standIn := gputest.Install(t, gputest.Config{Cards: 1})
	s := begin(t, Options{ExpectedBytes: -1}, freeGPU)
	s.scan()
	s.scan()
	standIn.FailAfter(0, 2)
	s.scan()
	s.scan()
	s.wantWarning("launch failure (CUDA error 719); scanning on the CPU instead")
}

func TestWithoutCard(t *testing.T) {
	gputest.Install(t, gputest.Config{Cards: 0})
	s := begin(t, Options{ExpectedBytes: -1}, freeGPU)
	s.scan()
	s.scan()
	s.wantWarning("no CUDA-capable device")

	b := Open(Options{Kind: GPU})
	if _, err := b.Prepare(s.matcher); err == nil || !strings.Contains(err.Error(), "no CUDA-capable device") {
		t.Errorf("asking for a GPU without one: %v", err)
	}
	s.check(b.Close())
}

func TestForecast(t *testing.T) {
	const gib, mib = 1 << 30, 1 << 20
	for _, c := range []struct {
		name              string
		expected          int64
		callers, callSize int
		gbpsEach          float64
		patterns          int
		start             bool
	}{
		{"slow CPU, much to do", 16 * gib, 16, mib, 0.5, 1e6, true},
		{"slow CPU, little to do", gib, 16, mib, 0.5, 1e6, false},
		{"one slow thread", gib, 1, mib, 0.5, 1e6, true},
		{"the CPUs outrun the link", 1000 * gib, 16, mib, 5, 10, false},
		{"calls too small to send", 1000 * gib, 1, 10_000, 0.5, 10, false},
		{"unknown size, just begun", -1, 1, mib, 0.5, 10, false},
	} {
		f, now := forecast{costs: defaultCosts, expected: c.expected}, time.Now()
		call := time.Duration(float64(c.callSize) / c.gbpsEach)
		for elapsed := time.Duration(0); elapsed < 20*time.Millisecond; elapsed += call {
			for range c.callers {
				f.record(c.callSize, now.Add(elapsed), now.Add(elapsed+call))
			}
		}
		if got := f.repaysStart(c.patterns); got != c.start {
			t.Errorf("%s: start the GPU: %t", c.name, got)
		}
	}
}
