package packet

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

var le = binary.LittleEndian

// radiotap passes over what the radio says of a frame.
func (d *Decoder) radiotap(data []byte) bool {
	const leastSize = 8
	if len(data) < leastSize {
		return false
	}
	size := int(le.Uint16(data[2:]))
	return size >= leastSize && size <= len(data) && d.wireless(data[size:])
}

// perPacketInformation reads a PPI header, which names the link type that follows it.
func (d *Decoder) perPacketInformation(data []byte) bool {
	const leastSize = 8
	if len(data) < leastSize {
		return false
	}
	size := int(le.Uint16(data[2:]))
	if size < leastSize || size > len(data) {
		return false
	}
	return !d.descend() || d.link(capture.LinkType(le.Uint32(data[4:])), data[size:])
}

// The bits of an 802.11 frame's first two bytes.
const (
	wirelessKind      = 0x000f // its version and its type
	wirelessData      = 0x0008
	wirelessNoData    = 0x0040
	wirelessQoS       = 0x0080
	wirelessBridged   = 0x0300 // it has a fourth address
	wirelessFragment  = 0x0400
	wirelessEncrypted = 0x4000
	wirelessControl   = 0x8000 // with QoS, it has a field for high throughput
)

// wireless decodes an 802.11 frame.
func (d *Decoder) wireless(data []byte) bool {
	if len(data) < 2 {
		return false
	}
	control := le.Uint16(data)
	if control&(wirelessKind|wirelessNoData) != wirelessData {
		return true
	}
	size, isAggregate := wirelessHeader(control, data)
	if size > len(data) {
		return false
	}
	const sequenceOffset, fragmentNumber = 22, 0x0f
	padded := data[min(aligned(size), len(data)):] // some cards pad the header
	switch {
	case control&wirelessFragment != 0 || data[sequenceOffset]&fragmentNumber != 0:
		d.Counts.Tally.Note(tally.EtherType, "fragmented 802.11")
	case isSNAP(data[size:]):
		return d.logicalLink(data[size:])
	case isSNAP(padded):
		return d.logicalLink(padded)
	case control&wirelessEncrypted != 0:
		d.Counts.Tally.Note(tally.EtherType, "encrypted 802.11")
	case isAggregate && isSNAP(padded[min(subframeHeaderSize, len(padded)):]):
		return d.subframes(padded)
	case isAggregate:
		return d.subframes(data[size:])
	default:
		d.Counts.Tally.Note(tally.EtherType, "802.11 without SNAP")
	}
	return true
}

func wirelessHeader(control uint16, data []byte) (size int, isAggregate bool) {
	const plainSize, addressSize, qosSize, controlSize, aggregateBit = 24, 6, 2, 4, 0x80
	size = plainSize
	if control&wirelessBridged == wirelessBridged {
		size += addressSize
	}
	if control&wirelessQoS == 0 {
		return size, false
	}
	isAggregate = size < len(data) && data[size]&aggregateBit != 0
	if control&wirelessControl != 0 {
		size += controlSize
	}
	return size + qosSize, isAggregate
}

const subframeHeaderSize = 14

// subframes decodes each packet of an A-MSDU.
func (d *Decoder) subframes(data []byte) bool {
	outer, layers := d.level, d.layers
	for len(data) > subframeHeaderSize {
		size := min(subframeHeaderSize+int(be.Uint16(data[subframeHeaderSize-2:])), len(data))
		d.level, d.layers = outer, layers
		d.size = size
		if !d.logicalLink(data[subframeHeaderSize:size]) {
			return false
		}
		data = data[min(aligned(size), len(data)):]
	}
	return true
}

func aligned(size int) int { return (size + 3) &^ 3 }
