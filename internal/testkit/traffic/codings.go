package traffic

import (
	"io"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz/lzma"
)

// Codings has a compressor for each Content-Encoding, and for "zlib", which servers also send as deflate.
var Codings = map[string]func(string) string{
	"gzip":    Gzip,
	"deflate": compressor(func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestCompression) }),
	"zlib":    compressor(func(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriter(w), nil }),
	"br":      compressor(func(w io.Writer) (io.WriteCloser, error) { return brotli.NewWriterLevel(w, 2), nil }),
	"zstd": compressor(func(w io.Writer) (io.WriteCloser, error) {
		return zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	}),
	"lzma": compressor(func(w io.Writer) (io.WriteCloser, error) { return lzma.WriterConfig{DictCap: 1 << 16}.NewWriter(w) }),
}

func compressor(open func(io.Writer) (io.WriteCloser, error)) func(string) string {
	return func(text string) string {
		var out strings.Builder
		w, err := open(&out)
		if err != nil {
			panic(err) // the options are constants
		}
		_, _ = io.WriteString(w, text) // memory does not fail
		_ = w.Close()
		return out.String()
	}
}
