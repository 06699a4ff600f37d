package sampling

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/flow"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/replay"
	"github.com/pinspot/pinspot/locate/internal/report"
	"github.com/pinspot/pinspot/locate/internal/shape"
	"github.com/pinspot/pinspot/locate/internal/space"
)

const (
	// minSamples in the probing stand for the thousand repeats that tracing asks for: at the usual
	// rate they are 100 µs apart.
	minSamples = 2
	// minTimerSamples earn a binary the search for shapes without a flush, which is dearer.
	minTimerSamples = 10
)

// A judge decides which hot loops probe the cache. It has two witnesses.
//
// A replay of a sample is a short trace, and goes through the same detector as a real one. It sees
// real addresses, and sees through function pointers and into other libraries.
//
// The shape of a loop's instructions speaks where replays cannot: without registers, or once the
// process's memory is gone. Even a short replay then names lines, and overrules a shape whose lines
// turn out to be written, or never to come up again.
type judge struct {
	samples   uint64
	loops     map[*flow.Scope]*hotLoop
	order     []*flow.Scope          // of loops, as first seen
	blocks    map[blockInLoop]uint64 // the samples in each, or in a timer or flush that it calls
	functions map[*flow.Graph]probing

	replay    replay.Replay // the latest
	credit    int
	accounts  map[account]int
	suspected map[account]bool

	sightings map[sightingKey]*sighting
	flushes   map[operation]*flushing
	cleared   map[operation]bool // the flushes and timers of whole replays that showed no probe

	generated *shape.Judge
	evicting  map[*space.Binary][]*shape.Shape
	warnings  []string
}

func newJudge() *judge {
	return &judge{
		loops: map[*flow.Scope]*hotLoop{}, blocks: map[blockInLoop]uint64{}, functions: map[*flow.Graph]probing{},
		credit: runCredit, accounts: map[account]int{}, suspected: map[account]bool{},
		sightings: map[sightingKey]*sighting{}, flushes: map[operation]*flushing{}, cleared: map[operation]bool{},
		generated: shape.NewJudge(nil), evicting: map[*space.Binary][]*shape.Shape{},
	}
}

// An accusation is a probe that has yet to be given its node.
type accusation struct {
	profile.Probe
	loop *flow.Scope
}

// conclude returns the loops that probe, the hottest first.
func (j *judge) conclude() (accused []accusation) {
	for _, loop := range j.order {
		hot := j.loops[loop]
		if hot.samples < minSamples {
			continue
		}
		probe := j.fromReplays(loop)
		if probe == nil || probe.Technique == profile.Hammer { // a replay does not know a counting thread for a timer
			if shaped := j.fromShape(loop, hot); probe == nil || shaped != nil && shaped.Technique != profile.Hammer {
				probe = shaped
			}
		}
		if probe != nil {
			probe.Notes = append(probe.Notes, fmt.Sprintf("%s of %s fell in this loop.", report.Number(hot.samples), report.Plural(j.samples, "sample")))
			accused = append(accused, accusation{*probe, loop})
		}
	}
	accused = slices.DeleteFunc(slices.Clone(accused), func(a accusation) bool { return slices.ContainsFunc(accused, a.isPartOf) })
	slices.SortStableFunc(accused, func(a, b accusation) int { return int(j.loops[b.loop].samples) - int(j.loops[a.loop].samples) })
	return accused
}

// isPartOf recognises an iteration that the compiler peeled off into the enclosing loop, and what
// looks like hammering only because a short replay or a shape did not reach the timer.
func (a accusation) isPartOf(other accusation) bool {
	if a.Technique == profile.Hammer && other.Technique != profile.Hammer {
		return a.FlushAt == other.FlushAt || outermost(a.loop) == outermost(other.loop)
	}
	return a.Technique == other.Technique && a.loop != other.loop && a.loop.Encloses(other.loop)
}

func outermost(loop *flow.Scope) *flow.Scope {
	for loop.Depth > 1 {
		loop = loop.Parent
	}
	return loop
}

// wasSampled reports whether the probing itself ran, and not only a test that could lead to it.
// A helper's samples count too where its callers were not recorded.
func (j *judge) wasSampled(blocks map[blockInLoop]bool) bool {
	var samples uint64
	for at := range blocks {
		samples += j.blocks[at]
		if at.loop != nil {
			samples += j.blocks[blockInLoop{at.block, nil}]
		}
	}
	return samples >= minSamples
}

