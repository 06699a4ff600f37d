// Package wire reads the fields of a binary message, so that a parser checks once, at the end, that all were there.
package wire

import (
	"bytes"
	"encoding/binary"
)

// A Reader is a cursor in a message. Once a read has run past the end, it has failed, and all reads give zero or nil.
type Reader struct {
	rest   []byte
	little bool
	failed bool
}

// Big returns a reader of numbers whose highest byte comes first.
func Big(data []byte) Reader { return Reader{rest: data} }

// Little returns a reader of numbers whose lowest byte comes first.
func Little(data []byte) Reader { return Reader{rest: data, little: true} }

// OK reports whether every read has succeeded.
func (r *Reader) OK() bool { return !r.failed }

// Fail makes the reader fail, as for a value that cannot be.
func (r *Reader) Fail() { r.rest, r.failed = nil, true }

// Len returns how many bytes are left.
func (r *Reader) Len() int { return len(r.rest) }

// Rest returns the bytes that are left, and does not move.
func (r *Reader) Rest() []byte { return r.rest }

// Bytes returns the next bytes, without a copy.
func (r *Reader) Bytes(size int) []byte {
	if size < 0 || size > len(r.rest) {
		r.Fail()
		return nil
	}
	data := r.rest[:size:size]
	r.rest = r.rest[size:]
	return data
}

// Skip passes over bytes.
func (r *Reader) Skip(size int) { r.Bytes(size) }

// Part returns a reader of the next bytes alone. It has failed if they are not there.
func (r *Reader) Part(size int) Reader {
	data := r.Bytes(size)
	return Reader{rest: data, little: r.little, failed: r.failed}
}

// Until returns the bytes before the next end mark, and passes over that too.
func (r *Reader) Until(end byte) []byte {
	data := r.Bytes(bytes.IndexByte(r.rest, end))
	r.Skip(1)
	return data
}

// Uint reads a number of up to eight bytes.
func (r *Reader) Uint(size int) uint64 {
	var whole [8]byte
	if r.little {
		copy(whole[:], r.Bytes(size))
		return binary.LittleEndian.Uint64(whole[:])
	}
	copy(whole[len(whole)-size:], r.Bytes(size))
	return binary.BigEndian.Uint64(whole[:])
}

// Uint8 reads a byte.
func (r *Reader) Uint8() uint8 { return uint8(r.Uint(1)) }

// Uint16 reads two.
func (r *Reader) Uint16() uint16 { return uint16(r.Uint(2)) }

// Uint32 reads four.
func (r *Reader) Uint32() uint32 { return uint32(r.Uint(4)) }

// Sized reads a length of so many bytes, and returns the bytes that it counts.
func (r *Reader) Sized(width int) []byte { return r.Bytes(int(r.Uint(width))) }
