package backend

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/gputest"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu"
)

var oneLiteral = ScreenOptions{Literals: 1, Batches: 2, List: func() [][]gpu.Literal {
	return [][]gpu.Literal{{{Pattern: match.Pattern{Bytes: []byte("needle")}, End: 100}}}
}}

// searchedOften returns a screen that has had the searches on the CPU that Auto needs to move.
func searchedOften(t *testing.T, b *Backend) *Screen {
	t.Helper()
	s, err := b.PrepareScreen(oneLiteral)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(s.Close(), b.Close()); err != nil {
			t.Error(err)
		}
	})
	for range 3 {
		s.OnCPU(func() { time.Sleep(time.Millisecond) }, func() int { return 1000 })
		b.settle()
		s.loading.Wait()
	}
	return s
}

func TestScreenKinds(t *testing.T) {
	for _, c := range []struct {
		name     string
		kind     Kind
		costs    costs
		expected int64
		useGPU   bool
	}{
		{"cpu", CPU, freeGPU, 1 << 50, false},
		{"gpu", GPU, defaultCosts, 0, true},
		{"auto, little to read", Auto, costs{setback: time.Minute}, 1 << 20, false},
		{"auto, too early to say", Auto, costs{leastTraffic: time.Minute}, 1 << 50, false},
		{"auto, much to read", Auto, costs{setback: time.Minute}, 1 << 50, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			gputest.Install(t, gputest.Config{Cards: 1})
			b := open(Options{Kind: c.kind, ExpectedBytes: -1}, func() bool { return true }, c.costs)
			b.Expect(c.expected)
			if used := searchedOften(t, b).GPU() != nil; used != c.useGPU {
				t.Errorf("uses the GPU: %t", used)
			}
		})
	}
}

func TestScreenWithoutCard(t *testing.T) {
	const cause = "no CUDA-capable device"
	gputest.Install(t, gputest.Config{Cards: 0})
	var warning error
	s := searchedOften(t, Open(Options{Eager: true, ExpectedBytes: -1, Warn: func(err error) { warning = err }}))
	if s.GPU() != nil || warning == nil || !strings.Contains(warning.Error(), cause) {
		t.Errorf("auto: warning %v", warning)
	}

	b := Open(Options{Kind: GPU})
	_, err := b.PrepareScreen(oneLiteral)
	if err = errors.Join(err, b.Close()); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("gpu: error %v", err)
	}
}
