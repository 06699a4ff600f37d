package sampling

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/judge/probe"
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/replay"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/words"
)

// minEvictions is how often one replay must repeat a technique without a flush. Over fewer rounds,
// a walk down the columns of a matrix has not yet used the rest of each line.
const minEvictions = 300

// A sighting is one technique in one loop, over all the replays that showed it.
type sighting struct {
	profile.Probe // from the latest of them
	lines         lineSet
	blocks        map[blockInLoop]bool // that do the probing
	flushes       map[operation]bool
	isWhole       bool // some replay knew all that it needed
}

type sightingKey struct {
	loop *controlflow.Scope
	kind technique.Kind
}

// study adds a replay to what is known, and reports whether it saw only part of some flushing.
func (j *judge) study(s *space.Space, r *replay.Replay) (isPartial bool) {
	lines := historyOf(r.Events)
	j.studyFlushes(s, r.Events, lines)

	nodes := newContexts()
	found := false
	for _, p := range detect(s, r.Events, nodes) {
		if p.Node.IsLoop() && (p.FlushAt.Addr != 0 || p.Repeats >= minEvictions && !r.Assumed) {
			j.noteSighting(p, r, nodes, lines)
			found = true
		}
	}
	if r.Repeated && !found {
		for i := range r.Events {
			if e := &r.Events[i]; e.Kind == replay.Flush || e.Kind == replay.Timer {
				j.cleared[operationOf(e)] = true
			}
		}
	}
	return len(lines) > 0 && !r.Repeated
}

// detect puts a replay through the detector that tracing uses.
func detect(s *space.Space, events []replay.Event, nodes *contexts) []profile.Probe {
	detector := probe.New(nil)
	memory := detector.NewSpace(0)
	memory.Layout = &layout.Layout{}
	thread, step := memory.NewThread(), 0
	for i := range events {
		e := &events[i]
		at, elapsed := nodes.of(&e.At), max(0, e.Step-step)
		step += elapsed
		thread.Step(at.node, at.depth, elapsed, e.Kind == replay.Iteration)
		switch {
		case e.Kind == replay.Timer:
			thread.ReadTimer(probe.Timer{Name: e.Clock, At: e.At.Instruction(), Index: elapsed})
		case e.Kind == replay.Fence:
			thread.Fence()
		case e.Kind == replay.Unseen && !e.HasAddr:
			thread.Syscall()
		case !e.HasAddr:
		case e.Kind == replay.Flush:
			thread.Flush(e.Addr, e.At.Instruction())
		case e.Kind == replay.Call:
			thread.Call(e.Addr)
		default:
			_, count := linesOf(e)
			for n := range count {
				thread.Access(probe.Use{Addr: e.Addr + n*cache.LineSize, Writes: e.Kind != replay.Load, Incidental: e.IsLocal || e.Kind == replay.Unseen})
			}
		}
	}
	return detector.Conclude(func(spot layout.Spot) profile.Data { return s.Data(spot.Addr &^ (cache.LineSize - 1)) })
}

func (j *judge) noteSighting(p profile.Probe, r *replay.Replay, nodes *contexts, lines map[uint64]*line) {
	key := sightingKey{p.Node.Scope, p.Technique}
	seen := j.sightings[key]
	if seen == nil {
		seen = &sighting{lines: lineSet{}, blocks: map[blockInLoop]bool{}, flushes: map[operation]bool{}}
		j.sightings[key] = seen
	}
	seen.Probe, seen.isWhole = p, seen.isWhole || r.Repeated
	for _, target := range p.Targets {
		if len(seen.lines) <= maxWatchedLines {
			seen.lines[target] = true
		}
	}
	for i := range r.Events {
		e := &r.Events[i]
		isReload := e.Kind == replay.Load && lines[e.Addr/cache.LineSize] != nil
		if (isReload || e.Kind == replay.Flush || e.Kind == replay.Timer) && nodes.of(&e.At).node.IsWithin(p.Node) {
			seen.blocks[blockInLoop{e.At.Block, e.At.Loop()}] = true
		}
		if e.Kind == replay.Flush && e.At.Instruction() == p.FlushAt {
			seen.flushes[operationOf(e)] = true
		}
	}
}

// contexts gives the events of one replay their nodes, in a tree of its own.
type contexts struct {
	tree    *profile.Tree
	callers map[*replay.Context]position
}

type position struct {
	node  *profile.Node
	depth int
}

func newContexts() *contexts {
	tree := profile.NewTree("")
	return &contexts{tree, map[*replay.Context]position{nil: {node: tree.Root}}}
}

func (c *contexts) of(at *replay.Context) position {
	caller, ok := c.callers[at.Caller]
	if !ok {
		caller = c.of(at.Caller)
		c.callers[at.Caller] = caller
	}
	if at.Scope == nil || at.IsRuntime {
		return caller
	}
	return position{c.tree.Descend(c.tree.Child(caller.node, at.Scope.Graph.Root), at.Scope), caller.depth + 1}
}

func (j *judge) fromReplays(loop *controlflow.Scope) *profile.Probe {
	for _, kind := range []technique.Kind{technique.FlushReload, technique.FlushFlush, technique.EvictReload, technique.PrimeProbe, technique.Hammer} {
		seen := j.sightings[sightingKey{loop, kind}]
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
	lines := words.Plural(uint64(len(p.Targets)), "cache line")
	flushes := followed + "flushes the same " + lines + " again and again, without writing to them."
	times := "Between two timer reads " + words.Plural(p.Span, "instruction") + " apart, it "
	switch p.Technique {
	case technique.FlushReload:
		return []string{flushes, times + "reloads one of them."}
	case technique.FlushFlush:
		return []string{flushes, times + "does nothing but flush one of them."}
	case technique.PrimeProbe:
		return []string{fmt.Sprintf("%skeeps walking sets of %d colliding lines, and ignores the rest of each line.", followed, p.SetSize), times + "goes over them."}
	case technique.EvictReload:
		return []string{followed + "keeps evicting the same " + lines + ", without a flush.", times + "reloads one of them."}
	}
	return []string{flushes, "It fetches them from memory in between, and times none of it."}
}
