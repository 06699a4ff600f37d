package sevenzip

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// The most that 7-Zip makes is BCJ2 with three compressions and four encryptions.
	maxCoders, maxInputs = 8, 4

	copyID, bcj2ID = "\x00", "\x03\x03\x01\x1b"
)

// A Method unpacks source to size bytes. If the result is an io.Closer, it is closed with its block.
type Method func(source *bufio.Reader, properties []byte, size int64) (io.Reader, error)

type source struct {
	file    *io.SectionReader
	methods map[string]Method
}

// A Block is members that are packed as one.
type Block struct {
	source        *source
	coders, sizes []byte  // the list, from where it has these
	bounds        []int64 // of its packed streams
	size          int64
	checksum      Checksum
	partCount     int
}

// Extent returns where the block lies in the file.
func (b *Block) Extent() (start, end int64) { return b.bounds[0], b.bounds[len(b.bounds)-1] }

// IsStored reports whether its members lie there as they are.
func (b *Block) IsStored() bool {
	return !slices.ContainsFunc(b.graph().coders, func(c coder) bool { return c.id != copyID })
}

// A graph is how the coders of a block feed each other. Inputs are numbered through all coders.
type graph struct {
	coders []coder
	feeder map[int]int // the coder whose output an input takes
	packed []int       // the input that takes each packed stream
	last   int         // the coder whose output is the content
}

type coder struct {
	id                 string
	properties         []byte
	firstInput, inputs int
	size               int64
}

func (p *parser) graph() graph {
	const idSizeMask, hasCounts, hasProperties = 0x0f, 0x10, 0x20
	g := graph{coders: make([]coder, p.index(maxCoders+1)), feeder: map[int]int{}}
	inputs := 0
	for i := range g.coders {
		flags := p.fixed(1)
		c := coder{id: string(p.bytes(int64(flags & idSizeMask))), firstInput: inputs, inputs: 1}
		if flags&hasCounts != 0 {
			c.inputs = p.index(maxInputs + 1)
			outputs := p.number()
			p.require(c.inputs > 0 && outputs == 1)
		}
		if flags&hasProperties != 0 {
			c.properties = p.bytes(p.number())
		}
		g.coders[i] = c
		inputs += c.inputs
	}
	p.require(len(g.coders) > 0)
	if p.err == nil {
		p.connect(&g, inputs)
	}
	return g
}

// connect lets each output feed one input, so that no loop leads to the last coder.
func (p *parser) connect(g *graph, inputs int) {
	isTaken := make([]bool, len(g.coders))
	for range len(g.coders) - 1 {
		input, output := p.index(inputs), p.index(len(g.coders))
		_, isFed := g.feeder[input]
		p.require(!isFed && !isTaken[output])
		g.feeder[input], isTaken[output] = output, true
	}
	g.last = slices.Index(isTaken, false)
	for input := range inputs {
		if _, isFed := g.feeder[input]; !isFed {
			g.packed = append(g.packed, input)
		}
	}
	if len(g.packed) > 1 { // then their order is given
		for i := range g.packed {
			g.packed[i] = p.index(inputs)
		}
	}
}

// graph parses what has been found sound.
func (b *Block) graph() graph {
	g := (&parser{data: b.coders}).graph()
	sizes := parser{data: b.sizes}
	for i := range g.coders {
		g.coders[i].size = sizes.number()
	}
	return g
}

// Open returns the content of all its members.
func (b *Block) Open() (io.ReadCloser, error) {
	r := &blockReader{block: b, graph: b.graph()}
	var err error
	r.Reader, err = r.output(r.graph.last)
	return r, err
}

type blockReader struct {
	io.Reader
	block   *Block
	graph   graph
	closers []io.Closer
}

func (r *blockReader) Close() (err error) {
	for _, closer := range r.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

func (r *blockReader) output(index int) (io.Reader, error) {
	c := r.graph.coders[index]
	inputs := make([]*bufio.Reader, c.inputs)
	for i := range inputs {
		input, err := r.input(c.firstInput + i)
		if err != nil {
			return nil, err
		}
		inputs[i] = bufio.NewReader(input)
	}
	content, err := r.decode(c, inputs)
	if err != nil {
		return nil, err
	}
	if closer, isCloser := content.(io.Closer); isCloser {
		r.closers = append(r.closers, closer)
	}
	return io.LimitReader(content, c.size), nil
}

func (r *blockReader) decode(c coder, inputs []*bufio.Reader) (io.Reader, error) {
	method := r.block.source.methods[c.id]
	switch {
	case c.id == bcj2ID && len(inputs) == maxInputs:
		return newBCJ2(inputs[0], inputs[1], inputs[2], inputs[3]), nil
	case c.id == copyID:
		return inputs[0], nil
	case method == nil:
		return nil, fmt.Errorf("7z's method %x is not read", c.id)
	}
	return method(inputs[0], c.properties, c.size)
}

func (r *blockReader) input(index int) (io.Reader, error) {
	if feeder, isFed := r.graph.feeder[index]; isFed {
		return r.output(feeder)
	}
	stream := slices.Index(r.graph.packed, index)
	if stream < 0 {
		return nil, errDamaged
	}
	start, end := r.block.bounds[stream], r.block.bounds[stream+1]
	return io.NewSectionReader(r.block.source.file, start, end-start), nil
}
