package packet

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// MaxVLANs is how many of a packet's tags tell flows apart.
const MaxVLANs = 3

const vlanID = 0xfff

func (d *Decoder) vlanTag(data []byte) bool {
	const size = 4
	if len(data) < size {
		return d.refuse(anomaly.VLANHeaderTooSmall)
	}
	if d.tags < MaxVLANs {
		d.vlan[d.tags] = be.Uint16(data) & vlanID
		d.tags++
	} else {
		d.raise(anomaly.VLANTooManyLayers)
	}
	return d.afterTag(data, size, anomaly.VLANUnknownType)
}

// afterTag decodes what follows a tag that ends with an EtherType.
func (d *Decoder) afterTag(data []byte, size int, unknown anomaly.Event) bool {
	isSound := d.typed(data, size-2, size)
	d.raiseIf(d.loose.Has(anomaly.EthernetUnknownEtherType), unknown)
	return isSound
}

func (d *Decoder) mpls(data []byte) bool {
	const entrySize, labelShift = 4, 12
	var label uint32
	for bottom := false; !bottom; data = data[entrySize:] {
		if len(data) < entrySize {
			return d.refuse(anomaly.MPLSHeaderTooSmall)
		}
		label, bottom = be.Uint32(data)>>labelShift, data[2]&1 != 0
	}
	d.checkLastLabel(label)
	if len(data) < entrySize {
		return d.refuse(anomaly.MPLSTooSmall)
	}
	// Nothing names the load: a first nibble of 0 is the control word of an Ethernet pseudowire.
	switch data[0] >> 4 {
	case 0:
		return d.ethernet(data[entrySize:])
	case 4, 6:
		return d.ip(data)
	}
	return d.refuse(anomaly.MPLSUnknownPayloadType)
}

// checkLastLabel raises the events of the labels that RFC 3032 keeps from the bottom of a stack.
func (d *Decoder) checkLastLabel(label uint32) {
	const alert, implicitNull, lastReserved = 1, 3, 14
	d.raiseIf(label == alert, anomaly.MPLSBadLabelRouterAlert)
	d.raiseIf(label == implicitNull, anomaly.MPLSBadLabelImplicitNull)
	d.raiseIf(label > implicitNull && label <= lastReserved, anomaly.MPLSBadLabelReserved)
}

// nextInChain has the EtherTypes for the numbers by which NSH and VXLAN-GPE name their load.
var nextInChain = map[byte]uint16{1: etherIPv4, 2: etherIPv6, 3: etherBridged, 4: etherNSH, 5: etherMPLS}

// serviceHeader decodes NSH (RFC 8300).
func (d *Decoder) serviceHeader(data []byte) bool {
	const leastSize, lengthBits = 8, 0x3f
	const fixedMetadata, fixedSize, variableMetadata, experiment = 1, 24, 2, 15
	if len(data) < leastSize {
		return d.refuse(anomaly.NSHHeaderTooSmall)
	}
	size, metadata := int(data[1]&lengthBits)*4, data[2]
	switch {
	case data[0]>>6 != 0:
		d.raise(anomaly.NSHUnsupportedVersion)
	case size < leastSize || size >= len(data) || metadata == fixedMetadata && size != fixedSize:
		d.raise(anomaly.NSHBadHeaderLength)
	case metadata == 0 || metadata == experiment:
		d.raise(anomaly.NSHReservedType)
	case metadata > variableMetadata:
		d.raise(anomaly.NSHUnsupportedType)
	}
	if size < leastSize || size > len(data) {
		return false
	}
	next, isKnown := nextInChain[data[3]]
	if !isKnown {
		d.Counts.Tally.Note(tally.EtherType, "NSH with another load")
		d.raise(anomaly.NSHUnknownPayload)
		return true
	}
	return d.byEtherType(next, data[size:])
}
