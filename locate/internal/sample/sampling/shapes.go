package sampling

import (
	"maps"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
)

func (j *judge) fromShape(loop *controlflow.Scope, hot *hotLoop) *profile.Probe {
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

func (j *judge) shapesOf(loop *controlflow.Scope, hot *hotLoop) []*shape.Shape {
	if hot.binary == nil {
		return j.generated.Loop(loop)
	}
	shapes := hot.binary.Judge.Loop(loop)
	if hot.nearTimer >= minTimerSamples && len(shapes) == 0 {
		shapes = hot.binary.Shapes()
	}
	warning := hot.binary.File.Path + " is too complex to judge whole from its instructions"
	if hot.binary.Judge.GaveUp() && !slices.Contains(j.warnings, warning) {
		j.warnings = append(j.warnings, warning)
	}
	return shapes
}

// adoptOrphans gives a loop the samples of its helpers, if one that flushes or reloads has some.
// A timer's helper alone may as well serve other callers.
func (j *judge) adoptOrphans() {
	for _, binary := range j.orphanages {
		for _, s := range binary.Judge.Flushing() {
			if slices.ContainsFunc(slices.Concat(s.Flushes, s.Accesses), func(site shape.Site) bool { return j.orphansOf(s, site) > 0 }) {
				j.adopt(s, binary)
			}
		}
	}
}

func (j *judge) orphansOf(s *shape.Shape, site shape.Site) uint64 {
	if site.Graph == s.Loop.Graph {
		return 0
	}
	return j.orphans[site.Graph]
}

func (j *judge) adopt(s *shape.Shape, binary *space.Binary) {
	hot := j.loops[s.Loop]
	if hot == nil {
		hot = &hotLoop{binary: binary, path: s.Path}
		j.loops[s.Loop], j.order = hot, append(j.order, s.Loop)
	}
	adopted := map[*controlflow.Graph]bool{}
	for _, site := range slices.Concat(s.Flushes, s.Timers, s.Accesses) {
		if samples := j.orphansOf(s, site); !adopted[site.Graph] {
			j.blocks[blockInLoop{site.Graph.BlockAt(site.Inst.Addr), site.Loop}] += samples
			hot.samples, adopted[site.Graph] = min(j.samples, hot.samples+samples), true
		}
	}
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
