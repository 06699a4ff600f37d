// Makes Go's runtime preempt, move stacks, collect and turn a fault into a panic, under loops whose
// counts are known.
package main

import (
	"runtime"
	"sync"
)

var sink []int

//go:noinline
func deep(depth int) int {
	var room [64]int
	if depth == 0 {
		return 0
	}
	room[depth%64] = deep(depth - 1)
	return room[depth%64] + 1
}

//go:noinline
func spin(steps int) (sum int) {
	for i := range steps { // spinning
		sum = sum*3 + i
	}
	return sum
}

//go:noinline
func worker(rounds int) {
	for range rounds { // working
		if deep(200) != 200 || spin(100_000) == 0 {
			panic("wrong")
		}
		runtime.Gosched()
	}
}

func main() {
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { worker(10) })
	}
	for range 5 {
		sink = make([]int, 1<<10)
		runtime.GC()
	}
	group.Wait()

	defer func() { _ = recover().(runtime.Error) }()
	var missing *int
	sink[0] = *missing
}
