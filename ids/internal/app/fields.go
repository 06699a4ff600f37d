package app

import (
	"iter"
	"math"
	"slices"
)

// A Field is one value of a buffer, or one reading of it.
type Field struct {
	Data      []byte
	Gist      *[]byte // stands for Data in a search for literals, if Data repeats itself a lot
	Buffer    *Buffer
	Direction Direction
	Cut       bool // it goes on beyond Data, so what is not there may yet be

	// LittleEndian is the order of the integers in Data, for keywords that take the byte order "dce".
	LittleEndian bool

	// Part says which of a container's files the field is of, from 1. Those after the first MaxParts share a number.
	Part uint8

	Seen int32 // Data[:Seen] was inspected in another transaction
}

// MaxParts is how many files of one container rules can tell apart.
const MaxParts = math.MaxUint8

// Fields is a list of fields, in order of arrival.
type Fields []Field

// Get returns the first value of a buffer in a direction, or nil.
func (fields Fields) Get(buffer *Buffer, dir Direction) []byte {
	for i := range fields {
		if f := &fields[i]; f.Buffer == buffer && f.Direction == dir {
			return f.Data
		}
	}
	return nil
}

// Last is like Get, for the last value.
func (fields Fields) Last(buffer *Buffer, dir Direction) []byte {
	for _, f := range slices.Backward(fields) {
		if f.Buffer == buffer && f.Direction == dir {
			return f.Data
		}
	}
	return nil
}

// All returns each value of a buffer in a direction.
func (fields Fields) All(buffer *Buffer, dir Direction) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, f := range fields {
			if f.Buffer == buffer && f.Direction == dir && !yield(f.Data) {
				return
			}
		}
	}
}

// Text is Get for a Record.
func (fields Fields) Text(buffer *Buffer, dir Direction) string { return Text(fields.Get(buffer, dir)) }

// Number returns the first value of an integer field in a direction, if it has one.
func (fields Fields) Number(n *Number, dir Direction) (value uint64, ok bool) {
	data := fields.Get(&n.Buffer, dir)
	return NumberIn(data), data != nil
}

// AddOrdered is Add for data whose sender has declared the byte order of its integers.
func (tx *Transaction) AddOrdered(buffer *Buffer, dir Direction, data []byte, littleEndian bool) {
	tx.addField(Field{Data: data, Buffer: buffer, Direction: dir, LittleEndian: littleEndian})
}
