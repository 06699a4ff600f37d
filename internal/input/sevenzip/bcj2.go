package sevenzip

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
)

const (
	opCall, opJump = 0xe8, 0xe9

	// The range coder is that of LZMA.
	probabilityBits, adaptationBits, topRange, coderStartSize = 11, 5, 1 << 24, 5
)

// bcj2 is the filter that takes the targets of x86's branches out of the code, into streams of their own. After
// each opcode, a coded bit says whether it did.
type bcj2 struct {
	code, calls, jumps, choices *bufio.Reader

	position uint32
	previous byte
	opcode   byte    // the one whose bit is due, or 0
	odds     *uint16 // of that bit
	target   []byte  // what is left to return of one
	room     [4]byte

	// A call's bit is predicted by the byte before it.
	callOdds                  [256]uint16
	jumpOdds, conditionalOdds uint16
	width, value              uint32
	err                       error
}

func newBCJ2(code, calls, jumps, choices *bufio.Reader) *bcj2 {
	const even = 1 << probabilityBits / 2
	b := &bcj2{code: code, calls: calls, jumps: jumps, choices: choices, jumpOdds: even, conditionalOdds: even, width: math.MaxUint32}
	for i := range b.callOdds {
		b.callOdds[i] = even
	}
	for range coderStartSize {
		b.shift()
	}
	return b
}

func (b *bcj2) Read(p []byte) (n int, err error) {
	for n < len(p) && b.err == nil {
		switch {
		case len(b.target) > 0:
			copied := copy(p[n:], b.target)
			b.target = b.target[copied:]
			n += copied
		case b.opcode != 0:
			b.readTarget()
		default:
			p[n], b.err = b.code.ReadByte()
			if b.err == nil {
				b.note(p[n])
				n++
			}
		}
	}
	return n, b.err
}

func (b *bcj2) note(next byte) {
	switch {
	case next == opCall:
		b.opcode, b.odds = next, &b.callOdds[b.previous]
	case next == opJump:
		b.opcode, b.odds = next, &b.jumpOdds
	case b.previous == 0x0f && next&0xf0 == 0x80:
		b.opcode, b.odds = next, &b.conditionalOdds
	}
	b.previous = next
	b.position++
}

func (b *bcj2) readTarget() {
	targets := b.jumps
	if b.opcode == opCall {
		targets = b.calls
	}
	b.opcode = 0
	if !b.bit() || b.err != nil {
		return
	}
	b.target = b.room[:]
	_, b.err = io.ReadFull(targets, b.target)
	b.position += uint32(len(b.target))
	binary.LittleEndian.PutUint32(b.target, binary.BigEndian.Uint32(b.target)-b.position)
	b.previous = b.target[len(b.target)-1]
}

func (b *bcj2) bit() bool {
	if b.width < topRange {
		b.width <<= 8
		b.shift()
	}
	bound := b.width >> probabilityBits * uint32(*b.odds)
	if b.value < bound {
		b.width = bound
		*b.odds += (1<<probabilityBits - *b.odds) >> adaptationBits
		return false
	}
	b.width -= bound
	b.value -= bound
	*b.odds -= *b.odds >> adaptationBits
	return true
}

func (b *bcj2) shift() {
	var next byte
	next, b.err = b.choices.ReadByte()
	b.value = b.value<<8 | uint32(next)
}
