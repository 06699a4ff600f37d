package browsertest

import (
	"encoding/binary"
	"net/netip"
	"time"
)

// A capture is a pcap of raw IPv4, without checksums.
type capture struct {
	data []byte
	now  time.Time
}

func newCapture() *capture {
	const version, snapLength, rawIP = 2<<16 | 4, 1 << 16, 101
	header, _ := binary.Append(nil, binary.BigEndian, []uint32{0xa1b2c3d4, version, 0, 0, snapLength, rawIP})
	return &capture{header, time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)}
}

func (c *capture) wait(d time.Duration) { c.now = c.now.Add(d) }

func (c *capture) put(values ...any) {
	for _, value := range values {
		c.data, _ = binary.Append(c.data, binary.BigEndian, value)
	}
}

// packet takes the transport's header from after its ports.
func (c *capture) packet(from, to string, protocol byte, header []uint32, payload string) {
	source, destination := netip.MustParseAddrPort(from), netip.MustParseAddrPort(to)
	size := uint32(20 + 4 + 4*len(header) + len(payload))
	c.put([]uint32{uint32(c.now.Unix()), uint32(c.now.Nanosecond() / 1000), size, size})
	c.put([]uint32{0x45<<24 | size, 0, 64<<24 | uint32(protocol)<<16}, source.Addr().AsSlice(), destination.Addr().AsSlice())
	c.put(source.Port(), destination.Port(), header, []byte(payload))
	c.wait(time.Millisecond)
}

func (c *capture) datagram(from, to, payload string) {
	c.packet(from, to, 17, []uint32{uint32(8+len(payload)) << 16}, payload)
}

// exchange is a whole TCP connection to one web server.
func (c *capture) exchange(client, request, response string) {
	const server = "10.0.0.8:80"
	const fin, syn, ack = 1, 2, 16
	ends, next := [2]string{client, server}, [2]uint32{}
	for i, step := range []struct {
		flags   uint32
		payload string
	}{{syn, ""}, {syn | ack, ""}, {ack, request}, {ack, response}, {fin | ack, ""}, {fin | ack, ""}, {ack, ""}} {
		from, to := i%2, 1-i%2
		c.packet(ends[from], ends[to], 6, []uint32{next[from], next[to], 5<<28 | step.flags<<16 | 0xffff, 0}, step.payload)
		next[from] += uint32(len(step.payload))
		if step.flags&(syn|fin) != 0 {
			next[from]++
		}
	}
}
