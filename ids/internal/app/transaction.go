package app

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/memory"
)

// A Transaction is the unit on which a rule fires at most once in each direction: a request with its
// reply, a message that stands alone, a handshake.
//
// Fields are only ever added, and their bytes never change. A prefix of Fields is thus a snapshot,
// which lets detection run a whole batch behind the parsers.
type Transaction struct {
	ID       uint64
	Protocol *Protocol
	Fields   Fields
	OneWay   bool  // it is a single message
	BodySize int64 // of the reply, so far

	// Detection's notes for each direction, as rule ids.
	Waiting  [2][]uint64 // rules that may yet match
	Fired    [2][]uint64
	InStream [2][]uint64 // rules whose part on the raw stream has matched

	Gathered [2][]Gathered // files for the hook, all there by the time that a direction is complete

	complete  [2]bool // no more fields will come in that direction
	shown     [2]int  // how many fields had been there at each direction's last view
	inspected [2]bool // that direction has had its last view

	pool  *memory.Pool
	owned [][]byte // borrowed from the pool
	spare []byte   // the unused end of one of those
}

// Add adds a field whose bytes belong to the transaction: they came from Keep, Reserve or Grow.
func (tx *Transaction) Add(buffer *Buffer, dir Direction, data []byte) {
	tx.Fields = append(tx.Fields, Field{Data: data, Buffer: buffer, Direction: dir})
}

// AddNumber adds a value of an integer field.
func (tx *Transaction) AddNumber(n *Number, dir Direction, value uint64) {
	var whole [8]byte
	binary.BigEndian.PutUint64(whole[:], value)
	tx.Add(&n.Buffer, dir, tx.Keep(whole[len(whole)-n.Bits/8:]))
}

// Raise notes an event in a message. Once is enough, however often it is met.
func (tx *Transaction) Raise(event *Event, dir Direction) {
	for code := range tx.Fields.All(&Raised.Buffer, dir) {
		if NumberIn(code) == event.code {
			return
		}
	}
	tx.AddNumber(Raised, dir, event.code)
}

// Keep returns a copy of data that lives as long as the transaction.
func (tx *Transaction) Keep(data []byte) []byte { return append(tx.Reserve(len(data)), data...) }

// Reserve returns an empty slice with room for size bytes, which lives as long as the transaction.
func (tx *Transaction) Reserve(size int) []byte {
	const smallestChunk = 512
	if size > len(tx.spare) || tx.spare == nil {
		chunk := tx.pool.Get(max(size, smallestChunk))
		tx.owned = append(tx.owned, chunk)
		tx.spare = chunk[:cap(chunk)]
	}
	reserved := tx.spare[:0:size]
	tx.spare = tx.spare[size:]
	return reserved
}

// Grow is append in the transaction's memory.
func (tx *Transaction) Grow(data, more []byte) []byte {
	if size := len(data) + len(more); size > cap(data) {
		data = append(tx.Reserve(max(size, 4*len(data))), data...)
	}
	return append(data, more...)
}

// replace moves data that has a chunk to itself, and is in no field yet, to a larger one.
func (tx *Transaction) replace(data []byte, size int) []byte {
	larger := append(tx.pool.Get(size), data...)
	for i, chunk := range tx.owned {
		if len(data) > 0 && &chunk[:1][0] == &data[0] {
			tx.pool.Put(chunk)
			tx.owned[i] = larger
			return larger
		}
	}
	tx.owned = append(tx.owned, larger)
	return larger
}

// reset empties the transaction for its next use.
func (tx *Transaction) reset() {
	clear(tx.Fields)
	clear(tx.owned)
	*tx = Transaction{
		Fields:   tx.Fields[:0],
		Waiting:  [2][]uint64{tx.Waiting[0][:0], tx.Waiting[1][:0]},
		Fired:    [2][]uint64{tx.Fired[0][:0], tx.Fired[1][:0]},
		InStream: [2][]uint64{tx.InStream[0][:0], tx.InStream[1][:0]},
		pool:     tx.pool,
		owned:    tx.owned[:0],
	}
}
