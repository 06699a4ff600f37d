package coding

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Brotli's larger windows are a set bit, and then three that count from the small one.
const smallBrotliWindow, brotliSizeBits = 17, 0x0e

func openBrotli(d *decoders, data []byte, wanted int) (io.Reader, error) {
	if len(data) == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	first := data[0]
	if first&1 != 0 {
		size := min(int(first&brotliSizeBits>>1), max(windowBits(wanted)-smallBrotliWindow, 1))
		first = first&^brotliSizeBits | byte(size)<<1
	}
	d.input.Reset(data[1:])
	return &d.brotli, d.brotli.Reset(io.MultiReader(bytes.NewReader([]byte{first}), trickle{&d.input}))
}

// openFirstBrotliBlock makes that block the last. Its header gives its size, where the next may hold any.
func openFirstBrotliBlock(d *decoders, data []byte, wanted int) (io.Reader, error) {
	var start [8]byte
	copy(start[:], data)
	header := binary.LittleEndian.Uint64(start[:])
	at := 4 // past the size of the window
	switch {
	case header&1 == 0:
		at = 1
	case header&brotliSizeBits == 0:
		at = 7
	}
	isLast := header>>at&1 != 0
	block := header >> (at + 1 + int(header>>at&1)) // the number of digits in the size, the size, and a flag unless it is the last
	width := 2 + 4*(4+int(block&3))
	fields := block & (1<<width - 1)
	isStored := !isLast && block>>width&1 != 0
	d.hasMore = !isLast
	size := int(fields>>2) + 1
	switch {
	case isStored:
		content := data[min((at+width+2+7)/8, len(data)):]
		d.input.Reset(nil)
		return bytes.NewReader(content[:min(size, len(content))]), nil
	case size > wanted || block&3 == 3: // which marks a block without content
		d.hasMore = true
		return nil, app.ErrEnough
	case !isLast:
		header = header&^((1<<(width+2)-1)<<at) | (fields<<2|1)<<at
	}
	d.startSize = size
	binary.LittleEndian.PutUint64(start[:], header)
	return openBrotli(d, slices.Concat(start[:min(len(start), len(data))], data[min(len(start), len(data)):]), wanted)
}

// A trickle gives a few bytes at a time. At a fault, Brotli's decoder drops what it made of its latest input,
// which a browser that got the stream in other pieces may have shown.
type trickle struct{ io.Reader }

func (t trickle) Read(p []byte) (int, error) {
	const drop = 16
	return t.Reader.Read(p[:min(len(p), drop)])
}
