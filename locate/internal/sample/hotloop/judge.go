// Package hotloop decides from samples which loops probe the cache. It has two witnesses.
//
// A replay of a sample is a short trace, and goes through the same detector as a real one. It sees
// real addresses, and sees through function pointers and into other libraries.
//
// The shape of a loop's instructions speaks where replays cannot: without registers, or once the
// process's memory is gone. Even a short replay then names lines, and overrules a shape whose lines
// turn out to be written, or never to come up again. A shape without a flush is never more than
// suspicious unless a replay sees its lines collide.
package hotloop

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/replay"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/words"
)

// explainedShare of the samples in a loop that replays showed to probe leave too few for another
// attack to be worth reading the shapes.
const explainedShare = 50 * technique.Percent

// Judge takes in the samples of one run.
type Judge struct {
	// IsThrifty leaves the shapes out where replays explain most of the samples.
	IsThrifty bool

	counts    *sampleCounts
	functions probeIndex
	budget    *replayBudget
	replays   *replayEvidence
	shapes    *shapeReader

	latest replay.Replay // kept for its memory
}

// NewJudge returns a judge that has seen no sample.
func NewJudge() *Judge {
	return &Judge{
		counts:    newSampleCounts(),
		functions: probeIndex{},
		budget:    newReplayBudget(),
		replays:   newReplayEvidence(),
		shapes:    newShapeReader(),
	}
}

// Observe counts a sample, and replays it if that is due.
func (j *Judge) Observe(s *space.Space, stack *space.Stack) {
	near := j.functions.at(stack.Frames)
	innermost := j.counts.add(stack, near)
	j.budget.earn()
	if innermost == nil || !canReplay(stack) {
		return
	}
	j.replays.checkPremises(s)
	account := j.budget.accountOf(s.PID, innermost, near.any())
	if !j.budget.allows(account) {
		return
	}
	j.latest.Run(s, stack, replayLimits)
	isPartial := j.replays.add(s, &j.latest)
	j.budget.charge(account, j.latest.Steps, isPartial)
}

func canReplay(stack *space.Stack) bool { return len(stack.Memory.Data) > 0 }

// Finding is a probe that has yet to be given its node.
type Finding struct {
	profile.Probe
	Loop *controlflow.Scope
	// Path is the functions and loops that lead to Loop in one context, outermost first, and then Loop.
	Path []*controlflow.Scope

	samples uint64
}

// Conclude returns the loops that probe, the hottest first.
func (j *Judge) Conclude() (found []Finding, warnings []string) {
	j.counts.attributeHelpers()
	readsShapes := !j.IsThrifty || !j.isMostlyExplained()
	for _, hot := range j.counts.order {
		if hot.samples < technique.MinSamples {
			continue
		}
		probe := j.probeOf(hot, readsShapes)
		if probe == nil {
			continue
		}
		note := fmt.Sprintf("%s of %s fell in this loop.", words.Number(hot.samples), words.Plural(j.counts.total, "sample"))
		probe.Notes = append(probe.Notes, note)
		found = append(found, Finding{Probe: *probe, Loop: hot.scope, Path: hot.path, samples: hot.samples})
	}
	wholes := slices.DeleteFunc(slices.Clone(found), func(f Finding) bool { return slices.ContainsFunc(found, f.isPartOf) })
	slices.SortStableFunc(wholes, func(a, b Finding) int { return cmp.Compare(b.samples, a.samples) })
	return wholes, j.shapes.warnings
}

// probeOf believes the replays, unless they show less of the attack than the shape does: a replay
// does not know a counting thread for a timer, and may end before the other half.
func (j *Judge) probeOf(hot *loop, readsShapes bool) *profile.Probe {
	replayed := j.fromReplays(hot.scope)
	if !readsShapes || replayed != nil && replayed.Technique.IsTimed() {
		return replayed
	}
	shaped := j.fromShape(hot)
	if replayed == nil || isWhole(shaped) && (shaped.Technique.IsTimed() || !isWhole(replayed)) {
		return shaped
	}
	return replayed
}

func isWhole(p *profile.Probe) bool { return p != nil && !p.Technique.IsHalf() }

func (j *Judge) isMostlyExplained() bool {
	for key := range j.replays.probes {
		hot := j.counts.loops[key.loop]
		if hot != nil && key.kind.IsTimed() && !key.kind.IsHalf() && explainedShare.IsExceeded(hot.samples, j.counts.total) {
			return true
		}
	}
	return false
}

// isPartOf recognises an iteration that the compiler peeled off into the enclosing loop, and what
// looks like an attack of its own only because a short replay or a shape did not reach the rest.
func (f Finding) isPartOf(other Finding) bool {
	sharesFlush := f.FlushAt.Addr != 0 && f.FlushAt == other.FlushAt
	isTargetOfOther := func(line profile.Data) bool { return slices.Contains(other.Targets, line) }
	if !isWhole(&f.Probe) && isWhole(&other.Probe) && slices.ContainsFunc(f.Targets, isTargetOfOther) {
		return true
	}
	switch f.Technique.PartOf(other.Technique) {
	case technique.SameLines:
		return sharesFlush
	case technique.SameLoop:
		return sharesFlush || outermost(f.Loop) == outermost(other.Loop)
	default:
		return f.Technique == other.Technique && f.Loop != other.Loop && f.Loop.Encloses(other.Loop)
	}
}

func outermost(loop *controlflow.Scope) *controlflow.Scope {
	for loop.Depth > 1 {
		loop = loop.Parent
	}
	return loop
}
