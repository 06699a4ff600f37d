package traffic

import "net/netip"

// TCP flags.
const (
	FIN = 1 << iota
	SYN
	RST
	PSH
	ACK
	URG
)

// An End is one end of a TCP connection.
type End struct {
	Seq uint32 // of the next byte that it sends

	capture *Capture
	address netip.AddrPort
	peer    *End
}

// Join returns the ends of a connection whose handshake is not captured.
func (c *Capture) Join(from, to string) (client, server *End) {
	client = &End{Seq: 1000, capture: c, address: netip.MustParseAddrPort(from)}
	server = &End{Seq: 1<<32 - 100, capture: c, address: netip.MustParseAddrPort(to), peer: client} // it wraps
	client.peer = server
	return client, server
}

// Connect adds a handshake.
func (c *Capture) Connect(from, to string) (client, server *End) {
	client, server = c.Join(from, to)
	client.Control(SYN)
	server.Control(SYN | ACK)
	client.Control(ACK)
	return client, server
}

// Segment returns a packet that starts so many bytes after Seq. It neither adds it nor advances.
func (e *End) Segment(flags byte, offset int, payload string) []byte {
	var ack uint32
	if flags&ACK != 0 {
		ack = e.peer.Seq
	}
	header := be.AppendUint32(be.AppendUint32(ports(e.address, e.peer.address), e.Seq+uint32(offset)), ack)
	header = append(header, 5<<4, flags, 0xff, 0xff, 0, 0, 0, 0)
	return IP(e.address.Addr(), e.peer.address.Addr(), TCP, append(header, payload...))
}

// Control adds a packet without data.
func (e *End) Control(flags byte) {
	e.capture.Add(e.Segment(flags, 0, ""))
	if flags&(SYN|FIN) != 0 {
		e.Seq++
	}
}

// Send adds data in segments of the usual size, each with its acknowledgment.
func (e *End) Send(data string) {
	const segmentSize = 1448
	for data != "" {
		size := min(len(data), segmentSize)
		e.capture.Add(e.Segment(PSH|ACK, 0, data[:size]))
		e.Sent(size)
		data = data[size:]
	}
}

// Sent advances over bytes that were added as segments, or lost, and adds their acknowledgment.
func (e *End) Sent(size int) {
	e.Seq += uint32(size)
	e.peer.Control(ACK)
}

// Close adds the end of the connection, from this side.
func (e *End) Close() {
	e.Control(FIN | ACK)
	e.peer.Control(FIN | ACK)
	e.Control(ACK)
}

// SendUrgent adds one byte out of band, and its acknowledgment.
func (e *End) SendUrgent(b byte) {
	segment := e.Segment(URG|ACK, 0, string([]byte{b}))
	segment[len(segment)-2] = 1 // the end of the pointer
	e.capture.Add(segment)
	e.Sent(1)
}
