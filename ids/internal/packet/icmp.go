package packet

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// Types of ICMP.
const (
	unreachable    = 3
	routerAdvert   = 9
	timestamp      = 13
	timestampReply = 14
)

// Types of ICMPv6.
const (
	packetTooBig  = 2
	lastError     = 4
	listenerQuery = 130
	listenerDone  = 132
	renumbering   = 138
	lossyRouting  = 155
)

const anyCode = math.MaxUint8

// highestCodes has those of the types of ICMP that are known.
var highestCodes = map[uint8]uint8{
	0: 0, unreachable: 15, 4: 0, 5: 3, 8: 0, routerAdvert: anyCode, 11: 1, 12: 0, timestamp: 0, timestampReply: 0, 15: 0, 16: 0, 17: 0, 18: 0,
}

// highestCodes6 has those of the types of ICMPv6 that have more than code 0.
var highestCodes6 = map[uint8]uint8{
	1: 6, 3: 1, 4: 2, renumbering: 2, 139: 2, 140: 2, 150: anyCode, 151: anyCode, 152: anyCode, 153: anyCode, lossyRouting: 3,
}

func (d *Decoder) icmp(p *Packet, data []byte) bool {
	isInOwnVersion := p.IsIPv6() == (p.Protocol == ICMPv6)
	d.raiseIf(!isInOwnVersion && !p.IsIPv6(), anomaly.IPv4ICMPv6)
	switch {
	case !isInOwnVersion:
		return d.fixedHeader(p, data, icmpHeaderSize)
	case len(data) < icmpHeaderSize && p.IsIPv6():
		return d.refuse(anomaly.ICMPv6TooSmall)
	case len(data) < icmpHeaderSize:
		return d.refuse(anomaly.ICMPv4TooSmall)
	}
	size := icmpHeaderSize
	if !p.IsIPv6() {
		size += fieldsAfterHeader(data)
	}
	if size > len(data) {
		d.raise(anomaly.ICMPv4QuotedTruncated)
		size = icmpHeaderSize
	}
	p.divide(data, size, len(data)+d.missing)
	switch {
	case !d.checks:
	case p.IsIPv6():
		d.checkICMPv6(p)
	default:
		d.checkICMPv4(p)
	}
	return true
}

// fieldsAfterHeader returns the size of the times or the addresses that count as a part of a message's header.
func fieldsAfterHeader(message []byte) int {
	const threeTimes, wordSize = 12, 4
	switch message[0] {
	case timestamp, timestampReply:
		return threeTimes
	case routerAdvert:
		return int(message[4]) * int(message[5]) * wordSize
	}
	return 0
}

// IsICMPError reports whether the packet is an ICMP message, of version 4, about another packet.
func (p *Packet) IsICMPError() bool {
	const errorTypes = 1<<3 | 1<<4 | 1<<5 | 1<<11 | 1<<12
	return p.Protocol == ICMP && p.Transport != nil && uint64(1)<<p.Transport[0]&errorTypes != 0
}

func (d *Decoder) checkICMPv4(p *Packet) {
	highest, isKnown := highestCodes[p.Transport[0]]
	quoted := p.Payload
	switch {
	case !isKnown:
		d.raise(anomaly.ICMPv4UnknownType)
	case p.Transport[1] > highest:
		d.raise(anomaly.ICMPv4UnknownCode)
	case !p.IsICMPError() || len(quoted) == 0:
	case len(quoted) < ipv4HeaderSize:
		d.raise(anomaly.ICMPv4QuotedTruncated)
	case quoted[0]>>4 != 4:
		d.raise(anomaly.ICMPv4QuotedUnknownVersion)
	default:
		size := int(quoted[0]&15) * 4
		d.raiseIf(size < ipv4HeaderSize || size > len(quoted), anomaly.ICMPv4QuotedTruncated)
		d.raiseIf(span.IPv4(quoted[12:]) != p.Dst, anomaly.ICMPv4QuotedAddressMismatch)
	}
}

func (d *Decoder) checkICMPv6(p *Packet) {
	const hopLimitOffset = 7
	kind, code, quoted := p.Transport[0], p.Transport[1], p.Payload
	d.raiseIf(kind >= listenerQuery && kind <= listenerDone && p.Network[hopLimitOffset] != 1, anomaly.ICMPv6ListenerHopLimit)
	fault, isOdd := oddType6(kind)
	switch {
	case isOdd:
		d.raise(fault)
	case !isCode6(kind, code):
		d.raise(anomaly.ICMPv6UnknownCode)
	case kind > lastError:
	case len(quoted) < ipv6HeaderSize:
		d.raise(anomaly.ICMPv6QuotedTruncated)
	case quoted[0]>>4 != 6:
		d.raise(anomaly.ICMPv6QuotedUnknownVersion)
	}
}

// oddType6 returns the event for a type that IANA has not given to a message.
func oddType6(kind uint8) (fault anomaly.Event, isOdd bool) {
	const firstInformation, lastInformation = 128, 159
	switch kind {
	case 0, 127:
		return anomaly.ICMPv6UnknownType, true
	case 100, 101, 200, 201:
		return anomaly.ICMPv6ExperimentationType, true
	}
	return anomaly.ICMPv6UnassignedType, kind > lastError && kind < firstInformation || kind > lastInformation
}

func isCode6(kind, code uint8) bool {
	const sequenceReset, firstSecure, lastSecure = 255, 128, 132
	return code <= highestCodes6[kind] || kind == renumbering && code == sequenceReset ||
		kind == lossyRouting && code >= firstSecure && code <= lastSecure
}

// MTU returns the one that an ICMPv6 "packet too big" message tells.
func (p *Packet) MTU() (mtu uint32, ok bool) {
	if p.Protocol != ICMPv6 || p.Transport == nil || p.Transport[0] != packetTooBig || p.Transport[1] != 0 {
		return 0, false
	}
	return be.Uint32(p.Transport[4:]), true
}

// HasICMPSequence reports whether an ICMP message is of a type that has an identifier and a sequence number.
func (p *Packet) HasICMPSequence() bool {
	kind := p.Transport[0]
	if p.Protocol == ICMPv6 {
		return kind == 128 || kind == 129
	}
	return kind == 0 || kind == 8 || kind >= 13 && kind <= 18
}

// Quoted returns the TCP or UDP packet that an ICMP "destination unreachable" message is about, and that its
// receiver sent.
func (p *Packet) Quoted() (t Tuple, ok bool) {
	if p.Protocol != ICMP || p.Transport == nil || p.Transport[0] != unreachable || len(p.Payload) < ipv4HeaderSize {
		return t, false
	}
	ip, size := p.Payload, int(p.Payload[0]&15)*4
	t.Protocol = Protocol(ip[9])
	if len(ip) < size+4 || t.Protocol != TCP && t.Protocol != UDP {
		return t, false
	}
	t.Src, t.Dst, t.VLAN, t.Version = span.IPv4(ip[12:]), span.IPv4(ip[16:]), p.VLAN, p.Version
	t.SrcPort, t.DstPort = be.Uint16(ip[size:]), be.Uint16(ip[size+2:])
	return t, t.Src == p.Dst
}
