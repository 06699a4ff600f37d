package simd

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/fence"
)

// A trial draws the inputs of a kernel.
type trial struct {
	*rand.Rand
	n int
}

// text returns as many bytes as a kernel may read, and no more can be. It has few different ones.
func (c trial) text(t *testing.T, size int) []byte {
	letters := []byte("aAbB.\x00\xff\xe1")
	if c.IntN(2) == 0 {
		for i := range letters {
			letters[i] = byte(c.Uint32())
		}
	}
	text := fence.Make[byte](t, size)
	for i := range text {
		text[i] = letters[c.IntN(len(letters))]
	}
	return text
}

// agree holds every level to a kernel's definition, on seeded inputs of lengths around every edge.
func agree(t *testing.T, run func(c trial) (got, want []uint32)) {
	t.Helper()
	listed := 0
	for seed := range uint64(300) {
		ForEachLevel(func(level Level) {
			c := trial{rand.New(rand.NewPCG(seed, 0)), int(seed * 2 / 3)}
			if seed%3 == 0 {
				c.n = c.IntN(4000)
			}
			got, want := run(c)
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d, %s:\n got %v\nwant %v", seed, level.Name, got, want)
			}
			listed += len(want)
		})
	}
	if listed == 0 {
		t.Error("the inputs bring out nothing")
	}
}

// marked runs a test on a bitmap that is full of stale marks.
func marked(t *testing.T, test func(*Bitmap)) []uint32 {
	t.Helper()
	var b Bitmap
	for i := range b.words {
		b.words[i] = ^uint64(0)
	}
	test(&b)
	return b.List(fence.Make[uint32](t, b.n+Slack))
}

func (b *Bitmap) markOnly(n int, items ...uint32) {
	b.start(n)
	clear(b.words[:wordsFor(n)])
	for _, i := range items {
		b.words[i/64] |= 1 << (i % 64)
	}
}

func where(n int, holds func(i int) bool) (list []uint32) {
	for i := range n {
		if holds(i) {
			list = append(list, uint32(i))
		}
	}
	return list
}

func TestList(t *testing.T) {
	agree(t, func(c trial) (got, want []uint32) {
		oneIn := 1 << c.IntN(10)
		want = where(c.n, func(int) bool { return c.IntN(oneIn) == 0 })
		return marked(t, func(b *Bitmap) { b.markOnly(c.n, want...) }), want
	})
}

func TestMarkByte(t *testing.T) {
	agree(t, func(c trial) (got, want []uint32) {
		text, ignore := c.text(t, c.n+Overread), byte(c.IntN(2)*0x20)
		got = marked(t, func(b *Bitmap) { b.MarkByte(text[0], ignore, text, c.n) })
		return got, where(c.n, func(at int) bool { return text[at]|ignore == text[0]|ignore })
	})
}

func TestMarkRuns(t *testing.T) {
	agree(t, func(c trial) (got, want []uint32) {
		text := c.text(t, c.n+Overread)
		got = marked(t, func(b *Bitmap) { b.MarkRuns(text, c.n) })
		return got, where(c.n, func(at int) bool { return slices.Equal(text[at:][:RunLen-1], text[at+1:][:RunLen-1]) })
	})
}

