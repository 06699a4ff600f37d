package coding

// The headers of Brotli, zstd and LZMA name a window, which the decoder allocates and may fill before it gives a
// byte. No match reaches back beyond the start, so a window that holds all that is wanted gives the same
// content. Each header is therefore rewritten to ask for no more.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz/lzma"
)

// windowBits returns the logarithm of a window for so many bytes, with the margin that Brotli keeps.
func windowBits(wanted int) int {
	const margin = 16
	return bits.Len(uint(wanted + margin - 1))
}

func isZstd(data []byte) bool { return new(zstd.Header).Decode(data) == nil }

func openZstd(d *decoders, data []byte, wanted int) (_ io.Reader, err error) {
	if d.zstd == nil {
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.IgnoreChecksum(true))
	}
	if err != nil {
		return nil, err
	}
	d.input.Reset(withSmallZstdWindows(data, wanted))
	return d.zstd, d.zstd.Reset(&d.input)
}

func withSmallZstdWindows(data []byte, wanted int) []byte {
	const magicSize, checksumFlag, checksumSize, blockBits, smallestBits = 4, 0x04, 4, 17, 10
	window := byte(max(windowBits(wanted), blockBits)-smallestBits) << 3
	rewritten := make([]byte, 0, len(data))
	var header zstd.Header
	for header.Decode(data) == nil {
		rest := data[header.HeaderSize:]
		if header.Skippable {
			data = rest[min(int(header.SkippableSize), len(rest)):]
			continue
		}
		flags := data[magicSize] & checksumFlag
		size := sizeOfZstdBlocks(rest)
		if flags != 0 {
			size = min(size+checksumSize, len(rest))
		}
		rewritten = append(append(rewritten, data[:magicSize]...), flags, window)
		rewritten = append(rewritten, rest[:size]...)
		data = rest[size:]
	}
	return append(rewritten, data...)
}

// sizeOfZstdBlocks returns where the last block of a frame ends, or else data.
func sizeOfZstdBlocks(data []byte) (size int) {
	const headerSize, lastBit, kindBits, repeatedByte = 3, 1, 6, 2
	for size+headerSize <= len(data) {
		header := int(data[size]) | int(data[size+1])<<8 | int(data[size+2])<<16
		content := header >> 3
		if header&kindBits == repeatedByte {
			content = 1
		}
		size += headerSize + content
		if header&lastBit != 0 {
			return min(size, len(data))
		}
	}
	return len(data)
}

// isLZMA takes what liblzma does, in a format without a signature: a first byte that asks for small tables, a size
// that is unknown or believable, and the zero that the range coder starts with.
func isLZMA(data []byte) bool {
	const sizeOffset, mostContextBits, largestSize = 5, 4, 1 << 38
	if len(data) <= lzma.HeaderLen {
		return false
	}
	properties, err := lzma.PropertiesForCode(data[0])
	size := int64(binary.LittleEndian.Uint64(data[sizeOffset:]))
	isSized := size == -1 || size > 0 && size < largestSize
	return err == nil && properties.LC+properties.LP <= mostContextBits && isSized && data[lzma.HeaderLen] == 0
}

func openLZMA(d *decoders, data []byte, wanted int) (io.Reader, error) {
	const longestMatch = 273
	if !isLZMA(data) {
		return nil, io.ErrUnexpectedEOF
	}
	rewritten := slices.Clone(data)
	binary.LittleEndian.PutUint32(rewritten[1:], min(binary.LittleEndian.Uint32(data[1:]), uint32(wanted+longestMatch)))
	d.input.Reset(rewritten)
	r, err := lzma.NewReader(&d.input)
	return &lzmaStream{Reader: r, input: &d.input}, err
}

// An lzmaStream gives what was decoded before a fault, which the library reports first.
type lzmaStream struct {
	io.Reader
	input *bytes.Reader
	fault error
}

func (l *lzmaStream) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	switch {
	case err == nil:
		return n, nil
	case l.fault != nil:
		return n, l.fault
	case errors.Is(err, io.EOF):
		return n, err
	}
	l.fault = err
	l.input.Reset(nil)
	return n, nil
}
