package profile

import "github.com/pinspot/pinspot/locate/internal/technique"

// Probe is behaviour with the shape of an attack, in one context. Figures that the engine could
// not measure are zero.
type Probe struct {
	Technique technique.Kind
	Node      *Node // the innermost loop in which it repeats, or without one the function
	// Inferred means that the engine read the shape from the instructions and did not count it.
	Inferred bool
	// InnocentReading says in whole sentences what ordinary code would give the same evidence, if any would.
	InnocentReading string
	// IsCalibration means that the loop only learns how long a hit or a miss takes.
	IsCalibration bool

	Repeats uint64 // timed probes, or for Hammer reloads
	Targets []Data // the lines that it watches
	Flushes uint64 // of those lines, while they were clean
	// Span is the mean number of instructions between a probe's two timer reads, or for Hammer
	// between reloads.
	Span uint64

	// Sets and SetSize describe the eviction sets: how many, and the lines in each. Without any,
	// eviction was by sheer volume.
	Sets, SetSize int
	// Level is the outermost cache level, from 1, in which the lines of a set collide.
	Level int

	Timer            string // such as "rdtscp" or "clock_gettime"
	TimerAt, FlushAt Place
	Notes            []string // further evidence, in whole sentences
}

// Facts returns the figures from which the evidence is worded.
func (p *Probe) Facts() technique.Facts {
	return technique.Facts{
		Lines:   len(p.Targets),
		Repeats: p.Repeats,
		Flushes: p.Flushes,
		Span:    p.Span,
		Sets:    p.Sets,
		SetSize: p.SetSize,
		Level:   p.Level,
	}
}
