package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// readChunkSize reads the line before a chunk, and the end of the chunk before that.
func (m *side) readChunkSize(s *app.Session, data []byte, isLast bool) int {
	const judgedStart = 64
	if !mayBeChunkSize(data[:min(len(data), judgedStart)]) {
		return m.leaveChunks(s, data, isLast)
	}
	size := m.lineSize(s, data, isLast)
	line := bytes.TrimSpace(data[:size])
	chunk, isNumber := leadingNumber(line, 16)
	switch {
	case len(line) == 0:
	case !isNumber || !mayBeChunkSize(line) || size == limit.MaxMessage:
		return m.leaveChunks(s, data, isLast)
	case chunk == 0:
		m.state = inTrailers
		m.tx.Reach(m.dir, atTrailer)
	default:
		m.state = inChunk
		m.remaining = chunk
	}
	m.noteIf(bytes.IndexByte(line, ';') >= 0, chunkExtension[m.dir])
	m.count(int64(size))
	m.keepFraming(s, data[:size])
	return size
}

const hexadecimal = "0123456789abcdefABCDEF"

// mayBeChunkSize reports whether data starts with a line, or the start of one, on which all programs agree.
func mayBeChunkSize(data []byte) bool {
	rest := bytes.TrimLeft(bytes.TrimLeft(data, hexadecimal), " \t")
	isEnd := len(rest) == 0 || rest[0] == '\n' || string(rest) == "\r" || bytes.HasPrefix(rest, []byte(crlf))
	return isEnd || rest[0] == ';' && hexValue(data[0]) < 16
}

func isUnfinishedChunkSize(data []byte) bool {
	return len(data) > 0 && mayBeChunkSize(data) && bytes.IndexByte(data, '\n') < 0
}

// leaveChunks takes the rest as it is: some clients show it so, and some make the best of it.
func (m *side) leaveChunks(s *app.Session, data []byte, isLast bool) int {
	m.doubtBody(invalidChunkSize)
	m.state = inExcess
	m.scanned = 0
	return m.readExcess(s, data, isLast)
}

// chunkFillers are what lenient clients pass over before the size of a chunk.
const chunkFillers = " \t\v\f\r\n\x00+"

func cutChunkSize(data []byte, lineEnd byte) (size int64, rest []byte, ok bool) {
	data = bytes.TrimLeft(data, chunkFillers)
	if app.HasPrefixFold(data, "0x") {
		data = data[len("0x"):]
	}
	size, ok = leadingNumber(data, 16)
	if !ok {
		return 0, nil, false
	}
	_, rest, ok = bytes.Cut(data, []byte{lineEnd})
	return size, rest, ok
}

func lineEndOf(data []byte) byte {
	if bytes.IndexByte(data, '\n') < 0 {
		return '\r'
	}
	return '\n'
}

func startsWithChunk(data []byte) bool {
	size, _, ok := cutChunkSize(data, lineEndOf(data))
	return ok && size > 0
}

// appendChunks appends the content of chunks, as far as any client could follow them.
func appendChunks(dst, data []byte) (_ []byte, isWhole bool) {
	lineEnd := lineEndOf(data)
	for {
		size, rest, ok := cutChunkSize(data, lineEnd)
		if !ok || size == 0 {
			return dst, ok || len(bytes.TrimLeft(data, chunkFillers+hexadecimal)) > 0
		}
		size = min(size, int64(len(rest)))
		dst = append(dst, rest[:size]...)
		data = rest[size:]
	}
}
