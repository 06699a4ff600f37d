package sevenzip

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A parser reads the fields of a list. It keeps its first error, after which all fields are zero.
type parser struct {
	data   []byte
	err    error
	source *source
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err, p.data = err, nil
	}
}

func (p *parser) require(isSound bool) {
	if !isSound {
		p.fail(errDamaged)
	}
}

func (p *parser) bytes(size int64) []byte {
	p.require(size <= int64(len(p.data)))
	if p.err != nil {
		return nil
	}
	field := p.data[:size]
	p.data = p.data[size:]
	return field
}

// fixed reads a number of up to 8 bytes.
func (p *parser) fixed(size int) uint64 {
	var room [8]byte
	copy(room[:], p.bytes(int64(size)))
	return binary.LittleEndian.Uint64(room[:])
}

// accept takes an id if it is the next.
func (p *parser) accept(id byte) bool {
	isNext := len(p.data) > 0 && p.data[0] == id
	if isNext {
		p.data = p.data[1:]
	}
	return isNext
}

func (p *parser) expect(id byte) { p.require(p.accept(id)) }

// number has as many further bytes as its first has leading ones. The other bits of that are its highest.
func (p *parser) number() int64 {
	const maxNumber = math.MaxInt64 / 4 // so that sums do not overflow
	first := uint8(p.fixed(1))
	size := bits.LeadingZeros8(^first)
	value := p.fixed(size) | uint64(first&(0x7f>>size))<<(8*size)
	p.require(value <= maxNumber)
	if p.err != nil {
		return 0
	}
	return int64(value)
}

// index reads a number below limit.
func (p *parser) index(limit int) int {
	value := p.number()
	p.require(value < int64(limit))
	if p.err != nil {
		return 0
	}
	return int(value)
}

func (p *parser) count() int {
	value := p.number()
	if value > maxMembers {
		p.fail(errTooMany)
		return 0
	}
	return int(value)
}

// A bitmap is clear beyond its end.
type bitmap []byte

func (b bitmap) has(i int) bool { return i/8 < len(b) && b[i/8]&(0x80>>(i%8)) != 0 }

func (p *parser) checksums(count int) []Checksum {
	var isKnown bitmap
	areAllKnown := p.fixed(1) != 0
	if !areAllKnown {
		isKnown = p.bytes(int64(count+7) / 8)
	}
	var sums []Checksum
	for i := 0; i < count && p.err == nil; i++ {
		var sum Checksum
		if areAllKnown || isKnown.has(i) {
			sum = Checksum{uint32(p.fixed(4)), true}
		}
		sums = append(sums, sum)
	}
	return sums
}
