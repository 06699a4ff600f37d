// Package traffic makes up captures, for tests and for the demo. It sends nothing.
package traffic

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"time"
)

var be, le = binary.BigEndian, binary.LittleEndian

// IP protocol numbers.
const (
	ICMP = 1
	TCP  = 6
	UDP  = 17
)

// A Frame is an Ethernet frame with the time since the start of its capture.
type Frame struct {
	Data []byte
	Time time.Duration
}

// A Capture is a list of frames, a millisecond apart unless it waits.
type Capture struct {
	Frames []Frame
	now    time.Duration
}

// Start is when every capture begins.
var Start = time.Date(2025, time.March, 1, 12, 0, 0, 0, time.UTC)

// Wait lets time pass.
func (c *Capture) Wait(d time.Duration) { c.now += d }

// Add adds IP packets.
func (c *Capture) Add(packets ...[]byte) {
	for _, packet := range packets {
		c.Frames = append(c.Frames, Frame{Ethernet(packet), c.now})
		c.now += time.Millisecond
	}
}

// Pcap returns the capture as a file.
func (c *Capture) Pcap() []byte {
	var file []byte
	for _, word := range []uint32{0xa1b2c3d4, 4<<16 | 2, 0, 0, 1 << 18, 1} {
		file = le.AppendUint32(file, word)
	}
	for _, f := range c.Frames {
		when := Start.Add(f.Time)
		for _, word := range []int{int(when.Unix()), when.Nanosecond() / 1000, len(f.Data), len(f.Data)} {
			file = le.AppendUint32(file, uint32(word))
		}
		file = append(file, f.Data...)
	}
	return file
}

// Ethernet frames an IP packet.
func Ethernet(packet []byte) []byte {
	etherType := []byte{0x08, 0x00}
	if packet[0]>>4 == 6 {
		etherType = []byte{0x86, 0xdd}
	}
	return slices.Concat([]byte{2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1}, etherType, packet)
}

// IP returns a packet of either version, with a TTL of 64 and no checksum.
func IP(from, to netip.Addr, protocol byte, load []byte) []byte {
	if from.Is6() {
		header := append(be.AppendUint16([]byte{0x60, 0, 0, 0}, uint16(len(load))), protocol, 64)
		return slices.Concat(header, from.AsSlice(), to.AsSlice(), load)
	}
	header := append(be.AppendUint16([]byte{0x45, 0}, uint16(20+len(load))), 0, 1, 0, 0, 64, protocol, 0, 0)
	return slices.Concat(header, from.AsSlice(), to.AsSlice(), load)
}

// Fragments cuts a packet from IP into pieces of a size that is a multiple of 8.
func Fragments(packet []byte, id uint16, size int) (pieces [][]byte) {
	isIPv6, headerSize := packet[0]>>4 == 6, 20
	if isIPv6 {
		headerSize = 40
	}
	load := packet[headerSize:]
	for at := 0; at < len(load); at += size {
		header, part, more := slices.Clone(packet[:headerSize]), load[at:min(at+size, len(load))], uint16(0)
		if at+size < len(load) {
			more = 1
		}
		if isIPv6 {
			const fragmentHeader = 44
			header = be.AppendUint32(be.AppendUint16(append(header, header[6], 0), uint16(at)|more), uint32(id))
			header[6] = fragmentHeader
			be.PutUint16(header[4:], uint16(8+len(part)))
		} else {
			be.PutUint16(header[2:], uint16(headerSize+len(part)))
			be.PutUint16(header[4:], id)
			be.PutUint16(header[6:], uint16(at/8)|more<<13)
		}
		pieces = append(pieces, append(header, part...))
	}
	return pieces
}

func ports(from, to netip.AddrPort) []byte {
	return be.AppendUint16(be.AppendUint16(nil, from.Port()), to.Port())
}

// Datagram returns a UDP packet between two endpoints such as "192.0.2.1:53".
func Datagram(from, to, payload string) []byte {
	src, dst := netip.MustParseAddrPort(from), netip.MustParseAddrPort(to)
	header := append(be.AppendUint16(ports(src, dst), uint16(8+len(payload))), 0, 0)
	return IP(src.Addr(), dst.Addr(), UDP, append(header, payload...))
}
