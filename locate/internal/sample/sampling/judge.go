package sampling

import (
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/replay"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/words"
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
	loops     map[*controlflow.Scope]*hotLoop
	order     []*controlflow.Scope   // of loops, as first seen
	blocks    map[blockInLoop]uint64 // the samples in each, or in a timer or flush that it calls
	functions map[*controlflow.Graph]probing

	orphans    map[*controlflow.Graph]uint64 // the samples of helpers whose callers are in doubt
	orphanages []*space.Binary               // that hold them

	replay    replay.Replay // the latest
	credit    int
	accounts  map[account]int
	suspected map[account]bool

	sightings map[sightingKey]*sighting
	flushes   map[operation]*flushing
	cleared   map[operation]bool // the flushes and timers of whole replays that showed no probe

	// isThrifty leaves the shapes out where replays explain most of the samples.
	isThrifty bool
	generated *shape.Judge
	warnings  []string
}

func newJudge() *judge {
	return &judge{
		loops: map[*controlflow.Scope]*hotLoop{}, blocks: map[blockInLoop]uint64{}, functions: map[*controlflow.Graph]probing{},
		orphans: map[*controlflow.Graph]uint64{}, credit: runCredit, accounts: map[account]int{}, suspected: map[account]bool{},
		sightings: map[sightingKey]*sighting{}, flushes: map[operation]*flushing{}, cleared: map[operation]bool{},
		generated: shape.NewJudge(nil),
	}
}

// An accusation is a probe that has yet to be given its node.
type accusation struct {
	profile.Probe
	loop *controlflow.Scope
}

// conclude returns the loops that probe, the hottest first.
func (j *judge) conclude() (accused []accusation) {
	j.adoptOrphans()
	asksShapes := !j.isThrifty || !j.isMostlyExplained()
	for _, loop := range j.order {
		hot := j.loops[loop]
		if hot.samples < minSamples {
			continue
		}
		probe := j.fromReplays(loop)
		if asksShapes && (probe == nil || probe.Technique == technique.Hammer) { // a replay does not know a counting thread for a timer
			if shaped := j.fromShape(loop, hot); probe == nil || shaped != nil && shaped.Technique != technique.Hammer {
				probe = shaped
			}
		}
		if probe != nil {
			probe.Notes = append(probe.Notes, fmt.Sprintf("%s of %s fell in this loop.", words.Number(hot.samples), words.Plural(j.samples, "sample")))
			accused = append(accused, accusation{*probe, loop})
		}
	}
	accused = slices.DeleteFunc(slices.Clone(accused), func(a accusation) bool { return slices.ContainsFunc(accused, a.isPartOf) })
	slices.SortStableFunc(accused, func(a, b accusation) int { return int(j.loops[b.loop].samples) - int(j.loops[a.loop].samples) })
	return accused
}

func (j *judge) isMostlyExplained() bool {
	for key := range j.sightings {
		if hot := j.loops[key.loop]; hot != nil && key.kind != technique.Hammer && 2*hot.samples > j.samples {
			return true
		}
	}
	return false
}

// isPartOf recognises an iteration that the compiler peeled off into the enclosing loop, and what
// looks like hammering only because a short replay or a shape did not reach the timer.
func (a accusation) isPartOf(other accusation) bool {
	if a.Technique == technique.Hammer && other.Technique != technique.Hammer {
		return a.FlushAt == other.FlushAt || outermost(a.loop) == outermost(other.loop)
	}
	return a.Technique == other.Technique && a.loop != other.loop && a.loop.Encloses(other.loop)
}

func outermost(loop *controlflow.Scope) *controlflow.Scope {
	for loop.Depth > 1 {
		loop = loop.Parent
	}
	return loop
}

// wasSampled reports whether the probing itself ran, and not only a test that could lead to it.
func (j *judge) wasSampled(blocks map[blockInLoop]bool) bool {
	var samples uint64
	for at := range blocks {
		samples += j.blocks[at]
	}
	return samples >= minSamples
}
