package packet

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

var be = binary.BigEndian

// Counts says what became of the frames.
type Counts struct {
	Frames, Bytes uint64
	Malformed     uint64 // a header contradicts itself or the frame's size
	Cut           uint64 // by the snap length
	SnapLength    int    // the longest of those
	UnknownLink   uint64
	Hits          limit.Hits
	Tally         tally.Tally
}

// A Decoder turns frames into packets.
type Decoder struct {
	Counts Counts

	// Fragments is called for each fragment. Decoders that work on one capture side by side share a
	// defragmenter, and wait here for their turn.
	Fragments func() *Defragmenter

	// The frame in hand.
	first   int // its first packet in out
	out     []Packet
	frame   *capture.Frame
	number  uint64
	vlan    [2]uint16
	size    int
	layers  int
	missing int // bytes of the packet in hand that the snap length took
}

// MaxInFrame is how many packets one frame can yield.
const MaxInFrame = 63

// Decode appends the IP packets of a frame to out, outermost first.
func (d *Decoder) Decode(out []Packet, frame *capture.Frame, number uint64) []Packet {
	d.out = out
	d.first = len(out)
	d.frame = frame
	d.number = number
	d.vlan = [2]uint16{}
	d.size = len(frame.Data)
	d.layers = 0
	d.Counts.Frames++
	d.Counts.Bytes += uint64(len(frame.Data))
	isSound := d.link(frame.Link, frame.Data)
	switch {
	case frame.Cut:
		d.Counts.Cut++
		d.Counts.SnapLength = max(d.Counts.SnapLength, len(frame.Data))
	case !isSound:
		d.Counts.Malformed++
	}
	return d.out
}

// descend counts one more layer, and reports whether it may be decoded.
func (d *Decoder) descend() bool {
	d.layers++
	if d.layers > limit.MaxLayers || len(d.out)-d.first >= MaxInFrame {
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

// within returns the packet that data starts with, as far as it was captured, given the size that its header states.
func (d *Decoder) within(data []byte, size int) (packet []byte, ok bool) {
	d.missing = max(size-len(data), 0)
	return data[:size-d.missing], d.missing == 0 || d.frame.Cut
}
