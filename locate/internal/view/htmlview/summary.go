package htmlview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/view/remark"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

func capitalised(sentence string) string {
	if sentence != "" && 'a' <= sentence[0] && sentence[0] <= 'z' {
		return strings.ToUpper(sentence[:1]) + sentence[1:]
	}
	return sentence
}

// A tile is one figure of the whole run.
type tile struct{ Value, Label, Note string }

func tiles(r *report.Report) (list []tile) {
	caches := []*report.Cache{&r.Cache}
	if r.Sampling != nil && r.Sampling.Native != nil {
		caches = append(caches, r.Sampling.Native)
	}
	for _, c := range caches {
		if c.MissRate != nil {
			list = append(list, tile{words.Percent(*c.MissRate), cmp.Or(c.Level, "last-level") + " miss rate", c.Source})
		}
	}
	add := func(figure report.Figure, label, note string) {
		if figure.Measured {
			list = append(list, tile{words.Number(figure.Value), label, note})
		}
	}
	add(r.Cache.Misses, "misses", r.Cache.Source)
	if r.Cache.MissesPerKilo != nil {
		list = append(list, tile{fmt.Sprintf("%.1f", *r.Cache.MissesPerKilo), "unhidden, per 1,000 instructions", ""})
	}
	add(r.Cache.Instructions, "instructions", "")
	add(r.Cache.Flushes, "flushes", "")
	add(r.Cache.TimerReads, "timer reads", "")
	if r.Sampling != nil {
		add(report.Figure{Value: r.Sampling.Samples, Measured: true}, "samples", words.Number(r.Sampling.Lost)+" lost")
	}
	return list
}

// A card is a finding, as the top of the page shows it.
type card struct {
	*report.Finding
	Tone    string
	Remarks []string
	Verb    string // what it does to its regions
	Regions []string
}

func cards(r *report.Report) (list []card) {
	const maxRegions = 6
	for i := range r.Findings {
		c := card{Finding: &r.Findings[i]}
		c.Tone = toneOf(c.Finding)
		c.Remarks = remark.On(c.Finding)
		c.Verb = capitalised(technique.Kind(c.Kind).Class().Verb())
		for _, target := range c.Targets {
			if len(c.Regions) <= maxRegions && !slices.Contains(c.Regions, target.Region()) {
				c.Regions = append(c.Regions, target.Region())
			}
		}
		if len(c.Regions) > maxRegions {
			c.Regions[maxRegions] = "and more"
		}
		list = append(list, c)
	}
	return list
}

// toneOf returns the class that colours a finding.
func toneOf(f *report.Finding) string {
	switch {
	case f.InnocentReading != "":
		return "doubtful"
	case f.IsAttack():
		return "attack"
	}
	return "hotspot"
}

// A cause is all that went unread for one reason.
type cause struct {
	Text  string
	Names []string
}

// IsShort reports whether the names are few enough to show unasked.
func (c *cause) IsShort() bool {
	const maxShown = 10
	return len(c.Names) <= maxShown
}

// causes returns the rarest first, since the odd file out deserves the first look.
func causes(unread []report.Unread) (list []*cause) {
	byText := map[string]*cause{}
	for _, part := range unread {
		c := byText[part.Cause]
		if c == nil {
			c = &cause{Text: part.Cause}
			byText[part.Cause] = c
			list = append(list, c)
		}
		c.Names = append(c.Names, part.Name)
	}
	slices.SortStableFunc(list, func(a, b *cause) int { return cmp.Compare(len(a.Names), len(b.Names)) })
	return list
}
