package sampling

import (
	"fmt"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

// A tally is the samples of one event.
type tally struct{ samples, periods uint64 }

func (t *tally) add(r *perf.Record) {
	if r.Sample != nil {
		t.samples++
		t.periods += r.Sample.Period
	}
}

func measured(value uint64) report.Figure { return report.Figure{Value: value, Measured: true} }

func (t tally) describe(name string, attr *perf.Attr) report.Event {
	event := report.Event{Name: name, Samples: measured(t.samples), Count: measured(t.periods), Precision: attr.Precision()}
	if attr.Flags&perf.ByFrequency != 0 {
		event.Frequency = attr.Rate
	}
	return event
}

// figures gives the figure of a profile that each role measures.
var figures = map[perf.Role]profile.Figures{
	perf.Misses:       profile.LastLevelMisses,
	perf.References:   profile.References,
	perf.Instructions: profile.Instructions,
}

// maxUnjudgedShare of the samples may fall in code that is not at hand. Past it, to have found nothing
// says little about the program.
const maxUnjudgedShare = 50 * technique.Percent

// sampledProfile returns the profile, with what every source of samples has to say about it.
func (c *collector) sampledProfile(events []report.Event, lost uint64) *profile.Profile {
	p := c.profile()
	p.Measured = profile.Samples
	p.Sampling = &report.Sampling{Events: events, Samples: c.total.Samples, Lost: lost, Objects: c.heat.objects()}
	if lost > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the kernel lost %s, %s of all: a lower frequency loses fewer",
			words.Plural(lost, "sample"), words.Percent(float64(lost)/(float64(lost)+float64(c.total.Samples)))))
	}
	switch part, whole := c.heat.unjudged(); {
	case whole == 0:
		p.Blind = "no sample fell in user code, so no loop was judged"
	case maxUnjudgedShare.IsExceeded(part, whole):
		p.Blind = fmt.Sprintf("%s of the samples in user code fell in binaries that are not at hand, "+
			"so their loops were not judged",
			words.Percent(float64(part)/float64(whole)))
	}
	return p
}
