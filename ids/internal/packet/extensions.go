package packet

import "github.com/pinspot/pinspot/ids/internal/anomaly"

// extensionCounts says how many headers of each kind an IPv6 packet has had so far.
type extensionCounts struct{ hopByHop, routing, fragment, authentication, destination int }

// checkExtension raises the events of one extension header.
func (d *Decoder) checkExtension(kind Protocol, header []byte, seen *extensionCounts) {
	isAllowed := func(count *int, most int, duplicate anomaly.Event) bool {
		*count++
		d.raiseIf(*count > most, duplicate)
		return *count <= most
	}
	switch kind {
	case hopByHop:
		if isAllowed(&seen.hopByHop, 1, anomaly.IPv6DuplicateHopByHop) {
			d.checkIPv6Options(header[2:], anomaly.IPv6HopByHopUnknownOption, anomaly.IPv6HopByHopOnlyPadding)
		}
	case destination: // there may be one before a routing header, and one after
		if isAllowed(&seen.destination, 2, anomaly.IPv6DuplicateDestination) {
			d.checkIPv6Options(header[2:], anomaly.IPv6DestinationUnknownOption, anomaly.IPv6DestinationOnlyPadding)
		}
	case routing:
		if isAllowed(&seen.routing, 1, anomaly.IPv6DuplicateRouting) {
			d.raiseIf(header[2] == 0, anomaly.IPv6RoutingType0)
		}
	case fragmentHeader:
		const placeAndMore = 0xfff9
		d.raiseIf(header[1] != 0, anomaly.IPv6FragmentReserved)
		if isAllowed(&seen.fragment, 1, anomaly.IPv6DuplicateFragmentHeader) {
			d.raiseIf(be.Uint16(header[2:])&placeAndMore == 0, anomaly.IPv6UselessFragmentHeader)
		}
	case authentication:
		d.raiseIf(be.Uint16(header[2:]) != 0, anomaly.IPv6AHReserved)
		isAllowed(&seen.authentication, 1, anomaly.IPv6DuplicateAH)
	}
}

// The kinds of IPv6 option.
const (
	pad1         = 0
	padN         = 1
	routerAlert6 = 5
	jumbogram    = 0xc2
	homeAddress  = 0xc9
)

var leastOptionValues = map[byte]int{padN: 0, routerAlert6: 2, jumbogram: 4, homeAddress: 16}

func (d *Decoder) checkIPv6Options(list []byte, unknown, onlyPadding anomaly.Event) {
	var hasPadding, hasMore bool
	for len(list) > 0 {
		kind := list[0]
		if kind == pad1 {
			hasPadding, list = true, list[1:]
			continue
		}
		least, isKnown := leastOptionValues[kind]
		if len(list) < 2 || int(list[1]) < least || 2+int(list[1]) > len(list) {
			d.raise(anomaly.IPv6OptionInvalidLength)
			break
		}
		d.raiseIf(!isKnown, unknown)
		d.raiseIf(kind == padN && list[1] == 0, anomaly.IPv6ZeroLengthPadN)
		hasPadding = hasPadding || kind == padN
		hasMore = hasMore || kind != padN
		list = list[2+int(list[1]):]
	}
	d.raiseIf(hasPadding && !hasMore, onlyPadding)
}

// checkUpperLayer raises the events of what follows the headers of IPv6.
func (d *Decoder) checkUpperLayer(protocol Protocol, data []byte, afterExtension bool) {
	if protocol == noNextHeader {
		d.raiseIf(len(data) > 0, anomaly.IPv6DataAfterNoneHeader)
		return
	}
	if afterExtension && len(data) < 2 { // too little for any header, so the chain has been cut
		d.raiseLast(anomaly.IPv6TruncatedExtension)
		return
	}
	switch protocol {
	case TCP, UDP, ICMPv6, SCTP, ESP, GRE, IPv4, IPv6:
	case ICMP:
		d.raise(anomaly.IPv6ICMPv4)
	default:
		d.raise(anomaly.IPv6UnknownNextHeader)
	}
}
