// Package deflate64 reads the variant of deflate in which Windows zips large files. It differs from RFC 1951
// in a window of 64 KiB, two more codes of distance, and 16 extra bits for the last code of length.
package deflate64

import (
	"cmp"
	"errors"
	"io"
	"slices"
)

const (
	windowSize = 64 << 10
	// batchSize is how much is decoded between two moves of the window.
	batchSize = 4 * windowSize

	endOfBlock, firstLength, lastLength = 256, 257, 285
	literalCodes, distanceCodes         = 288, 32
	minLength                           = 3
)

// The kinds of block.
const stored, fixed, dynamic = 0, 1, 2

var errCorrupt = errors.New("the Deflate64 data is corrupt")

// NewReader returns the content of source. It may read a few bytes beyond the end of the stream.
func NewReader(source io.ByteReader) io.Reader { return &reader{bits: bitReader{source: source}} }

type reader struct {
	bits               bitReader
	literals, distance code
	isInBlock, isLast  bool

	history []byte // the window, and then what has not been returned
	unread  int
	err     error
}

func (r *reader) Read(p []byte) (int, error) {
	for r.unread == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.history = slices.Delete(r.history, 0, max(0, len(r.history)-windowSize))
		kept := len(r.history)
		for r.err == nil && len(r.history) < batchSize {
			r.err = r.step()
		}
		r.unread = len(r.history) - kept
	}
	n := copy(p, r.history[len(r.history)-r.unread:])
	r.unread -= n
	return n, nil
}

// step decodes one symbol, or the start of a block.
func (r *reader) step() error {
	if !r.isInBlock {
		return r.startBlock()
	}
	symbol := r.literals.next(&r.bits)
	switch {
	case r.bits.err != nil:
		return r.bits.err
	case symbol < endOfBlock:
		r.history = append(r.history, byte(symbol))
	case symbol == endOfBlock:
		r.isInBlock = false
	case symbol <= lastLength:
		return r.repeat(r.length(symbol))
	default:
		return errCorrupt
	}
	return nil
}

func (r *reader) length(symbol int) int {
	if symbol == lastLength {
		return minLength + r.bits.take(16)
	}
	return minLength + r.spread(symbol-firstLength, 4)
}

// spread returns the value of a code among codes whose extra bits grow by one with each group.
func (r *reader) spread(code, group int) int {
	if code < group {
		return code
	}
	extra := code/group - 1
	return (group+code%group)<<extra + r.bits.take(extra)
}

func (r *reader) repeat(length int) error {
	start := len(r.history) - 1 - r.spread(r.distance.next(&r.bits), 2)
	if r.bits.err != nil || start < 0 {
		return cmp.Or(r.bits.err, errCorrupt)
	}
	for length > 0 {
		n := min(length, len(r.history)-start)
		r.history = append(r.history, r.history[start:start+n]...)
		length -= n
	}
	return nil
}

func (r *reader) startBlock() error {
	if r.isLast {
		return io.EOF
	}
	r.isLast = r.bits.take(1) == 1
	switch r.bits.take(2) {
	case stored:
		r.copyStored()
	case fixed:
		r.setCodes(fixedLengths, literalCodes)
	case dynamic:
		r.setCodes(r.readLengths())
	default:
		r.bits.fail(errCorrupt)
	}
	return r.bits.err
}

func (r *reader) copyStored() {
	r.bits.take(r.bits.count % 8)
	size := r.bits.take(16)
	if size^r.bits.take(16) != 0xffff {
		r.bits.fail(errCorrupt)
	}
	for range size {
		b := r.bits.take(8)
		if r.bits.err != nil {
			return
		}
		r.history = append(r.history, byte(b))
	}
}

var fixedLengths = slices.Concat(
	slices.Repeat([]uint8{8}, 144), slices.Repeat([]uint8{9}, 112), slices.Repeat([]uint8{7}, 24), slices.Repeat([]uint8{8}, 8),
	slices.Repeat([]uint8{5}, distanceCodes))

func (r *reader) setCodes(lengths []uint8, literals int) {
	r.isInBlock = r.bits.err == nil && r.literals.build(lengths[:literals]) && r.distance.build(lengths[literals:])
	if !r.isInBlock {
		r.bits.fail(errCorrupt)
	}
}

// readLengths returns the lengths of a block's two codes, and how many belong to the first.
func (r *reader) readLengths() (lengths []uint8, literals int) {
	const repeatLast, fewZeros, manyZeros = 16, 17, 18
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	literals = firstLength + r.bits.take(5)
	total := literals + 1 + r.bits.take(5)
	var ofLengths [len(order)]uint8
	for _, symbol := range order[:4+r.bits.take(4)] {
		ofLengths[symbol] = uint8(r.bits.take(3))
	}
	if !r.literals.build(ofLengths[:]) {
		r.bits.fail(errCorrupt)
	}
	for len(lengths) < total && r.bits.err == nil {
		switch symbol := r.literals.next(&r.bits); {
		case symbol < repeatLast:
			lengths = append(lengths, uint8(symbol))
		case symbol == fewZeros:
			lengths = append(lengths, make([]uint8, 3+r.bits.take(3))...)
		case symbol == manyZeros:
			lengths = append(lengths, make([]uint8, 11+r.bits.take(7))...)
		case len(lengths) > 0:
			lengths = append(lengths, slices.Repeat(lengths[len(lengths)-1:], 3+r.bits.take(2))...)
		default:
			r.bits.fail(errCorrupt)
		}
	}
	if len(lengths) != total {
		r.bits.fail(errCorrupt)
	}
	return lengths, literals
}
