package sampling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

// addCounts gives a profile the totals of the counters. A zero is no measurement: every program
// that runs at all misses now and then.
func (o *observation) addCounts(p *profile.Profile, counts []perf.Count) {
	var idle []string
	for _, count := range counts {
		event := eventNamed(p.Sampling, count.Name)
		switch {
		case count.Coverage == 0:
			p.Warnings = append(p.Warnings, count.Name+" never got a counter: other users of perf events hold them all")
			p.Blind = "no loop was seen to probe the cache, and the counters were not free"
		case count.Value == 0:
			idle = append(idle, count.Name)
			event.Count = report.Figure{}
		default:
			addCount(p, event, count)
		}
	}
	if len(idle) > 0 {
		p.Warnings = append(p.Warnings, strings.Join(idle, " and ")+
			" stayed at zero, and so were not measured: the program was idle, or a hypervisor filters the events")
		p.Blind = "no loop was seen to probe the cache, and the counters stayed at zero"
	}
	if p.Cache.Counted&(profile.LastLevelMisses|profile.References) != 0 {
		p.Cache.Source = profile.Hardware
		p.Cache.CountedLevel = o.options.Counters.Level
	}
	wantsMisses := slices.ContainsFunc(o.plan.Sampled, func(s perf.Sampled) bool { return s.Role == perf.Misses })
	if wantsMisses && p.Cache.Total.Misses.Last > 0 && p.Measured&profile.LastLevelMisses == 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"misses were counted, %s in all, but none was sampled: loops are ranked by the CPU clock alone",
			words.Number(p.Cache.Total.Misses.Last)))
	}
}

// eventNamed returns an event's entry, which it adds if the event was not sampled.
func eventNamed(sampling *report.Sampling, name string) *report.Event {
	i := slices.IndexFunc(sampling.Events, func(e report.Event) bool { return e.Name == name })
	if i < 0 {
		i = len(sampling.Events)
		sampling.Events = append(sampling.Events, report.Event{Name: name})
	}
	return &sampling.Events[i]
}

func addCount(p *profile.Profile, event *report.Event, count perf.Count) {
	const whole = 0.999
	event.Count = measured(count.Value)
	if count.Coverage < whole {
		event.Coverage = &count.Coverage
	}
	p.Cache.Counted |= figures[count.Role]
	switch count.Role {
	case perf.Misses:
		p.Cache.Total.Misses.Last = count.Value
	case perf.References:
		p.Cache.Total.Misses.Inner = count.Value
	case perf.Instructions:
		p.Cache.Total.Instructions = count.Value
	}
}
