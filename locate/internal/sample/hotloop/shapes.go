package hotloop

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
	"github.com/pinspot/pinspot/locate/internal/words"
)

// minTimerSamples earn a binary the search for shapes without a flush, which is dearer.
const minTimerSamples = 10

// A shapeReader asks static analysis about hot loops.
type shapeReader struct {
	generated *shape.Judge // of code that no file holds
	warnings  []string
}

func newShapeReader() *shapeReader { return &shapeReader{generated: shape.NewJudge(nil)} }

func (r *shapeReader) shapesOf(hot *loop) []*shape.Shape {
	if hot.binary == nil {
		return r.generated.Loop(hot.scope)
	}
	shapes := hot.binary.Judge.Loop(hot.scope)
	if hot.nearTimer >= minTimerSamples && len(shapes) == 0 {
		shapes = hot.binary.Shapes()
	}
	if hot.binary.Judge.GaveUp() {
		r.warn(hot.binary.File.Path + " is too complex to judge whole from its instructions")
	}
	return shapes
}

func (r *shapeReader) warn(warning string) {
	if !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}

// fromShape returns the probe of a shape that ran, and that no replay contradicts.
func (j *Judge) fromShape(hot *loop) *profile.Probe {
	for _, s := range j.shapes.shapesOf(hot) {
		if s.Loop != hot.scope {
			continue
		}
		seen := j.replays.flushes.sum(operationsOf(s.Flushes))
		isContradicted := seen.isWriteBack() || seen.isSweep() || j.replays.clears(s)
		if isContradicted || !j.counts.wasSampled(blocksOf(s)) {
			continue
		}
		if hot.samples < seen.samplesNeeded() {
			j.shapes.warn(fmt.Sprintf("the loop at %#x has the shape of %s, but its %s cannot show that it repeats as an attack does: "+
				"sample a longer run, or trace it", s.Loop.Header, s.Technique.Title(), words.Plural(hot.samples, "sample")))
			continue
		}
		if len(s.Flushes) == 0 && !s.Technique.IsHalf() {
			return j.replays.probeOfEviction(s, hot)
		}
		return probeOfShape(s, hot, seen)
	}
	return nil
}

// probeOfEviction leaves it to the replays whether a shape without a flush is an attack, since only
// they see the lines collide.
func (r *replayEvidence) probeOfEviction(s *shape.Shape, hot *loop) *profile.Probe {
	key := probeKey{s.Loop, s.Technique}
	glimpse, isSeen := r.glimpses[key]
	if !isSeen {
		probe := probeOfShape(s, hot, flushHistory{})
		const unseen = "The samples do not show that its lines collide, so it may be any profiled walk."
		probe.InnocentReading = cmp.Or(probe.InnocentReading, unseen)
		return probe
	}
	return r.withDoubts(key, asReplayed(glimpse))
}

func probeOfShape(s *shape.Shape, hot *loop, seen flushHistory) *profile.Probe {
	probe := s.Probe(nil)
	probe.Targets = slices.Collect(maps.Keys(seen.lines))
	if len(probe.Targets) > 0 {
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
		blocks[blockOf(site)] = true
	}
	return blocks
}

// clears reports whether replays found a shape's loop ordinary, or went through all of it and saw no probe.
func (r *replayEvidence) clears(s *shape.Shape) bool {
	if r.ordinary[probeKey{s.Loop, s.Technique}] {
		return true
	}
	for at := range operationsOf(slices.Concat(s.Flushes, s.Timers)) {
		if !r.cleared[at] {
			return false
		}
	}
	return len(s.Flushes)+len(s.Timers) > 0
}
