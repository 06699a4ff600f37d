// Package sampling makes a profile from perf events: of a command, of a running process, or of a
// recording. All three go through one collector, which unwinds each sample, puts it in its loop and
// calling context, and has package hotloop judge the loops.
package sampling

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/hotloop"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// The labels of what is no known function.
const (
	kernelLabel  = "[kernel]"
	unknownLabel = "[unknown]"
	deeperLabel  = "(deeper callers)"
)

// maxDataPerSite bounds the data addresses that are kept for one instruction.
const maxDataPerSite = 4

// A collector turns records, in order of time, into a profile.
type collector struct {
	*processes
	libraries bool

	tree   *profile.Tree
	labels map[label]*profile.Node
	sites  map[siteKey]*profile.Site
	heat   heatMap
	judge  *hotloop.Judge
	total  profile.Counts

	stack space.Stack // of the current sample

	seen       map[*controlflow.Scope]bool
	unprepared []*space.Place
}

type label struct {
	parent *profile.Node
	text   string
}

type siteKey struct {
	charged     *controlflow.Scope
	instruction profile.Place
}

func newCollector(source space.Source, name string, libraries bool) *collector {
	return &collector{
		processes: newProcesses(source, space.Detail(libraries)),
		libraries: libraries,
		judge:     hotloop.NewJudge(),
		tree:      profile.NewTree(name),
		labels:    map[label]*profile.Node{},
		sites:     map[siteKey]*profile.Site{},
		heat:      heatMap{},
		seen:      map[*controlflow.Scope]bool{},
	}
}

func (c *collector) add(r *perf.Record, role perf.Role) {
	c.follow(r)
	if r.Sample == nil {
		return
	}
	counts := profile.Counts{Samples: 1}
	switch role {
	case perf.Misses:
		counts.Misses.Last = r.Sample.Period
	case perf.References:
		counts.Misses.Inner = r.Sample.Period
	case perf.Instructions:
		counts.Instructions = r.Sample.Period
	}
	c.total.Add(counts)

	s := c.spaceOf(r.PID)
	s.Unwind(r.Sample, &c.stack)
	c.judge.Observe(s, &c.stack)
	c.heat.add(s, r.Sample, counts)
	if r.Sample.InUser && r.Sample.IP != 0 {
		c.correctSkid(s.At(r.Sample.IP))
	}

	node := c.tree.Root
	if c.stack.Truncated {
		node = c.labelled(node, deeperLabel)
	}
	node, last := c.descend(node, c.stack.Frames)
	if !r.Sample.InUser {
		node = c.labelled(node, kernelLabel)
	}
	node.Self.Add(counts)
	if last != nil {
		c.charge(node, last, counts, s, r.Sample.Data)
	}
}

// correctSkid puts a sample at the instruction that the hardware names. The registers may be those
// of a few instructions later, and if so of another function, the callers are dropped.
func (c *collector) correctSkid(exact *space.Place) {
	switch frames, interrupted := c.stack.Frames, c.stack.Frames[0].Place; {
	case exact == interrupted:
	case exact.Scope != nil && interrupted.Scope != nil && exact.Scope.Graph == interrupted.Scope.Graph:
		frames[0].Place = exact
	case len(frames) > 1 && exact.Scope != nil && frames[1].Scope != nil && exact.Scope.Graph == frames[1].Scope.Graph:
		c.stack.Frames = slices.Delete(frames, 0, 1)
		c.stack.Frames[0].Place = exact
	case exact.Mapping != nil:
		c.stack.Frames = append(c.stack.Frames[:0], space.Frame{Place: exact})
	}
}

