package capture

import (
	"errors"
	"fmt"
	"math/bits"
)

const sectionMagic = "\n\r\r\n"

// Block types.
const (
	interfaceBlock      = 1
	obsoletePacketBlock = 2
	simplePacketBlock   = 3
	packetBlock         = 6
)

// Options of an interface block.
const (
	optionResolution = 9
	optionTimeOffset = 14
)

const maxInterfaces = 1 << 16

var errShortBlock = errors.New("a block is too short for its type")

// pcapng is the block format. Each section has its own byte order and interfaces.
type pcapng struct {
	byteOrder
	interfaces []captureInterface
	lastTime   int64 // stands in for the stamp that a simple packet block lacks
}

type captureInterface struct {
	link           LinkType
	ticksPerSecond uint64
	offsetSeconds  int64
}

func (p *pcapng) next(data []byte, b *Batch) (int, error) {
	const framing = 12 // the type, and the length before and after the body
	if len(data) < framing {
		return framing, nil
	}
	if string(data[:4]) == sectionMagic {
		p.big, p.interfaces = data[8] == 0x1a, nil
		if p.uint32(data[8:]) != 0x1a2b3c4d {
			return 0, errors.New("a section has no byte-order mark")
		}
	}
	length := p.uint32(data[4:])
	if length < framing || length%4 != 0 || length > maxRecord {
		return 0, fmt.Errorf("a block of %d bytes", length)
	}
	size := int(length)
	if size > len(data) {
		return size, nil
	}
	if p.uint32(data[size-4:]) != length {
		return 0, errors.New("the two lengths of a block differ")
	}
	return size, p.block(p.uint32(data), data[8:size-4], b)
}

func (p *pcapng) block(kind uint32, body []byte, b *Batch) error {
	switch kind {
	case interfaceBlock:
		return p.addInterface(body)
	case simplePacketBlock:
		if len(body) < 4 {
			return errShortBlock
		}
		return p.addFrame(b, 0, nil, body[4:][:min(uint32(len(body)-4), p.uint32(body))], p.uint32(body))
	case packetBlock, obsoletePacketBlock:
		const headerSize = 20
		if len(body) < headerSize || p.uint32(body[12:]) > uint32(len(body)-headerSize) {
			return errShortBlock
		}
		id := p.uint32(body)
		if kind == obsoletePacketBlock {
			id = uint32(p.uint16(body))
		}
		return p.addFrame(b, id, body[4:12], body[headerSize:][:p.uint32(body[12:])], p.uint32(body[16:]))
	}
	return nil
}

func (p *pcapng) addFrame(b *Batch, id uint32, stamp, data []byte, wireSize uint32) error {
	if id >= uint32(len(p.interfaces)) {
		return fmt.Errorf("a packet of interface %d, which was not described", id)
	}
	from := &p.interfaces[id]
	if stamp != nil {
		ticks := uint64(p.uint32(stamp))<<32 | uint64(p.uint32(stamp[4:]))
		hi, lo := bits.Mul64(ticks%from.ticksPerSecond, 1e9)
		nanoseconds, _ := bits.Div64(hi, lo, from.ticksPerSecond)
		p.lastTime = (int64(ticks/from.ticksPerSecond)+from.offsetSeconds)*1e9 + int64(nanoseconds)
	}
	b.Frames = append(b.Frames, Frame{Data: data[:len(data):len(data)], Time: p.lastTime, Link: from.link, Cut: int(wireSize) > len(data)})
	return nil
}

func (p *pcapng) addInterface(body []byte) (err error) {
	if len(body) < 8 {
		return errShortBlock
	}
	if len(p.interfaces) == maxInterfaces {
		return fmt.Errorf("more than %d interfaces", maxInterfaces)
	}
	added := captureInterface{link: LinkType(p.uint16(body)), ticksPerSecond: 1e6}
	for options := body[8:]; len(options) >= 4 && err == nil; {
		code, size := p.uint16(options), int(p.uint16(options[2:]))
		switch value := options[4:]; {
		case size > len(value):
			return errShortBlock
		case code == optionResolution && size == 1:
			added.ticksPerSecond, err = ticksPerSecond(value[0])
		case code == optionTimeOffset && size == 8:
			added.offsetSeconds = int64(p.uint64(value))
		}
		options = options[4+(size+3)&^3:]
	}
	p.interfaces = append(p.interfaces, added)
	return err
}

// ticksPerSecond decodes a resolution: a power of ten or, with the top bit set, of two.
func ticksPerSecond(resolution byte) (uint64, error) {
	base, ticks := uint64(10), uint64(1)
	if resolution&0x80 != 0 {
		base = 2
	}
	for range resolution & 0x7f {
		var overflow uint64
		overflow, ticks = bits.Mul64(ticks, base)
		if overflow != 0 {
			return 0, fmt.Errorf("a time resolution of %#x", resolution)
		}
	}
	return ticks, nil
}
