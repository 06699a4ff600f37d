package coding

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// costs are those of the worst streams that are known, or at least half as much. bench/ids/costsearch has them.
type costs struct {
	start         limit.Work
	input, output limit.Work // for each byte
	overrun       limit.Work // for what the decoder makes ahead and then drops

	// literal is the further cost of a byte of output that is no copy. A byte of input can give literalsPerInput.
	literal          limit.Work
	literalsPerInput int

	// ownInput is what as many bytes of input pay as came on the wire, where ordinary streams could not afford the
	// worst. Nothing can multiply those.
	ownInput limit.Work

	// hidesWorkFrom is how much input it takes for an overrun that a fault then hides, or 0 if none can be hidden.
	hidesWorkFrom int
}

var (
	deflateCosts = costs{start: 2000, input: 120, output: 1, overrun: 20_000}
	zstdCosts    = costs{start: 5000, input: 120, output: 4, overrun: 350_000, hidesWorkFrom: 1}
	brotliCosts  = costs{start: 10_000, input: 2000, ownInput: 400, output: 12, overrun: 3_000_000, hidesWorkFrom: leastBrotliBlock}
	lzmaCosts    = costs{start: 40_000, input: 120, output: 12, overrun: 40_000, literal: 60, literalsPerInput: 45}
)

// discounted returns how many bytes of input pay only ownInput.
func (c *costs) discounted(u *app.Unpacking) int {
	if c.ownInput == 0 {
		return 0
	}
	return u.OwnBytes
}

func (c *costs) costOfInput(u *app.Unpacking, size int) limit.Work {
	own := min(size, c.discounted(u))
	return c.ownInput*limit.Work(own) + c.input*limit.Work(size-own)
}

func (c *costs) costOfOutput(input, output int) limit.Work {
	return c.output*limit.Work(output) + c.literal*limit.Work(min(output, c.literalsPerInput*input))
}

// affordableInput returns how many bytes so much work pays for.
func (c *costs) affordableInput(u *app.Unpacking, work limit.Work) int {
	own := min(c.discounted(u), int(work/max(c.ownInput, 1)))
	return own + int((work-c.costOfInput(u, own))/c.input)
}

// divide returns how many bytes in and out some work pays for. Each leaves a part for what comes after it.
func (c *costs) divide(u *app.Unpacking, work limit.Work, size int) (input, output int) {
	const partForOutput, partForScan = 5, 4 // one in so many
	input = min(size, c.affordableInput(u, work-work/partForOutput))
	work -= min(c.costOfInput(u, input), work/2) // most streams that unpack to much use little of their input
	work -= work / partForScan
	ifAllAreLiterals := work / (c.output + c.literal)
	afterMostLiterals := (work - c.literal*limit.Work(c.literalsPerInput*input)) / c.output
	return input, int(max(ifAllAreLiterals, afterMostLiterals))
}

// A payer is who would pay for an overrun, which cannot be foreseen.
type payer uint8

const (
	nobody payer = iota
	theFlow
	theReserve
)

// payerOfOverrun lets a flow pay only if that leaves it enough, unless there is no other way.
func (c *Coding) payerOfOverrun(u *app.Unpacking) payer {
	const ample, enough = 4, 2
	switch overruns := u.Work() / c.overrun; {
	case overruns < ample && u.CanBorrow():
		return theReserve
	case overruns >= enough || overruns > 0 && c.openStart == nil:
		return theFlow
	}
	return nobody
}
