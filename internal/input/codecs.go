package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz/lzma"

	"github.com/pinspot/pinspot/internal/input/xz"
)

const lz4Magic, lz4LegacyMagic = "\x04\x22\x4d\x18", "\x02\x21\x4c\x18"

// skippableFrame holds other data, before or between the frames of zstd and of lz4.
var skippableFrame = signature{low: "\x50\x2a\x4d\x18", high: "\x5f\x2a\x4d\x18"}

// openFrames looks behind any skippable frames to see which of the two formats they belong to.
func openFrames(source *bufio.Reader, maxWindow int) (io.ReadCloser, error) {
	const magicSize, headerSize = 4, 8
	for {
		header, _ := source.Peek(headerSize) // the decoder meets any error again
		switch {
		case bytes.HasPrefix(header, []byte(lz4Magic)):
			return openLZ4(source, maxWindow)
		case len(header) < headerSize || !skippableFrame.agrees(header):
			return openZstd(source, maxWindow)
		}
		_, err := source.Discard(headerSize + int(binary.LittleEndian.Uint32(header[magicSize:])))
		if err != nil {
			return nil, err
		}
	}
}

// idleZstd has decoders by their greatest window. A new one clears all the memory that a header asks for.
var idleZstd = map[int]*sync.Pool{memberWindow: {}, largeWindow: {}}

func openZstd(source *bufio.Reader, maxWindow int) (io.ReadCloser, error) {
	pool := idleZstd[maxWindow]
	decoder, isIdle := pool.Get().(*zstd.Decoder)
	if isIdle {
		return &zstdStream{decoder, pool}, decoder.Reset(source)
	}
	decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(maxWindow)))
	return &zstdStream{decoder, pool}, err
}

// A zstdStream has no thread of its own, so it need not be closed.
type zstdStream struct {
	decoder *zstd.Decoder
	pool    *sync.Pool
}

func (z *zstdStream) Read(p []byte) (int, error) { return z.decoder.Read(p) }

func (z *zstdStream) Close() error {
	if z.decoder == nil {
		return nil
	}
	err := z.decoder.Reset(nil)
	z.pool.Put(z.decoder)
	z.decoder = nil
	return err
}

func openLZ4(source *bufio.Reader, _ int) (io.ReadCloser, error) {
	return io.NopCloser(lz4.NewReader(source)), nil
}

func openBzip2(source *bufio.Reader, _ int) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(source)), nil
}

func openXZ(source *bufio.Reader, maxWindow int) (io.ReadCloser, error) {
	return io.NopCloser(xz.NewReader(source, maxWindow)), nil
}

// lzmaProperties are what zip and 7z store in place of LZMA's own header.
type lzmaProperties struct {
	Model  uint8
	Window uint32
}

// openLZMA reads size bytes, or for UnknownSize up to an end mark.
func openLZMA(source io.Reader, properties lzmaProperties, size int64) (io.Reader, error) {
	header := binary.LittleEndian.AppendUint32([]byte{properties.Model}, min(properties.Window, memberWindow))
	header = binary.LittleEndian.AppendUint64(header, uint64(size))
	return lzma.NewReader(bufio.NewReader(io.MultiReader(bytes.NewReader(header), source)))
}

var errBreaksDecoder = errors.New("it is damaged")

// contain is deferred around a library that is given hostile data, and makes an error of its panic.
func contain(err *error) {
	cause := recover()
	if cause != nil {
		*err = fmt.Errorf("%w: %v", errBreaksDecoder, cause)
	}
}
