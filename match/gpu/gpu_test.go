package gpu_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/gputest"
	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one that says %q", err, want)
	}
}

func TestLifeCycle(t *testing.T) {
	gputest.AnyCard(t)
	patterns := matchtest.Caseless("needle", "LE, ")
	m, err := match.Compile(patterns)
	check(t, err)
	cards, err := gpu.Open()
	check(t, err)
	if list := cards.List(); len(list) == 0 || list[0].Name == "" || list[0].Memory == 0 {
		t.Errorf("cards: %v", list)
	}

	text := gpu.Alloc(200_001)
	copy(text, bytes.Repeat([]byte("hay, Needle, hay"), 20_000))
	check(t, cards.Pin(text))
	check(t, cards.Pin(text)) // twice does no harm

	_, err = cards.Load(gpu.NewTables(m), gpu.Options{Kernel: "sieve"})
	wantError(t, err, `unknown kernel "sieve"`)
	for kernel, engine := range map[gpu.Kernel]string{"": "gpu filter", gpu.Filter: "gpu filter", gpu.Automaton: "gpu automaton"} {
		scanner, err := cards.Load(gpu.NewTables(m), gpu.Options{Kernel: kernel})
		check(t, err)
		var got matchtest.Collector
		check(t, scanner.Scan([][]byte{text, nil, text[6:]}, 2, got.Handle))
		matchtest.Equal(t, engine, got.Sorted(), matchtest.Naive(patterns, text, nil, text[6:]))
		if scanner.Engine() != engine {
			t.Errorf("engine %q, want %q", scanner.Engine(), engine)
		}
		ceilings, err := scanner.Measure(text)
		if err != nil || ceilings.Link <= 0 || ceilings.Kernel <= 0 {
			t.Errorf("ceilings %v, error %v", ceilings, err)
		}
		check(t, scanner.Close())
		wantError(t, scanner.Scan([][]byte{text}, 1, got.Handle), "after Close")
	}
	check(t, cards.Close())
	_, err = cards.Load(gpu.NewTables(m), gpu.Options{})
	wantError(t, err, "after Close")
	wantError(t, cards.Pin(text), "after Close")
}

func TestNoCard(t *testing.T) {
	gputest.Install(t, gputest.Config{Cards: 0})
	_, err := gpu.Open()
	wantError(t, err, "no CUDA-capable device")
}
