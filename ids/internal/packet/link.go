package packet

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// Each step of decoding returns false if its header is malformed. What is well formed but not IP yields
// no packet, and is counted unless it is known to be of no interest.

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
	etherNSH        = 0x894f

	longestFrame = 1500 // up to here, the field is the length of a frame with an LLC header
)

// controlTypes are those of protocols that keep a link going, and carry nothing that a rule could be for: ARP
// and its reverse, wake-on-LAN, CDP, flow control, LACP, PPPoE discovery, EAPOL, LLDP, PTP, CFM and loop tests.
var controlTypes = []uint16{0x0806, 0x8035, 0x0842, 0x2000, 0x8808, 0x8809, 0x8863, 0x888e, 0x88cc, 0x88f7, 0x8902, 0x9000}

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
	case capture.LinkWireless:
		return d.wireless(data)
	case capture.LinkRadiotap:
		return d.radiotap(data)
	case capture.LinkPPI:
		return d.perPacketInformation(data)
	case capture.LinkNFLOG:
		return d.netfilterLog(data)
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
	case etherNSH:
		return d.serviceHeader(data)
	}
	if etherType <= longestFrame {
		return d.logicalLink(data)
	}
	if !slices.Contains(controlTypes, etherType) {
		d.Counts.Tally.Note(tally.EtherType, fmt.Sprintf("0x%04x", etherType))
	}
	return true
}

const snapSize = 8

// isSNAP reports whether data starts with an LLC header that an EtherType follows, in either of its two forms.
func isSNAP(data []byte) bool {
	const header, bridgeTunnel = "\xaa\xaa\x03\x00\x00", 0xf8
	return len(data) >= snapSize && string(data[:len(header)]) == header && (data[5] == 0 || data[5] == bridgeTunnel)
}

// logicalLink passes over the other users of LLC, such as the spanning tree.
func (d *Decoder) logicalLink(data []byte) bool {
	const directIP = "\x06\x06\x03"
	if packet, isIP := bytes.CutPrefix(data, []byte(directIP)); isIP {
		return !d.descend() || d.ip(packet)
	}
	return !isSNAP(data) || d.typed(data, snapSize-2, snapSize)
}

// nextInChain has the EtherTypes for the numbers by which NSH and VXLAN-GPE name their load.
var nextInChain = map[byte]uint16{1: etherIPv4, 2: etherIPv6, 3: etherBridged, 4: etherNSH, 5: etherMPLS}

func (d *Decoder) serviceHeader(data []byte) bool {
	const leastSize, lengthBits = 8, 0x3f
	if len(data) < leastSize {
		return false
	}
	size := int(data[1]&lengthBits) * 4
	if size < leastSize || size > len(data) {
		return false
	}
	next, isKnown := nextInChain[data[3]]
	if !isKnown {
		d.Counts.Tally.Note(tally.EtherType, "NSH with another load")
		return true
	}
	return d.byEtherType(next, data[size:])
}

// netfilterLog finds the packet among the attributes of an NFLOG frame. They are in the writer's byte order,
// which their types show, since those are small.
func (d *Decoder) netfilterLog(data []byte) bool {
	const headerSize, payloadType, bridgeFamily, arpFamily = 4, 9, 7, 3
	if len(data) < headerSize {
		return false
	}
	family := data[0]
	for data = data[headerSize:]; len(data) >= headerSize; {
		size, kind := int(le.Uint16(data)), data[2]
		if kind == 0 {
			size, kind = int(be.Uint16(data)), data[3]
		}
		if size < headerSize {
			return false
		}
		if kind == payloadType {
			return family == arpFamily || d.ip(data[headerSize:]) || family == bridgeFamily
		}
		data = data[min(aligned(size), len(data)):]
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
