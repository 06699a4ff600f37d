package packet

import "github.com/pinspot/pinspot/ids/internal/span"

// IPv6 extension headers.
const (
	hopByHop       Protocol = 0
	routing        Protocol = 43
	fragmentHeader Protocol = 44
	authentication Protocol = 51
	destination    Protocol = 60
)

func (d *Decoder) ip(data []byte) bool {
	if len(data) > 0 && data[0]>>4 == 6 {
		return d.ipv6(data)
	}
	return d.ipv4(data)
}

func (d *Decoder) ipv4(data []byte) bool {
	if len(data) < 20 || data[0]>>4 != 4 {
		return false
	}
	headerSize, total := int(data[0]&15)*4, int(be.Uint16(data[2:]))
	if total == 0 { // segmentation offload leaves the length to the card
		total = len(data)
	}
	data, ok := d.within(data, total)
	if !ok || headerSize < 20 || len(data) < headerSize {
		return false
	}
	p := d.add(data[:headerSize])
	p.Src, p.Dst, p.Protocol = span.IPv4(data[12:]), span.IPv4(data[16:]), Protocol(data[9])
	load := data[headerSize:]
	if field := be.Uint16(data[6:]); field&0x3fff != 0 {
		piece := fragment{offset: int(field&0x1fff) * 8, data: load}
		return d.fragment(p, uint32(be.Uint16(data[4:])), piece, field&0x2000 != 0)
	}
	return d.transport(p, load)
}

func (d *Decoder) ipv6(data []byte) bool {
	const headerSize = 40
	if len(data) < headerSize || data[0]>>4 != 6 {
		return false
	}
	total := headerSize + int(be.Uint16(data[4:]))
	if total == headerSize && Protocol(data[6]) == TCP { // segmentation offload
		total = len(data)
	}
	data, ok := d.within(data, total)
	if !ok {
		return false
	}
	p := d.add(data[:headerSize])
	p.Src, p.Dst, p.Protocol = span.IPv6(data[8:]), span.IPv6(data[24:]), Protocol(data[6])
	return d.extensions(p, data[headerSize:])
}

// extensions passes over the IPv6 extension headers that data starts with.
func (d *Decoder) extensions(p *Packet, data []byte) bool {
	for {
		kind := p.Protocol
		if kind != hopByHop && kind != routing && kind != destination && kind != authentication && kind != fragmentHeader {
			return d.transport(p, data)
		}
		if len(data) < 8 {
			return false
		}
		p.Protocol = Protocol(data[0])
		size := (int(data[1]) + 1) * 8
		switch kind {
		case authentication:
			size = (int(data[1]) + 2) * 4
		case fragmentHeader:
			size = 8
			if field := be.Uint16(data[2:]); field&0xfff9 != 0 {
				return d.fragment(p, be.Uint32(data[4:]), fragment{offset: int(field &^ 7), data: data[8:]}, field&1 != 0)
			}
		}
		if size > len(data) {
			return false
		}
		if !p.Reassembled {
			p.Network = p.Network[:len(p.Network)+size]
		}
		data = data[size:]
	}
}

// fragment keeps a piece of a datagram. The piece that completes it adds a packet for the whole.
func (d *Decoder) fragment(p *Packet, id uint32, piece fragment, more bool) bool {
	const maxDatagram = 65535
	if piece.end() > maxDatagram {
		return false
	}
	if d.missing > 0 && piece.offset == 0 { // the datagram will never be whole, so this is all there is of it
		p.Reassembled = true
		d.missing = cutDatagramSize(p.Protocol, piece.data, d.missing) - len(piece.data)
		return !d.descend() || d.load(p, piece.data)
	}
	p.Fragment, p.FragmentOffset = true, uint16(piece.offset)
	if d.missing > 0 {
		return true
	}
	whole := d.Fragments().add(p, id, piece, more, &d.Counts.Hits)
	if p.IsIPv6() {
		p.Protocol = fragmentHeader
	}
	if whole == nil || !d.descend() {
		return true
	}
	tuple, data := p.Tuple, whole.assemble()
	d.size += len(data) - len(piece.data)
	p = d.add(whole.header)
	p.Tuple, p.Protocol, p.Reassembled = tuple, whole.protocol, true
	if !p.IsIPv6() {
		be.PutUint16(p.Network[2:], uint16(len(p.Network)+len(data)))
		be.PutUint16(p.Network[6:], 0)
	}
	return d.load(p, data)
}

// cutDatagramSize returns the size of a datagram of which there is only the start, as far as that tells it.
func cutDatagramSize(protocol Protocol, start []byte, missing int) int {
	if protocol == UDP && len(start) >= 8 {
		return max(int(be.Uint16(start[4:])), len(start))
	}
	return len(start) + missing
}

// load decodes what a datagram's fragments carry.
func (d *Decoder) load(p *Packet, data []byte) bool {
	if p.IsIPv6() {
		return d.extensions(p, data)
	}
	return d.transport(p, data)
}

// transport leaves a packet whose header is malformed to the rules for IP.
func (d *Decoder) transport(p *Packet, data []byte) bool {
	var size int
	end := len(data) + d.missing
	switch p.Protocol {
	case TCP:
		if len(data) < 20 || data[12]>>4 < 5 {
			return false
		}
		size = int(data[12]>>4) * 4
	case UDP:
		if len(data) < 8 {
			return false
		}
		size, end = 8, int(be.Uint16(data[4:]))
	case ICMP, ICMPv6:
		size = 8
	case SCTP:
		size = 12
	default:
		return d.ipTunnel(p.Protocol, data)
	}
	lacksOnlyOptions := p.Protocol == TCP
	if size > end || end > len(data)+d.missing || size > len(data) && !lacksOnlyOptions {
		return false
	}
	p.Transport = data[:min(size, len(data))]
	p.Payload = data[len(p.Transport):min(end, len(data))]
	p.Missing = int32(end - size - len(p.Payload))
	if p.Protocol.HasPorts() {
		p.SrcPort, p.DstPort = be.Uint16(data), be.Uint16(data[2:])
	}
	if p.Protocol == UDP {
		d.udpTunnel(p)
	}
	return true
}
