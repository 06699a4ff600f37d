package simd

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// BenchmarkKernels gives the time of an item at each level, from which its Costs are drawn.
func BenchmarkKernels(b *testing.B) {
	const n = 8 << 10
	r := rand.New(rand.NewPCG(1, 0))
	text := make([]byte, MaxRunStride*n+Overread)
	for i := range text {
		text[i] = byte(r.Uint32())
	}
	var gate Gate
	for i := range GateBuckets * GateWidth {
		gate.Allow(i/GateWidth, i%GateWidth, text[i])
	}
	marks, positions, out := new(Bitmap), everyThird(b, n), make([]uint32, n+Slack)
	measure := func(name string, kernel func()) {
		ForEachLevel(func(level Level) {
			b.Run(name+"/"+level.Name, func(b *testing.B) {
				for b.Loop() {
					kernel()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/item")
			})
		})
	}

	measure("Gate", func() { marks.MarkGate(&gate, text, n) })
	measure("Stretches", func() { marks.MarkStretches(&gate, MaxStretchLen, text, n, 3) })
	measure("Runs", func() { marks.MarkRuns(text, n) })
	measure("Bit", func() { marks.MarkBit(positions, 0) })
	measure("Byte", func() { marks.MarkByte('.', 0, text, n) })
	measure("ByteAndList", func() {
		marks.MarkByte(0, 0x0f, text, n)
		marks.List(out)
	})
	for _, keyLen := range []int{4, 8, 16} {
		for _, folds := range []bool{false, true} {
			table := NewTable(NewHasher(keyLen, folds), make([]uint32, 4<<10))
			for range table.words {
				table.Add(r.Uint32())
			}
			keys := fmt.Sprintf("/len=%d,folds=%t", keyLen, folds)
			if keyLen == PairKeyLen {
				pairs := NewPairs(len(table.words)/2, folds)
				measure("PairProbe"+keys, func() { marks.ProbePairs(pairs, text, n) })
			}
			measure("ListProbe"+keys, func() { marks.ProbeList(&table, text, positions) })
			if keyLen <= MaxRunKeyLen {
				measure("RunProbe"+keys, func() { marks.ProbeRun(&table, text, n, 2) })
			}
		}
	}
}
