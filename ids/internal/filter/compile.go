package filter

import (
	"errors"
	"fmt"
	"math"

	"golang.org/x/net/bpf"

	"github.com/pinspot/pinspot/ids/internal/capture"
)

// What the kernel allows.
const (
	mostInstructions = 4096
	scratchCells     = 16
)

// A label is a place in the program, which may be yet to come.
type label int

type compiler struct {
	program []bpf.Instruction
	places  []int         // of the labels
	jumps   map[int]label // by their places
	link    capture.LinkType
	err     error
}

func compile(filter condition, link capture.LinkType, inKernel bool) ([]bpf.Instruction, error) {
	layout, isKnown := links[link]
	if !isKnown {
		return nil, errors.New("it knows Ethernet, Linux cooked, loopback and raw IP")
	}
	c := &compiler{jumps: map[int]label{}, link: link}
	c.findNetwork(layout, inKernel)
	c.findTransport()
	keep, drop := c.newLabel(), c.newLabel()
	filter.branch(c, keep, drop)
	c.place(keep)
	c.emit(bpf.RetConstant{Val: math.MaxInt32})
	c.place(drop)
	c.emit(bpf.RetConstant{})
	if len(c.program) > mostInstructions {
		return nil, fmt.Errorf("the filter needs %d instructions, and the kernel takes %d", len(c.program), mostInstructions)
	}
	for from, to := range c.jumps {
		c.program[from] = bpf.Jump{Skip: uint32(c.places[to] - from - 1)}
	}
	return c.program, c.err
}

func (c *compiler) emit(instructions ...bpf.Instruction) {
	c.program = append(c.program, instructions...)
}

func (c *compiler) newLabel() label {
	c.places = append(c.places, 0)
	return label(len(c.places) - 1)
}

func (c *compiler) place(l label) { c.places[l] = len(c.program) }

// jump reaches any distance, which a conditional one does not.
func (c *compiler) jump(to label) {
	c.jumps[len(c.program)] = to
	c.emit(bpf.Jump{})
}

func (c *compiler) store(f fact, n number) {
	n.load(c, int(numCells))
	c.emit(bpf.StoreScratch{Src: bpf.RegA, N: int(f)})
}

// when emits what is done only if a condition holds.
func (c *compiler) when(holds condition, emit func()) {
	then, after := c.newLabel(), c.newLabel()
	holds.branch(c, then, after)
	c.place(then)
	emit()
	c.place(after)
}

func (all allOf) branch(c *compiler, ifTrue, ifFalse label) {
	for _, part := range all {
		next := c.newLabel()
		part.branch(c, next, ifFalse)
		c.place(next)
	}
	c.jump(ifTrue)
}

func (some anyOf) branch(c *compiler, ifTrue, ifFalse label) {
	for _, part := range some {
		next := c.newLabel()
		part.branch(c, ifTrue, next)
		c.place(next)
	}
	c.jump(ifFalse)
}

func (n negation) branch(c *compiler, ifTrue, ifFalse label) { n.condition.branch(c, ifFalse, ifTrue) }

func (t comparison) branch(c *compiler, ifTrue, ifFalse label) {
	if value, isConstant := t.right.(constant); isConstant {
		t.left.load(c, int(numCells))
		c.emit(bpf.JumpIf{Cond: t.test, Val: uint32(value), SkipFalse: 1})
	} else {
		c.loadBoth(t.left, t.right, int(numCells))
		c.emit(bpf.JumpIfX{Cond: t.test, SkipFalse: 1})
	}
	c.jump(ifTrue)
	c.jump(ifFalse)
}

// loadBoth leaves the left in the accumulator, and the right in the index register.
func (c *compiler) loadBoth(left, right number, firstFree int) {
	if firstFree == scratchCells {
		c.err = errors.New("the arithmetic of the filter nests too deep")
		return
	}
	right.load(c, firstFree)
	c.emit(bpf.StoreScratch{Src: bpf.RegA, N: firstFree})
	left.load(c, firstFree+1)
	c.emit(bpf.LoadScratch{Dst: bpf.RegX, N: firstFree})
}

func (n constant) load(c *compiler, _ int) { c.emit(bpf.LoadConstant{Dst: bpf.RegA, Val: uint32(n)}) }

func (f fact) load(c *compiler, _ int) {
	if f == length {
		c.emit(bpf.LoadExtension{Num: bpf.ExtLen})
	} else {
		c.emit(bpf.LoadScratch{Dst: bpf.RegA, N: int(f)})
	}
}

func (o operation) load(c *compiler, firstFree int) {
	if value, isConstant := o.right.(constant); isConstant {
		o.left.load(c, firstFree)
		c.emit(bpf.ALUOpConstant{Op: o.op, Val: uint32(value)})
	} else {
		c.loadBoth(o.left, o.right, firstFree)
		c.emit(bpf.ALUOpX{Op: o.op})
	}
}

var layerStarts = [...]number{inFrame: constant(0), inEthernet: constant(0), inNetwork: networkStart, inTransport: transportStart}

func (f field) load(c *compiler, firstFree int) {
	if f.layer == inEthernet && c.link != capture.LinkEthernet {
		c.err = errors.New("it has no header of Ethernet")
	}
	start := layerStarts[f.layer]
	offset, isConstant := f.offset.(constant)
	if !isConstant {
		start = operation{f.offset, bpf.ALUOpAdd, start}
	}
	start.load(c, firstFree)
	c.emit(bpf.TAX{}, bpf.LoadIndirect{Off: uint32(offset), Size: f.size})
}
