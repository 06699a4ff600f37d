package hotloop

import (
	"maps"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/replay"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// replayEvidence is what the replays have shown.
type replayEvidence struct {
	probes  map[probeKey]*replayedProbe
	flushes flushHistories
	cleared map[operation]bool // the flushes and timers of whole replays that showed no probe
}

type probeKey struct {
	loop *controlflow.Scope
	kind technique.Kind
}

// A replayedProbe is one technique in one loop, over all the replays that showed it.
type replayedProbe struct {
	profile.Probe // from the latest of them
	lines         lineSet
	blocks        map[blockInLoop]bool // that do the probing
	flushes       map[operation]bool
	isWhole       bool // some replay knew all that it needed
}

func newReplayEvidence() *replayEvidence {
	return &replayEvidence{probes: map[probeKey]*replayedProbe{}, flushes: flushHistories{}, cleared: map[operation]bool{}}
}

// add takes in a replay, and reports whether it saw only part of some flushing.
func (r *replayEvidence) add(s *space.Space, run *replay.Replay) (isPartial bool) {
	lines := historyOf(run.Events)
	r.flushes.add(s, run.Events, lines)

	nodes := newContexts()
	found := false
	for _, p := range detect(s, run.Events, nodes) {
		if p.Node.IsLoop() && isConvincing(&p, run) {
			r.addProbe(p, run, nodes, lines)
			found = true
		}
	}
	if run.Repeated && !found {
		for i := range run.Events {
			e := &run.Events[i]
			if e.Kind == replay.Flush || e.Kind == replay.Timer {
				r.cleared[operationOf(e)] = true
			}
		}
	}
	return len(lines) > 0 && !run.Repeated
}

// isConvincing asks more of a probe without a flush, since ordinary code looks like one for a while.
func isConvincing(p *profile.Probe, run *replay.Replay) bool {
	return p.FlushAt.Addr != 0 || p.Repeats >= technique.MinReplayedEvictions && !run.Assumed
}

func (r *replayEvidence) addProbe(p profile.Probe, run *replay.Replay, nodes *contexts, lines map[uint64]*line) {
	key := probeKey{p.Node.Scope, p.Technique}
	seen := r.probes[key]
	if seen == nil {
		seen = &replayedProbe{lines: lineSet{}, blocks: map[blockInLoop]bool{}, flushes: map[operation]bool{}}
		r.probes[key] = seen
	}
	seen.Probe = p
	seen.isWhole = seen.isWhole || run.Repeated
	for _, target := range p.Targets {
		if len(seen.lines) <= technique.MaxWatchedLines {
			seen.lines[target] = true
		}
	}
	for i := range run.Events {
		e := &run.Events[i]
		isReload := e.Kind == replay.Load && lines[e.Addr/cache.LineSize] != nil
		if (isReload || e.Kind == replay.Flush || e.Kind == replay.Timer) && nodes.of(&e.At).node.IsWithin(p.Node) {
			seen.blocks[blockInLoop{e.At.Block, e.At.Loop()}] = true
		}
		if e.Kind == replay.Flush && e.At.Instruction() == p.FlushAt {
			seen.flushes[operationOf(e)] = true
		}
	}
}

// fromReplays returns the probe that replays showed in a loop, of the kind that takes precedence.
func (j *Judge) fromReplays(loop *controlflow.Scope) *profile.Probe {
	for _, kind := range technique.Kinds() {
		seen := j.replays.probes[probeKey{loop, kind}]
		if seen == nil || !j.counts.wasSampled(seen.blocks) {
			continue
		}
		if !seen.isWhole {
			flushed := j.replays.flushes.sum(seen.flushes)
			if flushed.isWriteBack() {
				continue
			}
			maps.Copy(seen.lines, flushed.lines)
		}
		probe := seen.Probe
		probe.Inferred = true
		probe.Repeats = 0
		probe.Targets = slices.Collect(maps.Keys(seen.lines))
		probe.Notes = kind.Evidence(technique.Replay, probe.Facts())
		return &probe
	}
	return nil
}
