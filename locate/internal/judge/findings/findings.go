// Package findings draws the verdict from a profile, whichever engine made it, and writes down in
// a report all that a view may need.
//
// A miss rate alone never makes an attack: ordinary programs reach 100%, and Flush+Flush causes no
// miss at all. So an attack is behaviour that repeats, and misses decide only between
// cache-unfriendly and clean.
package findings

import (
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/judge/signature"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

const maxListedLoops = 30

// Draw returns the report of a profile.
func Draw(p *profile.Profile) *report.Report {
	d := &drawing{Profile: p, steps: map[*controlflow.Scope]report.Step{}, named: map[*profile.Node][]int{}, sources: map[string][]string{}}
	d.gatherLoops()

	r := newReport(p)
	r.Cache = Cache(p)
	r.Sampling = p.Sampling
	d.findAttacks()
	unfriendly := d.findHotspots()
	r.Findings = append(r.Findings, d.findings...)
	r.Verdict, r.Summary = d.verdict(unfriendly)
	for _, loop := range d.ranked[:min(len(d.ranked), maxListedLoops)] {
		if loop.weight() > 0 && loop.isLoop() {
			r.Loops = append(r.Loops, d.describe(loop))
		}
	}
	r.Tree = d.tree()

	if p.Tree.Overflowed() {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"past %s contexts or %d levels, functions are listed under (other callers)",
			words.Number(profile.MaxContexts), profile.MaxDepth))
	}
	for _, file := range d.files {
		r.Warnings = append(r.Warnings, file.Warnings()...)
	}
	return r
}

// A drawing is the state of one call of Draw.
type drawing struct {
	*profile.Profile

	loops    map[*controlflow.Scope]*loop
	ranked   []*loop // costliest first
	findings []report.Finding
	named    map[*profile.Node][]int // the findings that name each node

	steps   map[*controlflow.Scope]report.Step
	sources map[string][]string // the lines of each file, by path
	files   []*object.File      // those that were asked for names

	signer signature.Signer
}

func newReport(p *profile.Profile) *report.Report {
	r := &report.Report{
		Schema:        report.Schema,
		Engine:        p.Engine,
		Command:       p.Command,
		Partial:       p.Partial != "",
		PartialReason: p.Partial,
		Seconds:       p.Duration.Seconds(),
		Processes:     p.Processes,
		Threads:       p.Threads,
		Warnings:      slices.Clone(p.Warnings),
		Findings:      []report.Finding{},
	}
	if p.Exit != nil {
		r.ExitStatus = &p.Exit.Status
		r.Signal = p.Exit.Signal
	}
	return r
}

func (d *drawing) add(finding report.Finding, nodes []*profile.Node) {
	for _, node := range nodes {
		d.named[node] = append(d.named[node], len(d.findings))
	}
	if finding.Targets == nil {
		finding.Targets = []report.Target{}
	}
	d.findings = append(d.findings, finding)
}

func (d *drawing) verdict(unfriendly *pressure) (report.Verdict, string) {
	ran := d.Measured != 0
	switch {
	case len(d.findings) > 0 && d.findings[0].IsAttack():
		summary := d.findings[0].Title() + " in " + d.findings[0].Where()
		if !ran || d.findings[0].InnocentReading != "" {
			return report.Suspicious, "the shape of " + summary
		}
		return report.Attack, summary
	case unfriendly != nil && len(d.findings) > 0:
		return report.CacheUnfriendly, fmt.Sprintf("%v, above all in %s", unfriendly, d.findings[0].Where())
	case unfriendly != nil && d.Blind != "":
		const caveat = "no miss rate shows an attack or rules one out"
		return report.CacheUnfriendly, fmt.Sprintf("%v; %s, and %s", unfriendly, caveat, d.Blind)
	case unfriendly != nil:
		return report.CacheUnfriendly, unfriendly.String()
	case d.Blind != "":
		return report.Unknown, d.Blind
	case d.Partial != "":
		return report.Unknown, "no loop was seen to probe the cache, but not all was observed: " + d.Partial
	case !ran:
		return report.Clean, "no loop has the shape of an attack"
	case d.Cache.Source == profile.NoSource:
		return report.Unknown, "no loop was seen to probe the cache, and misses were not measured"
	}
	return report.Clean, "no loop probes the cache, and misses are too few to matter"
}
