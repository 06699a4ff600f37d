package packet

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// The UDP ports of tunnels.
const (
	teredoPort     = 3544
	vxlanPort      = 4789
	linuxVXLANPort = 8472 // what a device gets unless it is told otherwise
	vxlanGPEPort   = 4790
	genevePort     = 6081
)

// enter starts on the load of the packet in hand, which has VLANs and a size of its own.
func (d *Decoder) enter(tunnel Carrier, etherType uint16, load []byte) bool {
	return d.enterVLAN(tunnel, 0, etherType, load)
}

// enterVLAN is enter for a tunnel that says which VLAN its load came from, or 0.
func (d *Decoder) enterVLAN(tunnel Carrier, vlan, etherType uint16, load []byte) bool {
	// Suricata counts the link, this tunnel, those around it and its load as layers too. It stops there, and this goes on.
	if 1+d.layers+int(d.depth)+2 >= limit.MaxLayers {
		d.raiseLast(anomaly.TooManyLayers)
	}
	outer := d.level
	d.nest(tunnel)
	d.depth++
	d.vlan, d.tags, d.size = [MaxVLANs]uint16{vlan}, uint8(min(vlan, 1)), len(load)
	isSound := d.byEtherType(etherType, load)

	// What does not decode may be other traffic on a tunnel's port, so only whole frames are accused.
	isUnknown := d.loose.Has(anomaly.EthernetUnknownEtherType)
	if tunnel != InVXLAN && (etherType == etherBridged || etherType == etherPPP || etherType == etherVLAN) {
		d.addHeadless()
	}
	d.loose, d.level = anomaly.Set{}, outer
	d.raiseIf(isUnknown && tunnel == InVXLAN, anomaly.VXLANUnknownPayloadType)
	d.raiseIf(isUnknown && tunnel == InGeneve && etherType != etherBridged, anomaly.GeneveUnknownPayloadType)
	return isSound
}

func (d *Decoder) ipTunnel(p *Packet, data []byte) bool {
	switch {
	case p.Protocol == GRE:
		return d.gre(data)
	case p.Protocol == IPv4 && p.IsIPv6():
		d.checkInnerIP(data, 4, ipv4HeaderSize, anomaly.IPv4InIPv6TooSmall, anomaly.IPv4InIPv6WrongVersion)
		return d.enter(InIPv6, etherIPv4, data)
	case p.Protocol == IPv6 && p.IsIPv6():
		d.checkInnerIP(data, 6, ipv6HeaderSize, anomaly.IPv6InIPv6TooSmall, anomaly.IPv6InIPv6WrongVersion)
		return d.enter(InIPv6, etherIPv6, data)
	case p.Protocol == IPv4:
		return d.enter(InIPv4, etherIPv4, data)
	case p.Protocol == IPv6:
		return d.enter(InIPv4, etherIPv6, data)
	}
	return true
}

func (d *Decoder) checkInnerIP(data []byte, version byte, headerSize int, tooSmall, wrongVersion anomaly.Event) {
	if len(data) < headerSize {
		d.raise(tooSmall)
	} else if data[0]>>4 != version {
		d.raise(wrongVersion)
	}
}

// udpTunnel tries the load of a packet on a tunnel's port. Other traffic may use that port too,
// so a load that does not decode is no fault.
func (d *Decoder) udpTunnel(p *Packet) {
	const headerSize, vxlanHasID = 8, 0x08
	data := p.Payload
	switch {
	case len(data) < headerSize:
	case (p.DstPort == vxlanPort || p.DstPort == linuxVXLANPort) && data[0]&vxlanHasID != 0:
		d.enter(InVXLAN, etherBridged, data[headerSize:])
	case p.DstPort == vxlanGPEPort && nextInChain[data[3]] != 0:
		d.enter(InVXLAN, nextInChain[data[3]], data[headerSize:])
	case p.DstPort == genevePort && data[0]>>6 == 0:
		if size := headerSize + int(data[0])*4; size <= len(data) {
			d.enter(InGeneve, be.Uint16(data[2:]), data[size:])
		}
	case p.DstPort == teredoPort || p.SrcPort == teredoPort:
		if be.Uint16(data) == 0 { // an origin indication
			data = data[headerSize:]
		}
		d.enter(InTeredo, etherIPv6, data)
	}
}
