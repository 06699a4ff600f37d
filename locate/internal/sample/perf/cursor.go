package perf

import (
	"bytes"
	"encoding/binary"
)

// Cursor reads little-endian fields. Once it runs out of data it has Failed, and reads zeros.
type Cursor struct {
	Data   []byte
	Failed bool
}

// Take returns the next n bytes, or nil.
func (c *Cursor) Take(n uint64) []byte {
	if n > uint64(len(c.Data)) {
		c.Data, c.Failed = nil, true
		return nil
	}
	taken := c.Data[:n]
	c.Data = c.Data[n:]
	return taken
}

// Uint32 reads four bytes.
func (c *Cursor) Uint32() uint32 {
	if data := c.Take(4); data != nil {
		return binary.LittleEndian.Uint32(data)
	}
	return 0
}

// Uint64 reads eight bytes.
func (c *Cursor) Uint64() uint64 {
	if data := c.Take(8); data != nil {
		return binary.LittleEndian.Uint64(data)
	}
	return 0
}

func (c *Cursor) uint64If(present bool) uint64 {
	if !present {
		return 0
	}
	return c.Uint64()
}

func (c *Cursor) pid() int { return int(int32(c.Uint32())) }

// count reads the length of an array, which must fit in what is left.
func (c *Cursor) count(elementSize int) uint64 {
	n := c.Uint64()
	if n > uint64(len(c.Data)/elementSize) {
		c.Data, c.Failed = nil, true
		return 0
	}
	return n
}

// CString returns data up to its first zero byte.
func CString(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}
