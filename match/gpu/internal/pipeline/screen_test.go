package pipeline

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/gputest"
	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/gpu/internal/tables"
)

// A screened buffer has its index for a tag.
type screened struct {
	data      []byte
	set       int
	shortened bool
}

type hitSet map[Hit]bool

func loadScreen(t *testing.T, pool *Pool, sizes BatchSizes, sets ...[]tables.Literal) *Screen {
	t.Helper()
	built, err := tables.NewScreen(sets)
	check(t, err)
	s, err := pool.LoadScreen(built, sizes)
	check(t, err)
	return s
}

func onlyBatch(t *testing.T, sizes BatchSizes, sets ...[]tables.Literal) *Batch {
	t.Helper()
	s := loadScreen(t, open(t, smallSizes), sizes, sets...)
	t.Cleanup(func() { check(t, s.Close()) })
	b, err := s.Acquire()
	check(t, err)
	return b
}

func anywhere(texts ...string) (set []tables.Literal) {
	for id, p := range matchtest.Exact(texts...) {
		set = append(set, tables.Literal{Pattern: p, End: math.MaxUint32, ID: uint32(id)})
	}
	return set
}

// roundTrip returns nil if the card leaves the buffers to the CPU.
func roundTrip(b *Batch, buffers ...screened) (hitSet, error) {
	for tag, buffer := range buffers {
		b.Add(buffer.data, buffer.set, uint32(tag), buffer.shortened)
	}
	if err := b.Start(); err != nil {
		return nil, err
	}
	hits, ok, err := b.Finish()
	if !ok {
		return nil, err
	}
	found := hitSet{}
	for _, hit := range hits {
		found[hit] = true
	}
	return found, nil
}

func naiveScreen(sets [][]tables.Literal, buffers []screened) hitSet {
	found := hitSet{}
	for tag, buffer := range buffers {
		for _, l := range sets[buffer.set] {
			for _, m := range matchtest.Naive([]match.Pattern{l.Pattern}, buffer.data) {
				if m.End <= int64(l.End) && (buffer.shortened || m.Start >= int64(l.Start)) {
					found[Hit{l.ID, uint32(tag)}] = true
				}
			}
		}
	}
	return found
}

// confusable bytes differ by the bit of letter case, though not all are letters.
const confusable = "aAbBzZ@`[{\x00 \xc1\xe1"

func randomText(r *rand.Rand, length int) []byte {
	text := make([]byte, length)
	for i := range text {
		text[i] = confusable[r.IntN(len(confusable))]
	}
	return text
}

func randomLiterals(r *rand.Rand, firstID int) []tables.Literal {
	set := make([]tables.Literal, r.IntN(20))
	for i := range set {
		length := 1 + r.IntN([]int{4, 12, kernels.KeyLength}[r.IntN(3)])
		l := tables.Literal{End: math.MaxUint32, ID: uint32(firstID + i)}
		l.Pattern = match.Pattern{Bytes: randomText(r, length), IgnoreCase: r.IntN(2) == 0}
		if r.IntN(2) == 0 {
			l.Start = uint32(r.IntN([]int{3, 2 * kernels.PieceLength}[r.IntN(2)]))
			l.End = l.Start + uint32(length+r.IntN(3))
		}
		set[i] = l
	}
	return set
}

// plant puts a literal, or all but a bit of it, at an edge of its window, of the buffer or of a piece.
func plant(r *rand.Rand, data []byte, l tables.Literal) {
	length := len(l.Bytes)
	edges := []int{int(l.Start), int(l.End) - length, len(data) - length, kernels.PieceLength - r.IntN(length)}
	at := edges[r.IntN(len(edges))] + r.IntN(3) - 1
	if at < 0 || at >= len(data) {
		return
	}
	copied := copy(data[at:], l.Bytes)
	if r.IntN(3) == 0 {
		data[at+r.IntN(copied)] ^= ' '
	}
}

func TestScreenAgreesWithNaiveSearch(t *testing.T) {
	gputest.AnyCard(t)
	pool, total := open(t, smallSizes), 0
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 15))
		sets := [][]tables.Literal{randomLiterals(r, 0), nil, randomLiterals(r, 100), randomLiterals(r, 200)}
		s := loadScreen(t, pool, DefaultBatchSizes, sets...)
		b, err := s.Acquire()
		check(t, err)
		for range 2 { // the second round finds what the first has left
			buffers := make([]screened, r.IntN(30))
			for i := range buffers {
				length := r.IntN([]int{4, 100, 3 * kernels.PieceLength}[r.IntN(3)])
				buffers[i] = screened{randomText(r, length), r.IntN(len(sets)), r.IntN(4) == 0}
				for _, l := range sets[buffers[i].set] {
					plant(r, buffers[i].data, l)
				}
			}
			got, err := roundTrip(b, buffers...)
			check(t, err)
			if want := naiveScreen(sets, buffers); got == nil || !maps.Equal(got, want) {
				t.Fatalf("seed %d: hits\n%v, want\n%v", seed, got, want)
			}
			total += len(got)
		}
		check(t, s.Close())
	}
	if total < 500 {
		t.Errorf("only %d hits in all", total)
	}
}

