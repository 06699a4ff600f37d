package probe

import (
	"strings"

	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// A finding is what a suspect's conduct amounts to.
type finding struct {
	isOrdinary      bool
	innocentReading string
}

// never is more signs than there are.
const never = 4

// A bar is how many signs make a loop suspicious, and how many make it an attack.
type bar struct{ suspicious, attack int }

// bars are for the techniques without a flush, whose timed loads any program may make. The more use
// it has for the values, the more signs it takes.
var bars = [...]struct {
	still, live bar
	reading     string
}{
	dataflow.Dropped:     {bar{0, 2}, bar{1, 3}, "a benchmark of latency, or code that keeps its pages warm"},
	dataflow.Chased:      {bar{1, 2}, bar{2, never}, "a profiled walk along a list or a queue, or a benchmark of latency"},
	dataflow.Prefetched:  {bar{1, never}, bar{2, never}, "the profiled prefetching of a batch"},
	dataflow.Folded:      {bar{1, 3}, bar{3, never}, "a profiled sum or count over counters, records or a list"},
	dataflow.Used:        {bar{2, never}, bar{3, never}, "a profiled look-up or copy"},
	dataflow.Overwritten: {bar{2, never}, bar{2, never}, "a profiled update of counters or records"},
}

func (c *conduct) weigh(kind technique.Kind) finding {
	switch kind {
	case technique.PrimeProbe, technique.EvictReload:
		return c.weighEviction(kind)
	case technique.FlushReload, technique.FlushFlush:
		return c.weighTimedFlushing()
	case technique.Hammer:
		return c.weighHammering()
	case technique.TimedLoad:
		ignoresValues := c.values == dataflow.Dropped || c.values == dataflow.Folded && c.isFenced && !c.summarises
		return finding{isOrdinary: !c.wasStudied || c.isLive || !ignoresValues}
	}
	return finding{}
}

func (c *conduct) weighEviction(kind technique.Kind) finding {
	if !c.wasStudied {
		return finding{innocentReading: "What it does with the values and the times was not followed, " +
			"so it may be profiled work on lines that happen to collide."}
	}
	row := bars[c.values]
	needed := row.still
	if c.isLive {
		needed = row.live
	}
	if c.hasLiveLine && c.values >= dataflow.Folded { // as where one shard is hot
		needed.attack = never
	}
	signs := c.signs()
	switch {
	case signs >= needed.attack:
		return finding{}
	case signs < needed.suspicious:
		return finding{isOrdinary: true}
	}
	return finding{innocentReading: "It may be " + row.reading + ", on lines that happen to collide. " + c.inItsFavour(kind)}
}

// inItsFavour says what the loop does as ordinary code would.
func (c *conduct) inItsFavour(kind technique.Kind) string {
	var sentences []string
	for _, fact := range []struct {
		holds    bool
		sentence string
	}{
		{c.values == dataflow.Folded, "It works out a result from what it loads."},
		{c.values == dataflow.Prefetched, "It does not wait for the lines."},
		{c.values == dataflow.Overwritten, "It writes to them while it is timed."},
		{c.values == dataflow.Used, "It acts on what it loads."},
		{(c.isLive || c.hasLiveLine) && c.values != dataflow.Overwritten, "The program writes to some of the lines."},
		{c.summarises, "It only keeps statistics of its times."},
		{!c.isFenced, "No fence makes its timer precise."},
		{!c.isPrimed && kind == technique.PrimeProbe, "It does not prime the lines."},
		{!c.isPrimed && kind == technique.EvictReload, "The program makes use of the lines that evict."},
	} {
		if fact.holds {
			sentences = append(sentences, fact.sentence)
		}
	}
	return strings.Join(sentences, " ")
}

func (c *conduct) weighTimedFlushing() finding {
	switch {
	case c.values == dataflow.Used:
		return finding{innocentReading: "It acts on what it loads, so it may be a profiled read of memory that must be flushed to be fresh."}
	case c.summarises && !c.leavesRoom:
		return finding{innocentReading: "It may be a benchmark of latency: it only keeps statistics of its times, " +
			"and nothing else has the chance to use the lines."}
	}
	return finding{}
}

func (c *conduct) weighHammering() finding {
	if c.values == dataflow.Used {
		return finding{innocentReading: "It acts on each value that it loads, so it may be polling memory that must be flushed to be fresh."}
	}
	return finding{}
}

func (c *conduct) restsOnStillLines(kind technique.Kind) bool {
	return evicts(kind) && !c.isLive && c.values != dataflow.Dropped
}

func evicts(kind technique.Kind) bool {
	return kind == technique.PrimeProbe || kind == technique.EvictReload
}

// isCalibration reports whether all that the loop learns is how long a hit or a miss takes.
func (c *conduct) isCalibration(f finding) bool {
	return c.onlySums && (c.values <= dataflow.Chased || f.innocentReading == "")
}

// notes says what the study adds to the evidence of a technique without a flush.
func (c *conduct) notes(kind technique.Kind) (sentences []string) {
	if !c.wasStudied || !evicts(kind) {
		return nil
	}
	for _, fact := range []struct {
		holds    bool
		sentence string
	}{
		{c.values == dataflow.Dropped, "It makes no use of what it loads."},
		{c.values == dataflow.Chased, "It uses what it loads only to find the next line."},
		{c.isPrimed && kind == technique.PrimeProbe, "It also goes over the same lines untimed, as priming does."},
		{c.isFenced, "It fences its timer, as the timing of a few misses needs."},
		{!c.summarises, "It does not merely keep statistics of its times."},
	} {
		if fact.holds {
			sentences = append(sentences, fact.sentence)
		}
	}
	return sentences
}
