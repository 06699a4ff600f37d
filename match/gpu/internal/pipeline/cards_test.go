package pipeline

import (
	"bytes"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/gputest"
	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/tables"
)

// eventful returns a case that takes a scan through the filter, a divided window and the automaton.
func eventful() matchtest.Case {
	return matchtest.Case{
		Patterns: append(twoLetterWords(12), matchtest.Exact("x")...),
		Text:     []byte(strings.Repeat("hay x hay, hay ", 200) + strings.Repeat("x...", 750) + strings.Repeat("abbabaabbba.", 500) + "abbabaabbbab"),
	}
}

func TestWorkIsSpread(t *testing.T) {
	const cards = 3
	standIn := gputest.Install(t, gputest.Config{Cards: cards})
	patterns, text := matchtest.Exact("needle"), bytes.Repeat([]byte("hay, needle, hay"), 6000)
	agree(t, load(t, open(t, smallSizes), patterns, Options{}), patterns, 1, text)
	for card := range cards {
		if jobs := standIn.Launches(card, "filter"); jobs < len(text)/smallSizes.Job/cards {
			t.Errorf("card %d had only %d jobs", card, jobs)
		}
	}
}

// TestCardFails has a card die at each of a scan's driver calls in turn, until the scan outlasts them.
func TestCardFails(t *testing.T) {
	c, step := eventful(), 1
	if testing.Short() {
		step = 7
	}
	m, err := match.Compile(c.Patterns)
	check(t, err)
	built, want := tables.New(m), matchtest.Naive(c.Patterns, c.Text)
	for _, cards := range []int{1, 2} {
		for calls, failed := 0, true; failed; calls += step {
			t.Run(fmt.Sprintf("%d cards, after %d calls", cards, calls), func(t *testing.T) {
				failed = false
				standIn := gputest.Install(t, gputest.Config{Cards: cards})
				var warnings atomic.Int32
				s, err := open(t, smallSizes).Load(built, Options{OnFailure: func(error) { warnings.Add(1) }})
				check(t, err)
				defer func() { check(t, s.Close()) }()
				standIn.FailAfter(0, calls)
				var got matchtest.Collector
				check(t, s.Scan([][]byte{c.Text}, cards, got.Handle))
				matchtest.Equal(t, s.Engines(), got.Sorted(), want)
				if failed = warnings.Load() > 0; !failed {
					standIn.FailAfter(0, -1)
					wantEngines(t, s, "filter+automaton")
					return
				}
				agree(t, s, c.Patterns, 1, c.Text[:100])
				if n := warnings.Load(); n != 1 {
					t.Errorf("%d warnings for one card", n)
				}
			})
		}
	}
}

func TestFailureIsAnErrorUnlessHandled(t *testing.T) {
	standIn := gputest.Install(t, gputest.Config{Cards: 1})
	c := eventful()
	s := load(t, open(t, smallSizes), c.Patterns, Options{})
	standIn.FailAfter(0, 20)
	for range 2 {
		err := s.Scan([][]byte{c.Text}, 1, new(matchtest.Collector).Handle)
		if err == nil || !strings.Contains(err.Error(), "GPU 0 (Stand-in 0)") || !strings.Contains(err.Error(), "launch failure") {
			t.Errorf("got %v, want the card and the cause", err)
		}
	}
}

func TestDeadCardIsLeftOut(t *testing.T) {
	gputest.Install(t, gputest.Config{Cards: 2}).FailAfter(0, 0)
	if devices := open(t, smallSizes).Devices(); len(devices) != 1 || devices[0].Name != "Stand-in 1" {
		t.Errorf("got %v, want the second card alone", devices)
	}
}

func TestTextLargerThanTheCard(t *testing.T) {
	const memory = 64 << 10
	gputest.Install(t, gputest.Config{Cards: 1, Memory: memory})
	pool, patterns := open(t, smallSizes), matchtest.Exact("needle")
	agree(t, load(t, pool, patterns, Options{}), patterns, 1, bytes.Repeat([]byte("hay, needle, hay"), 3*memory/16))

	tooMany, err := match.Compile(twoLetterWords(13))
	check(t, err)
	if _, err := pool.Load(tables.New(tooMany), Options{}); err == nil || !strings.Contains(err.Error(), "out of memory") {
		t.Errorf("loading more than the card holds: %v", err)
	}
}

// TestBeyondFourGiB has the stand-in, which is slow, begin near the end of the buffer.
func TestBeyondFourGiB(t *testing.T) {
	gputest.AnyCard(t)
	size := int64(1<<32 + 5000)
	text, err := syscall.Mmap(-1, 0, int(size), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	check(t, err)
	defer func() { check(t, syscall.Munmap(text)) }()
	copy(text[size-5003:], "needle")
	copy(text[size-6:], "needle")
	s := load(t, open(t, smallSizes), matchtest.Exact("needle"), Options{})
	left := 10_000
	if gputest.RealCards() {
		left = len(text)
	}
	var got matchtest.Collector
	sc := &scan{Scanner: s, jobs: cursor{pool: s.pool, buffers: [][]byte{text}, offset: len(text) - left, left: left}, handle: got.Handle}
	check(t, sc.run(1))
	matchtest.Equal(t, "filter", got.Sorted(), []match.Match{{Start: 1<<32 - 3, End: 1<<32 + 3}, {Start: size - 6, End: size}})
}
