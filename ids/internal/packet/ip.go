package packet

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/span"
)

const (
	ipv4HeaderSize     = 20
	ipv6HeaderSize     = 40
	fragmentHeaderSize = 8
	maxDatagram        = 65535

	// The bits of the IPv4 field that places a fragment.
	moreFragments  = 0x2000
	fragmentOffset = 0x1fff
)

// IPv6 extension headers.
const (
	hopByHop       Protocol = 0
	routing        Protocol = 43
	fragmentHeader Protocol = 44
	authentication Protocol = 51
	noNextHeader   Protocol = 59
	destination    Protocol = 60
	mobility       Protocol = 135
	hostIdentity   Protocol = 139
	shim6          Protocol = 140
)

func (p Protocol) isExtension() bool {
	switch p {
	case hopByHop, routing, fragmentHeader, authentication, destination, mobility, hostIdentity, shim6:
		return true
	}
	return false
}

func (d *Decoder) ip(data []byte) bool {
	if len(data) > 0 && data[0]>>4 == 6 {
		return d.ipv6(data)
	}
	return d.ipv4(data)
}

func (d *Decoder) ipv4(data []byte) bool {
	switch {
	case len(data) < ipv4HeaderSize:
		return d.refuse(anomaly.IPv4TooSmall)
	case data[0]>>4 != 4:
		return d.refuse(anomaly.IPv4WrongVersion)
	}
	headerSize, total := int(data[0]&15)*4, int(be.Uint16(data[2:]))
	switch {
	case headerSize < ipv4HeaderSize:
		return d.refuse(anomaly.IPv4HeaderLengthTooSmall)
	case total == 0: // segmentation offload leaves the length to the card
		d.raise(anomaly.IPv4LengthTooSmall)
		total = len(data)
	case total < headerSize:
		return d.refuse(anomaly.IPv4LengthTooSmall)
	}
	d.missing = max(total-len(data), 0)
	if d.missing > 0 && !d.isCut(anomaly.IPv4Truncated) || len(data) < headerSize {
		return false
	}
	data = data[:total-d.missing]
	p := d.add(data[:headerSize])
	p.Src, p.Dst, p.Protocol = span.IPv4(data[12:]), span.IPv4(data[16:]), Protocol(data[9])
	p.Version = 4
	if d.checks && headerSize > ipv4HeaderSize {
		d.checkIPv4Options(data[ipv4HeaderSize:headerSize])
	}
	load := data[headerSize:]
	if field := be.Uint16(data[6:]); field&(moreFragments|fragmentOffset) != 0 {
		piece := fragment{offset: int(field&fragmentOffset) * 8, data: load}
		return d.fragment(p, uint32(be.Uint16(data[4:])), piece, field&moreFragments != 0)
	}
	return d.transport(p, load)
}

func (d *Decoder) ipv6(data []byte) bool {
	switch {
	case len(data) < ipv6HeaderSize:
		return d.refuse(anomaly.IPv6TooSmall)
	case data[0]>>4 != 6:
		return d.refuse(anomaly.IPv6WrongVersion)
	}
	total := ipv6HeaderSize + int(be.Uint16(data[4:]))
	if total == ipv6HeaderSize && Protocol(data[6]) == TCP { // segmentation offload
		total = len(data)
	}
	d.missing = max(total-len(data), 0)
	if d.missing > 0 && !d.isCut(anomaly.IPv6Truncated) {
		return false
	}
	data = data[:total-d.missing]
	p := d.add(data[:ipv6HeaderSize])
	p.Src, p.Dst, p.Protocol = span.IPv6(data[8:]), span.IPv6(data[24:]), Protocol(data[6])
	p.Version = 6
	return d.extensions(p, data[ipv6HeaderSize:])
}

// extensions passes over the IPv6 extension headers that data starts with.
func (d *Decoder) extensions(p *Packet, data []byte) bool {
	const fragmentPlace, more = 0xfff8, 1
	var seen extensionCounts
	for p.Protocol.isExtension() {
		kind := p.Protocol
		size, ok := extensionSize(kind, data)
		if !ok {
			return d.refuse(anomaly.IPv6TruncatedExtension)
		}
		header, load := data[:size], data[size:]
		if d.checks {
			d.checkExtension(kind, header, &seen)
		}
		p.Protocol = Protocol(header[0])
		if kind == fragmentHeader {
			if field := be.Uint16(header[2:]); field&(fragmentPlace|more) != 0 {
				piece := fragment{offset: int(field & fragmentPlace), data: load}
				return d.fragment(p, be.Uint32(header[4:]), piece, field&more != 0)
			}
		}
		p.Network = p.Network[:len(p.Network)+size]
		data = load
	}
	if d.checks {
		d.checkUpperLayer(p.Protocol, data, len(p.Network) > ipv6HeaderSize)
	}
	return d.transport(p, data)
}

// extensionSize reports false if data does not hold all of the header.
func extensionSize(kind Protocol, data []byte) (size int, ok bool) {
	const unit = 8
	switch {
	case len(data) < unit:
		return 0, false
	case kind == fragmentHeader:
		size = fragmentHeaderSize
	case kind == authentication:
		size = (int(data[1]) + 2) * 4
	default:
		size = (int(data[1]) + 1) * unit
	}
	return size, size <= len(data)
}
