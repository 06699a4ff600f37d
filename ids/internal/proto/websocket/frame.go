package websocket

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// The first byte of a frame.
const (
	flagFinal      = 0x80
	flagCompressed = 0x40
	unusedFlags    = 0x30
	opcodeBits     = 0x0f

	continuation = 0
	firstControl = 8
)

// The second.
const (
	flagMasked      = 0x80
	twoBytesOfSize  = 126
	manyBytesOfSize = 127
)

// A header is that of a frame.
type header struct {
	flags, opcode uint8
	isMasked      bool
	mask          [4]byte
	size          int64 // of the payload
}

// parseHeader returns a size of 0 until the header is whole.
func parseHeader(data []byte) (h header, size int) {
	r := wire.Big(data)
	first, second := r.Uint8(), r.Uint8()
	h = header{flags: first &^ opcodeBits, opcode: first & opcodeBits, isMasked: second&flagMasked != 0, size: int64(second &^ flagMasked)}
	switch h.size {
	case twoBytesOfSize:
		h.size = int64(r.Uint16())
	case manyBytesOfSize:
		h.size = int64(min(r.Uint(8), math.MaxInt64))
	}
	if h.isMasked {
		copy(h.mask[:], r.Bytes(len(h.mask)))
	}
	if !r.OK() {
		return header{}, 0
	}
	return h, len(data) - r.Len()
}

func (h *header) has(flag uint8) bool { return h.flags&flag != 0 }

// isOrdinary reports whether a peer that keeps to the standard might send the header in a direction.
func (h *header) isOrdinary(dir app.Direction) bool {
	return !h.has(unusedFlags) && opcodeNames[h.opcode] != "" && h.isMasked == (dir == app.ToServer)
}

// unmask works in place, on the piece of the payload that starts at an offset.
func (h *header) unmask(piece []byte, offset int64) {
	if !h.isMasked {
		return
	}
	for i := range piece {
		piece[i] ^= h.mask[uint64(offset+int64(i))%uint64(len(h.mask))]
	}
}
