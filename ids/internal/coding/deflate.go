package coding

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"github.com/pinspot/pinspot/internal/input/gzipmember"
)

func openDeflate(d *decoders, _ []byte, _ int) (io.Reader, error) {
	return d.flate, d.flate.(flate.Resetter).Reset(&d.input, nil)
}

const (
	zlibHeaderSize  = 2
	zlibTrailerSize = 4
)

func isZlib(data []byte) bool {
	const methodBits, deflate, checkDivisor = 0x8f, 8, 31
	return len(data) >= zlibHeaderSize && data[0]&methodBits == deflate && binary.BigEndian.Uint16(data)%checkDivisor == 0
}

func openZlib(d *decoders, data []byte, wanted int) (io.Reader, error) {
	d.input.Reset(data[min(zlibHeaderSize, len(data)):])
	_, err := openDeflate(d, data, wanted)
	return zlibStream{d}, err
}

// A zlibStream passes over its checksum, which browsers let be wrong or missing.
type zlibStream struct{ *decoders }

func (z zlibStream) Read(p []byte) (int, error) {
	n, err := z.flate.Read(p)
	if errors.Is(err, io.EOF) && z.input.Len() <= zlibTrailerSize {
		z.input.Reset(nil)
	}
	return n, err
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte(gzipmember.Magic)) }

func openGzip(d *decoders, _ []byte, _ int) (io.Reader, error) {
	members := gzipMembers{d}
	return members, members.next()
}

// gzipMembers reads member after member, whatever their checksums.
type gzipMembers struct{ *decoders }

func (g gzipMembers) next() error {
	err := g.gzip.Reset(&g.input)
	g.odd = g.odd || g.gzip.OddHeader
	return err
}

func (g gzipMembers) Read(p []byte) (int, error) {
	n, err := g.gzip.Read(p)
	if errors.Is(err, gzip.ErrChecksum) {
		g.odd = true
		err = io.EOF
	}
	if errors.Is(err, io.EOF) && g.input.Len() > 0 {
		err = g.next()
	}
	return n, err
}
