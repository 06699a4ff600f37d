package technique

import "github.com/pinspot/pinspot/locate/internal/words"

// Walk is how code that is read gets from one line of an eviction set to the next.
type Walk uint8

// The walks. Only the first shows that the lines collide.
const (
	ByPages Walk = iota
	ByVolume
	ByVariableStride
	ByTable
	ByLinks
)

// What else a shape in the code may be.
const (
	MayNotCollide  = "The code does not show that the lines collide. If they do not, it is a benchmark of latency."
	MayNotEvict    = "The code does not show that the walk evicts the timed line. If it does not, it is a benchmark of latency."
	MayBeBenchmark = "With no attack beside it, it is a benchmark of latency."
	MayPoll        = "It tests what it loads, so it may poll memory that is not coherent."
	MayBeData      = "The words that it walks over may be data, whose sum or update the program times."
)

func (f Facts) describeWalk() string {
	const wantsNothing = ", and acts on nothing that it loads"
	switch f.Walk {
	case ByVolume:
		return "a walk over enough adjacent lines to fill a cache" + wantsNothing
	case ByVariableStride:
		return "a walk over lines whose distance is set at run time" + wantsNothing
	case ByTable:
		return "a walk over the lines that a table points to" + wantsNothing
	case ByLinks:
		return "a walk along a list or ring, and takes nothing from its nodes but the way on"
	}
	return "a walk over a few lines " + words.Number(f.Stride) + " bytes apart, which collide in the cache, and ignores the rest of each line"
}
