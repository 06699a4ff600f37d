package packet

// The UDP ports of tunnels.
const (
	teredoPort     = 3544
	vxlanPort      = 4789
	linuxVXLANPort = 8472 // what a device gets unless it is told otherwise
	vxlanGPEPort   = 4790
	genevePort     = 6081
)

// enter starts on the load of a tunnel, which has VLANs and a size of its own.
func (d *Decoder) enter(etherType uint16, load []byte) bool {
	d.vlan, d.size = [2]uint16{}, len(load)
	return d.byEtherType(etherType, load)
}

func (d *Decoder) ipTunnel(protocol Protocol, data []byte) bool {
	switch protocol {
	case IPv4:
		return d.enter(etherIPv4, data)
	case IPv6:
		return d.enter(etherIPv6, data)
	case GRE:
		return d.gre(data)
	}
	return true
}

func (d *Decoder) gre(data []byte) bool {
	const checksum, key, sequence, acknowledgment, version = 0x8000, 0x2000, 0x1000, 0x80, 7
	if len(data) < 4 {
		return false
	}
	flags, etherType, size := be.Uint16(data), be.Uint16(data[2:]), 4
	for _, field := range [...]uint16{checksum, key, sequence} {
		if flags&field != 0 {
			size += 4
		}
	}
	if flags&version == 1 && flags&acknowledgment != 0 {
		size += 4
	}
	switch etherType {
	case etherERSPAN:
		etherType = etherBridged
		if flags&sequence != 0 { // type I has no sequence number and no header
			size += 8
		}
	case etherERSPAN3:
		etherType = etherBridged
		size += 12
		if size <= len(data) && data[size-1]&1 != 0 {
			size += 8 // the platform's own header
		}
	}
	if size > len(data) {
		return false
	}
	if isArubaWireless(etherType) {
		return !d.descend() || d.wireless(data[size:])
	}
	return d.enter(etherType, data[size:])
}

// isArubaWireless reports whether a type in GRE is one of those in which access points send 802.11 frames.
func isArubaWireless(etherType uint16) bool {
	const first, last, step = 0x8200, 0x8370, 0x10
	return etherType >= first && etherType <= last && etherType%step == 0
}

// udpTunnel tries the load of a packet on a tunnel's port. Other traffic may use that port too,
// so a load that does not decode is no fault.
func (d *Decoder) udpTunnel(p *Packet) {
	const headerSize, vxlanHasID = 8, 0x08
	data := p.Payload
	switch {
	case len(data) < headerSize:
	case (p.DstPort == vxlanPort || p.DstPort == linuxVXLANPort) && data[0]&vxlanHasID != 0:
		d.enter(etherBridged, data[headerSize:])
	case p.DstPort == vxlanGPEPort && nextInChain[data[3]] != 0:
		d.enter(nextInChain[data[3]], data[headerSize:])
	case p.DstPort == genevePort && data[0]>>6 == 0:
		if size := headerSize + int(data[0])*4; size <= len(data) {
			d.enter(be.Uint16(data[2:]), data[size:])
		}
	case p.DstPort == teredoPort || p.SrcPort == teredoPort:
		if be.Uint16(data) == 0 { // an origin indication
			data = data[headerSize:]
		}
		d.enter(etherIPv6, data)
	}
}
