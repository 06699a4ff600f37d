package sampling

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/flow"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/report"
	"github.com/pinspot/pinspot/locate/internal/shape"
	"github.com/pinspot/pinspot/locate/internal/space"
)

const (
	// minSamples in a loop stand for the thousand repeats that tracing asks for: at the highest
	// usual rate they are 100 µs apart.
	minSamples = 2
	// minTimings are enough to show that a replayed probe repeats.
	minTimings = 3
	// minTimerSamples earn a binary the search for shapes without a flush, which is dearer.
	minTimerSamples = 10
)

// A judge decides which hot loops probe the cache.
//
// The instructions give a loop's shape. Replays of its samples then name the lines, and overrule a
// shape whose lines turn out to be written, or never to come up again. They also find the probing
// that instructions alone hide, behind function pointers or in another library.
type judge struct {
	samples   uint64
	loops     map[*flow.Scope]*hotLoop
	order     []*flow.Scope          // of loops, as first seen
	blocks    map[blockInLoop]uint64 // the samples in each, or in what it calls
	functions map[*flow.Graph]probing

	credit    int
	accounts  map[account]int
	suspected map[account]bool
	flushes   map[flushSite]*flushing
	timings   map[timingKey]*timing

	generated *shape.Judge
	evicting  map[*space.Binary][]*shape.Shape
	warnings  []string
}

func newJudge() *judge {
	return &judge{
		loops: map[*flow.Scope]*hotLoop{}, blocks: map[blockInLoop]uint64{}, functions: map[*flow.Graph]probing{},
		credit: runCredit, accounts: map[account]int{}, suspected: map[account]bool{},
		flushes: map[flushSite]*flushing{}, timings: map[timingKey]*timing{},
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
		probe, ok := j.fromReplays(loop)
		if !ok {
			probe, ok = j.fromShape(loop, hot)
		}
		if ok {
			probe.Notes = append(probe.Notes, fmt.Sprintf("%s of %s fell in this loop.", report.Number(hot.samples), report.Plural(j.samples, "sample")))
			accused = append(accused, accusation{probe, loop})
		}
	}
	accused = slices.DeleteFunc(slices.Clone(accused), func(a accusation) bool {
		return slices.ContainsFunc(accused, a.isPartOf)
	})
	slices.SortStableFunc(accused, func(a, b accusation) int { return int(j.loops[b.loop].samples) - int(j.loops[a.loop].samples) })
	return accused
}

// isPartOf recognises an iteration that the compiler peeled off into the enclosing loop, and a
// flush that only looks like hammering because its timer was out of the instructions' sight.
func (a accusation) isPartOf(other accusation) bool {
	isPeeled := a.Technique == other.Technique && a.loop != other.loop && a.loop.Encloses(other.loop)
	return isPeeled || a.Technique == profile.Hammer && other.Technique != profile.Hammer && a.FlushAt == other.FlushAt
}

// wasSampled reports whether the probing itself ran, and not only the test that leads to it. Its
// blocks may lie in the loop, in a loop within it, or in a helper whose callers were not recorded.
func (j *judge) wasSampled(loop *flow.Scope, blocks []*flow.Block) bool {
	var samples uint64
	for i, block := range blocks {
		if block == nil || slices.Contains(blocks[:i], block) {
			continue
		}
		samples += j.blocks[blockInLoop{block, loop}] + j.blocks[blockInLoop{block, nil}]
		if block.Scope != nil && block.Scope != loop && block.Scope.IsLoop() {
			samples += j.blocks[blockInLoop{block, block.Scope}]
		}
	}
	return samples >= minSamples
}

func blocksOf(s *shape.Shape) (blocks []*flow.Block) {
	for _, site := range slices.Concat(s.Flushes, s.Timers, s.Accesses) {
		blocks = append(blocks, site.Graph.BlockAt(site.Inst.Addr))
	}
	return blocks
}

func (j *judge) fromReplays(loop *flow.Scope) (probe profile.Probe, ok bool) {
	for _, technique := range []profile.Technique{profile.FlushReload, profile.FlushFlush} {
		t := j.timings[timingKey{loop, technique}]
		if t == nil || t.count < minTimings || j.flushes[t.flush].isWriteBack() || !j.wasSampled(loop, slices.Collect(maps.Keys(t.blocks))) {
			continue
		}
		maps.Copy(t.lines, j.flushes[t.flush].lines) // where memory cannot be read, a replay sees few lines twice
		timed := "reloads one of them"
		if technique == profile.FlushFlush {
			timed = "does nothing but flush one of them"
		}
		return profile.Probe{
			Technique: technique, Inferred: true, Targets: slices.Collect(maps.Keys(t.lines)),
			Timer: t.timer.Clock, TimerAt: t.timer.At.Instruction(), FlushAt: t.flush.instruction,
			Notes: []string{
				fmt.Sprintf("Followed from its sampled registers, it flushes the same %s again and again, without writing to them.",
					report.Plural(uint64(len(t.lines)), "cache line")),
				fmt.Sprintf("Between two timer reads %s apart, it %s.", report.Plural(uint64(t.steps), "instruction"), timed),
			},
		}, true
	}
	return probe, false
}

func (j *judge) fromShape(loop *flow.Scope, hot *hotLoop) (probe profile.Probe, ok bool) {
	for _, s := range j.shapesOf(loop, hot) {
		seen := j.flushingOf(s)
		if s.Loop != loop || seen.isWriteBack() || seen.isSweep() || !j.wasSampled(loop, blocksOf(s)) {
			continue
		}
		if t := j.timings[timingKey{loop: loop}]; t != nil && len(s.Flushes) == 0 {
			seen.lines = t.lines
		}
		probe = s.Probe(nil)
		if probe.Targets = slices.Collect(maps.Keys(seen.lines)); len(probe.Targets) > 0 {
			probe.Notes = append(probe.Notes, "The lines are worked out from its sampled registers.")
		}
		if seen.clean == 0 { // the replays may have seen only some of them
			for _, addr := range s.Lines {
				probe.Targets = append(probe.Targets, profile.Data{Mapping: loop.Graph.File.Path, File: loop.Graph.File, Offset: addr})
			}
		}
		if len(probe.Targets) == 0 {
			probe.Notes = append(probe.Notes, "The samples do not tell which lines it watches.")
		}
		return probe, true
	}
	return probe, false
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
	if warning := hot.binary.File.Path + " is too complex to judge whole from its instructions"; hot.binary.Judge.GaveUp() && !slices.Contains(j.warnings, warning) {
		j.warnings = append(j.warnings, warning)
	}
	return shapes
}

// flushingOf sums what the replays saw of a shape's flushes.
func (j *judge) flushingOf(s *shape.Shape) flushing {
	sum := flushing{lines: lineSet{}}
	for _, site := range s.Flushes {
		if f := j.flushes[flushSite{site.Place(), site.Loop}]; f != nil {
			maps.Copy(sum.lines, f.lines)
			sum.clean, sum.dirty, sum.longestSweep = sum.clean+f.clean, sum.dirty+f.dirty, max(sum.longestSweep, f.longestSweep)
		}
	}
	return sum
}