// descend returns the node of the innermost frame, and the innermost place that has a scope in the
// tree. Folded libraries have none.
func (c *collector) descend(top *profile.Node, frames []space.Frame) (node *profile.Node, last *space.Place) {
	node = top
	for _, frame := range slices.Backward(frames) {
		switch {
		case (frame.IsSystem || frame.IsRuntime) && !c.libraries, frame.Scope == nil && frame.Binary != nil:
		case frame.Scope != nil:
			node = c.tree.Descend(c.tree.Child(node, frame.Scope.Graph.Root), frame.Scope)
			last = frame.Place
			if !c.seen[frame.Scope] {
				c.seen[frame.Scope] = true
				c.unprepared = append(c.unprepared, frame.Place)
			}
		case node.Label != nameOf(frame.Place) || node == top:
			node = c.labelled(node, nameOf(frame.Place))
		}
	}
	if node == top && len(frames) > 0 {
		node = c.labelled(top, nameOf(frames[0].Place))
	}
	return node, last
}

func nameOf(place *space.Place) string {
	if place.Mapping == nil {
		return unknownLabel
	}
	return filepath.Base(place.Mapping.Name())
}

func (c *collector) labelled(parent *profile.Node, text string) *profile.Node {
	if len(c.labels) >= profile.MaxContexts {
		parent = c.tree.Root
	}
	node := c.labels[label{parent, text}]
	if node == nil {
		node = c.tree.Labelled(parent, text)
		c.labels[label{parent, text}] = node
	}
	return node
}

func (c *collector) charge(node *profile.Node, place *space.Place, counts profile.Counts, s *space.Space, data uint64) {
	key := siteKey{place.Scope.Graph.Root, place.Instruction()}
	for ; node != nil; node = node.Parent {
		if node.IsLoop() {
			key.charged = node.Scope
			break
		}
	}
	site := c.sites[key]
	if site == nil {
		site = &profile.Site{Charged: key.charged, Instruction: key.instruction}
		c.sites[key] = site
	}
	site.Samples++
	site.Misses.Last += counts.Misses.Last
	if data != 0 && counts.Misses.Last > 0 && len(site.Data) < maxDataPerSite {
		site.Data = append(site.Data, s.Data(data))
	}
}

// prepare does for a while what would otherwise be left for the report, while the program runs on
// another core: it reads debug information, and judges the instructions of the binaries.
func (c *collector) prepare(until time.Time) {
	for ; len(c.unprepared) > 0 && time.Now().Before(until); c.unprepared = c.unprepared[1:] {
		place := c.unprepared[0]
		for scope := place.Scope; scope != nil; scope = scope.Parent {
			scope.Source()
		}
		if place.Binary != nil && place.Scope.IsLoop() {
			place.Binary.Judge.Flushing()
		}
	}
}

// profile returns what has been collected, without the totals of the events.
func (c *collector) profile() *profile.Profile {
	p := &profile.Profile{Tree: c.tree, Cache: profile.Cache{Source: profile.NoSource, Total: c.total}}
	p.Processes, p.Threads = c.processCount, c.threadCount
	for _, site := range c.sites {
		p.Sites = append(p.Sites, *site)
	}
	slices.SortFunc(p.Sites, func(a, b profile.Site) int {
		return cmp.Or(cmp.Compare(a.Instruction.Addr, b.Instruction.Addr), cmp.Compare(a.Charged.Header, b.Charged.Header))
	})
	found, warnings := c.judge.Conclude()
	for _, f := range found {
		f.Node = c.nodeOf(f.Loop, f.Path)
		p.Probes = append(p.Probes, f.Probe)
	}
	p.Warnings = warnings
	return p
}

// nodeOf returns the busiest context of a hot loop. One in a folded library is given that of path.
func (c *collector) nodeOf(loop *controlflow.Scope, path []*controlflow.Scope) (busiest *profile.Node) {
	var most uint64
	c.tree.Root.Walk(func(node *profile.Node) {
		if node.Scope != loop {
			return
		}
		var samples uint64
		node.Walk(func(inner *profile.Node) { samples += inner.Self.Samples })
		if busiest == nil || samples > most {
			busiest, most = node, samples
		}
	})
	if busiest == nil {
		busiest = c.tree.Root
		for _, scope := range path {
			busiest = c.tree.Child(busiest, scope)
		}
	}
	return busiest
}
