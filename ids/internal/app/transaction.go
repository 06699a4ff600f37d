package app

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/tally"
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
	OneWay   bool   // it is a single message
	BodySize int64  // of the reply, so far
	Frame    *Frame // set if it is no transaction of the protocol, and only holds a frame for rules
	Notes

	Gathered [2][]Gathered    // files for the hook, all there by the time that a direction is complete
	Files    [2][]FileSummary // likewise, if the session's FileNeeds ask for them

	complete  [2]bool // no more fields will come in that direction
	shown     [2]int  // how many fields had been there at each direction's last view
	inspected [2]bool // that direction has had its last view

	state, shownState [2]State
	logged            bool // it is among the session's finished ones, or has been

	cut    [2]bool                   // some of that direction is missing
	raised [2][MaxEvents / 64]uint64 // a bit for each event, by its code modulo MaxEvents

	session *Session
	storage
}

// Add adds a field whose bytes belong to the transaction: they came from Keep, Reserve or Grow.
func (tx *Transaction) Add(buffer *Buffer, dir Direction, data []byte) {
	tx.addField(Field{Data: data, Buffer: buffer, Direction: dir})
}

func (tx *Transaction) addField(field Field) {
	tx.Fields = append(tx.Fields, field)
	tx.addUpkeep(fieldSize)
}

// AddCopy adds a field with a copy of data.
func (tx *Transaction) AddCopy(buffer *Buffer, dir Direction, data []byte) {
	tx.Add(buffer, dir, tx.Keep(data))
}

// AddNumber adds a value of an integer field.
func (tx *Transaction) AddNumber(n *Number, dir Direction, value uint64) {
	var whole [8]byte
	binary.BigEndian.PutUint64(whole[:], value)
	tx.Add(&n.Buffer, dir, tx.Keep(whole[len(whole)-n.Bits/8:]))
}

// MaxEvents is how many a protocol can have. Their codes follow one another.
const MaxEvents = 128

// Raise notes an event in a message. Once is enough, however often it is met.
func (tx *Transaction) Raise(event *Event, dir Direction) {
	word, bit := &tx.raised[dir][event.code%MaxEvents/64], uint64(1)<<(event.code%64)
	if *word&bit != 0 {
		return
	}
	*word |= bit
	tx.AddNumber(Raised, dir, event.code)
	tx.session.Tally.Note(tally.Oddity, event.fullName)
}

// MarkCut says of the fields from an index on that they go on beyond their data.
func (tx *Transaction) MarkCut(first int) {
	for i := range tx.Fields[first:] {
		if field := &tx.Fields[first+i]; field.Buffer != &Raised.Buffer {
			field.Cut = true
		}
	}
}

// LoseRest says that a direction may have had buffers that were not captured.
func (tx *Transaction) LoseRest(dir Direction) { tx.cut[dir] = true }

// reset empties the transaction for its next use.
func (tx *Transaction) reset() {
	const mostFieldsKept = 256
	if cap(tx.Fields) > mostFieldsKept {
		tx.Fields = nil
	}
	clear(tx.Fields)
	clear(tx.owned)
	*tx = Transaction{
		Fields:  tx.Fields[:0],
		Notes:   tx.emptied(),
		storage: storage{owned: tx.owned[:0]},
	}
}
