// Package gzipmember reads one member of a gzip stream, as leniently as zlib's users do. The libraries refuse a
// header with a long name or with reserved flags, which would let a sender hide all that follows it.
package gzipmember

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

// Magic is what a member starts with.
const Magic = "\x1f\x8b\x08"

// The flags of a header.
const (
	hasChecksum   = 0x02
	hasExtra      = 0x04
	hasName       = 0x08
	hasComment    = 0x10
	reservedFlags = 0xe0
)

// A Reader is ready for Reset as its zero value. It takes no byte beyond its member from the source.
type Reader struct {
	OddHeader bool // it has reserved flags or a wrong checksum

	source    flate.Reader
	inflater  io.ReadCloser
	sum, size uint32
	err       error
	room      [10]byte
}

// Reset reads the header of a member.
func (r *Reader) Reset(source flate.Reader) error {
	*r = Reader{source: source, inflater: r.inflater}
	header := r.next(len(r.room))
	if r.err == nil && string(header[:len(Magic)]) != Magic {
		return gzip.ErrHeader
	}
	r.skipFields(header[len(Magic)])
	r.sum = 0
	if r.err != nil {
		return r.err
	}
	if r.inflater == nil {
		r.inflater = flate.NewReader(source)
		return nil
	}
	return r.inflater.(flate.Resetter).Reset(source, nil)
}

func (r *Reader) skipFields(flags byte) {
	r.OddHeader = flags&reservedFlags != 0
	if flags&hasExtra != 0 {
		for range binary.LittleEndian.Uint16(r.next(2)) {
			r.next(1)
		}
	}
	for _, text := range [...]byte{hasName, hasComment} {
		for more := flags&text != 0; more; {
			more = r.next(1)[0] != 0
		}
	}
	if flags&hasChecksum != 0 {
		want := uint16(r.sum)
		r.OddHeader = binary.LittleEndian.Uint16(r.next(2)) != want || r.OddHeader
	}
}

// next returns bytes of the framing, and adds them to the sum. After an error they are zeros.
func (r *Reader) next(size int) []byte {
	field := r.room[:size]
	if r.err == nil {
		_, r.err = io.ReadFull(r.source, field)
		r.sum = crc32.Update(r.sum, crc32.IEEETable, field)
	}
	if errors.Is(r.err, io.EOF) {
		r.err = io.ErrUnexpectedEOF
	}
	if r.err != nil {
		clear(field)
	}
	return field
}

// Read gives all of the content before it reports gzip.ErrChecksum.
func (r *Reader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.inflater.Read(p)
	r.sum = crc32.Update(r.sum, crc32.IEEETable, p[:n])
	r.size += uint32(n)
	if err == io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		err = r.checkTrailer()
	}
	r.err = err
	return n, err
}

func (r *Reader) checkTrailer() error {
	want := uint64(r.size)<<32 | uint64(r.sum)
	switch got := binary.LittleEndian.Uint64(r.next(8)); {
	case r.err != nil:
		return r.err
	case got != want:
		return gzip.ErrChecksum
	}
	return io.EOF
}
