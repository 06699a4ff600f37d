package capture

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// byteOrder reads either order without the indirect calls of binary.ByteOrder.
type byteOrder struct{ big bool }

func (o byteOrder) uint16(b []byte) uint16 {
	if o.big {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

func (o byteOrder) uint32(b []byte) uint32 {
	v := binary.LittleEndian.Uint32(b)
	if o.big {
		return bits.ReverseBytes32(v)
	}
	return v
}

func (o byteOrder) uint64(b []byte) uint64 {
	if o.big {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}

// pcap is the classic format.
type pcap struct {
	byteOrder
	tick       int64 // nanoseconds in one unit of a stamp's fraction
	headerSize int   // of a record
	link       LinkType
	started    bool
}

func newPcap(magic []byte) format {
	for _, order := range []byteOrder{{big: false}, {big: true}} {
		switch order.uint32(magic) {
		case 0xa1b2c3d4:
			return &pcap{byteOrder: order, tick: 1000, headerSize: 16}
		case 0xa1b23c4d:
			return &pcap{byteOrder: order, tick: 1, headerSize: 16}
		case 0xa1b2cd34: // the "modified" format that some routers write
			return &pcap{byteOrder: order, tick: 1000, headerSize: 24}
		}
	}
	return nil
}

func (p *pcap) next(data []byte, b *Batch) (int, error) {
	const fileHeaderSize = 24
	if !p.started {
		if len(data) >= fileHeaderSize {
			p.link = LinkType(p.uint32(data[20:]))
			p.started = true
		}
		return fileHeaderSize, nil
	}
	if len(data) < p.headerSize {
		return p.headerSize, nil
	}
	captured := p.uint32(data[8:])
	if captured > maxRecord {
		return 0, fmt.Errorf("a packet of %d bytes", captured)
	}
	size := p.headerSize + int(captured)
	if size <= len(data) {
		time := int64(p.uint32(data))*1e9 + int64(p.uint32(data[4:]))*p.tick
		isCut := p.uint32(data[12:]) > captured
		b.Frames = append(b.Frames, Frame{Data: data[p.headerSize:size:size], Time: time, Link: p.link, Cut: isCut})
	}
	return size, nil
}
