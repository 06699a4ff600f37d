package http

import (
	"bytes"
	"io"
	"slices"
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

// decode undoes the content encodings, last first. Data that is not what its header claims is
// inspected as it is.
func decode(s *app.Session, tx *app.Transaction, data, encodings []byte) []byte {
	if len(encodings) == 0 {
		return data
	}
	return peel(data, encodings, s.Hits, func(r io.Reader) []byte { return s.KeepAll(tx, r, limit.Decompression) })
}

// peel calls read for each layer of encoding.
func peel(data, encodings []byte, hits *limit.Hits, read func(io.Reader) []byte) []byte {
	d := idleDecoders.Get().(*decoders)
	defer idleDecoders.Put(d)

	layers := 0
	for _, encoding := range slices.Backward(bytes.Split(bytes.ToLower(encodings), []byte(","))) {
		r := d.open(string(bytes.TrimSpace(encoding)), data)
		if r == nil {
			continue
		}
		if layers++; layers > limit.MaxEncodings {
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
	return len(data) >= 2 && data[0]&0x0f == 8 && (int(data[0])<<8|int(data[1]))%31 == 0
}
