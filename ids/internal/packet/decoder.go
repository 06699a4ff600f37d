package packet

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

var be = binary.BigEndian

// Counts says what became of the frames.
type Counts struct {
	Frames, Bytes uint64
	Malformed     uint64 // a header was cut short or contradicts itself
	UnknownLink   uint64
	Hits          limit.Hits
}

// A Decoder turns frames into packets.
type Decoder struct {
	Counts Counts

	// Fragments is called for each fragment. Decoders that work on one capture side by side share a
	// defragmenter, and wait here for their turn.
	Fragments func() *Defragmenter

	// The frame in hand.
	out    []Packet
	frame  *capture.Frame
	number uint64
	vlan   [2]uint16
	size   int
	layers int
}

// Decode appends the IP packets of a frame to out, outermost first.
func (d *Decoder) Decode(out []Packet, frame *capture.Frame, number uint64) []Packet {
	d.out, d.frame, d.number, d.vlan, d.size, d.layers = out, frame, number, [2]uint16{}, len(frame.Data), 0
	d.Counts.Frames++
	d.Counts.Bytes += uint64(len(frame.Data))
	if !d.link(frame.Link, frame.Data) {
		d.Counts.Malformed++
	}
	return d.out
}

// descend counts one more layer, and reports whether it may be decoded.
func (d *Decoder) descend() bool {
	if d.layers++; d.layers > limit.MaxLayers {
		d.Counts.Hits[limit.Layers]++
		return false
	}
	return true
}

// add starts a packet with the given IP header. The result is valid until the next add.
func (d *Decoder) add(header []byte) *Packet {
	d.out = append(d.out, Packet{})
	p := &d.out[len(d.out)-1]
	p.Frame, p.Number, p.Network, p.Size, p.VLAN = d.frame, d.number, header, int32(d.size), d.vlan
	return p
}

// reject takes back the last packet, which proved malformed.
func (d *Decoder) reject() bool {
	d.out = d.out[:len(d.out)-1]
	return false
}
