package simd

import (
	"bytes"
	"slices"
	"testing"
)

func TestProbePairsMarksEveryKeyAndAgreesWithItsTwin(t *testing.T) {
	agree(t, func(c trial) (got, want []uint32) {
		text := c.text(t, c.n+Overread)
		for range c.n / 16 {
			clear(text[c.IntN(c.n):][:c.IntN(6)])
		}
		folds := c.IntN(2) == 0
		pairs, hashes := NewPairs(extraSlots<<c.IntN(6), folds), map[uint32]bool{}
		for range c.IntN(1000) {
			key := text[c.IntN(c.n+1):]
			pairs.Add([PairKeyLen]byte(key))
			hashes[pairs.table.Sum(key)] = true
		}
		got = marked(t, func(b *Bitmap) { b.ProbePairs(pairs, text, c.n) })
		for _, at := range where(c.n, func(at int) bool { return hashes[pairs.table.Sum(text[at:])] }) {
			if _, isMarked := slices.BinarySearch(got, at); !isMarked {
				t.Fatalf("%s misses %q at %d", active.Name, text[at:at+PairKeyLen], at)
			}
		}
		return got, marked(t, func(b *Bitmap) {
			b.start(c.n)
			probePairs(pairs, text, c.n, nil, b.words[:])
		})
	})
}

func TestSmallNumbersDoNotLetZerosPass(t *testing.T) {
	pairs := NewPairs(extraSlots, false)
	for number := byte(1); number <= 32; number++ {
		pairs.Add([PairKeyLen]byte{number, 0, 0, 0})
		pairs.Add([PairKeyLen]byte{0, 0, 0, number})
	}
	text := bytes.Repeat([]byte{0}, 2+Overread)
	if got := marked(t, func(b *Bitmap) { b.ProbePairs(pairs, text, 2) }); len(got) > 0 {
		t.Errorf("zeros pass at %v", got)
	}
}
