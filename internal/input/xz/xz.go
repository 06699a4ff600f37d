// Package xz reads the xz format around a library's LZMA2. The libraries' own readers each lack some of the
// filters, or take the memory that a header asks for before any data has needed it.
package xz

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

const (
	magic, footerMagic = "\xfd7zXZ\x00", "YZ"
	// A stream's header and its footer have one size, and all of its parts are padded to the alignment.
	headerSize, alignment = 12, 4
	flagsSize             = 2
)

// ErrTrailingData follows the content if the source goes on with something else, which is left unread.
var ErrTrailingData = errors.New("other data follows the compressed stream")

var (
	errHeader   = errors.New("a header is damaged")
	errIndex    = errors.New("the index disagrees with the blocks")
	errChecksum = errors.New("the content has the wrong checksum")
	errFilter   = errors.New("a block has an unknown filter")
)

// HasHeader reports whether data starts with the header of a stream, checksum and all.
func HasHeader(data []byte) bool {
	return len(data) >= headerSize && string(data[:len(magic)]) == magic && isSealed(data[len(magic):headerSize])
}

// isSealed reports whether data ends with the CRC of the rest.
func isSealed(data []byte) bool {
	end := len(data) - crc32.Size
	return crc32.ChecksumIEEE(data[:end]) == binary.LittleEndian.Uint32(data[end:])
}

// NewReader returns the content of one stream after another. A match that reaches back more than
// maxWindow bytes is an error.
func NewReader(source *bufio.Reader, maxWindow int) io.Reader {
	return &reader{source: counter{source: source}, maxWindow: maxWindow}
}

type reader struct {
	source    counter
	maxWindow int

	flags  []byte // of the stream; nil between two
	blocks totals
	block  *block
}

// totals are what the index is checked by, in place of a list that would grow with the stream.
type totals struct{ count, packed, size uint64 }

func (t *totals) add(packed, size uint64) {
	t.count++
	t.packed += packed
	t.size += size
}

func (r *reader) Read(p []byte) (int, error) {
	for r.block == nil {
		if err := r.advance(); err != nil {
			return 0, err
		}
	}
	n, err := r.block.read(p)
	if err == io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		err = r.finishBlock()
	}
	return n, err
}

// advance reads what comes between two blocks, a step at a time.
func (r *reader) advance() error {
	if r.flags == nil {
		return r.startStream()
	}
	r.source.restart()
	sizeCode, err := r.source.ReadByte()
	switch {
	case err != nil:
		return err
	case sizeCode == 0:
		return r.finishStream()
	}
	return r.startBlock(sizeCode)
}

func (r *reader) startStream() error {
	source := r.source.source
	next, err := source.Peek(1)
	for ; err == nil && next[0] == 0; next, err = source.Peek(1) {
		_, _ = source.Discard(1) // it has been seen
	}
	if err != nil {
		return err
	}
	next, _ = source.Peek(len(magic)) // the read below meets any error
	if !bytes.HasPrefix([]byte(magic), next) {
		return ErrTrailingData
	}
	header, err := r.source.next(headerSize)
	if err != nil {
		return err
	}
	if !HasHeader(header) {
		return errHeader
	}
	r.flags, r.blocks = header[len(magic):][:flagsSize], totals{}
	return nil
}

// finishStream reads the index, after its first byte, and the footer.
func (r *reader) finishStream() error {
	count, err := binary.ReadUvarint(&r.source)
	var listed totals
	for err == nil && listed.count < min(count, r.blocks.count) {
		packed, packedErr := binary.ReadUvarint(&r.source)
		size, sizeErr := binary.ReadUvarint(&r.source)
		listed.add(packed, size)
		err = errors.Join(packedErr, sizeErr)
	}
	if err != nil {
		return err
	}
	if count != r.blocks.count || listed != r.blocks {
		return errIndex
	}
	rest, err := r.source.next(r.source.padding() + crc32.Size + headerSize)
	if err != nil {
		return err
	}
	if !bytes.HasSuffix(rest, append(r.flags[:flagsSize:flagsSize], footerMagic...)) {
		return errHeader
	}
	r.flags = nil
	return nil
}

// A counter knows how much of a block or an index has been read. Within either, any end is unexpected.
type counter struct {
	source *bufio.Reader
	size   uint64
}

func (c *counter) restart()     { c.size = 0 }
func (c *counter) padding() int { return int(-c.size % alignment) }

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.size += uint64(n)
	return n, unexpected(err)
}

func (c *counter) ReadByte() (byte, error) {
	b, err := c.source.ReadByte()
	c.size++
	return b, unexpected(err)
}

func (c *counter) next(size int) ([]byte, error) {
	data := make([]byte, size)
	_, err := io.ReadFull(c, data)
	return data, err
}

func unexpected(err error) error {
	if err == io.EOF { //nolint:errorlint // this is called for each byte
		return io.ErrUnexpectedEOF
	}
	return err
}
