package input

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/pinspot/pinspot/internal/input/deflate64"
)

// The flags of a member.
const zipEncrypted, zipHasEndMark, zipHasDescriptor = 1, 2, 8

// The methods of compression that are read.
const zipStore, zipDeflate, zipDeflate64, zipBzip2, zipLZMA, zipZstd, zipXZ = 0, 8, 9, 12, 14, 93, 95

// A zipDecoder serves one member after another, since a new inflater costs more than most members do.
type zipDecoder struct {
	source   *bufio.Reader
	inflater io.ReadCloser
	zstd     io.ReadCloser
}

func (d *zipDecoder) open(entry *zipEntry, packed io.Reader) (content io.Reader, err error) {
	defer contain(&err)
	if entry.flags&zipEncrypted != 0 {
		return nil, errEncrypted
	}
	if d.source == nil {
		d.source = bufio.NewReaderSize(nil, bufferSize/2)
	}
	d.source.Reset(packed)
	switch entry.method {
	case zipStore:
		return packed, nil
	case zipDeflate:
		return d.inflate(), nil
	case zipDeflate64:
		return deflate64.NewReader(d.source), nil
	case zipBzip2:
		return openBzip2(d.source, memberWindow)
	case zipLZMA:
		return d.openLZMA(entry)
	case zipZstd:
		return d.openZstd()
	case zipXZ:
		return openXZ(d.source, memberWindow)
	}
	return nil, fmt.Errorf("zip's method %d of compression is not read", entry.method)
}

func (d *zipDecoder) inflate() io.Reader {
	if d.inflater == nil {
		d.inflater = flate.NewReader(d.source)
	} else {
		_ = d.inflater.(flate.Resetter).Reset(d.source, nil) // it reads nothing yet
	}
	return d.inflater
}

func (d *zipDecoder) openZstd() (_ io.Reader, err error) {
	if d.zstd != nil {
		_ = d.zstd.Close() // it only makes the decoder free for use again
	}
	d.zstd, err = openZstd(d.source, memberWindow)
	return d.zstd, err
}

func (d *zipDecoder) openLZMA(entry *zipEntry) (io.Reader, error) {
	var header struct {
		Version, Size uint16
		Properties    lzmaProperties
	}
	err := binary.Read(d.source, binary.LittleEndian, &header)
	if err != nil {
		return nil, errCutShort
	}
	if entry.flags&zipHasEndMark != 0 {
		return openLZMA(d.source, header.Properties, UnknownSize)
	}
	return openLZMA(d.source, header.Properties, entry.size)
}
