// Package branch undoes the filters that xz and 7z apply before they compress. Most make the targets of
// a processor's branches absolute, so that calls of one function look alike.
package branch

import (
	"encoding/binary"
	"io"
)

// A Filter restores data in place. The data starts at position in its stream. The filter returns how many
// bytes are final; the others come again, with what follows them.
type Filter func(data []byte, position uint32) (done int)

const bufferSize = 16 << 10

// NewReader returns the content of a filtered stream whose first byte is at position.
func NewReader(source io.Reader, filter Filter, position uint32) io.Reader {
	return &reader{source: source, filter: filter, position: position}
}

// StartOf returns the position that the properties of a processor's filter give, if they have one.
func StartOf(properties []byte) (position uint32) {
	if len(properties) == binary.Size(position) {
		position = binary.LittleEndian.Uint32(properties)
	}
	return position
}

type reader struct {
	source   io.Reader
	filter   Filter
	position uint32
	room     [bufferSize]byte
	ready    []byte
	waiting  []byte
	err      error
}

func (r *reader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.refill()
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

func (r *reader) refill() {
	kept := copy(r.room[:], r.waiting)
	var n int
	n, r.err = r.source.Read(r.room[kept:])
	data := r.room[:kept+n]
	done := r.filter(data, r.position)
	if r.err != nil { // what is too short for an instruction was left as it is
		done = len(data)
	}
	r.position += uint32(done)
	r.ready, r.waiting = data[:done], data[done:]
}

// Delta returns the filter that stores each byte as its difference from the one at a distance of 1 to 256.
func Delta(distance int) Filter {
	var history [256]byte
	var at uint8
	return func(data []byte, _ uint32) int {
		for i := range data {
			data[i] += history[at-uint8(distance)]
			history[at] = data[i]
			at++
		}
		return len(data)
	}
}

const wordSize = 4

// eachWord is the filter of a processor whose instructions are all one word.
func eachWord(data []byte, position uint32, order binary.ByteOrder, restore func(word, address uint32) uint32) (done int) {
	for ; done+wordSize <= len(data); done += wordSize {
		order.PutUint32(data[done:], restore(order.Uint32(data[done:]), position+uint32(done)))
	}
	return done
}
