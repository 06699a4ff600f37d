package packet

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
)

// The protocols of PPP that are decoded. The second is IPv4 with TCP, on a link that compresses such headers.
const (
	pppIPv4        = 0x21
	pppVanJacobson = 0x2f
	pppIPv6        = 0x57
)

var (
	// pppControl are the protocols that set a link up, and its compressed data.
	pppControl = []uint16{0x00fd, 0x8021, 0x8057, 0x80fd, 0x8207, 0xc021, 0xc023, 0xc025, 0xc029, 0xc223}

	// pppForeign are those of other networks than IP, such as IPX and AppleTalk.
	pppForeign = []uint16{
		0x0023, 0x0025, 0x0027, 0x0029, 0x002b, 0x002d, 0x0031, 0x0033, 0x0035, 0x0201, 0x0231, 0x0233, 0x0281, 0x0283,
		0x8023, 0x8025, 0x8027, 0x8029, 0x802b, 0x8033, 0x8035, 0x8281,
	}
)

const pppoeHeaderSize = 6

func (d *Decoder) ppp(data []byte) bool {
	const allStations = 0xff
	if len(data) > 0 && data[0] == allStations { // a control byte follows the address
		data = data[min(2, len(data)):]
	}
	protocol, load, ok := cutPPPProtocol(data)
	isShortForm := len(load) == len(data)-1
	switch {
	case !ok:
		return d.refuse(anomaly.PPPTooSmall)
	case isShortForm && protocol != pppIPv4 && protocol != pppIPv6 && protocol != pppVanJacobson:
		d.raise(anomaly.PPPUnsupportedProtocol)
		return true
	}
	return d.pppLoad(protocol, load)
}

// cutPPPProtocol reads a number whose last byte is odd, so that a first byte of 0 can be left out.
func cutPPPProtocol(data []byte) (protocol uint16, load []byte, ok bool) {
	switch {
	case len(data) >= 1 && data[0]&1 != 0:
		return uint16(data[0]), data[1:], true
	case len(data) >= 2:
		return be.Uint16(data), data[2:], true
	}
	return 0, nil, false
}

func (d *Decoder) pppLoad(protocol uint16, load []byte) bool {
	switch {
	case protocol == pppIPv4 && len(load) < ipv4HeaderSize:
		return d.refuse(anomaly.PPPIPv4TooSmall)
	case protocol == pppVanJacobson && len(load) < ipv4HeaderSize:
		return d.refuse(anomaly.PPPVJTooSmall)
	case protocol == pppIPv6 && len(load) < ipv6HeaderSize:
		return d.refuse(anomaly.PPPIPv6TooSmall)
	case protocol == pppIPv4 || protocol == pppIPv6:
		return d.ip(load)
	case protocol == pppVanJacobson: // the number of a connection stands where that of TCP was
		load = slices.Clone(load)
		load[9] = byte(TCP)
		return d.ipv4(load)
	case slices.Contains(pppForeign, protocol):
		d.raise(anomaly.PPPUnsupportedProtocol)
	case !slices.Contains(pppControl, protocol):
		d.raise(anomaly.PPPWrongType)
	}
	return true
}

func (d *Decoder) pppoeSession(data []byte) bool {
	if len(data) <= pppoeHeaderSize {
		return d.refuse(anomaly.PPPoETooSmall)
	}
	isEmpty := be.Uint16(data[4:]) == 0 && !slices.ContainsFunc(data[pppoeHeaderSize:], func(b byte) bool { return b != 0 })
	return isEmpty || d.ppp(data[pppoeHeaderSize:])
}

// checkPPPoEDiscovery raises the events of the messages that open and end a session.
func (d *Decoder) checkPPPoEDiscovery(data []byte) {
	const initiation, offer, request, confirmation, termination = 0x09, 0x07, 0x19, 0x65, 0xa7
	switch {
	case len(data) < pppoeHeaderSize:
		d.raise(anomaly.PPPoETooSmall)
	case !slices.Contains([]byte{initiation, offer, request, confirmation, termination}, data[1]):
		d.raise(anomaly.PPPoEWrongCode)
	case pppoeHeaderSize+int(be.Uint16(data[4:])) > len(data):
		d.raise(anomaly.PPPoEMalformedTags)
	}
}
