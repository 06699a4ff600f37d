package main

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/pinspot/pinspot/ids"
)

// A measure is a meter of the process, which only goes up.
type measure struct {
	name string
	read func() float64
}

var (
	cpuTime = measure{"time", func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
		return float64(usage.Utime.Nano() + usage.Stime.Nano())
	}}
	allocation = measure{"memory", func() float64 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.TotalAlloc)
	}}
)

// A find is a script with its cost.
type find struct {
	script
	cost float64
}

func byCost(a, b find) int { return cmp.Compare(b.cost, a.cost) }

// A climber keeps the mutations that make scripts cost more.
type climber struct {
	mutator
	engine *ids.Engine
	meter  measure
}

const searchSize = 100_000

// collectIfDue stands in for the collector, which is off since it would swamp the figure that it fell in.
func collectIfDue() {
	const largestHeap = 1 << 30
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if stats.HeapAlloc > largestHeap {
		runtime.GC()
	}
}

func (c *climber) weigh(s script, size int) find {
	capture := s.play(size, false)
	collectIfDue()
	before := c.meter.read()
	_, _ = c.engine.Read(context.Background(), bytes.NewReader(capture), func(*ids.Event) error { return nil }) // the capture is sound
	return find{s, c.meter.read() - before}
}

// climb has each seed compete with its own mutations. The cheaper seeds drop out as time passes.
func (c *climber) climb(seeds []script, patience time.Duration) find {
	var finds []find
	for _, s := range seeds {
		c.weigh(s, searchSize) // to warm the caches
		finds = append(finds, c.weigh(s, searchSize))
	}
	for start := time.Now(); time.Since(start) < patience; {
		slices.SortFunc(finds, byCost)
		left := 1 - time.Since(start).Seconds()/patience.Seconds()
		parent := &finds[c.IntN(max(int(left*float64(len(finds)+1)), 1))%len(finds)]
		child := c.weigh(c.mutate(parent.script), searchSize)
		if child.cost > parent.cost { // perhaps by chance
			child.cost = min(child.cost, c.weigh(child.script, searchSize).cost)
		}
		if child.cost > parent.cost {
			*parent = child
		}
	}
	return slices.MinFunc(finds, byCost)
}
