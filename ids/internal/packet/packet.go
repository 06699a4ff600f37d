// Package packet decodes frames down to their transport payload, through tunnels, and puts IP
// fragments together. Checksums are not verified: network cards compute them after a capture has
// seen the packet.
package packet

import (
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// A Protocol is an IP protocol number.
type Protocol uint8

// The protocols that are decoded.
const (
	ICMP   Protocol = 1
	IPv4   Protocol = 4
	TCP    Protocol = 6
	UDP    Protocol = 17
	IPv6   Protocol = 41
	GRE    Protocol = 47
	ICMPv6 Protocol = 58
	SCTP   Protocol = 132
)

// ProtocolNames has the names that EVE records and the ip_proto keyword use.
var ProtocolNames = map[Protocol]string{
	ICMP: "ICMP", 2: "IGMP", IPv4: "IP-in-IP", TCP: "TCP", 8: "EGP", UDP: "UDP", IPv6: "IPv6", 46: "RSVP", GRE: "GRE",
	50: "ESP", 51: "AH", ICMPv6: "IPv6-ICMP", 88: "EIGRP", 89: "OSPF", 103: "PIM", 112: "VRRP", 115: "L2TP", SCTP: "SCTP",
}

func (p Protocol) String() string {
	if name, ok := ProtocolNames[p]; ok {
		return name
	}
	return strconv.Itoa(int(p))
}

// HasPorts reports whether the protocol's packets carry ports.
func (p Protocol) HasPorts() bool { return p == TCP || p == UDP || p == SCTP }

// IsICMP reports whether the protocol is either version of ICMP.
func (p Protocol) IsICMP() bool { return p == ICMP || p == ICMPv6 }

// TCP flags.
const (
	FIN = 1 << iota
	SYN
	RST
	PSH
	ACK
	URG
	ECE
	CWR
)

// A Tuple says who sent a packet to whom.
type Tuple struct {
	Src, Dst         span.Point
	SrcPort, DstPort uint16
	VLAN             [2]uint16
	Protocol         Protocol
}

// Reversed returns the tuple of a reply.
func (t Tuple) Reversed() Tuple {
	t.Src, t.Dst, t.SrcPort, t.DstPort = t.Dst, t.Src, t.DstPort, t.SrcPort
	return t
}

// A Packet is one IP packet. A frame yields several when it holds a tunnel or completes a datagram.
type Packet struct {
	Tuple
	Frame          *capture.Frame
	Number         uint64 // of the frame in its capture
	Network        []byte // the IP header, with its options or extension headers
	Transport      []byte // the transport header; nil in a fragment, in an unknown protocol, and if it is malformed
	Payload        []byte
	Size           int32 // bytes from the start of the frame or of the tunnel's load
	Missing        int32 // bytes of payload that the snap length took
	Fragment       bool
	FragmentOffset uint16 // in bytes
	Reassembled    bool   // from fragments
}

// IsIPv6 reports the packet's IP version.
func (p *Packet) IsIPv6() bool { return p.Network[0]>>4 == 6 }

// IsTCP reports whether the packet has a TCP header, which Seq, Ack, Flags and Window need.
func (p *Packet) IsTCP() bool { return p.Protocol == TCP && p.Transport != nil }

// Seq returns the TCP sequence number.
func (p *Packet) Seq() uint32 { return be.Uint32(p.Transport[4:]) }

// Ack returns the TCP acknowledgment number.
func (p *Packet) Ack() uint32 { return be.Uint32(p.Transport[8:]) }

// Flags returns the TCP flags.
func (p *Packet) Flags() uint8 { return p.Transport[13] }

// Window returns the TCP window, unscaled.
func (p *Packet) Window() uint16 { return be.Uint16(p.Transport[14:]) }

// Urgent returns where in a TCP packet's payload, or beyond it, the urgent byte lies.
func (p *Packet) Urgent() (offset int, ok bool) {
	if p.Flags()&URG == 0 {
		return 0, false
	}
	after := int(be.Uint16(p.Transport[18:]))
	return after - 1, after > 0
}

// PayloadSize returns how many bytes were sent, captured or not.
func (p *Packet) PayloadSize() int { return len(p.Payload) + int(p.Missing) }

// WindowScale returns the shift that a SYN offers, and whether it offers one.
func (p *Packet) WindowScale() (shift uint8, offered bool) {
	const windowScaleOption, maxShift = 3, 14
	value, offered := findOption(p.Transport[20:], windowScaleOption)
	if len(value) != 1 {
		return 0, false
	}
	return min(value[0], maxShift), offered
}

// HasICMPSequence reports whether an ICMP message is of a type that has an identifier and a sequence number.
func (p *Packet) HasICMPSequence() bool {
	kind := p.Transport[0]
	if p.Protocol == ICMPv6 {
		return kind == 128 || kind == 129
	}
	return kind == 0 || kind == 8 || kind >= 13 && kind <= 18
}

// Quoted returns the TCP or UDP packet that an ICMP "destination unreachable" message is about.
func (p *Packet) Quoted() (t Tuple, ok bool) {
	const unreachable = 3
	if p.Protocol != ICMP || p.Transport == nil || p.Transport[0] != unreachable || len(p.Payload) < 20 {
		return t, false
	}
	ip, size := p.Payload, int(p.Payload[0]&15)*4
	t.Protocol = Protocol(ip[9])
	if len(ip) < size+4 || t.Protocol != TCP && t.Protocol != UDP {
		return t, false
	}
	t.Src, t.Dst, t.VLAN = span.IPv4(ip[12:]), span.IPv4(ip[16:]), p.VLAN
	t.SrcPort, t.DstPort = be.Uint16(ip[size:]), be.Uint16(ip[size+2:])
	return t, true
}

// HasIPOption reports whether the IPv4 header has an option of the given type.
func (p *Packet) HasIPOption(kind byte) bool {
	if p.IsIPv6() {
		return false
	}
	_, found := findOption(p.Network[20:], kind)
	return found
}

// findOption searches a list of IPv4 or TCP options, which share a layout.
func findOption(options []byte, kind byte) (value []byte, found bool) {
	const end, padding = 0, 1
	for len(options) > 0 {
		size := 1
		if options[0] > padding {
			if len(options) < 2 || options[1] < 2 || int(options[1]) > len(options) {
				break
			}
			size = int(options[1])
		}
		if options[0] == kind {
			return options[min(2, size):size], true
		}
		if options[0] == end {
			break
		}
		options = options[size:]
	}
	return nil, false
}
