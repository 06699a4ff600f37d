// Package dataflow follows what a stretch of a run did with two things: the values that it loaded
// from some lines, and the times between its timer reads.
//
// It interprets the operations of package lift along the path that ran, with the addresses that
// were used. It needs no values, so a trace serves as well as a replay.
package dataflow

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// Step is an instruction that ran, or without one some code that was not followed.
type Step struct {
	*Instruction
	// Addr is that of the memory operand, or of the slot that a push or pop uses. It is 0 if unknown.
	Addr uint64
	// Window counts the timer reads before the step.
	Window uint64
	// Changes are the registers that code which was not followed leaves changed.
	Changes x86.RegSet
	IsLocal bool // Addr is a variable of the function
	// ReadsTimer means that the instruction is a timer or loads one. Code that was not followed leaves
	// the time in the registers that it changes, and at Addr.
	ReadsTimer bool
}

// Flow is what became of the values and the times.
type Flow struct {
	Accesses []Access // to the watched lines, in order
	// KeepsTimesInLines means that some of the writes to the watched lines are of a time.
	KeepsTimesInLines bool
	// Differences counts how often the result of one pass over the lines was set against that of another.
	Differences uint64

	timings map[uint64]*timing // by window
}

// Follow interprets the steps.
func Follow(steps []Step, isWatched func(addr uint64) bool) *Flow {
	m := &machine{isWatched: isWatched, memory: map[uint64]cell{}}
	m.timings = map[uint64]*timing{}
	for i := range steps {
		m.run(&steps[i])
	}
	return &m.Flow
}
