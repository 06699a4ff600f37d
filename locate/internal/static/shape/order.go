package shape

import (
	"slices"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// An order says how to walk a graph.
type order struct {
	graph   *controlflow.Graph
	headers map[*controlflow.Scope]int32
	// members are a scope's own blocks and the headers of the loops directly within it, each after
	// those that lead to it.
	members map[*controlflow.Scope][]int32
	doomed  []bool // by block: every path from it ends in a fault or a call that never returns
	size    int    // of the code, in bytes
	isGo    bool

	callsItself func() bool
}

func (j *Judge) orderOf(graph *controlflow.Graph) *order {
	if known := j.orders[graph]; known != nil {
		return known
	}
	o := &order{graph: graph, headers: map[*controlflow.Scope]int32{}, members: map[*controlflow.Scope][]int32{}, doomed: make([]bool, len(graph.Blocks))}
	j.orders[graph] = o
	o.isGo = isGoFunction(graph)
	o.callsItself = sync.OnceValue(func() bool { return callsItself(graph) })
	for i := range graph.Blocks {
		block := &graph.Blocks[i]
		o.size += len(block.Code)
		if block.Start == graph.Root.Header {
			o.headers[graph.Root] = int32(i)
		}
		if block.Scope != nil && block.Start == block.Scope.Header {
			o.headers[block.Scope] = int32(i)
		}
	}

	finished := postorder(graph, o.headers[graph.Root])
	for _, index := range finished {
		block := &graph.Blocks[index]
		if len(block.Successors) > 0 {
			o.doomed[index] = !slices.ContainsFunc(block.Successors, func(to int32) bool { return !o.doomed[to] })
		} else if last := block.Last().Flow; last == x86.Call || last == x86.IndirectCall || last == x86.Halt {
			o.doomed[index] = true
		}
	}
	for _, index := range slices.Backward(finished) {
		scope := graph.Blocks[index].Scope
		o.members[scope] = append(o.members[scope], index)
		if scope != nil && scope.IsLoop() && o.headers[scope] == index {
			o.members[scope.Parent] = append(o.members[scope.Parent], index)
		}
	}
	return o
}

func (o *order) neverReturns() bool { return o.doomed[o.headers[o.graph.Root]] }

// isGoFunction tells Go's functions, whose names begin with their package, from those of C beside them.
func isGoFunction(graph *controlflow.Graph) bool {
	if graph.File == nil || !graph.File.IsGo() {
		return false
	}
	function := graph.File.FunctionAt(graph.Root.Header)
	return function != nil && strings.Contains(object.Readable(function.Name), ".")
}

func callsItself(graph *controlflow.Graph) bool {
	for block := range graph.Root.Blocks() {
		for in := range block.Instructions() {
			if in.Flow == x86.Call && in.Target == graph.Root.Header {
				return true
			}
		}
	}
	return false
}

func postorder(graph *controlflow.Graph, entry int32) (finished []int32) {
	type visit struct{ block, next int32 }
	seen := make([]bool, len(graph.Blocks))
	seen[entry] = true
	for path := []visit{{block: entry}}; len(path) > 0; {
		top := &path[len(path)-1]
		successors := graph.Blocks[top.block].Successors
		if int(top.next) == len(successors) {
			finished, path = append(finished, top.block), path[:len(path)-1]
			continue
		}
		to := successors[top.next]
		top.next++
		if !seen[to] {
			seen[to], path = true, append(path, visit{block: to})
		}
	}
	return finished
}

// memberHolding returns the block itself, or the header of the loop within scope that holds it.
func (o *order) memberHolding(scope *controlflow.Scope, block int32) int32 {
	inner := o.graph.Blocks[block].Scope
	if inner == scope {
		return block
	}
	for inner.Parent != scope {
		inner = inner.Parent
	}
	return o.headers[inner]
}