func (j *judge) fromReplays(loop *flow.Scope) *profile.Probe {
	for _, technique := range []profile.Technique{profile.FlushReload, profile.FlushFlush, profile.EvictReload, profile.PrimeProbe, profile.Hammer} {
		seen := j.sightings[sightingKey{loop, technique}]
		if seen == nil || !j.wasSampled(seen.blocks) {
			continue
		}
		if flushed := j.flushingOf(seen.flushes); !seen.isWhole {
			if flushed.isWriteBack() {
				continue
			}
			maps.Copy(seen.lines, flushed.lines)
		}
		probe := seen.Probe
		probe.Inferred, probe.Repeats, probe.Targets = true, 0, slices.Collect(maps.Keys(seen.lines))
		probe.Notes = describeReplayed(&probe)
		return &probe
	}
	return nil
}

func describeReplayed(p *profile.Probe) []string {
	const followed = "Followed from its sampled registers, it "
	lines := report.Plural(uint64(len(p.Targets)), "cache line")
	flushes := followed + "flushes the same " + lines + " again and again, without writing to them."
	times := "Between two timer reads " + report.Plural(p.Span, "instruction") + " apart, it "
	switch p.Technique {
	case profile.FlushReload:
		return []string{flushes, times + "reloads one of them."}
	case profile.FlushFlush:
		return []string{flushes, times + "does nothing but flush one of them."}
	case profile.PrimeProbe:
		return []string{fmt.Sprintf("%skeeps walking sets of %d colliding lines, and ignores the rest of each line.", followed, p.SetSize), times + "goes over them."}
	case profile.EvictReload:
		return []string{followed + "keeps evicting the same " + lines + ", without a flush.", times + "reloads one of them."}
	}
	return []string{flushes, "It fetches them from memory in between, and times none of it."}
}

func (j *judge) fromShape(loop *flow.Scope, hot *hotLoop) *profile.Probe {
	for _, s := range j.shapesOf(loop, hot) {
		if s.Loop != loop {
			continue
		}
		seen := j.flushingOf(operationsOf(s.Flushes))
		if seen.isWriteBack() || seen.isSweep() || j.isCleared(s) || !j.wasSampled(blocksOf(s)) {
			continue
		}
		probe := s.Probe(nil)
		if probe.Targets = slices.Collect(maps.Keys(seen.lines)); len(probe.Targets) > 0 {
			probe.Notes = append(probe.Notes, "The lines are worked out from its sampled registers.")
		}
		if seen.clean == 0 && hot.binary != nil { // the replays may have seen only some of them
			for _, addr := range s.Lines {
				probe.Targets = append(probe.Targets, hot.binary.Data(addr))
			}
		}
		if len(probe.Targets) == 0 {
			probe.Notes = append(probe.Notes, "The samples do not tell which lines it watches.")
		}
		return &probe
	}
	return nil
}

func (j *judge) shapesOf(loop *flow.Scope, hot *hotLoop) []*shape.Shape {
	if hot.binary == nil {
		return j.generated.Loop(loop)
	}
	shapes := hot.binary.Judge.Loop(loop)
	if hot.nearTimer >= minTimerSamples && len(shapes) == 0 {
		if _, known := j.evicting[hot.binary]; !known {
			j.evicting[hot.binary] = hot.binary.Judge.All()
		}
		shapes = j.evicting[hot.binary]
	}
	warning := hot.binary.File.Path + " is too complex to judge whole from its instructions"
	if hot.binary.Judge.GaveUp() && !slices.Contains(j.warnings, warning) {
		j.warnings = append(j.warnings, warning)
	}
	return shapes
}

func operationsOf(sites []shape.Site) map[operation]bool {
	operations := map[operation]bool{}
	for _, site := range sites {
		operations[operation{site.Place(), site.Loop}] = true
	}
	return operations
}

func blocksOf(s *shape.Shape) map[blockInLoop]bool {
	blocks := map[blockInLoop]bool{}
	for _, site := range slices.Concat(s.Flushes, s.Timers, s.Accesses) {
		blocks[blockInLoop{site.Graph.BlockAt(site.Inst.Addr), site.Loop}] = true
	}
	return blocks
}

// isCleared reports whether whole replays went through all of a shape and saw no probe.
func (j *judge) isCleared(s *shape.Shape) bool {
	for at := range operationsOf(slices.Concat(s.Flushes, s.Timers)) {
		if !j.cleared[at] {
			return false
		}
	}
	return len(s.Flushes) > 0
}

func (j *judge) flushingOf(flushes map[operation]bool) flushing {
	sum := flushing{lines: lineSet{}}
	for at := range flushes {
		if f := j.flushes[at]; f != nil {
			maps.Copy(sum.lines, f.lines)
			sum.clean, sum.dirty, sum.longestSweep = sum.clean+f.clean, sum.dirty+f.dirty, max(sum.longestSweep, f.longestSweep)
		}
	}
	return sum
}
