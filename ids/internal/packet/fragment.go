package packet

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
)

// fragmentFaults are the events of one version of IP.
type fragmentFaults struct{ tooLarge, overlap, ignored anomaly.Event }

func fragmentFaultsOf(p *Packet) fragmentFaults {
	if p.IsIPv6() {
		return fragmentFaults{anomaly.IPv6FragmentTooLarge, anomaly.IPv6FragmentOverlap, anomaly.IPv6FragmentIgnored}
	}
	return fragmentFaults{anomaly.IPv4FragmentTooLarge, anomaly.IPv4FragmentOverlap, anomaly.IPv4FragmentIgnored}
}

// fragment keeps a piece of a datagram. The piece that completes it adds a packet for the whole.
func (d *Decoder) fragment(p *Packet, id uint32, piece fragment, more bool) bool {
	if d.missing > 0 && piece.offset == 0 {
		return d.cutDatagram(p, piece.data)
	}
	p.Fragment, p.FragmentOffset = true, uint16(piece.offset)
	faults, carried, room := fragmentFaultsOf(p), p.Protocol, maxDatagram-ipv4HeaderSize
	if p.IsIPv6() {
		p.Protocol, room = fragmentHeader, maxDatagram
		d.raiseIf(more && len(piece.data)%8 != 0, anomaly.IPv6FragmentInvalidLength)
	}
	switch {
	case piece.end() > room:
		return d.refuse(faults.tooLarge)
	case d.missing > 0:
		return true
	}
	fragments := d.Fragments()
	g := fragments.find(p, id, &d.Counts.Hits)
	d.raiseIf(d.checks && g.overlaps(piece), faults.overlap)
	if !fragments.add(g, piece, more, &d.Counts.Hits) {
		d.raise(faults.ignored)
		return true
	}
	if piece.offset == 0 && g.header == nil {
		g.header = wholeHeader(p, carried)
	}
	if !g.isComplete() {
		return true
	}
	fragments.remove(g)
	return !d.descend() || d.reassembled(p, g, len(piece.data))
}

// cutDatagram takes a first fragment that the snap length has cut for its datagram, which will never be whole.
func (d *Decoder) cutDatagram(p *Packet, start []byte) bool {
	p.Reassembled = true
	if p.Protocol == UDP && len(start) >= udpHeaderSize {
		d.missing = max(int(be.Uint16(start[4:]))-len(start), 0)
	}
	switch {
	case !d.descend():
		return true
	case p.IsIPv6():
		p.Network = p.Network[:len(p.Network)+fragmentHeaderSize]
		return d.extensions(p, start)
	}
	return d.transport(p, start)
}

// wholeHeader returns the header that a first fragment's datagram had before it was cut, but for its length.
func wholeHeader(p *Packet, carried Protocol) []byte {
	const nextHeaderOffset = 6
	header := bytes.Clone(p.Network)
	if !p.IsIPv6() {
		amend(header, 6, 0)
		return header
	}
	next := nextHeaderOffset
	for at := ipv6HeaderSize; at < len(header); {
		size, _ := extensionSize(Protocol(header[next]), header[at:])
		next, at = at, at+size
	}
	header[next] = byte(carried)
	return header
}

// reassembled decodes a datagram that the packet in hand has completed with so many bytes.
func (d *Decoder) reassembled(last *Packet, g *datagram, brought int) bool {
	whole := g.assemble()
	length := len(whole)
	if last.IsIPv6() {
		length -= ipv6HeaderSize
	}
	if length > maxDatagram {
		return d.refuse(fragmentFaultsOf(last).tooLarge)
	}
	if last.IsIPv6() {
		be.PutUint16(whole[4:], uint16(length))
	} else {
		amend(whole, 2, uint16(length))
	}
	d.size += g.size - brought
	d.nest(Defragmented)
	return d.ip(whole)
}
