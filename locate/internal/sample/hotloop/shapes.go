package hotloop

import (
	"maps"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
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
	warning := hot.binary.File.Path + " is too complex to judge whole from its instructions"
	if hot.binary.Judge.GaveUp() && !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
	return shapes
}

// fromShape returns the probe of a shape that ran, and that no replay contradicts.
func (j *Judge) fromShape(hot *loop) *profile.Probe {
	for _, s := range j.shapes.shapesOf(hot) {
		if s.Loop != hot.scope {
			continue
		}
		seen := j.replays.flushes.sum(operationsOf(s.Flushes))
		isContradicted := seen.isWriteBack() || seen.isSweep() || j.replays.clears(s)
		if !isContradicted && j.counts.wasSampled(blocksOf(s)) {
			return probeOfShape(s, hot, seen)
		}
	}
	return nil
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

// clears reports whether whole replays went through all of a shape and saw no probe.
func (r *replayEvidence) clears(s *shape.Shape) bool {
	for at := range operationsOf(slices.Concat(s.Flushes, s.Timers)) {
		if !r.cleared[at] {
			return false
		}
	}
	return len(s.Flushes) > 0
}
