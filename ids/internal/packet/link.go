package packet

import "github.com/pinspot/pinspot/ids/internal/capture"

// Each step of decoding returns false if its header is malformed. What is well formed but not IP,
// such as ARP, yields no packet and no complaint.

// EtherTypes.
const (
	etherIPv4       = 0x0800
	etherIPv6       = 0x86dd
	etherVLAN       = 0x8100
	etherQinQ       = 0x88a8
	etherQinQLegacy = 0x9100
	etherMPLS       = 0x8847
	etherMPLSMulti  = 0x8848
	etherPPPoE      = 0x8864
	etherPPP        = 0x880b
	etherBridged    = 0x6558
	etherERSPAN     = 0x88be
	etherERSPAN3    = 0x22eb
	etherBackbone   = 0x88e7
	etherVNTag      = 0x8926
	etherETag       = 0x893f
)

func (d *Decoder) link(kind capture.LinkType, data []byte) bool {
	switch kind {
	case capture.LinkEthernet:
		return d.ethernet(data)
	case capture.LinkNull, capture.LinkLoop: // the address family is in the writer's byte order
		return len(data) >= 4 && d.ip(data[4:])
	case capture.LinkRaw, capture.LinkRawBSD, capture.LinkRawOpen, capture.LinkIPv4, capture.LinkIPv6:
		return d.ip(data)
	case capture.LinkSLL:
		return d.typed(data, 14, 16)
	case capture.LinkSLL2:
		return d.typed(data, 0, 20)
	case capture.LinkCiscoHDLC:
		return d.typed(data, 2, 4)
	case capture.LinkPPP, capture.LinkPPPHDLC:
		return d.ppp(data)
	}
	d.Counts.UnknownLink++
	return true
}

func (d *Decoder) ethernet(data []byte) bool { return d.typed(data, 12, 14) }

// typed decodes what follows a header of the given size, which has an EtherType at typeAt.
func (d *Decoder) typed(data []byte, typeAt, size int) bool {
	return len(data) >= size && d.byEtherType(be.Uint16(data[typeAt:]), data[size:])
}

func (d *Decoder) byEtherType(etherType uint16, data []byte) bool {
	if !d.descend() {
		return true
	}
	switch etherType {
	case etherIPv4:
		return d.ipv4(data)
	case etherIPv6:
		return d.ipv6(data)
	case etherVLAN, etherQinQ, etherQinQLegacy:
		return d.vlanTag(data)
	case etherMPLS, etherMPLSMulti:
		return d.mpls(data)
	case etherPPPoE:
		return len(data) >= 6 && d.ppp(data[6:])
	case etherPPP:
		return len(data) == 0 || d.ppp(data)
	case etherBridged:
		return d.ethernet(data)
	case etherBackbone:
		return d.typed(data, 16, 18)
	case etherVNTag:
		return d.typed(data, 4, 6)
	case etherETag:
		return d.typed(data, 6, 8)
	}
	return true
}

func (d *Decoder) vlanTag(data []byte) bool {
	if len(data) < 4 {
		return false
	}
	if id := be.Uint16(data) & 0xfff; d.vlan[0] == 0 {
		d.vlan[0] = id
	} else if d.vlan[1] == 0 {
		d.vlan[1] = id
	}
	return d.typed(data, 2, 4)
}

func (d *Decoder) mpls(data []byte) bool {
	for bottom := false; !bottom; data = data[4:] {
		if len(data) <= 4 {
			return false
		}
		bottom = data[2]&1 != 0
	}
	// Nothing names the load: a first nibble of 0 is the control word of an Ethernet pseudowire.
	if data[0]>>4 == 0 {
		return len(data) >= 4 && d.ethernet(data[4:])
	}
	return d.ip(data)
}

func (d *Decoder) ppp(data []byte) bool {
	const pppIPv4, pppIPv6 = 0x21, 0x57
	if len(data) >= 2 && data[0] == 0xff && data[1] == 0x03 {
		data = data[2:]
	}
	if len(data) > 0 && data[0] == 0 { // the protocol's high byte, which may be left out
		data = data[1:]
	}
	if len(data) == 0 {
		return false
	}
	return data[0] != pppIPv4 && data[0] != pppIPv6 || d.ip(data[1:])
}
