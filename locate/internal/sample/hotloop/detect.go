package hotloop

import (
	"github.com/pinspot/pinspot/locate/internal/judge/probe"
	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/replay"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// detect puts a replay through the detector that tracing uses.
func detect(s *space.Space, run *replay.Replay, nodes *contexts) probe.Conclusion {
	detector := probe.New(nil)
	memory := detector.NewSpace(0)
	memory.Layout = sampledLayout{s}
	thread := memory.NewThread()
	step, progress := 0, 0
	for i := range run.Events {
		e := &run.Events[i]
		at := nodes.of(&e.At)
		elapsed := max(0, e.Step-step)
		step += elapsed
		thread.Step(at.node, at.depth, elapsed, e.Kind == replay.Iteration)
		if thread.IsRecording() {
			thread.Record(run.Path[progress:e.Progress])
		}
		progress = e.Progress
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
			use := probe.Use{Addr: e.Addr, Writes: e.Kind != replay.Load, Incidental: e.IsLocal || e.Kind == replay.Unseen}
			for range count {
				thread.Access(use)
				use.Addr += cache.LineSize
			}
		}
	}
	return detector.Conclude(func(spot layout.Spot) profile.Data { return s.Data(spot.Addr &^ (cache.LineSize - 1)) })
}

// A sampledLayout leaves the naming of spots to the space.
type sampledLayout struct{ *space.Space }

func (sampledLayout) Spot(addr uint64) layout.Spot { return layout.Spot{Addr: addr} }

func (l sampledLayout) IsShared(addr uint64) bool {
	m := l.MappingAt(addr)
	return m != nil && m.IsShared()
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
