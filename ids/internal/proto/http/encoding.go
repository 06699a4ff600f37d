package http

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// decoders are reused, since each holds tens of kilobytes of tables and window.
type decoders struct {
	input  bytes.Reader
	gzip   gzip.Reader
	flate  io.ReadCloser
	brotli brotli.Reader
}

var idleDecoders = sync.Pool{New: func() any { return &decoders{flate: flate.NewReader(nil)} }}

// decoderFor returns what undoes the encodings that a header lists, or nil if it lists none.
func decoderFor(header []byte) app.Decoder {
	if len(header) == 0 {
		return nil
	}
	encodings := strings.ToLower(string(header))
	return func(data []byte, hits *limit.Hits, read func(io.Reader) []byte) []byte {
		return decode(data, encodings, hits, read)
	}
}

// decode undoes the encodings, last first. Data that is not what its header claims is inspected as it is.
func decode(data []byte, encodings string, hits *limit.Hits, read func(io.Reader) []byte) []byte {
	d := idleDecoders.Get().(*decoders)
	defer idleDecoders.Put(d)

	layers := 0
	for _, encoding := range slices.Backward(strings.Split(encodings, ",")) {
		r := d.open(strings.TrimSpace(encoding), data)
		if r == nil {
			continue
		}
		layers++
		if layers > limit.MaxEncodings {
			hits[limit.Decompression]++
			break
		}
		if plain := read(r); len(plain) > 0 {
			data = plain
		}
	}
	return data
}

// open returns nil for an encoding that it does not know.
func (d *decoders) open(encoding string, data []byte) io.Reader {
	d.input.Reset(data)
	switch encoding {
	case "br":
		if d.brotli.Reset(&d.input) == nil {
			return &d.brotli
		}
	case "gzip", "x-gzip", "deflate", "x-deflate": // servers mix up the three framings
		if d.gzip.Reset(&d.input) == nil {
			return &d.gzip
		}
		if hasZlibHeader(data) {
			data = data[2:]
		} else if encoding == "gzip" || encoding == "x-gzip" {
			return nil
		}
		d.input.Reset(data)
		if d.flate.(flate.Resetter).Reset(&d.input, nil) == nil {
			return d.flate
		}
	}
	return nil
}

func hasZlibHeader(data []byte) bool {
	const methodBits, deflate, checkDivisor = 0x0f, 8, 31
	return len(data) >= 2 && data[0]&methodBits == deflate && binary.BigEndian.Uint16(data)%checkDivisor == 0
}
