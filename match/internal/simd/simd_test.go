package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// agree holds the assembly to the portable loop, on seeded inputs of lengths around every edge.
func agree(t *testing.T, run func(r *rand.Rand, text []byte, n int) []uint32) {
	t.Helper()
	listed := 0
	for seed := range uint64(300) {
		var want []uint32
		ForEachLevel(func(level Level) {
			r := rand.New(rand.NewPCG(seed, 0))
			n := int(seed)
			if seed%3 == 0 {
				n = r.IntN(4000)
			}
			text := make([]byte, MaxRunStride*n+Overread+64)[r.IntN(64):]
			for i := range text {
				text[i] = "aAbB.\x00\xff\xe1"[r.IntN(8)]
			}
			got := run(r, text, n)
			if level.Name == portable.Name {
				want = got
			} else if !slices.Equal(got, want) {
				t.Fatalf("seed %d, %v:\n got %v\nwant %v", seed, level.Name, got, want)
			}
		})
		listed += len(want)
	}
	if listed == 0 {
		t.Error("the inputs bring out nothing")
	}
}

// marked runs a test on a bitmap that is full of stale marks.
func marked(test func(*Bitmap)) []uint32 {
	var b Bitmap
	for i := range b.words {
		b.words[i] = ^uint64(0)
	}
	test(&b)
	return b.List(make([]uint32, b.n+Slack))
}

func TestMarkByte(t *testing.T) {
	agree(t, func(r *rand.Rand, text []byte, n int) []uint32 {
		return marked(func(b *Bitmap) { b.MarkByte(text[0], byte(r.IntN(2)*0x20), text, n) })
	})
}

func TestMarkRuns(t *testing.T) {
	agree(t, func(_ *rand.Rand, text []byte, n int) []uint32 {
		return marked(func(b *Bitmap) { b.MarkRuns(text, n) })
	})
}

func TestKeepEdges(t *testing.T) {
	got := marked(func(b *Bitmap) {
		b.Reset(128)
		for _, i := range []int{0, 5, 6, 63, 64, 127} {
			b.Mark(i, true)
		}
		b.KeepEdges()
	})
	if want := []uint32{0, 1, 5, 7, 63, 65, 127, 128}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMarkGate(t *testing.T) {
	agree(t, func(r *rand.Rand, text []byte, n int) []uint32 {
		var gate Gate
		for range r.IntN(40) {
			bucket := r.IntN(GateBuckets)
			for offset := range GateWidth {
				gate.Allow(bucket, offset, text[r.IntN(len(text))])
			}
		}
		return marked(func(b *Bitmap) { b.MarkGate(&gate, text, n) })
	})
}

func TestMarkStretches(t *testing.T) {
	agree(t, func(r *rand.Rand, text []byte, n int) []uint32 {
		var alphabet Gate
		for bucket, b := range []byte("aAbB.\x00\xff") {
			alphabet.Allow(bucket, 0, b)
		}
		stride, length := 1+r.IntN(16), MinStretchLen+r.IntN(MaxStretchLen-MinStretchLen+1)
		text = append(text, make([]byte, length)...)
		var want []uint32
		for at := 0; at < n; at += stride {
			if !slices.Contains(text[at:at+length], 0xe1) {
				want = append(want, uint32(at))
			}
		}
		got := marked(func(b *Bitmap) { b.MarkStretches(&alphabet, length, text, n, stride) })
		if !slices.Equal(got, want) {
			t.Fatalf("stride %d:\n got %v\nwant %v", stride, got, want)
		}
		return got
	})
}

func TestMarkBit(t *testing.T) {
	agree(t, func(r *rand.Rand, _ []byte, n int) []uint32 {
		values := make([]uint32, n, n+Slack)
		for i := range values {
			values[i] = r.Uint32() | r.Uint32()
		}
		return marked(func(b *Bitmap) { b.MarkBit(values, r.IntN(32)) })
	})
}

func randomTable(r *rand.Rand, text []byte, maxKeyLen int) *Table {
	table := NewTable(NewHasher(1+r.IntN(maxKeyLen), r.IntN(2) == 0), make([]uint32, 2<<r.IntN(10)))
	for range 50 {
		table.Add(table.Sum(text[r.IntN(len(text)-MaxKeyLen):]))
	}
	return &table
}

func everyThird(n int) []uint32 {
	positions := make([]uint32, n, n+Slack)
	for i := range positions {
		positions[i] = uint32(3 * i)
	}
	return positions
}

func TestProbeRun(t *testing.T) {
	agree(t, func(r *rand.Rand, text []byte, n int) []uint32 {
		return marked(func(b *Bitmap) { b.ProbeRun(randomTable(r, text, MaxRunKeyLen), text, n, 1+r.IntN(MaxRunStride)) })
	})
}

func TestProbeList(t *testing.T) {
	agree(t, func(r *rand.Rand, text []byte, n int) []uint32 {
		return marked(func(b *Bitmap) { b.ProbeList(randomTable(r, text, MaxKeyLen), text, everyThird(n)) })
	})
}

func TestLookUp(t *testing.T) {
	agree(t, func(r *rand.Rand, text []byte, n int) []uint32 {
		return new(Bitmap).LookUp(randomTable(r, text, MaxKeyLen), text, everyThird(n), make([]uint32, n))
	})
}

func TestWalkLanes(t *testing.T) {
	agree(t, func(r *rand.Rand, text []byte, n int) []uint32 {
		const stateCount, negativeStates, classCount = 50, 20, 7
		var columns [256]uint32
		for b := range columns {
			columns[b] = uint32(r.IntN(classCount)*stateCount + negativeStates)
		}
		cells := make([]uint32, stateCount*classCount)
		for i := range cells {
			cells[i] = uint32(r.IntN(stateCount) - negativeStates)
		}
		if n%8 == 0 {
			cells = append(cells, make([]uint32, cachedCells)...)
		}
		states := make([]uint32, Lanes*(1+n/Lanes))
		WalkLanes(cells, &columns, text, 1+n/Lanes, states)
		return states
	})
}
