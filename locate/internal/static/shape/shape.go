// Package shape judges from instructions alone whether a loop has the shape of a cache attack.
//
// It walks a function symbolically, into its callees, and writes down each flush, timer read and
// access with its address as a sum of unknowns. Rules then ask of that record what tracing asks
// of a run: are the same clean lines flushed again and again, and is a timer read on both sides of
// one or a few accesses to them?
package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// Shape is a loop that looks like an attack.
type Shape struct {
	Technique technique.Kind
	Loop      *controlflow.Scope // the innermost in which the probing repeats
	// Path is the functions and loops that lead to Loop, outermost first, and then Loop.
	Path []*controlflow.Scope

	Flushes  []Site
	Timers   []Site // instructions, calls of a clock, or reads of a counter
	Accesses []Site // the reloads, or the walk over an eviction set
	Timer    string // such as "rdtscp" or "clock_gettime"

	// Lines are the addresses in the file that it watches, where the code alone gives them away.
	Lines    []uint64
	Evidence []string // in whole sentences

	InnocentReading string // what else it may be, where the code leaves that open
	IsCalibration   bool
	needsPartner    bool // it is nothing unless another loop flushes its lines
}

// Site is an instruction, which may lie in a callee of the loop or in a sibling.
type Site struct {
	Graph *controlflow.Graph
	Inst  x86.Inst
	// Loop is the innermost loop around it, in its own function or a caller. It may be nil.
	Loop *controlflow.Scope
}

// Place returns where the instruction is.
func (s Site) Place() profile.Place { return profile.Place{File: s.Graph.File, Addr: s.Inst.Addr} }

// Probe returns the shape as a profile holds it, at the node of its Loop.
func (s *Shape) Probe(node *profile.Node) profile.Probe {
	probe := profile.Probe{Technique: s.Technique, Node: node, Inferred: true, Timer: s.Timer, Notes: slices.Clone(s.Evidence)}
	probe.InnocentReading = s.InnocentReading
	probe.IsCalibration = s.IsCalibration
	if len(s.Flushes) > 0 {
		probe.FlushAt = s.Flushes[0].Place()
	}
	if len(s.Timers) > 0 {
		probe.TimerAt = s.Timers[0].Place()
	}
	return probe
}

// involves reports whether time spent in a loop shows that the shape is running.
func (s *Shape) involves(loop *controlflow.Scope) bool {
	holds := func(site Site) bool { return site.Loop == loop }
	return s.Loop.Encloses(loop) || slices.ContainsFunc(s.Flushes, holds) || slices.ContainsFunc(s.Accesses, holds)
}

// merged adds shapes to those known, and joins the ones of one loop, such as unrolling or several
// callers give.
func merged(distinct, shapes []*Shape) []*Shape {
	for _, s := range shapes {
		if len(distinct) >= maxShapes {
			break
		}
		i := slices.IndexFunc(distinct, func(known *Shape) bool { return known.Loop == s.Loop && known.Technique == s.Technique })
		if i < 0 {
			distinct = append(distinct, s)
			continue
		}
		known := distinct[i]
		known.Flushes = withSites(known.Flushes, s.Flushes...)
		known.Timers = withSites(known.Timers, s.Timers...)
		known.Accesses = withSites(known.Accesses, s.Accesses...)
		known.IsCalibration = known.IsCalibration && s.IsCalibration
		known.needsPartner = known.needsPartner && s.needsPartner
		known.Lines = slices.Compact(slices.Sorted(slices.Values(append(known.Lines, s.Lines...))))
	}
	return distinct
}

// withoutParts leaves each loop one shape. It also drops an iteration that the compiler peeled off
// into the enclosing loop, and what is only a part of an attack in a loop within.
func withoutParts(distinct []*Shape) []*Shape {
	precedence := technique.Kinds()
	return slices.DeleteFunc(slices.Clone(distinct), func(outer *Shape) bool {
		return slices.ContainsFunc(distinct, func(inner *Shape) bool {
			if inner.Loop == outer.Loop {
				return slices.Index(precedence, inner.Technique) < slices.Index(precedence, outer.Technique)
			}
			mayBePart := outer.Technique == inner.Technique || outer.Technique.PartOf(inner.Technique) != technique.NoLink
			return mayBePart && outer.Loop.Encloses(inner.Loop)
		})
	})
}

func withSites(sites []Site, more ...Site) []Site {
	const maxSites = 256
	for _, site := range more {
		isSame := func(known Site) bool { return known.Inst.Addr == site.Inst.Addr }
		if len(sites) < maxSites && !slices.ContainsFunc(sites, isSame) {
			sites = append(sites, site)
		}
	}
	return sites
}
