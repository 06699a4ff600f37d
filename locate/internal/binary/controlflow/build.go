package controlflow

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// A builder cuts a listing into blocks.
type builder struct {
	*listing
	file         *object.File
	neverReturns func(call *x86.Inst) bool
	tables       jumpTables
}

// build returns nil if no instruction starts at entry.
func (b *builder) build(entry uint64) *Graph {
	b.follow(entry)
	first, ok := b.index(entry)
	if !ok {
		return nil
	}
	exits := b.exits()
	leads := make([]bool, len(b.insts)+1)
	leads[0], leads[first], leads[len(b.insts)] = true, true, true
	for i, targets := range exits {
		leads[i+1] = true
		for _, target := range targets {
			leads[target] = true
		}
	}

	blockOf := make([]int32, len(b.insts))
	count := int32(0)
	for i := range b.insts {
		if leads[i] {
			count++
		}
		blockOf[i] = count - 1
	}

	graph := &Graph{File: b.file, Blocks: make([]Block, count)}
	for i := range b.insts {
		in, block := &b.insts[i], &graph.Blocks[blockOf[i]]
		if leads[i] {
			block.Start = in.Addr
		}
		if !leads[i+1] {
			continue
		}
		block.Code = b.bytes(block.Start, in.End())
		targets, leaves := exits[i]
		if !leaves {
			targets = []int{i + 1}
		}
		for _, target := range targets {
			block.Successors = append(block.Successors, blockOf[target])
		}
	}
	graph.findLoops(blockOf[first])
	return graph
}

// exits returns the successors of each instruction that does not simply lead to the next one
// of the listing.
func (b *builder) exits() map[int][]int {
	exits := map[int][]int{}
	b.tables = jumpTables{listing: b.listing, file: b.file}
	for i := range b.insts {
		in := &b.insts[i]
		continues := in.Flow.FallsThrough() && (in.Flow != x86.Call && in.Flow != x86.IndirectCall || !b.neverReturns(in))
		if continues && in.Flow != x86.Branch && i+1 < len(b.insts) && b.insts[i+1].Addr == in.End() && b.partAt(in.Addr) == b.partAt(in.End()) {
			continue
		}
		var targets []int
		if in.Flow == x86.IndirectJump {
			targets = b.tables.targets(i)
		}
		if next, ok := b.index(in.End()); ok && continues {
			targets = append(targets, next)
		}
		if target, ok := b.index(in.Target); ok && isJump(in) {
			targets = append(targets, target)
		}
		exits[i] = slices.Compact(targets)
	}
	return exits
}
