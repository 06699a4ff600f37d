package signature

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	maxFragmentSize = 128
	maxFragments    = 6
	// Fragments that hold the flush and the timer are joined by others until they have ampleWeight.
	ampleWeight = 96
	// minAddedWeight keeps out a fragment such as a mere epilogue, which is in every program.
	minAddedWeight = 10
)

// fragmentsOf returns a fragment of the loop, and then those that add a flush, a timer, or weight. The
// caller is the last resort, since another program may call the same loop.
func fragmentsOf(file *object.File, own []instruction, helpers [][]instruction, caller func() []instruction) []report.Fragment {
	sources := append(slices.Clip(helpers), own)
	var chosen selection
	chosen.addFrom(own, run.touchesLoop, run.rankForLoop)
	for _, class := range []x86.Class{x86.Flush, x86.Timer} {
		holdsIt := func(r run) bool { return r.has(class) }
		for _, code := range sources {
			if !slices.ContainsFunc(chosen, holdsIt) {
				chosen.addFrom(code, holdsIt, run.rank)
			}
		}
	}
	addsEnough := func(r run) bool { return r.weight() >= minAddedWeight }
	for _, code := range sources {
		if chosen.weight() < ampleWeight {
			chosen.addFrom(code, addsEnough, run.rank)
		}
	}
	if chosen.weight() < minWeight {
		chosen.addFrom(caller(), addsEnough, run.rank)
	}
	if chosen.weight() < minWeight {
		return nil
	}
	return chosen.fragments(file)
}

// A selection is runs that do not overlap.
type selection []run

// addFrom adds the best of the wanted runs in a function, if there is one, and room for it.
func (s *selection) addFrom(code []instruction, isWanted func(run) bool, rank func(run) int) {
	if len(*s) == maxFragments {
		return
	}
	isFit := func(r run) bool { return isWanted(r) && r.isAnchored() }
	found := best(runsOf(code, maxFragmentSize, s.lacks), isFit, rank)
	if found != nil {
		*s = append(*s, found)
	}
}

func (s *selection) lacks(in *instruction) bool {
	return !slices.ContainsFunc(*s, func(r run) bool { return r.span().Contains(in.Addr) })
}

func (s *selection) weight() (weight int) {
	for _, r := range *s {
		weight += r.weight()
	}
	return weight
}

func (s *selection) fragments(file *object.File) (fragments []report.Fragment) {
	for _, r := range *s {
		var fragment report.Fragment
		fragment.Code, fragment.Mask = r.pattern()
		if file != nil {
			fragment.Function = file.FunctionName(r[0].Addr)
		}
		fragments = append(fragments, fragment)
	}
	return fragments
}

// rankForLoop counts the loop's own code twice.
func (r run) rankForLoop() int {
	rank := r.rank()
	for i := range r {
		if r[i].inLoop {
			rank += r.weightAt(i)
		}
	}
	return rank
}

// isAnchored reports whether a scanner has something to look for: two bytes in a row that differ, and
// that do not fill programs. YARA warns of a string with less.
func (r run) isAnchored() bool {
	isTelling := func(b byte) bool { return bytes.IndexByte([]byte("\x00\x20\x90\xcc\xff"), b) < 0 }
	code, _ := r.pattern()
	for i := 1; i < len(code); i++ {
		if code[i-1] != code[i] && isTelling(code[i-1]) && isTelling(code[i]) {
			return true
		}
	}
	return false
}