func TestKeepEdges(t *testing.T) {
	got := marked(t, func(b *Bitmap) {
		b.markOnly(128, 0, 5, 6, 63, 64, 127)
		b.KeepEdges()
	})
	if want := []uint32{0, 1, 5, 7, 63, 65, 127, 128}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMarkGate(t *testing.T) {
	agree(t, func(c trial) (got, want []uint32) {
		text := c.text(t, c.n+Overread)
		var g Gate
		for range c.IntN(40) {
			bucket := c.IntN(GateBuckets)
			for offset := range GateWidth {
				g.Allow(bucket, offset, text[c.IntN(len(text))])
			}
		}
		got = marked(t, func(b *Bitmap) { b.MarkGate(&g, text, c.n) })
		return got, where(c.n, func(at int) bool {
			return g.buckets(0, text[at])&g.buckets(1, text[at+1])&g.buckets(2, text[at+2])&g.buckets(3, text[at+3]) != 0
		})
	})
}

func TestMarkStretches(t *testing.T) {
	agree(t, func(c trial) (got, want []uint32) {
		stride, length := 1+c.IntN(16), MinStretchLen+c.IntN(MaxStretchLen-MinStretchLen+1)
		text := c.text(t, c.n+length-1+Overread)
		var alphabet Gate
		for i, b := range text[:12] {
			alphabet.Allow(i%GateBuckets, 0, b)
		}
		isForeign := func(b byte) bool { return alphabet.buckets(0, b) == 0 }
		got = marked(t, func(b *Bitmap) { b.MarkStretches(&alphabet, length, text, c.n, stride) })
		return got, where(c.n, func(at int) bool { return at%stride == 0 && !slices.ContainsFunc(text[at:at+length], isForeign) })
	})
}

func TestMarkBit(t *testing.T) {
	agree(t, func(c trial) (got, want []uint32) {
		values, bit := fence.Make[uint32](t, c.n+Slack)[:c.n], c.IntN(32)
		for i := range values {
			values[i] = c.Uint32()
		}
		got = marked(t, func(b *Bitmap) { b.MarkBit(values, bit) })
		return got, where(c.n, func(i int) bool { return values[i]>>bit&1 != 0 })
	})
}

// table returns a Bloom filter of some keys of text, which is so small at times that most others pass.
func (c trial) table(t *testing.T, text []byte, maxKeyLen int) *Table {
	table := NewTable(NewHasher(1+c.IntN(maxKeyLen), c.IntN(2) == 0), fence.Make[uint32](t, 2<<c.IntN(10)))
	for range 50 {
		table.Add(table.Sum(text[c.IntN(len(text)-MaxKeyLen+1):]))
	}
	return &table
}

func (t *Table) mayHold(key []byte) bool {
	hash := t.Sum(key)
	return bitsOf(hash)&^*t.Word(hash) == 0
}

// everyThird returns n positions, with some that lie in no text after them.
func everyThird(t testing.TB, n int) []uint32 {
	positions := fence.Make[uint32](t, n+Slack)[:n]
	copy(positions[n:n+Slack], slices.Repeat([]uint32{1 << 31}, Slack))
	for i := range positions {
		positions[i] = uint32(3 * (i + 1))
	}
	return positions
}

func TestProbeRun(t *testing.T) {
	agree(t, func(c trial) (got, want []uint32) {
		stride := 1 + c.IntN(MaxRunStride)
		text := c.text(t, c.n*stride+Overread)
		table := c.table(t, text, MaxRunKeyLen)
		got = marked(t, func(b *Bitmap) { b.ProbeRun(table, text, c.n, stride) })
		return got, where(c.n, func(i int) bool { return table.mayHold(text[i*stride:]) })
	})
}

func TestProbeList(t *testing.T) {
	agree(t, func(c trial) (got, want []uint32) {
		text, positions := c.text(t, 3*c.n+MaxKeyLen), everyThird(t, c.n)
		table := c.table(t, text, MaxKeyLen)
		got = marked(t, func(b *Bitmap) { b.ProbeList(table, text, positions) })
		return got, where(c.n, func(i int) bool { return table.mayHold(text[positions[i]:]) })
	})
}

func TestLookUp(t *testing.T) {
	agree(t, func(c trial) (got, want []uint32) {
		text, positions := c.text(t, 3*c.n+MaxKeyLen), everyThird(t, c.n)
		table := c.table(t, text, MaxKeyLen)
		for _, at := range positions {
			want = append(want, *table.Word(table.Sum(text[at:])))
		}
		return new(Bitmap).LookUp(table, text, positions, fence.Make[uint32](t, c.n)), want
	})
}

func TestWalkLanes(t *testing.T) {
	const stateCount, negativeStates, classCount = 50, 20, 7
	large := make([]uint32, cachedCells+1)
	agree(t, func(c trial) (got, want []uint32) {
		var columns [256]uint32
		for b := range columns {
			columns[b] = uint32(c.IntN(classCount)*stateCount + negativeStates)
		}
		cells := large[:stateCount*classCount]
		for i := range cells {
			cells[i] = uint32(c.IntN(stateCount) - negativeStates)
		}
		if c.IntN(2) == 0 {
			cells = large
		}
		laneLen := 1 + c.n/Lanes
		text := c.text(t, Lanes*laneLen)
		for lane := range slices.Chunk(text, laneLen) {
			var state uint32
			for _, b := range lane {
				state = cells[state+columns[b]]
				want = append(want, state)
			}
		}
		got = fence.Make[uint32](t, len(text))
		WalkLanes(cells, &columns, text, laneLen, got)
		return got, want
	})
}
