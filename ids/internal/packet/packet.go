// Package packet decodes frames down to their transport payload, through tunnels, and puts IP
// fragments together. Checksums are verified only for the rules that ask: network cards compute them after
// a capture has seen the packet.
package packet

import (
	"net/netip"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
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
	ESP    Protocol = 50
	ICMPv6 Protocol = 58
	SCTP   Protocol = 132
)

// ProtocolNames has the names that EVE records and the ip_proto keyword use.
var ProtocolNames = map[Protocol]string{
	ICMP: "ICMP", 2: "IGMP", IPv4: "IP-in-IP", TCP: "TCP", 8: "EGP", UDP: "UDP", IPv6: "IPv6", 46: "RSVP", GRE: "GRE",
	ESP: "ESP", 51: "AH", ICMPv6: "IPv6-ICMP", 88: "EIGRP", 89: "OSPF", 103: "PIM", 112: "VRRP", 115: "L2TP", SCTP: "SCTP",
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
	VLAN             [MaxVLANs]uint16
	Protocol         Protocol
	Version          uint8 // of IP, which the addresses do not tell: those of IPv6 can stand for IPv4
}

// Addresses returns those of the sender and the receiver, as they were sent.
func (t *Tuple) Addresses() (source, destination netip.Addr) {
	source, destination = t.Src.Addr(), t.Dst.Addr()
	if t.Version == 6 {
		return netip.AddrFrom16(source.As16()), netip.AddrFrom16(destination.As16())
	}
	return source, destination
}

// Reversed returns the tuple of a reply.
func (t Tuple) Reversed() Tuple {
	t.Src, t.Dst, t.SrcPort, t.DstPort = t.Dst, t.Src, t.DstPort, t.SrcPort
	return t
}

// A Carrier is what a packet came out of.
type Carrier uint8

// The carriers.
const (
	OnWire Carrier = iota
	Defragmented
	InIPv4
	InIPv6
	InGRE
	InTeredo
	InVXLAN
	InGeneve
)

// A Packet is one IP packet. A frame yields several when it holds a tunnel or completes a datagram.
type Packet struct {
	Tuple
	Frame     *capture.Frame
	Outermost *Packet // of its frame, or nil if it is that itself; only its tuple may be read
	Number    uint64  // of the frame in its capture
	Network   []byte  // the IP header, with its options or extension headers; nil if the packet is headless
	Transport []byte  // the transport header; nil in a fragment, in an unknown protocol, and if it is malformed
	Payload   []byte

	Events         anomaly.Set // those of decoding, if they are sought
	Size           int32       // bytes from the start of the frame or of the tunnel's load
	Missing        int32       // bytes of payload that the snap length took
	FragmentOffset uint16      // in bytes
	anomaly.Demand
	Carrier     Carrier
	Depth       uint8 // how many tunnels it is in
	Tags        uint8 // how many of the VLANs it has
	Fragment    bool
	Reassembled bool // from fragments
}

// IsHeadless reports whether the packet has nothing but events, since decoding found no IP header.
func (p *Packet) IsHeadless() bool { return p.Network == nil }

// IsIPv6 reports the packet's IP version.
func (p *Packet) IsIPv6() bool { return p.Version == 6 }

// Source returns the 4 or 16 bytes of the sender's address.
func (p *Packet) Source() []byte {
	if p.IsIPv6() {
		return p.Network[8:24]
	}
	return p.Network[12:16]
}

// Destination returns those of the receiver's.
func (p *Packet) Destination() []byte {
	if p.IsIPv6() {
		return p.Network[24:40]
	}
	return p.Network[16:20]
}

// SPI returns the number of an ESP packet's security association, and 0 for other packets.
func (p *Packet) SPI() uint32 {
	if p.Protocol != ESP || p.Transport == nil {
		return 0
	}
	return be.Uint32(p.Transport)
}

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
