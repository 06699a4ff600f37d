package http2

import "encoding/binary"

var be = binary.BigEndian

type frameType uint8

const (
	typeData frameType = iota
	typeHeaders
	typePriority
	typeReset
	typeSettings
	typePromise
	typePing
	typeGoAway
	typeWindow
	typeContinuation
)

const (
	flagEndStream  = 0x01
	flagAck        = 0x01
	flagEndHeaders = 0x04
	flagPadded     = 0x08
	flagPriority   = 0x20
)

const (
	headerSize   = 9
	wordSize     = 4
	prioritySize = wordSize + 1 // a stream and a weight
	settingSize  = 2 + wordSize
	pingSize     = 8
	goAwaySize   = 2 * wordSize // a stream and a code, before any text

	usualFrameSize = 16 << 10 // the most that a peer may send unless it has been told otherwise
	longFrameSize  = 64 << 10

	reservedBit = 1 << 31
)

// A frame is the header of one.
type frame struct {
	size   int
	kind   frameType
	flags  uint8
	stream uint32
}

func parseFrameHeader(data []byte) frame {
	return frame{size: int(be.Uint32(data) >> 8), kind: frameType(data[3]), flags: data[4], stream: uint31(data[5:])}
}

func uint31(data []byte) uint32 { return be.Uint32(data) &^ reservedBit }

func (f frame) has(flag uint8) bool { return f.flags&flag != 0 }

func (f frame) hasFields() bool {
	return f.kind == typeHeaders || f.kind == typePromise || f.kind == typeContinuation
}

func (f frame) isPadded() bool {
	return f.has(flagPadded) && (f.kind == typeData || f.kind == typeHeaders || f.kind == typePromise)
}

// leadSize returns how many bytes of the payload are read with the header. The rest is read as it comes.
func (f frame) leadSize() (size int) {
	if f.isPadded() {
		size++
	}
	switch {
	case f.kind == typeHeaders && f.has(flagPriority), f.kind == typePriority:
		size += prioritySize
	case f.kind == typePromise, f.kind == typeReset, f.kind == typeWindow:
		size += wordSize
	case f.kind == typeGoAway:
		size += goAwaySize
	case f.kind == typeSettings:
		size += min(f.size, longFrameSize)
	}
	return size
}

// isWellFormed reports whether an ordinary peer might send the header.
func (f frame) isWellFormed() bool {
	hasOnly := func(flags uint8) bool { return f.flags&^flags == 0 }
	if f.size > usualFrameSize {
		return false
	}
	switch f.kind {
	case typeData:
		return f.stream != 0 && hasOnly(flagEndStream|flagPadded) && (f.size > 0 || f.has(flagEndStream))
	case typeHeaders:
		return f.stream != 0 && hasOnly(flagEndStream|flagEndHeaders|flagPadded|flagPriority) && f.size > 0
	case typePriority, typeReset:
		return f.stream != 0 && hasOnly(0) && f.size == f.leadSize()
	case typeWindow:
		return hasOnly(0) && f.size == wordSize
	case typeSettings:
		return f.stream == 0 && hasOnly(flagAck) && f.size%settingSize == 0
	case typePing:
		return f.stream == 0 && hasOnly(flagAck) && f.size == pingSize
	case typeGoAway:
		return f.stream == 0 && hasOnly(0) && f.size >= goAwaySize
	default:
		return false
	}
}
