package controlflow

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// reaches reports whether a path of at least one edge leads from one block to another without
// passing through avoided.
func reaches(g *Graph, from, to, avoided int32) bool {
	seen := map[int32]bool{avoided: true}
	for queue := []int32{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g.Blocks[queue[0]].Successors {
			if next == to {
				return true
			}
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return false
}

func dominates(g *Graph, a, b int32) bool {
	return a == b || a == 0 || b != 0 && !reaches(g, 0, b, a)
}

// inNaturalLoop is the textbook definition: the header dominates the block, and the block leads
// back to it through blocks that it dominates too.
func inNaturalLoop(g *Graph, header, block int32) bool {
	for latch := range int32(len(g.Blocks)) {
		isBackEdge := slices.Contains(g.Blocks[latch].Successors, header) && dominates(g, header, latch)
		if isBackEdge && (block == header || block == latch || latch != header && reaches(g, block, latch, header)) {
			return true
		}
	}
	return false
}

func randomGraph(random *rand.Rand) *Graph {
	g := &Graph{Blocks: make([]Block, 2+random.IntN(10))}
	link := func(from, to int) { g.Blocks[from].Successors = append(g.Blocks[from].Successors, int32(to)) }
	for i := 1; i < len(g.Blocks); i++ {
		g.Blocks[i].Start = uint64(i)
		link(random.IntN(i), i)
	}
	for range random.IntN(len(g.Blocks)) {
		link(random.IntN(len(g.Blocks)), random.IntN(len(g.Blocks)))
	}
	return g
}

func TestLoopsMatchDominators(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	reducible := 0
	for range 3000 {
		g := randomGraph(random)
		g.findLoops(0)
		for i, block := range g.Blocks {
			if block.Scope.IsLoop() != reaches(g, int32(i), int32(i), none) {
				t.Fatalf("block %d of %+v: being in a loop and on a cycle differ", i, g.Blocks)
			}
		}
		if slices.ContainsFunc(g.Blocks, func(b Block) bool { return b.Scope.Irreducible }) {
			continue
		}
		reducible++
		for header, head := range g.Blocks {
			for i, block := range g.Blocks {
				got := head.Scope.IsLoop() && head.Scope.Header == head.Start && head.Scope.Encloses(block.Scope)
				if got != inNaturalLoop(g, int32(header), int32(i)) {
					t.Fatalf("block %d of %+v: in the loop of %d is %v", i, g.Blocks, header, got)
				}
			}
		}
	}
	if reducible < 1000 || reducible > 2900 {
		t.Errorf("%d of the graphs were reducible: the test needs both kinds", reducible)
	}
}
