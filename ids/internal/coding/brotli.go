package coding

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Brotli's larger windows are a set bit, and then three that count from the small one.
const smallBrotliWindow, brotliSizeBits = 17, 0x0e

// leastBrotliBlock is how many bytes the header and the codes of a block take.
const leastBrotliBlock = 9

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

// openFirstBrotliBlock stops after the block whose size is known, since the next may have any.
func openFirstBrotliBlock(d *decoders, data []byte, wanted int) (io.Reader, error) {
	size, isLast := firstBrotliBlock(data)
	d.hasMore = !isLast || size >= wanted
	if size >= wanted {
		return nil, app.ErrEnough
	}
	d.startSize = size
	r, err := openBrotli(d, data, wanted)
	if isLast {
		return r, err
	}
	return io.LimitReader(r, int64(size)), err
}

func firstBrotliBlock(data []byte) (size int, isLast bool) {
	const leastDigits, noContent = 4, 3
	var start [8]byte
	copy(start[:], data)
	header := binary.LittleEndian.Uint64(start[:])
	take := func(bits int) int {
		value := header & (1<<bits - 1)
		header >>= bits
		return int(value)
	}
	if take(1) == 1 && take(3) == 0 { // the size of the window
		take(3)
	}
	isLast = take(1) == 1
	if isLast && take(1) == 1 {
		return 0, true
	}
	digits := take(2)
	if digits == noContent {
		return 0, isLast
	}
	return take(4*(leastDigits+digits)) + 1, isLast
}

// A trickle gives a few bytes at a time. At a fault, Brotli's decoder drops what it made of its latest input,
// which a browser that got the stream in other pieces may have shown.
type trickle struct{ io.Reader }

func (t trickle) Read(p []byte) (int, error) {
	return t.Reader.Read(p[:min(len(p), leastBrotliBlock-2)]) // with the first byte, still less than a block
}
