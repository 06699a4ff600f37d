package object

import (
	"bytes"
	"encoding/binary"
)

// A cursor reads zeros once it has failed.
type cursor struct {
	data   []byte
	addr   uint64
	failed bool
}

func (c *cursor) take(n int) []byte {
	if n > len(c.data) {
		c.failed = true
		c.data = nil
		return make([]byte, n)
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	c.addr += uint64(n)
	return taken
}

func (c *cursor) unsigned(size int) uint64 {
	var padded [8]byte
	copy(padded[:], c.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}

func (c *cursor) leb128() (value uint64) {
	const continues = 0x80
	for shift := 0; ; shift += 7 {
		part := c.unsigned(1)
		value |= part &^ continues << shift
		if part < continues {
			return value
		}
	}
}

// text takes a string and its terminator.
func (c *cursor) text() []byte {
	text, _, _ := bytes.Cut(c.data, []byte{0})
	c.take(len(text))
	c.take(1)
	return text
}
