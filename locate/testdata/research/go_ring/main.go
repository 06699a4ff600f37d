// Prime+Probe as Go writes it. It is for static analysis, and no test runs it.
package main

import "time"

const (
	pageSize = 4096
	ways     = 8
	rounds   = 100
)

type node struct {
	next *node
	_    [pageSize - 8]byte
}

var (
	nodes     [ways]node
	discarded byte
	samples   [rounds]uint64
)

func cycles() uint64

//go:noinline
func primeRing(head *node) {
	for round := range samples {
		start := cycles()
		n := head.next
		for n != head {
			n = n.next
		}
		samples[round] = cycles() - start
	}
}

//go:noinline
func primeSliceByTheClock(lines []*byte, threshold time.Duration) (slow int) {
	for range rounds {
		for _, line := range lines {
			discarded ^= *line
		}
		start := time.Now()
		for _, line := range lines {
			discarded ^= *line
		}
		if time.Since(start) > threshold {
			slow++
		}
	}
	return slow
}

func main() {
	var lines []*byte
	pages := make([]byte, ways*pageSize)
	for i := range nodes {
		nodes[i].next = &nodes[(i+1)%ways]
		lines = append(lines, &pages[i*pageSize])
	}
	primeRing(&nodes[0])
	samples[0] = uint64(primeSliceByTheClock(lines, time.Microsecond)) + uint64(discarded)
}
