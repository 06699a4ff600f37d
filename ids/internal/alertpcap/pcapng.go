package alertpcap

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"

	"github.com/pinspot/pinspot/ids/internal/capture"
)

var le = binary.LittleEndian

// The blocks and options of pcapng that are written.
const (
	sectionBlock   = 0x0a0d0d0a
	interfaceBlock = 1
	packetBlock    = 6

	commentOption    = 1
	programOption    = 4 // of a section
	resolutionOption = 9 // of an interface

	byteOrderMark = 0x1a2b3c4d
	nanoseconds   = 9
)

// A writer writes one section, with an interface for each link type. An error waits for Flush.
type writer struct {
	*bufio.Writer
	interfaces map[capture.LinkType]uint32
	body       []byte
}

func newWriter(out io.Writer) *writer {
	const version, unknownSize = 1, math.MaxUint64
	w := &writer{Writer: bufio.NewWriter(out), interfaces: map[capture.LinkType]uint32{}}
	body := le.AppendUint64(le.AppendUint32(le.AppendUint32(nil, byteOrderMark), version), unknownSize)
	w.block(sectionBlock, appendOption(body, programOption, "pinspot"))
	return w
}

func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&3)...) }

func appendOption(body []byte, code uint16, value string) []byte {
	value = value[:min(len(value), math.MaxUint16)]
	body = le.AppendUint16(le.AppendUint16(body, code), uint16(len(value)))
	return padded(append(body, value...))
}

func (w *writer) block(kind uint32, body []byte) {
	const frameSize, endOfOptions = 16, 0
	size := uint32(len(body) + frameSize)
	block := le.AppendUint32(le.AppendUint32(w.AvailableBuffer(), kind), size)
	block = le.AppendUint32(le.AppendUint32(append(block, body...), endOfOptions), size)
	_, _ = w.Write(block)
}

func (w *writer) interfaceOf(link capture.LinkType) uint32 {
	number, isKnown := w.interfaces[link]
	if !isKnown {
		const noSnapLength = 0
		number = uint32(len(w.interfaces))
		w.interfaces[link] = number
		body := le.AppendUint32(le.AppendUint32(nil, uint32(link)), noSnapLength)
		w.block(interfaceBlock, appendOption(body, resolutionOption, string(rune(nanoseconds))))
	}
	return number
}

func (w *writer) packet(f *frame, comments []string) {
	body := le.AppendUint32(w.body[:0], w.interfaceOf(f.link))
	body = le.AppendUint32(le.AppendUint32(body, uint32(f.time>>32)), uint32(f.time))
	body = le.AppendUint32(le.AppendUint32(body, uint32(len(f.data))), uint32(len(f.data))+f.missing)
	body = padded(append(body, f.data...))
	for _, comment := range comments {
		body = appendOption(body, commentOption, comment)
	}
	w.body = body
	w.block(packetBlock, body)
}
