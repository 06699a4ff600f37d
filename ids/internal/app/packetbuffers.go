package app

// The buffers that are parts of one packet.
var (
	TCPHeader  = &Buffer{Name: "tcp.hdr", Ways: BothWays}
	UDPHeader  = &Buffer{Name: "udp.hdr", Ways: BothWays}
	IPv4Header = &Buffer{Name: "ipv4.hdr", Ways: BothWays}
	IPv6Header = &Buffer{Name: "ipv6.hdr", Ways: BothWays}
)

var packetBuffers = []*Buffer{TCPHeader, UDPHeader, IPv4Header, IPv6Header}
