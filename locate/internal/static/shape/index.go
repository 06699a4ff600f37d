package shape

import (
	"slices"
	"sync"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/match"
)

var timerOpcodes = x86.TimerBytes()

// opcodes finds the bytes of every flush and timer instruction, and much that only looks like one.
var opcodes = sync.OnceValue(func() *match.Matcher {
	var patterns []match.Pattern
	for _, opcode := range slices.Concat(timerOpcodes, x86.FlushBytes()) {
		patterns = append(patterns, match.Pattern{Bytes: opcode})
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
	entries          map[uint64][]uint64 // by chunk

	taken  map[uint64]*controlflow.Graph // functions whose address some code takes
	takers map[*controlflow.Graph]bool
}

type segment struct {
	start uint64
	code  []byte
}

func newIndex(j *Judge) *index {
	x := &index{Judge: j, entries: map[uint64][]uint64{}, taken: map[uint64]*controlflow.Graph{}, takers: map[*controlflow.Graph]bool{}}
	for _, code := range j.program.File.Code() {
		s := segment{code.Start, j.program.File.Read(code.Start, code.Size())}
		x.segments = append(x.segments, s)
		x.allowance += len(s.code)
		for m := range opcodes().All(s.code) {
			addr := s.start + uint64(m.Start)
			if m.Pattern < len(timerOpcodes) {
				x.timerAt = append(x.timerAt, addr)
			} else {
				x.flushAt = append(x.flushAt, addr)
			}
		}
	}
	return x
}

// flushers returns the functions that hold a flush.
func (x *index) flushers() (graphs []*controlflow.Graph) {
	for _, addr := range x.flushAt {
		if len(graphs) > 0 && graphs[len(graphs)-1].BlockAt(addr) != nil {
			continue
		}
		if graph, in := x.instructionAt(addr); graph != nil && in.Flushes() {
			graphs = append(graphs, graph)
		}
	}
	return graphs
}

// instructionAt returns the instruction that covers addr, if control reaches it.
func (x *index) instructionAt(addr uint64) (*controlflow.Graph, x86.Inst) {
	graph := x.graphAround(addr)
	if graph == nil {
		return nil, x86.Inst{}
	}
	if block := graph.BlockAt(addr); block != nil && block.Scope != nil {
		for in := range block.Instructions() {
			x.spent++
			if addr < in.End() {
				return graph, *in
			}
		}
	}
	return nil, x86.Inst{}
}

func (x *index) graphAround(addr uint64) *controlflow.Graph {
	file := x.program.File
	if x.GaveUp() {
		return nil
	}
	if file.FunctionAt(addr) != nil {
		return x.program.GraphAt(addr)
	}
	// The earliest guess goes first, since a later one may be the body of a loop that is jumped into.
	const maxTries = 6
	gap := file.GapAt(addr)
	chunk := addr &^ (entryChunk - 1)
	entries := slices.Concat(x.entriesIn(chunk-entryChunk), x.entriesIn(chunk))
	next, _ := slices.BinarySearch(entries, addr+1)
	for _, entry := range entries[max(0, next-maxTries):next] {
		if !gap.Contains(entry) {
			continue
		}
		const stepsPerGuess = 200
		x.spent += stepsPerGuess
		if graph := x.program.GraphAt(entry); graph != nil && graph.BlockAt(addr) != nil {
			return graph
		}
	}
	return nil
}

const entryChunk = 16 << 10

// entriesIn returns where functions may begin in a chunk of code that no table describes.
func (x *index) entriesIn(chunk uint64) []uint64 {
	entries, ok := x.entries[chunk]
	if !ok {
		for _, s := range x.segments {
			if s.start < chunk+entryChunk && chunk < s.start+uint64(len(s.code)) {
				entries = append(entries, x.guessEntries(s, chunk)...)
			}
		}
		slices.Sort(entries)
		x.entries[chunk] = entries
	}
	return entries
}

// guessEntries takes a function to begin after an instruction that control cannot pass, unless a
// branch leads further.
func (x *index) guessEntries(s segment, chunk uint64) (entries []uint64) {
	const runUp = 1 << 10 // in which decoding falls into step
	offset := max(chunk-min(chunk, runUp), s.start) - s.start
	branchesTo := uint64(0)
	for atEntry := offset == 0; offset < uint64(len(s.code)) && s.start+offset < chunk+entryChunk; x.spent++ {
		addr := s.start + offset
		if function := x.program.File.FunctionAt(addr); function != nil {
			offset = function.End - s.start
			atEntry = true
			continue
		}
		in, err := x86.Decode(s.code[offset:], addr)
		offset += max(1, uint64(in.Len))
		if err != nil || in.Class == x86.Padding {
			continue
		}
		if atEntry && addr > branchesTo && addr >= chunk {
			entries = append(entries, addr)
		}
		isShortJump := in.Flow == x86.Jump && in.Len == 2
		if (in.Flow == x86.Branch || isShortJump) && in.Target-addr < entryChunk {
			branchesTo = max(branchesTo, in.Target)
		}
		atEntry = !in.Flow.FallsThrough()
	}
	return entries
}
