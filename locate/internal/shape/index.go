package shape

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/locate/internal/flow"
	"github.com/pinspot/pinspot/locate/internal/x86"
	"github.com/pinspot/pinspot/match"
)

// opcodes finds the bytes of every flush and timer instruction, and much that only looks like one.
var opcodes = sync.OnceValue(func() *match.Matcher {
	patterns := []match.Pattern{{Bytes: []byte{0x0f, 0x31}}, {Bytes: []byte{0x0f, 0x33}}, {Bytes: []byte{0x0f, 0x01, 0xf9}}, {Bytes: []byte{0x0f, 0x01, 0xfd}}}
	for modRM := range byte(0xc0) {
		if modRM>>3&7 == 7 {
			patterns = append(patterns, match.Pattern{Bytes: []byte{0x0f, 0xae, modRM}})
		}
	}
	matcher, err := match.Compile(patterns)
	if err != nil {
		panic(err) // the patterns are constants
	}
	return matcher
})

// An index finds instructions by their bytes, so that only the functions around them are decoded.
type index struct {
	*Judge
	segments []segment
	// flushAt and timerAt are the addresses of what may be opcodes.
	flushAt, timerAt []uint64
	entries          func() []uint64
}

type segment struct {
	start uint64
	code  []byte
}

func newIndex(j *Judge) *index {
	x := &index{Judge: j}
	x.entries = sync.OnceValue(x.guessEntries)
	for _, code := range j.program.File.Code() {
		s := segment{code.Start, j.program.File.Read(code.Start, code.Size())}
		x.segments = append(x.segments, s)
		for m := range opcodes().All(s.code) {
			if addr := s.start + uint64(m.Start); s.code[m.Start+1] == 0xae {
				x.flushAt = append(x.flushAt, addr)
			} else {
				x.timerAt = append(x.timerAt, addr)
			}
		}
	}
	return x
}

func (x *index) flushers() []*flow.Graph { return x.holders(x.flushAt, x86.Flush) }

// timers returns the functions that read a timer or call a library's clock.
func (x *index) timers() []*flow.Graph {
	graphs := x.holders(x.timerAt, x86.Timer)
	clockSlots := map[uint64]*flow.Graph{}
	for slot, name := range x.program.File.Imports() {
		if _, ok := clocks[name]; ok {
			clockSlots[slot] = nil
		}
	}
	for _, c := range x.callsTo(clockSlots) {
		graphs = append(graphs, c.caller)
	}
	return graphs
}

// holders returns the functions in which one of the addresses is really in such an instruction.
func (x *index) holders(addrs []uint64, class x86.Class) (graphs []*flow.Graph) {
	for _, addr := range addrs {
		if len(graphs) > 0 && graphs[len(graphs)-1].BlockAt(addr) != nil {
			continue
		}
		if graph, in := x.instructionAt(addr); graph != nil && in.Class == class {
			graphs = append(graphs, graph)
		}
	}
	return graphs
}

// instructionAt returns the instruction that covers addr, if control reaches it.
func (x *index) instructionAt(addr uint64) (*flow.Graph, x86.Inst) {
	graph := x.graphAround(addr)
	if graph == nil {
		return nil, x86.Inst{}
	}
	if block := graph.BlockAt(addr); block != nil && block.Scope != nil {
		for in := range block.Instructions() {
			if x.spent++; addr < in.End() {
				return graph, *in
			}
		}
	}
	return nil, x86.Inst{}
}

func (x *index) graphAround(addr uint64) *flow.Graph {
	file := x.program.File
	if x.GaveUp() {
		return nil
	}
	if file.FunctionAt(addr) != nil {
		return x.program.GraphAt(addr)
	}
	const maxTries = 4
	entries, gap := x.entries(), file.GapAt(addr)
	next, _ := slices.BinarySearch(entries, addr+1)
	for _, entry := range slices.Backward(entries[max(0, next-maxTries):next]) {
		if !gap.Contains(entry) {
			break
		}
		if graph := x.program.GraphAt(entry); graph != nil && graph.BlockAt(addr) != nil {
			return graph
		}
	}
	return nil
}

// guessEntries finds where functions may begin in the code that no table describes: after an
// instruction that control cannot pass, and the padding that follows it.
func (x *index) guessEntries() (entries []uint64) {
	file := x.program.File
	for _, s := range x.segments {
		atEntry, branchesTo := true, uint64(0)
		for offset := uint64(0); offset < uint64(len(s.code)); {
			addr := s.start + offset
			if function := file.FunctionAt(addr); function != nil {
				offset, atEntry = function.End-s.start, true
				continue
			}
			in, err := x86.Decode(s.code[offset:], addr)
			offset += max(1, uint64(in.Len))
			if err != nil || in.Class == x86.Padding {
				continue
			}
			if atEntry && addr > branchesTo {
				entries = append(entries, addr)
			}
			const farthestBranch = 16 << 10
			if in.Flow == x86.Branch && in.Target-addr < farthestBranch {
				branchesTo = max(branchesTo, in.Target)
			}
			atEntry = !in.Flow.FallsThrough() && (in.Flow != x86.Jump || in.Len > 2 || in.Target < addr)
		}
	}
	slices.Sort(entries)
	return entries
}

type callEdge struct{ caller, callee *flow.Graph }

// callsOf returns the calls of some functions: direct, through the linker's tables, or by a
// caller that takes the function's address.
func (x *index) callsOf(graphs []*flow.Graph) []callEdge {
	targets := map[uint64]*flow.Graph{}
	for _, graph := range graphs {
		targets[graph.Root.Header] = graph
	}
	entries := maps.Clone(targets)
	for slot, addr := range x.pointers() {
		if graph := entries[addr]; graph != nil {
			targets[slot] = graph
		}
	}
	return x.callsTo(targets)
}

// callsTo returns the functions that refer to one of the addresses, themselves or through a stub.
func (x *index) callsTo(targets map[uint64]*flow.Graph) (calls []callEdge) {
	stubs := map[uint64]*flow.Graph{}
	for _, r := range x.references(targets) {
		if x.program.File.IsStub(r.at) {
			const stubAlignment = 8
			stubs[(r.at-2)&^(stubAlignment-1)] = targets[r.to]
		} else if caller, in := x.instructionAt(r.at); caller != nil && (in.Target == r.to || uint64(in.Mem.Disp) == r.to) {
			calls = append(calls, callEdge{caller, targets[r.to]})
		}
	}
	for _, r := range x.references(stubs) {
		if caller, in := x.instructionAt(r.at); caller != nil && in.Target == r.to {
			calls = append(calls, callEdge{caller, stubs[r.to]})
		}
	}
	return calls
}

type reference struct{ at, to uint64 }

// references finds the four bytes that, read as a distance, lead to one of the targets.
func (x *index) references(targets map[uint64]*flow.Graph) (found []reference) {
	if len(targets) == 0 {
		return nil
	}
	var mayBeTarget [1 << 16]bool
	for addr := range targets {
		mayBeTarget[uint16(addr)] = true
	}
	for _, s := range x.segments {
		for i := 0; i+4 <= len(s.code); i++ {
			to := s.start + uint64(i+4) + uint64(int32(binary.LittleEndian.Uint32(s.code[i:])))
			if !mayBeTarget[uint16(to)] {
				continue
			}
			if _, ok := targets[to]; ok {
				found = append(found, reference{s.start + uint64(i), to})
			}
		}
	}
	return found
}
