package quic

import "github.com/pinspot/pinspot/ids/internal/wire"

// A kind is that of a packet. The first four are in the order of their codes in version 1.
type kind uint8

const (
	initial kind = iota
	earlyData
	handshakePacket
	retry
	negotiation
	shortPacket // it names no version
)

// The bits of a packet's first byte.
const (
	longForm   = 0x80
	fixedBit   = 0x40
	numberBits = 0x03 // the size of its number, less one
)

// A header is what is not protected of a packet.
type header struct {
	kind        kind
	version     version
	destination []byte // the receiver's name for the connection
	numberSize  int    // unless that is protected

	// Offsets in the packet. If it is protected, its payload starts with its number.
	payload, end int
}

// readHeader reads that of the first packet in what is left of a datagram.
func readHeader(data []byte) (h header, isSound bool) {
	r := wire.Big(data)
	first := r.Uint8()
	size := len(data)
	switch {
	case first&longForm != 0:
		size = h.readLong(first, &r)
	case first&fixedBit == 0 && first&publicVersion != 0:
		h.readPublic(first, &r)
	default:
		h.kind = shortPacket
	}
	h.payload = len(data) - r.Len()
	h.end = min(h.payload+size, len(data))
	return h, r.OK()
}

// readLong returns the size of the payload.
func (h *header) readLong(first byte, r *wire.Reader) int {
	h.version = version(r.Uint32())
	h.kind = kindOf(first, h.version)
	if h.version.isClear() {
		h.readGoogleLong(first, r)
		return r.Len()
	}
	h.destination = r.Sized(1)
	r.Sized(1) // the sender's name for the connection
	if h.kind == retry || h.kind == negotiation || !h.version.isKnown() {
		return r.Len()
	}
	if h.kind == initial {
		readBlock(r) // a token
	}
	size := readVarint(r)
	if size > r.Len() {
		r.Fail()
	}
	return size
}

func kindOf(first byte, v version) kind {
	const kindShift, kindBits = 4, 3
	switch number := v.google(); {
	case v == 0:
		return negotiation
	case v == version2:
		return kind(first>>kindShift-1) & kindBits
	case number >= googleLongHeader && number < googleModernTypes:
		return [...]kind{earlyData, handshakePacket, retry, initial}[first&kindBits]
	}
	return kind(first>>kindShift) & kindBits
}

// readVarint reads a number whose first two bits give its size.
func readVarint(r *wire.Reader) int {
	const sizeShift, valueBits = 6, 0x3f
	first := r.Uint8()
	moreBytes := 1<<(first>>sizeShift) - 1
	return int(uint64(first&valueBits)<<(8*moreBytes) | r.Uint(moreBytes))
}

// readBlock reads such a number, and the bytes that it counts.
func readBlock(r *wire.Reader) []byte { return r.Bytes(readVarint(r)) }
