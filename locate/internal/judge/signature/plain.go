package signature

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const (
	minLength = 16
	maxLength = 96
	// minWeight is more than any common idiom has, such as a loop that flushes a range, or a
	// fenced read of the timer. A run with neither a flush nor a timer needs minPlainWeight.
	minWeight      = 24
	minPlainWeight = 26
)

// plainRun returns a run without wildcards: from the loop, or else the code just around it, its helpers,
// or the rest of its function.
func plainRun(own []instruction, helpers [][]instruction) run {
	isInLoop := func(in *instruction) bool { return in.inLoop && in.isExact() }
	around := exactRuns(own)
	var called []run
	for _, code := range helpers {
		called = append(called, exactRuns(code)...)
	}
	for _, choice := range []struct {
		runs     []run
		isWanted func(run) bool
	}{
		{runsOf(own, maxLength, isInLoop), run.touchesLoop},
		{around, run.touchesLoop},
		{called, run.probes},
		{around, run.probes},
	} {
		found := best(choice.runs, func(r run) bool { return choice.isWanted(r) && r.isDistinctive() }, run.rank)
		if found != nil {
			return found
		}
	}
	return nil
}

func exactRuns(code []instruction) []run { return runsOf(code, maxLength, (*instruction).isExact) }

func (r run) isDistinctive() bool {
	needed := minPlainWeight
	if r.probes() {
		needed = minWeight
	}
	return r.weight() >= needed && r.span().Size() >= minLength
}

// runOverNeighbours returns a run that goes on from one small callee into the next. Functions that work
// together and lie side by side are nearly always of one section, which a linker does not take apart.
func runOverNeighbours(file *object.File, own []instruction, callees []*callee) run {
	if file == nil {
		return nil
	}
	all := slices.Clone(own)
	for _, c := range callees {
		all = append(all, c.code...)
	}
	slices.SortFunc(all, func(a, b instruction) int { return cmp.Compare(a.Addr, b.Addr) })
	var joined []instruction
	for i, in := range all {
		if i > 0 {
			joined = append(joined, paddingBetween(file, all[i-1].End(), in.Addr)...)
			in.startsRun = joined[len(joined)-1].End() != in.Addr || !mayShareSection(file, all[i-1].Addr, in.Addr)
		}
		joined = append(joined, in)
	}
	return best(exactRuns(joined), func(r run) bool { return r.probes() && r.isDistinctive() }, run.rank)
}

// mayShareSection can tell only in an object file.
func mayShareSection(file *object.File, a, b uint64) bool {
	first, _ := file.Origin(a)
	second, _ := file.Origin(b)
	return first.File == second.File && first.Section == second.Section
}

// paddingBetween returns the nops with which an assembler aligned a function. Anything else, such as
// the traps that a linker puts between sections, ends it.
func paddingBetween(file *object.File, start, end uint64) (padding []instruction) {
	const maxAlignment = 16
	if end <= start || end-start >= maxAlignment {
		return nil
	}
	gap := controlflow.Block{Start: start, Code: file.Read(start, end-start)}
	for in, code := range gap.Instructions() {
		if in.Class != x86.Padding || in.Is(x86.Int3) {
			break
		}
		padding = append(padding, instruction{Inst: *in, code: code, mask: bytes.Repeat([]byte{exact}, len(code))})
	}
	return padding
}
