package filter

import "golang.org/x/net/bpf"

// A condition is one of the four types below.
type condition interface {
	// branch ends by going to one of two labels.
	branch(c *compiler, ifTrue, ifFalse label)
}

type (
	allOf      []condition
	anyOf      []condition
	negation   struct{ condition }
	comparison struct {
		left  number
		test  bpf.JumpTest
		right number
	}
)

// A number is one of the four types below.
type number interface {
	// load leaves it in the accumulator. It may use the scratch cells from a number on.
	load(c *compiler, firstFree int)
}

type (
	constant uint32

	// A fact is a cell that the prologue fills, or the length.
	fact int

	// A field is some bytes of the frame.
	field struct {
		layer  layer
		offset number
		size   int
	}

	operation struct {
		left  number
		op    bpf.ALUOp
		right number
	}
)

// The facts.
const (
	etherType fact = iota
	networkStart
	vlanID         // of the outer tag, or noVLAN
	ipProtocol     // or noProtocol
	transportStart // or 0 in a fragment that has no such header
	numCells
	length
)

const noVLAN, noProtocol = 1 << 12, 1 << 8

// A layer is where the offset of a field counts from.
type layer uint8

const (
	inFrame    layer = iota
	inEthernet       // the same, where the link must have its addresses
	inNetwork
	inTransport
)

func at(l layer, offset uint32, size int) field { return field{l, constant(offset), size} }

func is(n number, value uint32) condition { return comparison{n, bpf.JumpEqual, constant(value)} }

func masked(n number, mask uint32) number { return operation{n, bpf.ALUOpAnd, constant(mask)} }

func between(n number, low, high uint32) condition {
	if low == high {
		return is(n, low)
	}
	return allOf{comparison{n, bpf.JumpGreaterOrEqual, constant(low)}, comparison{n, bpf.JumpLessOrEqual, constant(high)}}
}
