package hotloop

import (
	"cmp"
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

	// glimpses are probes without a flush of which a replay held too little to accuse by itself.
	glimpses    map[probeKey]profile.Probe
	ordinary    map[probeKey]bool // those whose conduct some replay found to be ordinary
	premises    premises
	hasLiveLine map[probeKey]bool
}

type probeKey struct {
	loop *controlflow.Scope
	kind technique.Kind
}

// A replayedProbe is one technique in one loop, over all the replays that showed it.
type replayedProbe struct {
	profile.Probe // from the latest of them, or the first with a doubt
	lines         lineSet
	blocks        map[blockInLoop]bool // that do the probing
	flushes       map[operation]bool
	isWhole       bool // some replay knew all that it needed
}

func newReplayEvidence() *replayEvidence {
	return &replayEvidence{
		probes:      map[probeKey]*replayedProbe{},
		flushes:     flushHistories{},
		cleared:     map[operation]bool{},
		glimpses:    map[probeKey]profile.Probe{},
		ordinary:    map[probeKey]bool{},
		premises:    premises{},
		hasLiveLine: map[probeKey]bool{},
	}
}

// add takes in a replay, and reports whether it saw only part of some flushing, or a mere glimpse of a probe.
func (r *replayEvidence) add(s *space.Space, run *replay.Replay) (isPartial bool) {
	lines := historyOf(run.Events)
	r.flushes.add(s, run.Events, lines)

	nodes := newContexts()
	detected := detect(s, run, nodes)
	for _, p := range detected.Ordinary {
		r.ordinary[keyOf(&p)] = true
	}
	for _, p := range detected.Premises {
		r.premises.add(s, p)
	}
	for _, p := range detected.Probes {
		switch {
		case !p.Node.IsLoop():
		case isConvincing(&p, run):
			r.addProbe(p, run, nodes, lines)
		case p.FlushAt.Addr == 0:
			r.glimpses[keyOf(&p)] = p
			isPartial = r.probes[keyOf(&p)] == nil
		}
	}
	if len(detected.Probes) == 0 {
		r.clear(run, detected.HasTimedSet)
	}
	return isPartial || len(lines) > 0 && !run.Repeated
}

func keyOf(p *profile.Probe) probeKey { return probeKey{p.Node.Scope, p.Technique} }

// clear takes a replay that showed no probe, and notes the operations of which it saw enough to say so.
func (r *replayEvidence) clear(run *replay.Replay, hasTimedSet bool) {
	counts := map[operation]int{}
	flushes := false
	for i := range run.Events {
		e := &run.Events[i]
		if e.Kind == replay.Flush || e.Kind == replay.Timer {
			counts[operationOf(e)]++
			flushes = flushes || e.Kind == replay.Flush
		}
	}
	sawEveryWalk := !run.Assumed && !flushes && !hasTimedSet && knewEveryLoad(run)
	for at, count := range counts {
		if run.Repeated || sawEveryWalk && count >= technique.MinReplayedEvictions {
			r.cleared[at] = true
		}
	}
}

func knewEveryLoad(run *replay.Replay) bool {
	return !slices.ContainsFunc(run.Events, func(e replay.Event) bool { return e.Kind == replay.Load && !e.HasAddr && !e.IsLocal })
}

// isConvincing asks more of a probe without a flush, since ordinary code looks like one for a while.
func isConvincing(p *profile.Probe, run *replay.Replay) bool {
	if p.Technique == technique.FlushOnly { // which rests on what the replay did not see
		return run.Repeated && knewEveryLoad(run)
	}
	return p.FlushAt.Addr != 0 || p.Repeats >= technique.MinReplayedEvictions && !run.Assumed
}

func (r *replayEvidence) addProbe(p profile.Probe, run *replay.Replay, nodes *contexts, lines map[uint64]*line) {
	key := keyOf(&p)
	seen := r.probes[key]
	if seen == nil {
		seen = &replayedProbe{lines: lineSet{}, blocks: map[blockInLoop]bool{}, flushes: map[operation]bool{}}
		r.probes[key] = seen
	}
	if seen.InnocentReading == "" { // a doubt rests on something seen, which the next replay may miss
		seen.Probe = p
	}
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
		key := probeKey{loop, kind}
		seen := j.replays.probes[key]
		if seen == nil || !j.counts.wasSampled(seen.blocks) {
			continue
		}
		isInDoubt := seen.InnocentReading != "" || kind.IsHalf()
		if isInDoubt && j.replays.ordinary[key] {
			continue
		}
		if !seen.isWhole {
			flushed := j.replays.flushes.sum(seen.flushes)
			if flushed.isWriteBack() {
				continue
			}
			maps.Copy(seen.lines, flushed.lines)
		}
		seen.Targets = slices.Collect(maps.Keys(seen.lines))
		return j.replays.withDoubts(key, asReplayed(seen.Probe))
	}
	return nil
}

// withDoubts adds what speaks against a probe, and was not seen by the replay that showed it.
func (r *replayEvidence) withDoubts(key probeKey, probe *profile.Probe) *profile.Probe {
	if r.ordinary[key] || r.hasLiveLine[key] {
		const isLive = "It may be profiled work on live data: other samples show that the program writes to its lines."
		probe.InnocentReading = cmp.Or(probe.InnocentReading, isLive)
	}
	return probe
}

// asReplayed words a probe's evidence for a replay, which counts nothing.
func asReplayed(probe profile.Probe) *profile.Probe {
	probe.Inferred = true
	probe.Repeats = 0
	probe.Notes = append(probe.Technique.Evidence(technique.Replay, probe.Facts()), probe.Notes...)
	return &probe
}
