package ssh

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/app"
)

type side struct {
	scanned int   // how far the end of a line has been sought
	skip    int64 // the rest of a packet

	greeted, inBanner, hasOffered, hasKeys bool
}

// A parser reads one connection.
type parser struct {
	tx    *app.Transaction
	sides [2]side
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	if p.tx == nil {
		p.tx = s.Begin()
	}
	side := &p.sides[dir]
	for used < len(data) {
		rest := data[used:]
		var size int
		switch {
		case side.hasKeys:
			return len(data)
		case !side.greeted || side.inBanner:
			size = p.readLine(s, dir, rest)
		case side.skip > 0:
			size = int(min(side.skip, int64(len(rest))))
			side.skip -= int64(size)
		default:
			size = p.readPacket(s, dir, rest, used)
		}
		if size == 0 {
			break
		}
		used += size
	}
	return used
}

// The messages that matter.
const (
	offerMessage = 20 // KEXINIT
	newKeys      = 21
)

const (
	lengthSize       = 4
	packetHeaderSize = lengthSize + 2 // with the size of the padding, and the type
	longestOffer     = 64<<10 - 2
)

// readPacket reads the header of the packet at an offset in this call's data, and leaves the rest to be skipped.
// It returns 0 if it cannot do so yet.
func (p *parser) readPacket(s *app.Session, dir app.Direction, data []byte, at int) int {
	if len(data) < packetHeaderSize {
		return 0
	}
	side := &p.sides[dir]
	size := lengthSize + int64(binary.BigEndian.Uint32(data))
	bodySize := size - packetHeaderSize
	kind := data[packetHeaderSize-1]
	isOffer := kind == offerMessage && !side.hasOffered
	isNeededWhole := bodySize <= longestOffer && (kind == newKeys || isOffer && wantsOffers(s))
	switch {
	case bodySize < 0:
		p.raise(dir, invalidRecord)
		s.Stopped = true
		return 0
	case isNeededWhole && int64(len(data)) < size:
		return 0
	case kind == newKeys:
		p.takeKeys(s, dir)
	case isOffer && bodySize > longestOffer:
		p.raise(dir, longOffer)
	case isNeededWhole:
		side.hasOffered = true
		addOffer(p.tx, dir, data[packetHeaderSize:size])
	}
	s.AddFrame(headerFrame, dir, data[:packetHeaderSize])
	s.OpenFrame(packetFrame, dir, at, int(size))
	s.OpenFrame(dataFrame, dir, at+packetHeaderSize, int(bodySize))
	side.skip = bodySize
	return packetHeaderSize
}

func (p *parser) takeKeys(s *app.Session, dir app.Direction) {
	p.sides[dir].hasKeys = true
	if p.sides[dir.Other()].hasKeys {
		s.Encrypted = true
		s.Stopped = true
	}
}

// raise notes an event, which rules then see in both directions.
func (p *parser) raise(dir app.Direction, event *app.Event) {
	p.tx.Raise(event, dir)
	p.tx.EchoEvents(dir)
}

// Gap implements app.Parser. Packets can be found again only if it lies within one.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64, _ []byte) {
	side := &p.sides[dir]
	switch {
	case side.hasKeys:
	case size <= side.skip:
		side.skip -= size
	default:
		s.Stopped = true
		if p.tx != nil {
			p.tx.LoseRest(dir)
		}
	}
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, rest []byte) {
	if !p.sides[dir].greeted && len(rest) >= longBannerSize {
		p.readBanner(s, dir, rest)
	}
}
