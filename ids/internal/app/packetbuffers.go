package app

// The buffers that are parts of one packet.
var (
	TCPHeader    = &Buffer{Name: "tcp.hdr", Ways: BothWays}
	UDPHeader    = &Buffer{Name: "udp.hdr", Ways: BothWays}
	IPv4Header   = &Buffer{Name: "ipv4.hdr", Ways: BothWays}
	IPv6Header   = &Buffer{Name: "ipv6.hdr", Ways: BothWays}
	ICMPv4Header = &Buffer{Name: "icmpv4.hdr", Ways: BothWays}
	ICMPv6Header = &Buffer{Name: "icmpv6.hdr", Ways: BothWays}

	// These have 4 or 16 bytes.
	SourceAddress      = &Buffer{Name: "ip.src", Ways: BothWays}
	DestinationAddress = &Buffer{Name: "ip.dst", Ways: BothWays}
)

var packetBuffers = []*Buffer{TCPHeader, UDPHeader, IPv4Header, IPv6Header, ICMPv4Header, ICMPv6Header, SourceAddress, DestinationAddress}
