// Package capture reads frames in batches: from pcap and pcapng data, or from a network interface.
//
// A file is read straight into the batch's buffer and its frames are slices of that buffer, so a
// packet is never copied or allocated. That, and errors that give an offset, are why the two
// formats are parsed here and not by a library.
package capture

import (
	"io"
	"slices"

	"github.com/pinspot/pinspot/match/gpu"
)

// A LinkType is the LINKTYPE_ number that says what header a frame starts with.
type LinkType uint16

// The link types that the decoder knows.
const (
	LinkNull      LinkType = 0
	LinkEthernet  LinkType = 1
	LinkPPP       LinkType = 9
	LinkRawBSD    LinkType = 12
	LinkRawOpen   LinkType = 14
	LinkPPPHDLC   LinkType = 50
	LinkRaw       LinkType = 101
	LinkCiscoHDLC LinkType = 104
	LinkWireless  LinkType = 105
	LinkLoop      LinkType = 108
	LinkSLL       LinkType = 113
	LinkRadiotap  LinkType = 127
	LinkPPI       LinkType = 192
	LinkIPv4      LinkType = 228
	LinkIPv6      LinkType = 229
	LinkNFLOG     LinkType = 239
	LinkSLL2      LinkType = 276
)

// A Frame is one captured packet.
type Frame struct {
	Data      []byte
	Time      int64 // nanoseconds since 1970
	Clock     int64 // the time by which flows and thresholds go: Time, unless that is a stray
	Link      LinkType
	Interface uint8 // its place among those of a live source
	Cut       bool  // by the snap length
	LeftOut   bool  // by a filter; it keeps its number
}

// MaxInterfaces is how many a live source can have.
const MaxInterfaces = 64

// A Batch is a run of frames from one origin, and the memory that they lie in.
type Batch struct {
	Size     int   // how many bytes to read; the same for all batches of a source
	Serial   int64 // how many batches the source has filled before this one
	Frames   []Frame
	File     string // the capture's name, if it has one
	First    uint64 // the number of Frames[0] in its capture, from 1
	Now      int64  // the time on a live source, which passes without frames too
	Consumed int64  // bytes of input, before decompression
	Dropped  uint64 // frames that the kernel had no room for, since the last batch
	Filtered uint64 // frames that are LeftOut
	Strays   uint64 // frames whose stamp the clock did not follow

	// Ended names the capture before this one if time has jumped back since, so that all starts afresh.
	Ended string

	buffer []byte
	ahead  block
}

// Empty readies a batch for its next Fill.
func (b *Batch) Empty() {
	*b = Batch{Size: b.Size, Serial: b.Serial, Frames: b.Frames[:0], File: b.File, buffer: b.buffer, ahead: b.ahead}
}

// Headroom precedes the bytes that are read into a batch, for the record that the batch before ended in.
const Headroom = 64 << 10

// smallFrame is less than the mean size on most links, so that the list of frames seldom has to grow.
const smallFrame = 256

// space returns where the batch's bytes are read to.
func (b *Batch) space() []byte {
	if b.buffer == nil {
		b.buffer = gpu.Alloc(Headroom + b.Size) // for its huge pages, which spare a run most of its page faults
		b.Frames = slices.Grow(b.Frames, b.Size/smallFrame)
	}
	return b.buffer[Headroom:]
}

// joined returns rest, followed by the first n bytes of the space.
func (b *Batch) joined(rest []byte, n int) []byte {
	if len(rest) > Headroom {
		return append(rest, b.space()[:n]...)
	}
	copy(b.buffer[Headroom-len(rest):], rest)
	return b.buffer[Headroom-len(rest) : Headroom+n]
}

// A Source yields batches.
type Source interface {
	// Prefetch may do some of the work of the Fill that b will get. It runs beside other calls.
	Prefetch(b *Batch)

	// Fill replaces b's frames with the next ones; there may be none.
	// The frames are valid even beside an error, which is io.EOF at a clean end.
	Fill(b *Batch) error

	// Interrupt breaks a Fill that waits for input. Any goroutine may call it.
	Interrupt()

	io.Closer
}
