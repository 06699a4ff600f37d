package hotloop

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// sampleCounts say where the samples fell.
type sampleCounts struct {
	total  uint64
	loops  map[*controlflow.Scope]*loop
	order  []*loop                // as first seen
	blocks map[blockInLoop]uint64 // the samples in each, or in a timer or flush that it calls

	helpers        map[*controlflow.Graph]uint64 // the samples of functions whose callers are in doubt
	helperBinaries []*space.Binary               // that hold them
}

// A loop is what the samples say about one, over all its contexts and processes.
type loop struct {
	scope      *controlflow.Scope
	binary     *space.Binary        // nil for generated code
	path       []*controlflow.Scope // of one context, outermost first
	samples    uint64               // in it, or in anything that it calls
	nearTimer  uint64               // of the samples
	lastSample uint64
}

// A blockInLoop is a block, and the innermost loop around it in its own function or a caller.
type blockInLoop struct {
	block *controlflow.Block
	loop  *controlflow.Scope
}

func blockOf(site shape.Site) blockInLoop {
	return blockInLoop{site.Graph.BlockAt(site.Inst.Addr), site.Loop}
}

func newSampleCounts() *sampleCounts {
	return &sampleCounts{
		loops:   map[*controlflow.Scope]*loop{},
		blocks:  map[blockInLoop]uint64{},
		helpers: map[*controlflow.Graph]uint64{},
	}
}

// add counts a sample, and returns its innermost loop or nil.
func (c *sampleCounts) add(stack *space.Stack, near probeParts) (innermost *controlflow.Scope) {
	c.total++
	for i, frame := range slices.Backward(stack.Frames) {
		if frame.IsRuntime || frame.Block == nil {
			continue
		}
		for scope := frame.Scope; scope.IsLoop(); scope = scope.Parent {
			c.addToLoop(scope, frame.Binary, stack.Frames)
		}
		if frame.Scope.IsLoop() {
			innermost = frame.Scope
		}
		if i == 0 || near.any() {
			c.blocks[blockInLoop{frame.Block, innermost}]++
		}
	}
	if !canReplay(stack) && isInHelperOfUnknownCaller(stack.Frames) {
		c.addToHelper(stack.Frames[0])
	}
	if innermost != nil && near.readsTimer {
		c.loops[innermost].nearTimer++
	}
	return innermost
}

func (c *sampleCounts) addToLoop(scope *controlflow.Scope, binary *space.Binary, frames []space.Frame) {
	hot := c.loops[scope]
	if hot == nil {
		hot = c.newLoop(scope, binary, pathOf(frames, scope))
	}
	if hot.lastSample != c.total { // recursion puts a loop on the stack more than once
		hot.samples++
		hot.lastSample = c.total
	}
}

func (c *sampleCounts) newLoop(scope *controlflow.Scope, binary *space.Binary, path []*controlflow.Scope) *loop {
	hot := &loop{scope: scope, binary: binary, path: path}
	c.loops[scope] = hot
	c.order = append(c.order, hot)
	return hot
}

// pathOf returns the functions and loops that lead to a loop, and then the loop.
func pathOf(frames []space.Frame, loop *controlflow.Scope) (path []*controlflow.Scope) {
	for _, frame := range frames {
		for scope := frame.Scope; scope != nil; scope = scope.Parent {
			if scope == loop || len(path) > 0 {
				path = append(path, scope)
			}
		}
	}
	slices.Reverse(path)
	return path
}

// wasSampled reports whether the probing itself ran, and not only a test that could lead to it.
func (c *sampleCounts) wasSampled(blocks map[blockInLoop]bool) bool {
	var samples uint64
	for at := range blocks {
		samples += c.blocks[at]
	}
	return samples >= technique.MinSamples
}

// isInHelperOfUnknownCaller recognises a sample whose callers are in doubt: frame pointers skip the
// caller of a small helper, and optimised code has none.
func isInHelperOfUnknownCaller(frames []space.Frame) bool {
	if len(frames) == 0 {
		return false
	}
	frame := frames[0]
	if frame.Binary == nil || frame.IsRuntime || frame.Scope == nil || frame.Scope.IsLoop() {
		return false
	}
	hasCaller := len(frames) > 1 && frames[1].Call() != nil && frames[1].Call().Target == frame.Scope.Header
	return !hasCaller
}

func (c *sampleCounts) addToHelper(frame space.Frame) {
	c.helpers[frame.Scope.Graph]++
	if !slices.Contains(c.helperBinaries, frame.Binary) {
		c.helperBinaries = append(c.helperBinaries, frame.Binary)
	}
}

// attributeHelpers gives a loop the samples of its helpers, if one that flushes or reloads has some.
// A timer's helper alone may as well serve other callers.
func (c *sampleCounts) attributeHelpers() {
	for _, binary := range c.helperBinaries {
		for _, s := range binary.Judge.Flushing() {
			hasSamples := func(site shape.Site) bool { return c.helperSamples(s, site) > 0 }
			if slices.ContainsFunc(s.Flushes, hasSamples) || slices.ContainsFunc(s.Accesses, hasSamples) {
				c.attributeTo(s, binary)
			}
		}
	}
}

func (c *sampleCounts) helperSamples(s *shape.Shape, site shape.Site) uint64 {
	if site.Graph == s.Loop.Graph {
		return 0
	}
	return c.helpers[site.Graph]
}

func (c *sampleCounts) attributeTo(s *shape.Shape, binary *space.Binary) {
	hot := c.loops[s.Loop]
	if hot == nil {
		hot = c.newLoop(s.Loop, binary, s.Path)
	}
	attributed := map[*controlflow.Graph]bool{}
	for _, site := range slices.Concat(s.Flushes, s.Timers, s.Accesses) {
		if attributed[site.Graph] {
			continue
		}
		attributed[site.Graph] = true
		samples := c.helperSamples(s, site)
		c.blocks[blockOf(site)] += samples
		hot.samples = min(c.total, hot.samples+samples)
	}
}
