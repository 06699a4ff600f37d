package probe_test

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/judge/probe"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

const (
	line = 64
	page = 4096
	// Each of these lies at the start of a page, and so in the first set.
	watched, pool, elsewhere = 1 << 30, 2 << 30, 3 << 30
)

var timer = probe.Timer{Name: "rdtsc"}

// A program feeds a detector the events of a made-up thread. Its code is an outer loop that holds
// two others. Only work counts as instructions.
type program struct {
	*probe.Thread
	detector           *probe.Detector
	space              *probe.Space
	outer, left, right *profile.Node
	node               *profile.Node
}

func newProgram() *program {
	const code = "\x90" + "\x90\x75\xfd" + "\x90\x75\xfd" + "\x75\xf7\xc3"
	bounds := object.Range{Start: page, End: page + uint64(len(code))}
	graph := new(controlflow.Unbounded).GraphAt(bounds.Start, bounds, func(object.Range) []byte { return []byte(code) })
	tree := profile.NewTree("")
	function := tree.Child(tree.Root, graph.Root)
	outer := graph.Root.Children[0]

	p := &program{
		detector: probe.New(nil),
		outer:    tree.Descend(function, outer),
		left:     tree.Descend(function, outer.Children[0]),
		right:    tree.Descend(function, outer.Children[1]),
	}
	p.space = p.detector.NewSpace(0)
	p.space.Layout = &layout.Layout{}
	p.Thread = p.space.NewThread()
	return p
}

// repeat runs a loop, from its header.
func (p *program) repeat(loop *profile.Node, count int, body func(i int)) {
	for i := range count {
		p.node = loop
		p.Step(loop, 0, 0, true)
		body(i)
	}
	p.node = p.outer
	p.work(0)
}

// rounds runs the outer loop. Each round ends in a system call, so that no gap is judged.
func (p *program) rounds(count int, body func(round int)) {
	p.repeat(p.outer, count, func(round int) {
		body(round)
		p.Syscall()
	})
}

func (p *program) work(instructions int) { p.Step(p.node, 0, instructions, false) }

func (p *program) timed(body func()) {
	p.work(0)
	p.ReadTimer(timer)
	body()
	p.work(0)
	p.ReadTimer(timer)
}

func (p *program) load(addrs ...uint64) {
	for _, addr := range addrs {
		p.Access(probe.Use{Addr: addr})
	}
}

func (p *program) store(addrs ...uint64) {
	for _, addr := range addrs {
		p.Access(probe.Use{Addr: addr, Writes: true})
	}
}

func (p *program) flush(addrs ...uint64) {
	for _, addr := range addrs {
		p.Flush(addr, profile.Place{})
	}
}

func (p *program) timedLoad(addrs ...uint64) { p.timed(func() { p.load(addrs...) }) }

// timedOneByOne times a load of each address, in a loop of its own.
func (p *program) timedOneByOne(addrs []uint64) {
	p.repeat(p.left, len(addrs), func(i int) { p.timedLoad(addrs[i]) })
}

func (p *program) shows(kind technique.Kind) bool {
	probes := p.detector.Conclude(func(layout.Spot) profile.Data { return profile.Data{} }).Probes
	return slices.ContainsFunc(probes, func(found profile.Probe) bool { return found.Technique == kind })
}

// spaced returns count addresses, stride bytes apart.
func spaced(first uint64, count, stride int) (addrs []uint64) {
	for i := range count {
		addrs = append(addrs, first+uint64(i*stride))
	}
	return addrs
}