func TestNoLiteralSpansTwoBuffers(t *testing.T) {
	gputest.AnyCard(t)
	b := onlyBatch(t, DefaultBatchSizes, anywhere("needle"))
	got, err := roundTrip(b, screened{data: []byte("nee")}, screened{data: []byte("dle")}, screened{data: []byte("needle")})
	check(t, err)
	if want := (hitSet{{Tag: 2}: true}); !maps.Equal(got, want) {
		t.Errorf("hits %v, want %v", got, want)
	}
}

func TestScreenLeavesToTheCPUWhatItCannotFinish(t *testing.T) {
	gputest.AnyCard(t)
	sizes := BatchSizes{Text: 4096, Pieces: 8, Hits: 4}
	crowded := make([]tables.Literal, 200) // all under one gram, and in a window that no buffer reaches
	for i := range crowded {
		crowded[i] = tables.Literal{Pattern: matchtest.Exact("....")[0], Start: 5000, End: 6000}
	}
	b := onlyBatch(t, sizes, anywhere("a", "b", "c", "d", "e"), crowded)
	for name, buffers := range map[string][]screened{
		"too much text":        {{data: []byte("a")}, {data: make([]byte, sizes.Text)}},
		"too many pieces":      screenedEach(strings.Split("a........", "")),
		"too many hits":        {{data: []byte("abcde")}},
		"too many near misses": {{data: bytes.Repeat([]byte("."), kernels.PieceLength), set: 1}},
	} {
		got, err := roundTrip(b, buffers...)
		check(t, err)
		if got != nil {
			t.Errorf("%s: the card claims to have looked, and found %v", name, got)
		}
		got, err = roundTrip(b, screened{data: bytes.Repeat([]byte("abcd"), 200)})
		check(t, err)
		if len(got) != sizes.Hits {
			t.Errorf("after %s: hits %v, want four", name, got)
		}
	}
}

func screenedEach(texts []string) (buffers []screened) {
	for _, text := range texts {
		buffers = append(buffers, screened{data: []byte(text)})
	}
	return buffers
}

func TestScreenRefusesWhatItCannotHold(t *testing.T) {
	for _, length := range []int{0, kernels.KeyLength + 1} {
		_, err := tables.NewScreen([][]tables.Literal{anywhere("a", strings.Repeat("a", length))})
		if want := fmt.Sprintf("literal 1 has %d bytes", length); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestBatchesAreSpread(t *testing.T) {
	const cards = 3
	standIn := gputest.Install(t, gputest.Config{Cards: cards})
	s := loadScreen(t, open(t, smallSizes), DefaultBatchSizes, anywhere("needle"))
	defer func() { check(t, s.Close()) }()
	for card := range cards {
		b, err := s.Acquire()
		check(t, err)
		got, err := roundTrip(b, screened{data: []byte("a needle")})
		check(t, err)
		if launches := standIn.Launches(card, "screen"); launches != 1 || len(got) != 1 {
			t.Errorf("card %d had %d launches, which found %v", card, launches, got)
		}
	}
}

// TestScreenOnAFailingCard has the card die at each driver call in turn. An answer must be right.
func TestScreenOnAFailingCard(t *testing.T) {
	built, err := tables.NewScreen([][]tables.Literal{anywhere("needle")})
	check(t, err)
	for calls, failed := 0, true; failed; calls++ {
		t.Run(fmt.Sprintf("after %d calls", calls), func(t *testing.T) {
			failed = false
			standIn := gputest.Install(t, gputest.Config{Cards: 1})
			pool, err := Open(smallSizes)
			check(t, err)
			defer func() { _ = pool.Close() }() // which the card may not live to see
			standIn.FailAfter(0, calls)
			got, err := screenOnce(pool, built, "a needle")
			failed = err != nil
			if !failed && len(got) != 1 {
				t.Errorf("no error, and hits %v", got)
			}
		})
	}
}

func screenOnce(pool *Pool, built *tables.Screen, text string) (hitSet, error) {
	s, err := pool.LoadScreen(built, DefaultBatchSizes)
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }() // likewise
	b, err := s.Acquire()
	if err != nil {
		return nil, err
	}
	return roundTrip(b, screened{data: []byte(text)})
}
