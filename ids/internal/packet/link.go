package packet

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// Each step of decoding returns false if its header is malformed. What is well formed but not IP yields
// no packet, and is counted unless it is known to be of no interest.

// EtherTypes.
const (
	etherIPv4           = 0x0800
	etherIPv6           = 0x86dd
	etherVLAN           = 0x8100
	etherQinQ           = 0x88a8
	etherQinQLegacy     = 0x9100
	etherMPLS           = 0x8847
	etherMPLSMulti      = 0x8848
	etherPPPoE          = 0x8864
	etherPPP            = 0x880b
	etherBridged        = 0x6558
	etherERSPAN         = 0x88be
	etherERSPAN3        = 0x22eb
	etherBackbone       = 0x88e7
	etherVNTag          = 0x8926
	etherETag           = 0x893f
	etherNSH            = 0x894f
	etherFabricPath     = 0x8903
	etherARP            = 0x0806
	etherPPPoEDiscovery = 0x8863

	ethernetHeaderSize = 14
	longestFrame       = 1500 // up to here, the field is the length of a frame with an LLC header
)

// controlTypes are those of protocols that keep a link going, and carry nothing that a rule could be for: reverse
// ARP, wake-on-LAN, CDP, flow control, LACP, EAPOL, LLDP, PTP, CFM and loop tests.
var controlTypes = []uint16{0x8035, 0x0842, 0x2000, 0x8808, 0x8809, 0x888e, 0x88cc, 0x88f7, 0x8902, 0x9000}

func (d *Decoder) link(kind capture.LinkType, data []byte) bool {
	switch kind {
	case capture.LinkEthernet:
		return d.ethernet(data)
	case capture.LinkNull, capture.LinkLoop:
		return d.loopback(data)
	case capture.LinkRaw, capture.LinkRawBSD, capture.LinkRawOpen, capture.LinkIPv4, capture.LinkIPv6:
		return d.raw(data)
	case capture.LinkSLL:
		return d.framed(data, 14, 16, anomaly.SLLTooSmall)
	case capture.LinkSLL2:
		return d.framed(data, 0, 20, anomaly.SLL2TooSmall)
	case capture.LinkCiscoHDLC:
		return d.framed(data, 2, 4, anomaly.HDLCTooSmall)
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

func (d *Decoder) ethernet(data []byte) bool {
	if len(data) < ethernetHeaderSize {
		return d.refuse(anomaly.EthernetTooSmall)
	}
	return d.byEtherType(be.Uint16(data[12:]), data[ethernetHeaderSize:])
}

// loopback goes by the packet's own version, since each system has its numbers for address families.
func (d *Decoder) loopback(data []byte) bool {
	const familySize = 4
	switch {
	case len(data) < familySize:
		return d.refuse(anomaly.LoopbackTooSmall)
	case hasOtherVersion(data[familySize:]):
		return d.refuse(anomaly.LoopbackUnsupportedType)
	}
	return d.ip(data[familySize:])
}

func (d *Decoder) raw(data []byte) bool {
	if len(data) >= ipv4HeaderSize && hasOtherVersion(data) {
		return d.refuse(anomaly.RawInvalidIPVersion)
	}
	return d.ip(data)
}

func hasOtherVersion(packet []byte) bool {
	return len(packet) > 0 && packet[0]>>4 != 4 && packet[0]>>4 != 6
}

// framed is typed for a header that has an event for being cut short.
func (d *Decoder) framed(data []byte, typeAt, size int, tooSmall anomaly.Event) bool {
	if len(data) < size {
		return d.refuse(tooSmall)
	}
	return d.byEtherType(be.Uint16(data[typeAt:]), data[size:])
}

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
		return d.pppoeSession(data)
	case etherPPP:
		return len(data) == 0 || d.ppp(data)
	case etherBridged:
		return d.ethernet(data)
	case etherBackbone:
		return d.framed(data, 16, 18, anomaly.BackboneHeaderTooSmall)
	case etherVNTag:
		const tagSize = 6
		if len(data) < tagSize {
			return d.refuse(anomaly.VNTagHeaderTooSmall)
		}
		return d.afterTag(data, tagSize, anomaly.VNTagUnknownType)
	case etherFabricPath:
		return d.framed(data, ethernetHeaderSize, 2+ethernetHeaderSize, anomaly.DCETooSmall)
	case etherETag:
		return d.typed(data, 6, 8)
	case etherNSH:
		return d.serviceHeader(data)
	}
	return d.otherEtherType(etherType, data)
}

func (d *Decoder) otherEtherType(etherType uint16, data []byte) bool {
	switch {
	case etherType == etherARP:
		d.checkARP(data)
	case etherType == etherPPPoEDiscovery:
		d.checkPPPoEDiscovery(data)
	case etherType <= longestFrame:
		return d.logicalLink(data)
	default:
		d.raise(anomaly.EthernetUnknownEtherType)
		if !slices.Contains(controlTypes, etherType) {
			d.Counts.Tally.Note(tally.EtherType, fmt.Sprintf("0x%04x", etherType))
		}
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
	if !isSNAP(data) {
		d.raise(anomaly.EthernetUnknownEtherType)
		return true
	}
	return d.typed(data, snapSize-2, snapSize)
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

// checkARP raises the events of all but a request or a reply for IPv4 on Ethernet.
func (d *Decoder) checkARP(data []byte) {
	const headerSize, usualSize, ethernet, macSize, addressSize, lastOperation = 8, 28, 1, 6, 4, 4
	switch {
	case len(data) < headerSize:
		d.raise(anomaly.ARPTooSmall)
	case be.Uint16(data) != ethernet:
		d.raise(anomaly.ARPUnsupportedHardware)
	case be.Uint16(data[2:]) != etherIPv4:
		d.raise(anomaly.ARPUnsupportedProtocol)
	case len(data) < usualSize:
		d.raise(anomaly.ARPInvalid)
	case data[4] != macSize:
		d.raise(anomaly.ARPInvalidHardwareSize)
	case data[5] != addressSize:
		d.raise(anomaly.ARPInvalidProtocolSize)
	case be.Uint16(data[6:]) == 0 || be.Uint16(data[6:]) > lastOperation:
		d.raise(anomaly.ARPUnsupportedOpcode)
	}
}
